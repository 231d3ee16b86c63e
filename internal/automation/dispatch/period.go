package dispatch

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	// periodLife is how long a job or a run can go unseen, if it is stored with a time before the period.
	periodLife = 5 * time.Second
	// periodSlack covers a time that was chosen shortly before its transaction committed.
	periodSlack = 2 * time.Second
)

// periods say where each shard's passes search for work. That is everywhere, unless a long transaction keeps dead rows in the
// indexes, all of which each pass would read. Then only one pass in some seconds does so, and the others begin at the oldest work
// that it found. They also look only a few seconds ahead, since answered attempts leave their timeouts there.
type periods [store.Shards]atomic.Pointer[period]

type period struct {
	store.Period

	chosenAt time.Time
}

// choose is for the shard's own loop.
func (p *periods) choose(ctx context.Context, db *postgres.DB, shard int16, now time.Time) (store.Period, error) {
	if !db.HorizonHeld() {
		p[shard].Store(nil)

		return store.Period{}, nil
	}

	if last := p[shard].Load(); last != nil && !now.Before(last.chosenAt) && now.Sub(last.chosenAt) < periodLife {
		return last.Period, nil
	}

	oldest, err := store.OldestDue(ctx, db, shard, now)
	if err != nil {
		return store.Period{}, err
	}

	chosen := store.Period{After: oldest.Add(-periodSlack), Through: now.Add(2 * periodLife)}
	p[shard].Store(&period{Period: chosen, chosenAt: now})

	return chosen, nil
}

// ofAll begins as early as any shard's period does.
func (p *periods) ofAll() (all store.Period) {
	for shard := range p {
		last := p[shard].Load()
		if last == nil {
			return store.Period{}
		}

		if shard == 0 || last.After.Before(all.After) {
			all.After = last.After
		}
	}

	return all
}
