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

	// quietPeriod is how long the machine must have been left alone when the work on a burst begins.
	quietPeriod = 200 * time.Millisecond

	// preparationLook is how long the server may take to notice a coming burst.
	preparationLook = 2 * time.Second
)

// preparationLead is how long before its instant the server begins to prepare a burst.
func preparationLead(jobs int) time.Duration {
	return 2*time.Second + time.Duration(jobs)*100*time.Microsecond
}

// dueSoon makes count jobs due at one whole second, and returns at least notice before it. Every contender's burst is set up here:
// move points the jobs at the instant, and then their table is vacuumed and analysed, and a checkpoint is taken.
func (d *database) dueSoon(ctx context.Context, table string, count int, notice time.Duration, move func(time.Time) error) (time.Time, error) {
	if err := d.run(ctx, "CHECKPOINT"); err != nil {
		return time.Time{}, err
	}

	instant, err := d.rig.ahead(setupTime+time.Duration(count)*setupTimePerJob, notice, func(instant time.Time) error {
		if err := move(instant); err != nil {
			return err
		}

		return d.run(ctx, "VACUUM ANALYZE "+table, "CHECKPOINT")
	})

	d.rig.logf("%d jobs in %s are due at %s", count, table, instant.Format(clockFormat))

	return instant, err
}

// ahead chooses a whole second that leaves setUp the time that it needs and then notice, and calls it.
// Use it within retryOnOverrun.
func (r *rig) ahead(needed, notice time.Duration, setUp func(time.Time) error) (time.Time, error) {
	instant := time.Now().Add(needed<<r.overruns + notice + quietPeriod + time.Second).Truncate(time.Second)

	err := setUp(instant)

	if time.Until(instant) < notice+quietPeriod {
		r.overruns++
	}

	return instant, err
}

func nextSecond() time.Time {
	return time.Now().Add(time.Second).Truncate(time.Second)
}

// retryOnOverrun repeats a run whose set-up ran into the work on its burst, since its figures would be too high.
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

			r.logf("the set-up took too long, so the run is repeated")
		}
	}
}
