package app

import (
	"context"
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/internal/alert"
	"github.com/dakik-dev/dakik/internal/alert/cause"
)

// databaseChecks find what DatabaseStatus shows of the whole cluster, and the long transactions.
func (r *Replica) databaseChecks() []alert.Check {
	return []alert.Check{
		{Cause: cause.ClockJumped, Find: r.findClockJump},
		{Cause: cause.WrittenOff, Find: r.findWriteOff},
		{Cause: cause.LongTransaction, Find: newTransactionWatch(r.config).find},
	}
}

func (r *Replica) findClockJump(context.Context, []cause.Item) ([]cause.Item, error) {
	jump := r.config.Clock.LastJump()
	if !jump.Recent(r.config.Clock.Now()) {
		return nil, nil
	}

	side := "ahead of"
	if jump.AheadBy < 0 {
		side = "behind"
	}

	detail := fmt.Sprintf("it is %s %s the time that it kept before", jump.AheadBy.Abs().Round(time.Second), side)

	// A further jump is told too. Replicas differ a little on when it was, so that cannot be the key.
	return []cause.Item{{Key: detail, Name: "clock", Detail: detail}}, nil
}

func (r *Replica) findWriteOff(ctx context.Context, _ []cause.Item) ([]cause.Item, error) {
	record, err := r.unresumed(ctx)
	if err != nil || record.EndedAt.IsZero() {
		return nil, err
	}

	// Each has a key of its own, so that a second one is told too.
	return []cause.Item{{Key: fmt.Sprint(record.EndedAt.UnixMicro()), Name: "write-off", Detail: holdReasons[record.Cause]}}, nil
}
