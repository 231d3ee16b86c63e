package scheduler

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/go-co-op/gocron/v2"
)

// Duty is periodic work. gocron forgets what fell due while nobody led, so a duty also runs as each term begins.
type Duty struct {
	Name string
	When gocron.JobDefinition
	Run  func(ctx context.Context) error
}

var errNotLeading = errors.New("this replica is not leading")

// duties is gocron behind the lease. gocron asks its Elector once before each run, and neither fences nor cancels
// the run; the term's context does both.
type duties struct {
	cron gocron.Scheduler
	term atomic.Pointer[context.Context]
}

func (s *scheduler) startDuties() (*duties, error) {
	d := &duties{}

	var err error

	d.cron, err = gocron.NewScheduler(
		gocron.WithDistributedElector(d), gocron.WithClock(s.Clock), gocron.WithLocation(time.UTC))
	if err != nil {
		return nil, err
	}

	for _, duty := range s.Duties {
		task := gocron.NewTask(func() {
			term := *d.term.Load()
			s.attempt(term, duty.Name, func() error { return duty.Run(term) })
		})

		if _, err := d.cron.NewJob(duty.When, task, gocron.WithSingletonMode(gocron.LimitModeWait)); err != nil {
			return nil, errors.Join(fmt.Errorf("schedule %s: %w", duty.Name, err), d.stop())
		}
	}

	d.cron.Start()

	return d, nil
}

// IsLeader makes duties a gocron.Elector.
func (d *duties) IsLeader(context.Context) error {
	if term := d.term.Load(); term == nil || (*term).Err() != nil {
		return errNotLeading
	}

	return nil
}

// begin lets the duties run until term ends.
func (d *duties) begin(term context.Context) {
	d.term.Store(&term)

	for _, job := range d.cron.Jobs() {
		_ = job.RunNow() // A run that is not made now is made at the duty's next time.
	}
}

func (d *duties) stop() error {
	return d.cron.Shutdown()
}
