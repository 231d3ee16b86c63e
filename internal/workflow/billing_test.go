package workflow_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

// billingFlows says how many attempts of each step fail in each execution. Its unit of time is played as a second.
type billingFlows struct {
	Steps []struct {
		Name         string
		Duration     int
		UndoDuration int `json:"compensation_duration"`
	}
	RetryDelays    []int   `json:"retry_delays"`
	FailedAttempts [][]int `json:"failed_attempts"`
	Expected       struct {
		Reached, Attempts, Errors           []int64
		Succeeded, Compensated, Transitions int64
		CompensationSteps                   int64 `json:"compensation_steps"`
		Work, Wall, Longest                 float64
	}
}

func readFlows(t *testing.T) (read billingFlows) {
	t.Helper()

	file, err := os.ReadFile("testdata/billing-flows.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(file, &read))

	return read
}

// definition gives every step the file's delays, unless it has others.
func (flows billingFlows) definition(hold bool, otherDelays map[string]string) string {
	text, delays := fmt.Sprintf("hold_on_failure: %t\nsteps:", hold), strings.Trim(strings.ReplaceAll(fmt.Sprint(flows.RetryDelays), " ", "s, "), "[]")+"s"

	for _, step := range flows.Steps {
		own, other := otherDelays[step.Name]
		if !other {
			own = delays
		}

		text += fmt.Sprintf("\n  - name: %s\n    task: {handler: %[1]s}\n    retry: {delays: [%s]}", step.Name, own)

		if step.UndoDuration > 0 {
			text += fmt.Sprintf("\n    compensate: {task: {handler: %s}}", step.Name)
		}
	}

	return text
}

func TestTheBillingFlowsGiveTheReferenceResult(t *testing.T) {
	flows := readFlows(t)
	f := newFixture(t, flows.definition(false, nil))
	worker := f.startBillingWorker(flows)

	var failed []int64

	for n := range flows.FailedAttempts {
		if id := worker.runUntilSettled(f.start(fmt.Sprintf(`{"n": %d}`, n))); f.execution(id).GetError() != nil {
			failed = append(failed, id)
		}
	}

	stats, wanted := f.stats(nil), flows.Expected

	for i, step := range stats.GetSteps() {
		require.Equal(t, flows.Steps[i].Name, step.GetName())
		require.Equal(t, []int64{wanted.Reached[i], wanted.Attempts[i], wanted.Errors[i]}, []int64{step.GetReached(), step.GetAttempts(), step.GetErrors()})
	}

	require.Len(t, stats.GetSteps(), 5)
	require.InDelta(t, 1.17, stats.GetSteps()[4].GetAttemptsPerReached(), 0.005)
	require.Equal(t, []int64{wanted.Succeeded, wanted.Compensated, wanted.CompensationSteps, wanted.Transitions},
		[]int64{stats.GetSucceeded(), stats.GetFailed(), stats.GetCompensationSteps(), stats.GetTransitions()})
	require.Equal(t, []float64{wanted.Work, wanted.Wall - wanted.Work, wanted.Wall, wanted.Longest}, []float64{
		stats.GetWorkTime().AsDuration().Seconds(), stats.GetWaitTime().AsDuration().Seconds(),
		stats.GetWallTime().AsDuration().Seconds(), stats.GetLongestExecution().AsDuration().Seconds(),
	})

	for multiplier, inFunction := range map[float64]float64{1: 2967, 5: 4095, 20: 8325, 100: 30885} {
		cost := f.stats(&workflowv1.Prices{PerTimeUnit: 1, PerTransition: 0.25, WaitMultiplier: &multiplier}).GetCost()
		require.Equal(t, []float64{inFunction, 2964.75, 279.75}, []float64{cost.GetInFunction(), cost.GetOrchestrated(), cost.GetBreakEvenWait().AsDuration().Seconds()})
	}

	effect := func(step, delays string) string {
		planned, err := f.tryApply(flows.definition(false, map[string]string{step: delays}), true)
		require.NoError(t, err)

		got := planned.GetPlan().GetEffect()

		return fmt.Sprint(got.GetAttempts(), got.GetWorkTime().AsDuration().Seconds(), got.GetFailures())
	}

	require.Equal(t, "24 96 0", effect("write-invoice", "2s, 4s, 8s, 16s"))
	require.Equal(t, "0 0 0", effect("apply-tariff", "2s, 4s, 8s, 16s"))

	neededThree := 0

	for _, attempts := range flows.FailedAttempts {
		if attempts[2] == 2 {
			neededThree++
		}
	}

	require.Equal(t, fmt.Sprint(-neededThree, -2*neededThree, neededThree), effect("apply-tariff", "2s"))

	worker.redrive(failed)
	require.Equal(t, 60*time.Second, f.stats(nil).GetWorkSavedByRedrive().AsDuration())
	require.EqualValues(t, 200, f.stats(nil).GetSucceeded())
}

func TestHoldingTheFailedBillingFlowsSavesMore(t *testing.T) {
	flows := readFlows(t)
	f := newFixture(t, flows.definition(true, nil))
	worker := f.startBillingWorker(flows)

	var held []int64

	for n, attempts := range flows.FailedAttempts {
		if len(attempts) < len(flows.Steps) {
			held = append(held, worker.runUntilSettled(f.start(fmt.Sprintf(`{"n": %d}`, n))))
		}
	}

	require.EqualValues(t, 12, f.stats(nil).GetNeedingOperator())
	require.Equal(t, 7*time.Second, f.execution(held[0]).GetReusableWork().AsDuration())

	before := f.stats(nil).GetWorkTime().AsDuration()

	worker.redrive(held)
	require.Equal(t, 84*time.Second, f.stats(nil).GetWorkSavedByRedrive().AsDuration())
	require.Equal(t, 12*5*time.Second, f.stats(nil).GetWorkTime().AsDuration()-before, "only the last two steps ran")
}

func TestAPermanentErrorAddsNoAttemptsToAPlan(t *testing.T) {
	f := newFixture(t, `steps: [{name: a, task: {handler: do}, retry: {}}]`)

	for _, code := range []string{"FATAL", "BUSY", "NO_SENSOR"} {
		f.start(`{}`)
		f.fail(f.lease("a"), code)
	}

	planned := f.apply(`steps: [{name: a, task: {handler: do}, retry: {delays: [1s, 2s], non_retryable_codes: [NO_SENSOR]}}]`).GetPlan()
	require.EqualValues(t, 2, planned.GetEffect().GetAttempts())
	require.Equal(t, 3*time.Second, planned.GetEffect().GetSteps()[0].GetWaitTime().AsDuration())
}
