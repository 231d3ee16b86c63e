// Package prepare does the work of a burst before its instant. A burst is a great many jobs that fall due at once.
//
//  1. In the seconds before, the leader lets the ordinary rules decide as they would at the instant, and stores the runs and their
//     events where nobody sees them (batch.go). It leaves the jobs as they are.
//  2. At the instant, one small commit for each shard publishes them (publish.go).
//  3. Once the commands have had a head start, it moves the jobs on to their next occurrences (advance.go).
//
// Each step only saves time. Whatever is not published is still due, and goes the ordinary way, which first deletes a device's
// prepared run with store.TakeBack. A pass that meets a published job before step 3 finds its run, and moves it on. So a leader
// may forget all of this at any moment, and its successor needs none of it.
package prepare

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/slo"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/clock"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

const (
	// MinBurst is the fewest jobs that are worth preparing. A single pass for each shard sends fewer.
	MinBurst = 2000

	// Preparing begins as late as it safely can, when the most devices are idle and the fewest will be touched.
	baseLead   = 2 * time.Second
	leadPerJob = 100 * time.Microsecond
	maxLead    = 40 * time.Second
	// quietTime before the instant keeps a batch from holding its shard's lock then.
	quietTime = 200 * time.Millisecond
	// holdDelay is how often it looks whether a hold has reached its devices.
	holdDelay = 100 * time.Millisecond
	// maxDelay is how long after their sent_at it may begin to publish commands. A pass of a full batch can take as long to commit.
	maxDelay = 500 * time.Millisecond
)

// Config is what a Preparer depends on.
type Config struct {
	// DispatchDB is for what the shards' loops do, and DB for the rest, which must not take their connections.
	DB, DispatchDB *postgres.DB

	Clock    clock.Clock
	Catalogs *store.CatalogCache
	Metrics  *slo.Metrics
	MinBurst int

	// NewGate returns one for all shards.
	NewGate func(context.Context) (*run.Gate, error)
	// Decide applies the rules as of an instant to those of some devices that are idle. It writes nothing.
	Decide func(ctx context.Context, tx *postgres.Tx, deviceIDs []string, gate *run.Gate, instant time.Time) (Decision, error)
}

// Decision is what the rules would do at an instant.
type Decision struct {
	// Devices have their new runs.
	Devices []*run.Device
	Jobs    []*run.DueJob
	Catalog *store.Catalog
}

// Preparer is one replica's. Only the leader uses it.
type Preparer struct {
	config Config

	// bursts are those whose preparation has begun, earliest first. Only Pass uses them.
	bursts []*burst
	shards [store.Shards]shard
}

// burst is how far the preparation for an instant has got.
type burst struct {
	instant time.Time
	// What was decided under another catalog is out of date.
	catalog *store.Catalog
	gate    *run.Gate
	// after has the id of the last job that was looked at in each shard, and next is the shard whose turn it is.
	after [store.Shards]int64
	done  [store.Shards]bool
	next  int16
}

// shard is what waits for a shard's loop.
type shard struct {
	mutex    sync.Mutex
	prepared []*batch

	// Only that loop uses the rest. The jobs of published have yet to be moved on, and unprepared are the devices that were due
	// beside them.
	published  []*batch
	unprepared []string
}

// New returns a Preparer.
func New(config Config) *Preparer {
	return &Preparer{config: config}
}

// errHoldPending says that a hold has devices to reach, and goes first.
var errHoldPending = errors.New("a hold has devices to reach")

// Pass prepares one batch. It returns when to call it again, or zero if no burst is near. Calls must not overlap.
func (p *Preparer) Pass(ctx context.Context) (time.Time, error) {
	next, err := p.pass(ctx)
	if errors.Is(err, errHoldPending) {
		return p.now().Add(holdDelay), nil
	}

	return next, err
}

