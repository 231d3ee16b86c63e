package workflow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	// batchExecutions and batchBytes bound what one transaction of the leader takes on.
	batchExecutions = 1000
	batchBytes      = 16 << 20

	setAsideFor = time.Minute
)

// batch is the executions that one transaction has locked.
type batch struct {
	tx       *postgres.Tx
	service  *Service
	now      time.Time
	machines []*machine

	// full says that more were found than the limit of bytes let in; lastID is the last that was.
	full   bool
	lastID int64
}

// change runs work on the executions, in as many transactions as their size takes, and saves what it does to them.
func (s *Service) change(ctx context.Context, ids []int64, work func(*batch) error) error {
	for ids = slices.Compact(slices.Sorted(slices.Values(ids))); len(ids) > 0; {
		done, err := s.changeFound(ctx, work, lockByID, batchBytes, ids)
		if err != nil || !done.full {
			return err
		}

		ids = ids[slices.Index(ids, done.lastID)+1:]
	}

	return nil
}

// changeFound is one transaction on what a statement from locking finds.
func (s *Service) changeFound(ctx context.Context, work func(*batch) error, statement string, maxBytes int, args ...any) (*batch, error) {
	b, opening := s.newBatch(statement, maxBytes, args...)

	return b, s.db.TxStarting(ctx, opening, func(tx *postgres.Tx) error {
		if err := b.open(ctx, tx); err != nil {
			return err
		}

		if err := work(b); err != nil {
			return err
		}

		return s.save(ctx, tx, b.machines, b.now)
	})
}

// newBatch returns a batch that is filled when the statements are sent, and must then be opened.
func (s *Service) newBatch(statement string, maxBytes int, args ...any) (*batch, *pgx.Batch) {
	b, statements := &batch{service: s}, postgres.IndexedBatch()

	statements.Queue(statement, append([]any{maxBytes}, args...)...).Query(func(rows pgx.Rows) error {
		for bytes := 0; rows.Next(); {
			m := &machine{}
			if err := rows.Scan(executionFields(&m.row, &m.paused)...); err != nil {
				return err
			}

			bytes += int(m.row.Size)
			b.machines, b.lastID, b.full = append(b.machines, m), m.row.ID, bytes >= maxBytes
		}

		return rows.Err()
	})

	return b, statements
}

// open reads the clock, now that the locks are held, and brings each execution up to it.
func (b *batch) open(ctx context.Context, tx *postgres.Tx) error {
	b.tx, b.now = tx, b.service.now()

	return b.each(ctx, func(m *machine) error {
		if err := b.service.restore(ctx, tx.Client, m, b.now); err != nil {
			return err
		}

		m.catchUp()

		return nil
	})
}

// each keeps one bad row from stalling the others: an execution that cannot be read, or that makes the machine panic,
// is left as it was and set aside for a while.
func (b *batch) each(ctx context.Context, move func(*machine) error) error {
	var sound []*machine

	for _, m := range b.machines {

		err := guard(m, move)
		if err == nil {
			sound = append(sound, m)

			continue
		}

		if _, bad := errors.AsType[unreadable](err); !bad {
			return err
		}

		b.service.logger.Error("an execution is set aside", "execution", m.row.ID, "for", setAsideFor, "error", err)
		b.tx.AtCommit(setAside, m.row.ID, b.now.Add(setAsideFor))
	}

	b.machines = sound

	return nil
}

// unreadable is a stored row that this server cannot make sense of, as opposed to a fault of the database.
type unreadable struct{ error }

func guard(m *machine, move func(*machine) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = unreadable{fmt.Errorf("panic: %v\n%s", cause, debug.Stack())}
		}
	}()

	return move(m)
}

// restore completes a machine that has only its row.
func (s *Service) restore(ctx context.Context, from *ent.Client, m *machine, now time.Time) (err error) {
	if m.definition, err = s.definitionOf(ctx, from, m.row.WorkflowID, m.row.Version); err != nil {
		return err
	}

	if err = json.Unmarshal(m.row.Progress, &m.Progress); err == nil && m.row.Outputs != nil {
		err = json.Unmarshal(m.row.Outputs, &m.outputs)
	}

	if steps := len(m.definition.steps); err == nil && (m.Step < 0 || m.Step > steps || len(m.Steps) > steps) {
		err = errors.New("its progress does not fit its definition")
	}

	if err != nil {
		return unreadable{err}
	}

	m.now = now

	return nil
}
