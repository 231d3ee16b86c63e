package workflow

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

// streak is the recorded attempts at one step, between two redrives.
type streak struct {
	// codes are empty for a success.
	codes []string
	works []time.Duration
	// gaveUp says that only the retry policy ended it.
	gaveUp bool
}

// toll is what some streaks come to.
type toll struct {
	attempts, failures int64
	work, wait         micros
}

func (t *toll) add(other toll, sign int64) {
	t.attempts += sign * other.attempts
	t.failures += sign * other.failures
	t.work += micros(sign) * other.work
	t.wait += micros(sign) * other.wait
}

// under replays a streak under an action's policy. An attempt past the record fails as the last did, and takes as long
// as the average.
func (s streak) under(policy *action) (t toll) {
	var average time.Duration
	for _, work := range s.works {
		average += work / time.Duration(len(s.works))
	}

	for attempt := 1; ; attempt++ {
		code, work := s.codes[len(s.codes)-1], average
		if attempt <= len(s.codes) {
			code, work = s.codes[attempt-1], s.works[attempt-1]
		}

		t.attempts++
		t.work += microsOf(work.Round(time.Microsecond))

		// The record ends in a success, a permanent error or a cancel, which no policy changes, or is not yet over.
		if code == "" || attempt == len(s.codes) && !s.gaveUp {
			return t
		}

		delay, retries := policy.retryDelay(attempt, code)
		if !retries {
			if s.gaveUp || s.codes[len(s.codes)-1] == "" {
				t.failures++
			}

			return t
		}

		t.wait += microsOf(delay)
	}
}

// effect replays the record of the task steps whose retry policy changes.
func (s *Service) effect(ctx context.Context, workflowID int64, current, next *definition) (*workflowv1.Effect, error) {
	policies := map[string][2]*action{}

	for _, old := range current.steps {
		for _, changed := range next.steps {
			if old.name == changed.name && old.do.kind == taskAction && changed.do.kind == taskAction && !reflect.DeepEqual(old.do.retry, changed.do.retry) {
				policies[old.name] = [2]*action{old.do, changed.do}
			}
		}
	}

	tolls := map[string]toll{}

	if len(policies) > 0 {
		var (
			name     string
			recorded streak
		)

		statements := &pgx.Batch{}
		statements.Queue(selectStreaks, workflowID, slices.Collect(maps.Keys(policies))).Query(func(rows pgx.Rows) error {
			_, err := pgx.ForEachRow(rows, []any{&name, &recorded.codes, &recorded.works, &recorded.gaveUp}, func() error {
				sum := tolls[name]
				sum.add(recorded.under(policies[name][1]), +1)
				sum.add(recorded.under(policies[name][0]), -1)
				tolls[name] = sum

				return nil
			})

			return err
		})

		if err := s.db.Send(ctx, statements); err != nil {
			return nil, err
		}
	}

	return encodeEffect(next, tolls), nil
}

func encodeEffect(next *definition, tolls map[string]toll) *workflowv1.Effect {
	var (
		total toll
		steps []*workflowv1.StepEffect
	)

	for _, of := range next.steps {
		if sum := tolls[of.name]; sum != (toll{}) {
			total.add(sum, +1)
			steps = append(steps, &workflowv1.StepEffect{
				Name: of.name, Attempts: sum.attempts, WorkTime: sum.work.encode(), WaitTime: sum.wait.encode(), Failures: sum.failures,
			})
		}
	}

	return &workflowv1.Effect{
		Attempts: total.attempts, WorkTime: total.work.encode(), WaitTime: total.wait.encode(), Failures: total.failures, Steps: steps,
	}
}
