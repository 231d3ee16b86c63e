package automation

import (
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/job"
	"github.com/dakik-dev/dakik/ent/jobrun"
	"github.com/dakik-dev/dakik/internal/schedule"
)

func backlogSize(backlog job.Backlog) int {
	if backlog == job.BacklogKeepAll {
		return schedule.MaxBacklog
	}

	return 1
}

// dueJob is a job whose next_run_at has come.
type dueJob struct {
	ent.Job

	// spentThrough is the last of the due occurrences that has a run already. There is one only if the job was
	// rescheduled while the clock was behind, or its row was changed by hand.
	spentThrough *time.Time

	// advanced says that next_run_at and last_run_at are to be written.
	advanced bool
	// repeats counts the occurrences that were passed over as spent.
	repeats int64
}

// open returns a run for each due occurrence that the backlog has room for, after one MISSED run that stands for
// all the older ones. It moves the job on to its next occurrence.
func (j *dueJob) open(due occurrences, types *catalog, now time.Time) (runs []*run) {
	if due.err != nil {
		broken := j.openRun(j.arrears().first, types, now)
		broken.fail(codeInvalidJob, fmt.Sprintf("the job fires no more until its schedule is corrected: %v", due.err), now)
		runs = append(runs, broken)
	}

	if due.missed > 0 {
		missed := j.openRun(due.firstMissed, types, now)
		missed.miss(due.missed, now)
		runs = append(runs, missed)
	}

	for _, occurrence := range due.kept {
		runs = append(runs, j.openRun(occurrence, types, now))
	}

	j.advanced, j.NextRunAt, j.repeats = true, due.next, due.repeats

	return runs
}

func (j *dueJob) openRun(occurrence time.Time, types *catalog, now time.Time) *run {
	j.LastRunAt = &occurrence

	return newRun(&j.Job, jobrun.OriginScheduled, occurrence, types, now)
}

func (r *run) miss(occurrences int64, now time.Time) {
	message := "it had not been sent when a newer occurrence took its place"
	if occurrences > 1 {
		message = fmt.Sprintf("%d occurrences, from this one on, passed while no server was dispatching", occurrences)
	}

	r.MissedCount = occurrences
	r.fail(codeMissed, message, now)
}
