package automation

import (
	"slices"
	"time"

	"github.com/dakik-dev/dakik/internal/schedule"
)

// arrears is all that decides which occurrences of a due job get runs. The jobs of a burst mostly have the same.
type arrears struct {
	schedule schedule.Spec
	// first is the job's next_run_at, and spentThrough is zero unless it has runs from then on already.
	first, spentThrough time.Time
	backlog             int
}

// occurrences is what has come due for a job.
type occurrences struct {
	// kept are those that the backlog has room for, oldest first.
	kept []time.Time
	// missed counts the older ones, from firstMissed on.
	missed      int64
	firstMissed time.Time
	// repeats counts those that were passed over as spent.
	repeats int64
	// next is nil if the job fires no more.
	next *time.Time
	// err says why the schedule cannot be read.
	err error
}

func (j *dueJob) arrears() arrears {
	a := arrears{schedule: scheduleOf(&j.Job), first: j.NextRunAt.UTC().Truncate(time.Second), backlog: backlogSize(j.Backlog)}

	if a.schedule.Kind != schedule.Interval {
		a.schedule.Anchor = time.Time{}
	}

	if j.spentThrough != nil {
		a.spentThrough = *j.spentThrough
	}

	return a
}

func (a arrears) through(now time.Time) (due occurrences) {
	schedule, err := schedule.Parse(a.schedule)
	if err != nil {
		return occurrences{err: err}
	}

	if next, ok := schedule.Next(now); ok {
		due.next = &next
	}

	first := a.first

	if !a.spentThrough.IsZero() {
		due.repeats, _ = schedule.Between(first.Add(-time.Second), a.spentThrough, 0)

		var ok bool
		if first, ok = schedule.Next(a.spentThrough); !ok || first.After(now) {
			return due
		}
	}

	later, kept := schedule.Between(first, now, a.backlog)
	if len(kept) < a.backlog {
		due.kept = slices.Insert(kept, 0, first)
	} else {
		due.kept, due.missed, due.firstMissed = kept, 1+later-int64(len(kept)), first
	}

	return due
}

// agenda works out each distinct arrears once, for one instant.
type agenda map[arrears]occurrences

func (known agenda) of(job *dueJob, now time.Time) occurrences {
	a := job.arrears()

	due, found := known[a]
	if !found {
		due = a.through(now)
		known[a] = due
	}

	return due
}
