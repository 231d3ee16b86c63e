package main

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// agingLimit is how many times as much a command may cost at the end of a long transaction.
const agingLimit = 3

// aging is one run beside a long transaction. The costs are microseconds of CPU for each command.
type aging struct {
	before, atEnd float64
	// missed counts the occurrences that got no command.
	missed float64
}

// longTransaction has each job fire every so many seconds. The fewer those are, the more dead versions each row has.
func longTransaction(every int) func(context.Context, *rig) error {
	return func(ctx context.Context, r *rig) error { return printAging(ctx, r, every) }
}

// printAging makes one run, whatever -runs says, since that takes six minutes.
func printAging(ctx context.Context, r *rig, every int) error {
	length := time.Duration(r.size(300)) * time.Second

	fmt.Printf("\n%d jobs that each fire every %d s, all answered, while another session keeps a snapshot for %s\n", every*perSecond, every, length)

	g, err := r.startGateway(ctx, every*perSecond)
	if err != nil {
		return err
	}
	defer g.stop()

	if err := g.database.fireEvery(ctx, every); err != nil {
		return err
	}

	run, err := g.besideSnapshot(ctx, length)
	if err != nil {
		return err
	}

	figures{run.before}.print("CPU of a command before it, microseconds", 0, "")
	figures{run.atEnd}.print("The same in its last tenth", 0, "")
	figures{run.atEnd / run.before}.printUnder("Growth: the last over the first", 2, agingLimit)
	figures{run.missed}.printAtMost("Occurrences that were missed", 0, 0)

	return nil
}

func (g *gateway) besideSnapshot(ctx context.Context, length time.Duration) (run aging, err error) {
	stretch := length / 10

	// The first stretch fills pools and caches.
	for range 2 {
		if run.before, err = g.costOver(ctx, stretch); err != nil {
			return run, err
		}
	}

	err = pgx.BeginTxFunc(ctx, g.database, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "SELECT")

		for passed := stretch; passed <= length && err == nil; passed += stretch {
			run.atEnd, err = g.costOver(ctx, stretch)
			g.database.rig.logf("after %s a command costs %.0f microseconds", passed, run.atEnd)
		}

		return err
	})
	if err != nil {
		return run, err
	}

	// One run stands for a whole stretch of missed occurrences.
	err = g.database.QueryRow(ctx, `SELECT coalesce(sum(greatest(missed_count, 1)), 0) FROM automation_job_runs WHERE status = 'failed'`).Scan(&run.missed)

	return run, err
}

// costOver answers commands for that long, and returns the microseconds that the server and PostgreSQL spent on each.
func (g *gateway) costOver(ctx context.Context, span time.Duration) (float64, error) {
	before, err := g.worked()
	if err != nil {
		return 0, err
	}

	answered := g.finished.Load()

	for began := time.Now(); time.Since(began) < span; {
		if err := g.followAnswering(ctx, perSecond, func(arrival) {}); err != nil {
			return 0, err
		}
	}

	after, err := g.worked()

	return (after - before) * 1e6 / float64(g.finished.Load()-answered), err
}

// fireEvery spreads the jobs over a number of seconds that divides a minute. The server finds them at its next poll.
func (d *database) fireEvery(ctx context.Context, seconds int) error {
	first := later(time.Now(), 3+seconds).Truncate(time.Duration(seconds) * time.Second)

	_, err := d.Exec(ctx, `UPDATE automation_jobs SET schedule_expr = format('%s-59/%s * * * * *', id % $1::int, $1::int),
		next_run_at = $2::timestamptz + id % $1::int * interval '1 second'`, seconds, first)

	return err
}
