package prepare

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Only a shard's loop calls these.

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
// jobs on instead. If that fails, the ordinary pass does it.
func (p *Preparer) Advance(ctx context.Context, shard int16) (due []string, err error) {
	s := &p.shards[shard]

	if count := min(len(s.unprepared), store.BatchSize); count > 0 {
		due, s.unprepared = s.unprepared[:count:count], s.unprepared[count:]

		return due, nil
	}

	if len(s.published) == 0 {
		return nil, nil
	}

	b := s.published[0]
	s.published[0], s.published = nil, s.published[1:]

	return nil, store.PassTx(ctx, p.config.DispatchDB, shard, nil, func(tx *postgres.Tx, _ bool) error {
		store.AdvanceFiredJobs(tx, list.Map(b.commands, func(c command) store.FiredJob { return c.job }), b.instant)

		return nil
	})
}
