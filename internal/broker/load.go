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
	"github.com/dakik-dev/dakik/internal/automation"
	"github.com/dakik-dev/dakik/internal/list"
)

// The effects of a message that never became a result.
const (
	effectIgnored    = "ignored"
	effectUnreadable = "unreadable"
)

const maxCauseLength = 300

var effects = convert.NewEnum[string, automationv1.ResultEffect]()

// Load is a batch of deliveries that has been read, and what becomes of them.
type Load struct {
	answers []*answer
	counts  map[string]int
	dead    []DeadLetter
	// err says why the replies' runs could not be looked up.
	err error
}

// answer is a delivery that is a reply.
type answer struct {
	// index is its place among the deliveries.
	index int
	reply automation.Reply
	// result is nil unless the reply answers something that was sent.
	result *automationv1.Result
}

func parseAll(deliveries []Delivery) *Load {
	l := &Load{counts: map[string]int{}}

	for i, delivery := range deliveries {
		switch reply, err := delivery.parse(); {
		case err == nil:
			l.answers = append(l.answers, &answer{index: i, reply: reply})
		case errors.Is(err, errOtherSource):
			l.counts[effectIgnored]++
		default:
			l.reject(i, err)
		}
	}

	return l
}

// match finds the attempt that each reply answers.
func (l *Load) match(ctx context.Context, in *automation.Service) error {
	return l.doOrHalve(l.answers, func(some []*answer) error {
		results, err := in.MatchReplies(ctx, list.Map(some, func(a *answer) automation.Reply { return a.reply }))
		if err != nil {
			return err
		}

		for i, a := range some {
			if a.result = results[i]; a.result == nil {
				l.counts[effectIgnored]++
			}
		}

		return nil
	})
}

func (l *Load) store(ctx context.Context, in *automation.Service) error {
	matched := list.Filter(l.answers, func(a *answer) bool { return a.result != nil })

	return l.doOrHalve(matched, func(some []*answer) error {
		results := list.Map(some, func(a *answer) *automationv1.Result { return a.result })

		response, err := in.ReportResults(ctx, &automationv1.ReportResultsRequest{Results: results})
		for _, effect := range response.GetEffects() {
			l.counts[effects.Decode(effect)]++
		}

		return err
	})
}

// doOrHalve finds the replies that the database refuses, since each would come back for ever, before all the others.
func (l *Load) doOrHalve(answers []*answer, do func([]*answer) error) error {
	if len(answers) == 0 {
		return nil
	}

	err := do(answers)
	if err == nil || !refusesData(err) {
		return err
	}

	if half := len(answers) / 2; half > 0 {
		return errors.Join(l.doOrHalve(answers[:half], do), l.doOrHalve(answers[half:], do))
	}

	l.reject(answers[0].index, fmt.Errorf("the database refuses it: %w", err))

	return nil
}

func (l *Load) reject(index int, cause error) {
	printable := strings.Map(func(letter rune) rune {
		if letter < ' ' || letter > '~' {
			return '?'
		}

		return letter
	}, storable.Truncate(cause.Error(), maxCauseLength))

	l.counts[effectUnreadable]++
	l.dead = append(l.dead, DeadLetter{Index: index, Cause: printable})
}

// refusesData reports whether err is about a value or a row, so that trying again would not help.
func refusesData(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return strings.HasPrefix(refusal.Code, "22") || // data exception
			strings.HasPrefix(refusal.Code, "23") // broken constraint
	}

	_, unreadableRow := errors.AsType[pgx.ScanArgError](err)

	return unreadableRow
}
