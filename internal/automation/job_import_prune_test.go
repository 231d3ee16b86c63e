package automation_test

import (
	"fmt"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

func pruning(request *automationv1.ImportJobsRequest) *automationv1.ImportJobsRequest {
	request.Prune = true

	return request
}

func TestANewRowMayNotRepeatAJobThatIsLeftOut(t *testing.T) {
	const (
		header = "device_id|name|schedule_type|schedule_expr|timezone|command_type|command_payload|valid_from|valid_to|latitude|longitude"
		pump   = `|PUMP_START|{"duration_sec": 120}`
		atSix  = "cron|0 6 * * *|"
	)

	cases := []struct {
		why, old, row string
		repeats       bool
	}{
		{"renamed", atSix + pump, atSix + pump, true},
		{"another duration", atSix + pump, atSix + `|PUMP_START|{"duration_sec": 900}`, true},
		{"another spelling", "cron|0 6 * * 1-5|" + pump, "cron|0 0 6 * * MON-FRI|" + pump, true},
		{"a rule", atSix + pump, "rrule|FREQ=DAILY;BYHOUR=6;BYMINUTE=0|" + pump, true},
		{"the same instants in another zone", atSix + pump, "cron|0 9 * * *|Europe/Istanbul" + pump, true},
		{"a forgotten zone", atSix + "Europe/Istanbul" + pump, atSix + pump, true},
		{"an interval from another moment", "interval|24h|" + pump, "interval|1d|" + pump, true},
		{"an interval that has lost its start", "interval|12h|" + pump + "|2027-04-03 05:30", "interval|12h|" + pump, true},
		{"a rule from another day", "rrule|FREQ=DAILY;INTERVAL=3;BYHOUR=5|" + pump, "rrule|FREQ=DAILY;BYHOUR=5;INTERVAL=3|" + pump, true},
		{"the sun", "sun|sunrise-1h|" + pump + "|||38|32", "sun|sunrise-60m|" + pump + "|||38|32", true},
		{"once", "once|2027-04-03 06:00|" + pump, "once|03.04.2027 06:00|" + pump, true},
		{"seasons that overlap", atSix + pump + "||2027-06-30", atSix + pump + "|2027-06-01", true},
		{"the same valve", atSix + `|VALVE_OPEN|{"valve": 2, "duration_sec": 60}`, atSix + `|VALVE_OPEN|{"duration_sec": 90, "valve": 2}`, true},

		{"another valve", atSix + `|VALVE_OPEN|{"valve": 2, "duration_sec": 60}`, atSix + `|VALVE_OPEN|{"valve": 3, "duration_sec": 60}`, false},
		{"another value", atSix + `|SET_REGISTER|{"register": 1, "value": 1}`, atSix + `|SET_REGISTER|{"register": 1, "value": 2}`, false},
		{"another command", atSix + pump, atSix + "|RESTART", false},
		{"another hour", atSix + pump, "cron|0 18 * * *|" + pump, false},
		{"other days", "cron|0 6 * * MON|" + pump, "cron|0 6 * * THU|" + pump, false},
		{"the next season", atSix + pump + "||2027-05-31", atSix + pump + "|2027-06-01", false},
		{"a season that is over", atSix + pump + "||2027-03-01", atSix + pump, false},
		{"intervals in turn", "interval|12h|" + pump + "|2027-04-03 05:30", "interval|12h|" + pump + "|2027-04-03 11:30", false},
	}

	f, before, after := newFixture(t), []string{header}, []string{header}

	for i, test := range cases {
		before, after = append(before, fmt.Sprintf("d%d|old|%s", i, test.old)), append(after, fmt.Sprintf("d%d|new|%s", i, test.row))
	}

	count := int32(len(cases))

	f.imports(sheet(before...), count, 0, 0)
	f.Clock.Advance(day + 7*time.Minute)

	faults, renamed := f.faults(sheet(after...)), int32(0)

	for i, test := range cases {
		want := ""
		if test.repeats {
			want = fmt.Sprintf("TABLE_FAULT_CAUSE_REPEATS_LEFT_OUT_JOB 0 jobs/%d (d%d, old)", i+1, i)
			renamed++
		}

		require.Equal(t, want, faults[fmt.Sprint(i+2, " name")], test.why)
	}

	require.Equal(t, count-renamed, f.imports(pruning(sheet(after...)), count-renamed, renamed, 0).GetLeftOutCount())
	require.Equal(t, []string{"new"}, list.Distinct(list.Map(f.jobs(), (*automationv1.Job).GetName)))
}

func TestTheSummaryNamesTheJobsThatAreLeftOut(t *testing.T) {
	f := newFixture(t)
	f.create(`"name": "kept"`, restart)
	f.create(`"name": "forgotten"`, atNoon)
	f.create(`"device_id": "well"`)
	f.send(stop)

	summary := f.imports(sheet(essentials, "pump;kept"+daily), 0, 0, 1)
	require.EqualValues(t, 1, summary.GetLeftOutCount())

	leftOut := summary.GetLeftOut()[0]
	require.Equal(t, "2 pump forgotten", fmt.Sprint(leftOut.GetJobId(), " ", leftOut.GetDeviceId(), " ", leftOut.GetName()))
	require.Contains(t, list.Map(leftOut.GetChanges(), (*automationv1.ColumnChange).GetBefore), "0 12 * * *")
	require.Len(t, f.jobs(), 3)
}

func TestPruningDeletesAsDeleteJobDoes(t *testing.T) {
	f := newFixture(t)
	f.occupy()
	f.create(`"name": "kept", "schedule_expr": "0 7 * * *"`, restart)
	f.create(`"device_id": "well"`, atNoon)

	waiting, overdue, safe := f.create(`"name": "waiting"`, atNoon), f.create(`"name": "overdue"`), f.create(`"name": "safe"`, atNoon,
		`"command_type": "VALVE_CLOSE", "command_payload": {"valve": 1}`)
	manual, stopping := f.trigger(waiting), f.trigger(safe)
	f.Clock.Advance(time.Minute)

	file := pruning(sheet("device_id,name", "pump,kept"))
	require.EqualValues(t, 3, f.imports(file, 0, 0, 1).GetLeftOutCount())
	require.Zero(t, f.imports(file, 0, 0, 1).GetLeftOutCount())

	f.requirePlan("2 pump/kept 0 7 * * *", "3 well/ 0 12 * * *")
	f.requireState(manual.GetId(), "CANCELLED")
	f.requireState(stopping.GetId(), "queued")
	f.requireStates(overdue, "CANCELLED")
	require.Zero(t, f.count("automation_jobs WHERE deleted_at IS NOT NULL AND next_run_at IS NOT NULL"))

	entries := f.importsAudited()
	require.Len(t, entries, 3)

	for _, entry := range entries {
		require.Contains(t, []any{"waiting", "overdue", "safe"}, entry.GetBefore().AsMap()["name"])
		require.Nil(t, entry.GetAfter())
	}
}

func TestADryRunsEtagCoversWhatIsPruned(t *testing.T) {
	f := newFixture(t)
	f.create(`"name": "kept"`)
	old := f.create(`"name": "old"`, atNoon)

	dryRun := func(prune bool) string {
		file := sheet("device_id,name", "pump,kept")
		file.ValidateOnly, file.Prune = true, prune

		return f.imports(file, 0, 0, 1).GetEtag()
	}

	apply := func(etag string) error {
		file := pruning(sheet("device_id,name", "pump,kept"))
		file.Etag = etag
		_, err := f.tryImport(file)

		return err
	}

	requireAPIError(t, apply(dryRun(false)), connect.CodeAborted, "etag")

	shown := dryRun(true)
	f.change(old, `"priority": 1`)
	requireAPIError(t, apply(shown), connect.CodeAborted, "etag")

	shown = dryRun(true)
	f.create(`"name": "unseen"`, stop)
	requireAPIError(t, apply(shown), connect.CodeAborted, "etag")
	require.Len(t, f.jobs(), 3)

	require.NoError(t, apply(dryRun(true)))
	f.requirePlan("1 pump/kept 0 6 * * *")
}

func TestPruningDeletesNoJobThatIsRenamedIntoTheFileMeanwhile(t *testing.T) {
	b := newBreakpoint(t)
	job := b.create(`"name": "old"`, restart, atNoon)

	finish := b.begin(pruning(sheet(essentials, "pump;new"+daily)))
	b.change(job, `"name": "new"`)

	finish(0, 1, 0)
	b.requirePlan("1 pump/new 0 6 * * *")
}

func TestPruningTakesNoJobOutOfSomebodyElsesHold(t *testing.T) {
	f := newFixture(t)
	f.label("pump", `{"farm": "north"}`)
	f.create(`"name": "held", "labels": {"crop": "peach"}`, restart)
	f.hold(`"labels": {"crop": "peach"}`)

	north := f.operatorOfNorth()
	require.Contains(t, north.faults(pruning(sheet(essentials+";labels", "pump;free"+daily+";")))["2 labels"], "somebody else's hold")

	north.imports(pruning(sheet(essentials+";labels", "pump;renamed"+daily+";crop=peach")), 0, 1, 0)
	f.none(time.Minute)
	f.requirePlan("1 pump/renamed 0 6 * * *")

	// A row that repeats two jobs replaces them.
	f.create(`"name": "twin"`, restart)
	require.Contains(t, north.faults(pruning(sheet(essentials, "pump;free"+daily)))["2 labels"], "somebody else's hold")
}

func TestManyAlikeJobsOfOneDeviceAreReplaced(t *testing.T) {
	const jobs = 2100

	f := newFixture(t)
	f.imports(fleet(jobs, 1, "priority", "1"), jobs, 0, 0)

	summary := f.imports(pruning(sheet(essentials, "d0;only"+daily)), 1, 0, 0)
	require.EqualValues(t, jobs, summary.GetLeftOutCount())
	require.Len(t, summary.GetLeftOut(), 100)
	require.Equal(t, "RESTART", f.one(time.Minute).GetCommandType())
	require.Equal(t, 1, f.count("automation_job_runs"))
}

const (
	ruleColumns   = "device_id,name,schedule_type,schedule_expr,command_type,command_payload"
	everyThirdDay = `,rrule,"FREQ=DAILY;INTERVAL=3;BYHOUR=21;BYMINUTE=0",PUMP_START,"{""duration_sec"":60}"`
)

func TestARowThatIsRenamedWithPruneKeepsItsJobsDaysAndRuns(t *testing.T) {
	f := newFixture(t)
	f.imports(sheet(ruleColumns, "pump,old"+everyThirdDay), 1, 0, 0)

	job := f.jobs()[0]
	f.ack(f.one(f.untilNextRun(job)))
	f.none(12 * time.Hour)

	f.occupy()
	waiting := f.trigger(job)

	file := pruning(sheet(ruleColumns, "pump,new"+everyThirdDay))
	require.Zero(t, f.imports(file, 0, 1, 0).GetLeftOutCount())
	f.imports(file, 0, 0, 1)

	require.Equal(t, "new", f.job(job.GetId()).GetName())
	require.Equal(t, "Mar 4 21:00", f.nextRun(job))
	f.requireState(waiting.GetId(), "queued")
}

func TestAJobIsTakenOverByOneRowThatRepeatsNoOther(t *testing.T) {
	f := newFixture(t)
	f.imports(sheet(ruleColumns, "one,a"+everyThirdDay, "two,a"+everyThirdDay, "two,b"+everyThirdDay), 3, 0, 0)

	summary := f.imports(pruning(sheet(ruleColumns, "one,x"+everyThirdDay, "one,y"+everyThirdDay, "two,x"+everyThirdDay)), 2, 1, 0)
	require.EqualValues(t, 2, summary.GetLeftOutCount())
	require.Equal(t, []string{"1 one/x", "4 one/y", "5 two/x"}, list.Map(f.jobs(), func(job *automationv1.Job) string {
		return fmt.Sprintf("%d %s/%s", job.GetId(), job.GetDeviceId(), job.GetName())
	}))
}
