package workflow_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

// everyMinute first fires at 06:00, a minute after the clock starts.
func everyMinute(options, more string) string {
	return fmt.Sprintf(`
schedules: [{schedule_type: SCHEDULE_TYPE_CRON, schedule_expr: "* * * * *", input: {well: A}, %s}]
steps: [{name: a, task: {handler: do}, timeout: 24h}]
%s`, options, more)
}

func (p *plant) takeAt(minute string) *workflowv1.Task {
	p.t.Helper()

	task := p.take("a")
	require.Equal(p.t, minute, task.GetScheduledAt().AsTime().Format("15:04"))

	return task
}

// missed spells out what was passed over, newest first, as in "06:01+2".
func (p *plant) missed() (stretches []string) {
	p.t.Helper()

	listed, err := p.Workflow.ListMissedOccurrences(p.t.Context(), &workflowv1.ListMissedOccurrencesRequest{Workflow: "flow"})
	require.NoError(p.t, err)

	for _, stretch := range listed.GetMissedOccurrences() {
		stretches = append(stretches, fmt.Sprintf("%s+%d", stretch.GetFirstAt().AsTime().Format("15:04"), stretch.GetMissedCount()))
	}

	return stretches
}

func TestAnOccurrenceWaitsForTheOneBeforeAndTheLatestIsKept(t *testing.T) {
	p := newPlant(t, everyMinute("", ""))
	p.advance(time.Minute)

	first := p.takeAt("06:00")
	require.Equal(t, map[string]any{"well": "A"}, first.GetInput().AsMap())

	for range 3 {
		p.advance(time.Minute)
		require.Empty(t, p.poll())
	}

	p.succeed(first, `{}`)
	p.advance(0)
	p.succeed(p.takeAt("06:03"), `{}`)
	require.Equal(t, []string{"06:01+2"}, p.missed())

	p.advance(-time.Hour)
	p.advance(time.Hour)
	require.Empty(t, p.poll(), "a clock that jumps doubles nothing")
	require.ErrorContains(t, p.exec(`UPDATE workflow_executions SET scheduled_at = 'epoch'`), "one_per_occurrence")
}

func TestKeepAllStartsTheNewestThousandInOrder(t *testing.T) {
	p := newPlant(t, everyMinute("backlog: BACKLOG_KEEP_ALL", ""))
	p.advance(1005 * time.Minute)

	for _, minute := range []string{"06:05", "06:06", "06:07"} {
		p.succeed(p.takeAt(minute), `{}`)
		p.advance(0)
	}

	require.Equal(t, []string{"06:00+5"}, p.missed())
}

func TestOverlapCanBeAllowed(t *testing.T) {
	p := newPlant(t, everyMinute("allow_overlap: true", ""))

	for _, minute := range []string{"06:00", "06:01"} {
		p.advance(time.Minute)
		p.takeAt(minute)
	}
}

func TestAnOccurrenceWaitsForAChainButNotForAnOperator(t *testing.T) {
	p := newPlant(t, everyMinute("", "hold_on_failure: true\nrepeat_while: 'true'"))
	p.advance(time.Minute)
	p.succeed(p.takeAt("06:00"), `{}`)
	p.advance(time.Minute)

	p.fail(p.takeAt("06:00"), "FATAL")
	p.advance(0)
	p.takeAt("06:01")
}

func TestAPauseHoldsTheSchedules(t *testing.T) {
	p := newPlant(t, everyMinute("", ""))
	p.pause()
	p.advance(3 * time.Minute)
	require.Empty(t, p.list(&workflowv1.ListExecutionsRequest{}))

	p.resume()
	p.takeAt("06:02")
	require.Equal(t, []string{"06:00+2"}, p.missed())
}

func TestAScheduleKeepsItsPlaceFromVersionToVersion(t *testing.T) {
	schedules := func(list string) string {
		return "steps: [{name: a, task: {handler: do}, timeout: 24h}]\nschedules: [" + list + "]"
	}
	every := func(period, well string) string {
		return fmt.Sprintf("{schedule_type: SCHEDULE_TYPE_INTERVAL, schedule_expr: %s, input: {well: %s}},", period, well)
	}

	const once = `{schedule_type: SCHEDULE_TYPE_ONCE, schedule_expr: "2027-03-01 06:00", input: {well: O}},`

	p := newPlant(t, schedules(every("10m", "A")+once))
	p.advance(time.Minute)
	p.succeed(p.takeAt("06:00"), `{}`)

	// The interval keeps its anchor, and the schedule that is over may stay.
	p.apply(schedules(once + every("1d", "B") + every("10m", "A")))
	p.advance(9 * time.Minute)

	running := p.takeAt("06:09")
	p.advance(20 * time.Minute)

	// With another period it still waits for its own last execution.
	p.apply(schedules(every("1m", "A")))
	p.advance(time.Minute)
	require.Empty(t, p.poll())
	require.Equal(t, []string{"06:19+2"}, p.missed())

	p.succeed(running, `{}`)
	p.advance(0)
	p.succeed(p.takeAt("06:30"), `{}`)

	p.apply(schedules(""))
	p.advance(2 * day)
	require.Empty(t, p.poll())
}

func TestANewVersionRevivesAScheduleThatCouldNotBeRead(t *testing.T) {
	p := newPlant(t, everyMinute("", ""))

	require.NoError(t, p.exec(`UPDATE workflow_schedules SET position = 7`))
	p.advance(time.Minute)

	listed, err := p.Workflow.ListMissedOccurrences(t.Context(), &workflowv1.ListMissedOccurrencesRequest{Workflow: "flow"})
	require.NoError(t, err)
	require.Len(t, listed.GetMissedOccurrences(), 1)
	require.Equal(t, workflowv1.MissReason_MISS_REASON_UNREADABLE, listed.GetMissedOccurrences()[0].GetReason())

	p.apply(everyMinute("", "description: again"))
	p.advance(time.Minute)
	p.takeAt("06:01")
}

func TestAnOccurrenceThatHasFiredIsNeitherStartedAgainNorMissed(t *testing.T) {
	p := newPlant(t, everyMinute("", ""))
	p.advance(time.Minute)
	p.succeed(p.takeAt("06:00"), `{}`)

	require.NoError(t, p.exec(`UPDATE workflow_schedules SET next_at = last_at`))
	p.advance(0)
	require.Empty(t, p.poll())

	p.advance(time.Minute)
	p.takeAt("06:01")
	require.Empty(t, p.missed())
}

func TestAScheduleThatIsChangedWhileTheClockIsBehindRepeatsNothing(t *testing.T) {
	p := newPlant(t, everyMinute("", ""))
	p.advance(time.Minute)
	p.succeed(p.takeAt("06:00"), `{}`)

	p.advance(-time.Hour)
	p.apply(strings.Replace(everyMinute("", ""), "* * * * *", "*/2 * * * *", 1))

	found, err := p.Workflow.GetWorkflow(t.Context(), &workflowv1.GetWorkflowRequest{Workflow: "flow"})
	require.NoError(t, err)
	require.Equal(t, "06:02", found.GetState().GetSchedules()[0].GetNextAt().AsTime().Format("15:04"))

	p.advance(time.Hour + 2*time.Minute)
	p.takeAt("06:02")
	require.Empty(t, p.missed())
}
