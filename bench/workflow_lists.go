package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

const (
	pageSize    = 50
	listSamples = 15

	// periodBillings is how many billings the statistics cover, in both histories.
	periodBillings = 5
)

type listRequest = workflowv1.ListExecutionsRequest

// question is a call to time. It fails unless the answer counts as many rows as it should.
type question struct {
	label string
	ask   func(context.Context, *history) error
}

func workflowLists(ctx context.Context, r *rig) error {
	nothing := func(*history, context.Context) error { return nil }

	return compareHistories(ctx, r, "executions", nothing, func(begin time.Time) []question { return append(listQuestions(begin), statsQuestion(begin)) })
}

// compareHistories asks two servers the same, of which one has a history that is ten times as long.
func compareHistories(
	ctx context.Context, r *rig, rows string, fillMore func(*history, context.Context) error, questions func(begin time.Time) []question,
) error {
	billings := r.size(100)

	fmt.Printf("\nMilliseconds for one call, at %d %s over at %d\n", 10*billings*billingSize, rows, billings*billingSize)

	// The histories begin together, so that a period means the same in both.
	begin := time.Now().Add(-time.Duration(10*billings+1) * billingEvery)

	short, err := startHistory(ctx, r, begin, billings)
	if err != nil {
		return err
	}
	defer short.stop()

	long, err := startHistory(ctx, r, begin, 10*billings)
	if err != nil {
		return err
	}
	defer long.stop()

	if err := errors.Join(fillMore(short, ctx), fillMore(long, ctx)); err != nil {
		return err
	}

	for _, q := range questions(begin) {
		var onShort, onLong figures

		for range r.runs {
			samples, err := inTurns(listSamples, q.timeOn(ctx, short), q.timeOn(ctx, long))
			if err != nil {
				return fmt.Errorf("%s: %w", q.label, err)
			}

			onShort, onLong = append(onShort, samples[0].median()), append(onLong, samples[1].median())
		}

		onLong.over(onShort).printAtMost(fmt.Sprintf("%s: %.1f over %.1f", q.label, onLong.median(), onShort.median()), 2, 2)
	}

	return nil
}

func (q question) timeOn(ctx context.Context, h *history) func() (float64, error) {
	return func() (float64, error) {
		began := time.Now()
		err := q.ask(ctx, h)

		return milliseconds(time.Since(began)), err
	}
}

// listQuestions has each filter with matches that are few or old, which a scan from the newest would be slow to find.
func listQuestions(begin time.Time) []question {
	const (
		failed = workflowv1.ExecutionStatus_EXECUTION_STATUS_FAILED
		held   = workflowv1.ExecutionStatus_EXECUTION_STATUS_HELD
	)

	bill, oneMeter := billFlow.GetName(), meterName(1)+"/"

	return []question{
		listQuestion("No filter", &listRequest{}, always(pageSize)),
		listQuestion("A rare workflow", &listRequest{Workflow: billingFlow.GetName()}, perBilling(1)),
		listQuestion("An old version", &listRequest{Workflow: bill, Version: 1}, always(pageSize)),
		listQuestion("An old period", &listRequest{StartedFrom: billingTime(begin, 1), StartedBefore: billingTime(begin, 2)}, always(pageSize)),
		listQuestion("A rare status", &listRequest{Status: failed}, perBilling(failedBills)),
		listQuestion("A status that none has", &listRequest{Status: held}, always(0)),
		listQuestion("A step", &listRequest{Step: "step-0"}, perBilling(failedBills)),
		listQuestion("An error code", &listRequest{ErrorCode: billError}, perBilling(failedBills)),
		listQuestion("An old parent", &listRequest{ParentId: 1}, always(pageSize)),
		listQuestion("A parent and a status", &listRequest{ParentId: 1, Status: failed}, always(failedBills)),
		listQuestion("A whole key", &listRequest{Key: oneMeter + "0"}, always(1)),
		listQuestion("A prefix of 1 key in 1,000", &listRequest{Key: oneMeter}, perBilling(1)),
		listQuestion("A prefix of 1 key in 100", &listRequest{Key: "meter-00001"}, perBilling(10)),
		listQuestion("A prefix of every key", &listRequest{Key: "meter-"}, always(pageSize)),
		listQuestion("A prefix of no key", &listRequest{Key: "pump-"}, always(0)),
		listQuestion("A prefix and a status", &listRequest{Key: oneMeter, Status: failed}, always(0)),
	}
}

func always(count int) func(*history) int {
	return func(*history) int { return count }
}

func perBilling(count int) func(*history) int {
	return func(h *history) int { return min(pageSize, count*h.billings) }
}

func listQuestion(label string, request *listRequest, want func(*history) int) question {
	return question{label, func(ctx context.Context, h *history) error {
		page, err := h.Workflow.ListExecutions(ctx, request)
		if err == nil && len(page.GetExecutions()) != want(h) {
			return fmt.Errorf("the page has %d executions, and should have %d", len(page.GetExecutions()), want(h))
		}

		return err
	}}
}

func statsQuestion(begin time.Time) question {
	const bills, failed = periodBillings * (billingSize - 1), periodBillings * failedBills

	request := &workflowv1.GetWorkflowStatsRequest{
		Workflow: billFlow.GetName(), StartedFrom: billingTime(begin, 1), StartedBefore: billingTime(begin, 1+periodBillings),
	}

	return question{fmt.Sprint("Statistics of ", bills), func(ctx context.Context, h *history) error {
		stats, err := h.Workflow.GetWorkflowStats(ctx, request)
		if err == nil && (stats.GetExecutions() != bills || stats.GetTransitions() != (bills-failed)*billSteps+failed) {
			return fmt.Errorf("they count %d executions and %d transitions", stats.GetExecutions(), stats.GetTransitions())
		}

		return err
	}}
}

// billingTime is just before the billing with that number, which counts from 0.
func billingTime(begin time.Time, number int) *timestamppb.Timestamp {
	return timestamppb.New(begin.Add(time.Duration(number) * billingEvery))
}
