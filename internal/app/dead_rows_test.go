package app_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

// holdSnapshot begins a transaction, which lasts long enough for the leader to notice.
func (c *sharedCluster) holdSnapshot() {
	c.open("analyst", "farm", "report", takeSnapshot)
	c.after(10 * time.Second)
}

// answer moves the clock, acknowledges the commands that come, and returns their devices.
func (c *sharedCluster) answer(by time.Duration) []string {
	c.Advance(by)

	commands := call(c.t, c.Gateway.PollCommands, `wait: 0s`).GetCommands()
	for _, command := range commands {
		call(c.t, c.Gateway.ReportResults, `results: [{run_id: %d, attempt: %d}]`, command.GetRunId(), command.GetAttempt())
	}

	return list.Map(commands, (*automationv1.Command).GetDeviceId)
}

// entriesRead ends the server's connections, since each hands in its counts as it closes.
func (c *sharedCluster) entriesRead() (entries map[string]int) {
	c.run(c.admin, "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE application_name LIKE 'dakik/%'")

	require.NoError(c.t, postgrestest.Connect(c.t, c.DatabaseURL).QueryRow(c.t.Context(),
		"SELECT jsonb_object_agg(indexrelname, idx_tup_read) FROM pg_stat_user_indexes").Scan(&entries))

	return entries
}

// These are the dead rows of a thousand commands, half of which would have timed out by now. It reads no index.
const pileUpDeadRows = `
	SET enable_indexscan = off; SET enable_bitmapscan = off;
	DO $$ BEGIN
		FOR i IN 1..1000 LOOP
			UPDATE automation_jobs SET next_run_at = next_run_at - interval '1 hour';
			UPDATE automation_job_runs SET wake_at = sent_at + (1 - i % 2 * 2) * interval '1 hour';
			UPDATE automation_device_states SET last_seen_at = last_seen_at;
		END LOOP;

		UPDATE automation_jobs SET next_run_at = next_run_at + interval '1000 hours';
	END $$`

func TestCommandsKeepClearOfALongTransactionsDeadRows(t *testing.T) {
	t.Parallel()

	const dead, commands = 1000, 20

	c := startSharedCluster(t)
	call(t, c.Automation.CreateLimit, `limit: {name: one, per_device: true, command_type: PUMP_START, max_active: 1}`)
	call(t, c.Automation.SendCommand, `{device_id: pump, command_type: RESTART}`)
	c.Dispatch()
	c.holdSnapshot()

	call(t, c.Automation.CreateJob, `job: {device_id: pump, schedule_type: SCHEDULE_TYPE_CRON, schedule_expr: "* * * * * *",
		command_type: PUMP_START, command_payload: {duration_sec: 1}}`)
	c.open("farm", "farm", "", pileUpDeadRows)
	require.Len(t, c.answer(0), 1)

	for range commands {
		require.Len(t, c.answer(time.Second), 1)
	}

	read := c.entriesRead()

	// These are read to their ends only once in five seconds.
	for _, index := range []string{"automation_jobs_due", "automation_job_runs_wake"} {
		assert.Less(t, read[index], commands*dead/2, index)
	}

	// The run's foreign key and the job's update each read all of the job's versions.
	assert.Less(t, read["automation_jobs_pkey"], commands*dead*5/2)
	// A state has an entry only for each page of its versions.
	assert.Less(t, read["automation_device_states_pkey"], commands*dead/50)
}

func TestNothingIsOverlookedBesideALongTransaction(t *testing.T) {
	t.Parallel()

	const hourly = `job: {device_id: %s, schedule_type: SCHEDULE_TYPE_CRON, schedule_expr: "0 * * * *", command_type: RESTART, ack_timeout: 30s}`

	c := startSharedCluster(t)
	byHand := c.open("farm", "farm", "", "")

	call(t, c.Automation.CreateJob, hourly, "pump")
	c.holdSnapshot()
	require.Empty(t, c.answer(0))

	call(t, c.Automation.SendCommand, `{device_id: valve, command_type: RESTART}`)
	assert.Equal(t, []string{"valve"}, c.answer(0), "a manual command goes at once")

	c.run(byHand, "UPDATE automation_jobs SET next_run_at = next_run_at - interval '1 minute' WHERE device_id = 'pump'")
	assert.Equal(t, []string{"pump"}, c.answer(5*time.Second), "a job that was put into the past goes within five seconds")

	c.Advance(time.Minute)
	assert.Len(t, call(t, c.Gateway.PollCommands, `wait: 0s`).GetCommands(), 1, "a job goes that fell due long before the pass")

	c.Advance(time.Minute)

	run := call(t, c.Automation.ListRuns, `page_size: 1`).GetRuns()[0]
	assert.Equal(t, automationv1.RunStatus_RUN_STATUS_QUEUED, run.GetStatus(), "its attempt times out")

	c.Clock.Advance(-2*time.Hour - c.Clock.Since(c.Clock.Now().Truncate(time.Hour)) - time.Second)
	call(t, c.Automation.CreateJob, hourly, "lamp")
	assert.Equal(t, []string{"lamp"}, c.answer(time.Second), "the search follows a clock that goes back")
}

// A long import commits jobs whose time has passed meanwhile.
func TestAStopDoesNotPassAnOlderStartBesideALongTransaction(t *testing.T) {
	t.Parallel()

	const job = `job: {device_id: pump, schedule_type: SCHEDULE_TYPE_CRON, schedule_expr: "%s", command_type: %s, command_payload: %s}`

	c := startSharedCluster(t)
	byHand := c.open("farm", "farm", "", "")

	call(t, c.Automation.CreateJob, job, "0 0 1 1 *", "PUMP_START", "{duration_sec: 600}")
	c.holdSnapshot()
	require.Empty(t, c.answer(0))

	call(t, c.Automation.CreateJob, job, fmt.Sprint(c.Clock.Now().Add(time.Second).Second(), " * * * * *"), "PUMP_STOP", "{}")
	c.run(byHand, "UPDATE automation_jobs SET next_run_at = (SELECT min(next_run_at) FROM automation_jobs) - interval '10 s' WHERE id = 1")

	assert.Equal(t, []string{"pump"}, c.answer(time.Second))
	assert.Empty(t, c.answer(10*time.Second), "the start came after its stop")
}