func (p *Preparer) pass(ctx context.Context) (time.Time, error) {
	now := p.now()

	catalog, err := p.config.Catalogs.Read(ctx, p.config.DB)
	if err != nil {
		return time.Time{}, err
	}

	p.bursts = list.Filter(p.bursts, func(b *burst) bool { return b.instant.Sub(now) > quietTime && b.catalog.Same(catalog) })

	if deleted, err := p.deleteStale(ctx, catalog, now); deleted || err != nil {
		return now, err
	}

	if !p.usable(now) {
		return time.Time{}, nil
	}

	for _, b := range p.bursts {
		if found, err := p.prepareBatch(ctx, b); found || err != nil {
			return now, err
		}
	}

	return p.beginBursts(ctx, catalog, now)
}

// usable is false while the rules treat the present in a way of its own.
func (p *Preparer) usable(now time.Time) bool {
	return clock.Doubt(p.config.Clock, now) == schedule.Doubt{} && !p.config.DB.DiskFull()
}

// beginBursts notes those that it is time to prepare, and returns when the first is, or was.
func (p *Preparer) beginBursts(ctx context.Context, catalog *store.Catalog, now time.Time) (first time.Time, err error) {
	var instants []time.Time

	for instant := now.Add(quietTime + time.Second).Truncate(time.Second); instant.Sub(now) <= maxLead; instant = instant.Add(time.Second) {
		if !slices.ContainsFunc(p.bursts, func(b *burst) bool { return b.instant.Equal(instant) }) {
			instants = append(instants, instant)
		}
	}

	coming, err := store.FindBursts(ctx, p.config.DB, instants, p.config.MinBurst)
	if err != nil {
		return first, err
	}

	for _, found := range coming {
		begins := found.Instant.Add(-baseLead - time.Duration(found.Size)*leadPerJob)
		if first.IsZero() || begins.Before(first) {
			first = begins
		}

		if !begins.After(now) {
			gate, err := p.config.NewGate(ctx)
			if err != nil {
				return first, err
			}

			p.bursts = append(p.bursts, &burst{instant: found.Instant.UTC(), catalog: catalog, gate: gate})
		}
	}

	slices.SortFunc(p.bursts, func(a, b *burst) int { return a.instant.Compare(b.instant) })

	return first, nil
}

// deleteStale deletes one of the preparations that will not be published, such as those of an earlier leader.
func (p *Preparer) deleteStale(ctx context.Context, catalog *store.Catalog, now time.Time) (deleted bool, err error) {
	stored, err := store.ListPreparations(ctx, p.config.DB)
	if err != nil {
		return false, err
	}

	wanted := map[int64]bool{}

	for i := range p.shards {
		p.shards[i].forget(func(b *batch) bool { return b.tooLate(now) || !b.catalog.Same(catalog) })

		for _, b := range p.shards[i].preparedBy(store.Forever) {
			wanted[b.stage.Key] = true
		}
	}

	for _, row := range stored {
		if !wanted[row.ID] {
			return true, p.afterHolds(ctx, row.Shard, func(tx *postgres.Tx) error {
				store.DeletePreparation(tx, row.ID)
				eventlog.Stage{Key: row.ID}.Discard(tx)

				return nil
			})
		}
	}

	return false, nil
}

// afterHolds runs a transaction with the shard locked, or returns errHoldPending.
func (p *Preparer) afterHolds(ctx context.Context, shard int16, work func(*postgres.Tx) error) error {
	return store.PassTx(ctx, p.config.DB, shard, nil, func(tx *postgres.Tx, holdPending bool) (err error) {
		if holdPending {
			return errHoldPending
		}

		defer apierror.Catch(&err)

		return work(tx)
	})
}

func (p *Preparer) now() time.Time {
	return postgres.Now(p.config.Clock)
}

func (s *shard) add(b *batch) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.prepared = append(s.prepared, b)
}

func (s *shard) preparedBy(instant time.Time) []*batch {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	return list.Filter(s.prepared, func(b *batch) bool { return !b.instant.After(instant) })
}

func (s *shard) forget(unwanted func(*batch) bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.prepared = slices.DeleteFunc(s.prepared, unwanted)
}
