package broker

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/api/storable"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/list"
)

// The effects of a message that never became a result.
const (
	effectIgnored    = "ignored"
	effectUnreadable = "unreadable"
)

const maxCauseLength = 300

var effects = convert.NewEnum[string, automationv1.ResultEffect]()

// ResultBatch holds deliveries that have been parsed, and what becomes of them.
type ResultBatch struct {
	replies []*parsedReply
	counts  map[string]int
	dead    []DeadLetter
	// err says why the replies' runs could not be looked up.
	err error
}

// parsedReply is a delivery that could be read.
type parsedReply struct {
	// index is its position among the deliveries.
	index int
	reply run.Reply
	// result is nil unless the reply answers something that was sent.
	result *automationv1.Result
}

func parseAll(deliveries []Delivery) *ResultBatch {
	b := &ResultBatch{counts: map[string]int{}}

	for i, delivery := range deliveries {
		switch reply, err := delivery.parse(); {
		case err == nil:
			b.replies = append(b.replies, &parsedReply{index: i, reply: reply})
		case errors.Is(err, errOtherSource):
			b.counts[effectIgnored]++
		default:
			b.reject(i, err)
		}
	}

	return b
}

// match finds the attempt that each reply answers.
func (b *ResultBatch) match(ctx context.Context, domain Automation) error {
	return b.bisectOnBadData(b.replies, func(part []*parsedReply) error {
		results, err := domain.MatchReplies(ctx, list.Map(part, func(r *parsedReply) run.Reply { return r.reply }))
		if err != nil {
			return err
		}

		for i, r := range part {
			if r.result = results[i]; r.result == nil {
				b.counts[effectIgnored]++
			}
		}

		return nil
	})
}

func (b *ResultBatch) store(ctx context.Context, domain Automation) error {
	matched := list.Filter(b.replies, func(r *parsedReply) bool { return r.result != nil })

	return b.bisectOnBadData(matched, func(part []*parsedReply) error {
		results := list.Map(part, func(r *parsedReply) *automationv1.Result { return r.result })

		response, err := domain.ReportResults(ctx, &automationv1.ReportResultsRequest{Results: results})
		for _, effect := range response.GetEffects() {
			b.counts[effects.Decode(effect)]++
		}

		return err
	})
}

// bisectOnBadData isolates the replies that the database refuses. Each would otherwise be redelivered for ever, and
// block those behind it.
func (b *ResultBatch) bisectOnBadData(replies []*parsedReply, do func([]*parsedReply) error) error {
	if len(replies) == 0 {
		return nil
	}

	err := do(replies)
	if err == nil || !isDataError(err) {
		return err
	}

	if half := len(replies) / 2; half > 0 {
		return errors.Join(b.bisectOnBadData(replies[:half], do), b.bisectOnBadData(replies[half:], do))
	}

	b.reject(replies[0].index, fmt.Errorf("the database refuses it: %w", err))

	return nil
}

func (b *ResultBatch) reject(index int, cause error) {
	printable := strings.Map(func(char rune) rune {
		if char < ' ' || char > '~' {
			return '?'
		}

		return char
	}, storable.Truncate(cause.Error(), maxCauseLength))

	b.counts[effectUnreadable]++
	b.dead = append(b.dead, DeadLetter{Index: index, Cause: printable})
}

// isDataError reports whether err is about a value or a row, so that trying again would not help.
func isDataError(err error) bool {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return strings.HasPrefix(pgErr.Code, "22") || // data exception
			strings.HasPrefix(pgErr.Code, "23") // broken constraint
	}

	_, unreadableRow := errors.AsType[pgx.ScanArgError](err)

	return unreadableRow
}
