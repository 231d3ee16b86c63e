package main

import (
	"context"
	"errors"
	"time"
)

const (
	// The time allowed for setting up a burst, which doubles at each overrun.
	setupTime       = time.Second
	setupTimePerJob = 45 * time.Microsecond
	maxOverruns     = 5

	// quietPeriod is how long the machine must have been left alone when a burst falls due.
	quietPeriod = 200 * time.Millisecond
)

// dueSoon makes count jobs due at one whole second, and returns before it. Every contender's burst is set up here:
// move points the jobs at the instant, and then their table is vacuumed and analysed, and a checkpoint is taken.
func (d *database) dueSoon(ctx context.Context, table string, count int, move func(time.Time) error) (time.Time, error) {
	if err := d.run(ctx, "CHECKPOINT"); err != nil {
		return time.Time{}, err
	}

	instant, err := d.rig.ahead(setupTime+time.Duration(count)*setupTimePerJob, func(instant time.Time) error {
		if err := move(instant); err != nil {
			return err
		}

		return d.run(ctx, "VACUUM ANALYZE "+table, "CHECKPOINT")
	})

	d.rig.logf("%d jobs in %s are due at %s", count, table, instant.Format(clockFormat))

	return instant, err
}

// ahead chooses a whole second that leaves setUp the time that it needs, and calls it. Use it within retryOnOverrun.
func (r *rig) ahead(needed time.Duration, setUp func(time.Time) error) (time.Time, error) {
	instant := time.Now().Add(needed<<r.overruns + quietPeriod + time.Second).Truncate(time.Second)

	err := setUp(instant)

	if time.Until(instant) < quietPeriod {
		r.overruns++
	}

	return instant, err
}

func nextSecond() time.Time {
	return time.Now().Add(time.Second).Truncate(time.Second)
}

// retryOnOverrun repeats a run whose burst fell due while it was still being set up, since its figures would be too high.
func retryOnOverrun[Outcome any](r *rig, run func() (Outcome, error)) func() (Outcome, error) {
	return func() (Outcome, error) {
		for {
			before := r.overruns

			outcome, err := run()
			if err != nil || r.overruns == before {
				return outcome, err
			}

			if r.overruns > maxOverruns {
				return outcome, errors.New("the machine is too busy to set up a burst before it is due")
			}

			r.logf("the burst was due before it was set up, so the run is repeated")
		}
	}
}
