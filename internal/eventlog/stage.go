package eventlog

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// Events can be stored before they happen. Their packs then have negative positions, which no cursor reaches, and publishing
// only renumbers them: PostgreSQL keeps a large body apart from its row, and does not write it again.

// stageSize is more events than a stage ever has.
const stageSize = 1 << 20

// Stage is some events that are stored, and not yet in the log.
type Stage struct {
	// Key is positive, and no other stage has it.
	Key   int64
	Count int
}

// start is the position that the stage's events follow.
func (s Stage) start() int64 {
	return -s.Key * stageSize
}

const (
	insertStaged = `INSERT INTO events (position, body, created_at, domain) SELECT $1 + unnest($2::bigint[]), unnest($3::bytea[]), $4, $5`
	deleteStaged = `DELETE FROM events WHERE position > $1 AND position < $2`

	// $1 is the number of events. The stages begin at $2, and each comes after as many events as $3 says.
	publishStaged = `
		WITH reserved AS (UPDATE event_log SET head = head + $1 WHERE id = 1 RETURNING head - $1 AS before)
		UPDATE events SET position = position - stage.start + stage.earlier + (SELECT before FROM reserved)
		FROM (SELECT unnest($2::bigint[]), unnest($3::bigint[])) stage (start, earlier)
		WHERE position > stage.start AND position < stage.start + $4`
)

// StageEvents stores some of one domain's events, which are to happen at an instant.
func StageEvents[E Event](tx *postgres.Tx, key int64, instant time.Time, events []E) (Stage, error) {
	stage := Stage{Key: key, Count: len(events)}

	packs, bodies, err := split(list.Map(events, func(event E) Event { return event }))
	if err == nil {
		tx.Queue(insertStaged, stage.start(), list.Map(packs, func(p *pack) int64 { return p.last }), bodies, instant, domainOf(events[0].GetType()))
	}

	return stage, err
}

// Discard deletes the stage's events.
func (s Stage) Discard(tx *postgres.Tx) {
	tx.Queue(deleteStaged, s.start(), s.start()+stageSize)
}

// Filter deletes some of the stage's events, which it counts from 0, and returns what is left. It decodes none.
func (s Stage) Filter(ctx context.Context, tx *postgres.Tx, keep func(index int) bool) (Stage, error) {
	var (
		stored, bodies [][]byte
		ends           []int64
		instant        time.Time
		domain         string
	)

	batch := &pgx.Batch{}
	postgres.CollectRow(batch.Queue(`WITH staged AS (`+deleteStaged+` RETURNING *)
		SELECT ARRAY(SELECT body FROM staged ORDER BY position), min(created_at), min(domain) FROM staged`, s.start(), s.start()+stageSize),
		&stored, &instant, &domain)

	if err := tx.Send(ctx, batch); err != nil {
		return s, err
	}

	left, index := Stage{Key: s.Key}, 0

	for _, body := range stored {
		staged, err := unpack(0, body)
		if err != nil {
			return s, err
		}

		kept := make([]byte, 0, len(body))

		for i := range staged.entries {
			if keep(index) {
				kept, left.Count = protowire.AppendBytes(kept, staged.entries[i].Stored), left.Count+1
			}

			index++
		}

		if len(kept) > 0 {
			bodies, ends = append(bodies, kept), append(ends, int64(left.Count))
		}
	}

	tx.Queue(insertStaged, s.start(), ends, bodies, instant, domain)

	return left, nil
}

// Publish adds the stages' events to the log, in order, when tx commits.
func Publish(tx *postgres.Tx, stages []Stage) {
	var (
		count   int64
		earlier []int64
	)

	for _, stage := range stages {
		earlier, count = append(earlier, count), count+int64(stage.Count)
	}

	if count > 0 {
		tx.Notify(Topic)
		tx.AtCommit(publishStaged, count, list.Map(stages, Stage.start), earlier, stageSize)
	}
}
