package broker

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/automation"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/wire"
)

// The effects of a message that never became a result.
const (
	effectIgnored    = "ignored"
	effectUnreadable = "unreadable"
)

const maxCauseLength = 300

var effects = wire.NewEnum[string, automationv1.ResultEffect]()

// Load is a batch of deliveries that has been read, and what becomes of them.
type Load struct {
	replies []automation.Reply
	// places holds each reply's index among the deliveries.
	places []int
	counts map[string]int
	dead   []DeadLetter
}

// Read parses deliveries. It needs no database, so it can go on while the last load is being stored.
func Read(deliveries []Delivery) *Load {
	l := &Load{replies: make([]automation.Reply, 0, len(deliveries)), counts: map[string]int{}}

	for i, delivery := range deliveries {
		switch reply, err := delivery.parse(); {
		case err == nil:
			l.replies, l.places = append(l.replies, reply), append(l.places, i)
		case errors.Is(err, errOtherSource):
			l.counts[effectIgnored]++
		default:
			l.reject(i, err)
		}
	}

	return l
}

// applyOrHalve finds the replies that the database refuses, since each would come back for ever, before all the others.
func (l *Load) applyOrHalve(ctx context.Context, to *automation.Service, replies []automation.Reply, places []int) error {
	if len(replies) == 0 {
		return nil
	}

	err := l.apply(ctx, to, replies)
	if err == nil || !refusesData(err) {
		return err
	}

	if half := len(replies) / 2; half > 0 {
		return errors.Join(l.applyOrHalve(ctx, to, replies[:half], places[:half]), l.applyOrHalve(ctx, to, replies[half:], places[half:]))
	}

	l.reject(places[0], fmt.Errorf("the database refuses it: %w", err))

	return nil
}

func (l *Load) apply(ctx context.Context, to *automation.Service, replies []automation.Reply) error {
	matches, err := to.MatchReplies(ctx, replies)
	if err != nil {
		return err
	}

	results := list.Filter(matches, func(result *automationv1.Result) bool { return result != nil })

	response, err := to.ReportResults(ctx, &automationv1.ReportResultsRequest{Results: results})
	if err != nil {
		return err
	}

	l.counts[effectIgnored] += len(matches) - len(results)

	for _, effect := range response.GetEffects() {
		l.counts[effects.Decode(effect)]++
	}

	return nil
}

func (l *Load) reject(index int, cause error) {
	printable := strings.Map(func(letter rune) rune {
		if letter < ' ' || letter > '~' {
			return '?'
		}

		return letter
	}, wire.Relayed(cause.Error(), maxCauseLength))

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
