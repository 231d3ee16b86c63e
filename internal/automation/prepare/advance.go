package prepare

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Only a shard's loop calls these.

// headStartPerBatch is how long the jobs of a shard wait for each full batch that it has published. Moving them on costs three times
// as much as sending their commands, and only the lines of limits wait for it.
const headStartPerBatch = 20 * time.Millisecond

// PublishedThrough returns the latest instant of the published jobs that still look due, or zero if there are none. Up to there,
// only Advance can tell which jobs really are.
func (p *Preparer) PublishedThrough(shard int16) (latest time.Time) {
	for _, b := range p.shards[shard].published {
		if b.instant.After(latest) {
			latest = b.instant
		}
	}

	return latest
}

// Advance returns some of the devices that were due beside the published ones. Once none is left, it moves a batch of the published
// jobs on instead. If that fails, the ordinary pass does it. It returns when to call it again, or zero if it had nothing to do.
func (p *Preparer) Advance(ctx context.Context, shard int16, now time.Time) (due []string, next time.Time, err error) {
	s := &p.shards[shard]

	if count := min(len(s.unprepared), store.BatchSize); count > 0 {
		due, s.unprepared = s.unprepared[:count:count], s.unprepared[count:]

		return due, now, nil
	}

	if len(s.published) == 0 {
		return nil, time.Time{}, nil
	}

	b := s.published[0]
	if now.Before(b.advanceAt) && !now.Before(b.instant) {
		return nil, b.advanceAt, nil
	}

	s.published[0], s.published = nil, s.published[1:]

	return nil, now, store.PassTx(ctx, p.config.DispatchDB, shard, nil, func(tx *postgres.Tx, _ bool) error {
		store.AdvanceFiredJobs(tx, list.Map(b.commands, func(c command) store.FiredJob { return c.job }), b.instant)

		return nil
	})
}

// awaitAdvance takes the batches that have just been published, and the devices that were due beside them.
func (s *shard) awaitAdvance(published []*batch, unprepared []string, now time.Time) {
	count := 0
	for _, b := range published {
		count += len(b.commands)
	}

	for _, b := range published {
		b.advanceAt = now.Add(time.Duration(count/batchSize) * headStartPerBatch)
	}

	s.published, s.unprepared = append(s.published, published...), list.Distinct(append(s.unprepared, unprepared...))
}
