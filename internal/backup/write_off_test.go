package backup_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/app"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

// restore returns once the write-off's stop has been sent.
func (s *harness) restore(path string) app.WrittenOff {
	s.t.Helper()

	s.switchToRestored(path, s.Clock.Now())

	done, err := s.Replica.WriteOff(s.t.Context())
	require.NoError(s.t, err)

	s.advance(0)

	return done
}

// restoreAndResume has the devices confirm the stop, and then does at once all that the operator is told to do last.
func (s *harness) restoreAndResume(path string) app.WrittenOff {
	s.t.Helper()

	done := s.restore(path)

	for _, command := range s.ackCommands() {
		require.Contains(s.t, command, " PUMP_STOP ")
	}

	s.call(automation+"ReleaseHold", `{"id": %d}`, done.HoldID)

	for _, name := range done.PausedWorkflows {
		s.call(workflows+"ResumeWorkflow", `{"workflow": %q}`, name)
	}

	if done.Mail.SwitchedOff {
		s.call(mails+"UpdateSettings", `{"settings": {"enabled": true}}`)
	}

	s.advance(0)

	return done
}

func (s *harness) createHourlyJob(device, command string) {
	s.t.Helper()

	s.call(automation+"CreateJob", `{"job": {"device_id": %q, "schedule_type": "SCHEDULE_TYPE_CRON", "schedule_expr": "0 * * * *",
		"command_type": %q, "max_lateness": "0s", "backlog": "BACKLOG_KEEP_ALL"}}`, device, command)
}

func TestNoCommandThatWentAfterTheBackupGoesAgain(t *testing.T) {
	t.Parallel()

	s := newHarness(t)
	s.createHourlyJob("pump-1", "RESTART")
	s.createHourlyJob("pump-2", "PUMP_STOP") // It is safe, and so would pass a hold.
	s.StopPump("in-flight")
	s.Dispatch()
	s.StopPump("queued")

	path := s.backUp()
	sent := s.ackCommands()

	for _, by := range []time.Duration{time.Minute, time.Hour} {
		s.advance(by)
		sent = append(sent, s.ackCommands()...)
	}

	require.Len(t, sent, 6)

	s.switchToRestored(path, s.Clock.Now())
	s.advance(0)
	require.Subset(t, s.ackCommands(), []string{"queued PUMP_STOP 05:59", "pump-1 RESTART 06:00"}, "a bare restore would repeat these")

	done := s.restoreAndResume(path)
	require.Equal(t, app.WrittenOff{HoldID: done.HoldID, Runs: 2, JobOccurrences: 4}, done)

	s.advance(30 * time.Minute)
	require.Empty(t, s.ackCommands())

	unknown, err := s.Automation.ListRuns(t.Context(), &automationv1.ListRunsRequest{OutcomeUnknownOnly: true})
	require.NoError(t, err)
	require.Len(t, unknown.GetRuns(), 4)

	for _, run := range unknown.GetRuns() {
		require.Contains(t, run.GetErrorMessage(), "went back in time")
		require.Contains(t, []string{"RESTORED", "MISSED"}, run.GetErrorCode())
	}

	faults, err := s.Automation.ListRuns(t.Context(), &automationv1.ListRunsRequest{FaultsOnly: true})
	require.NoError(t, err)
	require.Len(t, faults.GetRuns(), 4)

	s.advance(30 * time.Minute)
	require.ElementsMatch(t, []string{"pump-1 RESTART 08:00", "pump-2 PUMP_STOP 08:00"}, s.ackCommands())
}

func TestAnEmergencyStopCarriesOnAfterARestore(t *testing.T) {
	t.Parallel()

	s := newHarness(t)
	hold := s.beginEmergencyStop()
	path := s.backUp()

	s.Clock.Advance(time.Hour)
	s.switchToRestored(path, s.Clock.Now())

	done, err := s.Replica.WriteOff(t.Context())
	require.NoError(t, err)
	require.Zero(t, done.Runs)

	// The devices stay away for longer than any retry policy of a job's would last.
	for range 10 {
		s.advance(time.Hour)
	}

	require.Equal(t, map[string]any{"pending": 2.0}, s.call(automation+"GetHold", `{"id": %q}`, hold)["progress"])
	require.ElementsMatch(t, []string{"orchard PUMP_STOP 05:59", "vineyard PUMP_STOP 07:59"}, s.ackCommands())

	s.advance(time.Second)
	// The other is the write-off's own stop.
	require.ElementsMatch(t, []string{"orchard VALVE_CLOSE 05:59", "vineyard PUMP_STOP 06:59"}, s.ackCommands())
	require.Equal(t, map[string]any{"confirmed": 2.0}, s.call(automation+"GetHold", `{"id": %q}`, hold)["progress"])
}

func TestEverythingWaitsUntilTheOperatorHasLooked(t *testing.T) {
	t.Parallel()

	s := newHarness(t)
	s.createHourlyJob("pump-1", "RESTART")
	s.call(workflows+"ApplyWorkflow", irrigate, "")
	s.enableMail(`, "auto_approve": true`)
	s.switchToRestored(s.backUp(), s.Clock.Now())

	_, err := s.Replica.WriteOff(t.Context())
	require.NoError(t, err)

	s.advance(3 * time.Hour)
	require.Equal(t, []string{"pump-1 PUMP_STOP 05:59"}, s.ackCommands())
	s.advance(0)
	require.Empty(t, s.ackCommands())
	require.Empty(t, s.completeTasks("measure"))
	require.Empty(t, s.mailbox.Mails())
}

func TestNobodyWhoWasMailedAfterTheBackupIsMailedAgain(t *testing.T) {
	t.Parallel()

	both := []string{"ayse@example.org", "can@example.org"}

	for name, test := range map[string]struct {
		steps int
		done  notification.WrittenOff
	}{
		"before the day was prepared": {0, notification.WrittenOff{SwitchedOff: true, CancelledToday: true}},
		"before it was approved":      {1, notification.WrittenOff{SwitchedOff: true, CancelledToday: true}},
		"before it was sent":          {2, notification.WrittenOff{SwitchedOff: true, People: 2}},
		"after it was sent":           {3, notification.WrittenOff{SwitchedOff: true}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			s := newHarness(t)
			s.enableMail(`, "auto_approve": true`)

			paths := []string{s.backUp()}

			for _, step := range []func(){
				func() { s.advance(time.Minute) },
				func() { s.call(mails+"ApproveRun", `{"date": %q}`, today) },
				func() { s.advance(time.Hour) },
			} {
				step()

				paths = append(paths, s.backUp())
			}

			require.Equal(t, both, s.greeted())

			before := s.mailbox.Count()

			require.Equal(t, test.done, s.restoreAndResume(paths[test.steps]).Mail)
			s.advance(time.Hour)

			if news := s.mailbox.Mails()[before:]; test.done.People == 0 {
				require.Empty(t, news, "not even an approver hears anything twice")
			} else {
				require.Len(t, news, 1)
				require.Equal(t, "chief@example.org", news[0].To)
				require.Regexp(t, `: 0\s.*: 0\s.*: 2\s`, strings.Join(strings.Fields(news[0].Text), " "), "the counts of sent, rejected and unknown")
			}

			s.advance(24 * time.Hour)
			require.Equal(t, append(both, both...), s.greeted())
			require.Equal(t, test.done.CancelledToday, s.mailDay().GetOutcomeUnknown())
		})
	}
}

func (s *harness) mailDay() *notificationv1.Run {
	s.t.Helper()

	found, err := s.Replica.Notification.GetRun(s.t.Context(), &notificationv1.GetRunRequest{Date: today})
	require.NoError(s.t, err)

	return found.GetRun()
}

func TestOnlyADayThatAWriteOffCancelledMayHaveBeenMailed(t *testing.T) {
	t.Parallel()

	sendAndLose := func(s *harness, lost time.Duration) {
		path := s.backUp()

		s.call(mails+"ApproveRun", `{"date": %q}`, today)
		s.advance(time.Hour)
		require.Len(s.t, s.greeted(), 2)
		s.Clock.Advance(lost)
		s.restoreAndResume(path)
	}

	for name, test := range map[string]struct {
		cancel  func(*harness)
		unknown bool
	}{
		"a write-off that day":       {func(s *harness) { sendAndLose(s, 0) }, true},
		"a write-off after midnight": {func(s *harness) { sendAndLose(s, 24*time.Hour) }, true},
		"the midnight rule":          {func(s *harness) { s.advance(24 * time.Hour) }, false},
		"a key with the write-off's name": {func(s *harness) {
			ctx := audit.WithActor(s.t.Context(), audit.Actor{ID: "api-keys/2", Name: "dakik restore"})
			_, err := s.Replica.Notification.CancelRun(ctx, &notificationv1.CancelRunRequest{Date: today})
			require.NoError(s.t, err)
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			s := newHarness(t)
			s.enableMail("")
			s.advance(time.Minute)
			test.cancel(s)

			// A later write-off changes neither answer.
			s.advance(time.Hour)
			s.restoreAndResume(s.backUp())

			require.Equal(t, notificationv1.RunStatus_RUN_STATUS_CANCELLED, s.mailDay().GetStatus())
			require.Equal(t, test.unknown, s.mailDay().GetOutcomeUnknown())

			people, err := s.Replica.Notification.ListRecipients(t.Context(),
				&notificationv1.ListRecipientsRequest{Date: today, Status: notificationv1.RecipientStatus_RECIPIENT_STATUS_PENDING})
			require.NoError(t, err)
			require.Len(t, people.GetRecipients(), 2)

			for _, person := range people.GetRecipients() {
				require.Equal(t, test.unknown, person.GetDayOutcomeUnknown())
				require.Equal(t, test.unknown, strings.Contains(person.GetReply(), "may have been sent"), "an export has only the reply")
			}

			s.advance(70 * 24 * time.Hour)
			require.NotNil(t, s.mailDay().GetPurgedAt())
			require.Equal(t, test.unknown, s.mailDay().GetOutcomeUnknown())
		})
	}
}

func TestAMailThatWasNotYetDueStillGoesAndAnUnknownOneCanBeResent(t *testing.T) {
	t.Parallel()

	s := newHarness(t)
	s.enableMail("")
	s.advance(time.Minute)
	s.call(mails+"ApproveRun", `{"date": %q}`, today)

	path := s.backUp()

	s.restoreAndResume(path)
	s.advance(time.Hour)
	require.Len(t, s.greeted(), 2)

	s.restoreAndResume(path)
	s.call(mails+"ResendRecipient", `{"id": 2}`)
	s.advance(0)
	require.Equal(t, []string{"can@example.org"}, s.greeted()[2:])
}

func TestAnExecutionThatMayHaveMovedOnWaitsForAnOperator(t *testing.T) {
	t.Parallel()

	const sleeping, undoing, commanding, working, waiting = 1, 2, 3, 4, 5

	s := newHarness(t)
	s.call(workflows+"ApplyWorkflow", irrigate, "")

	start := func() { s.call(workflows+"StartExecution", `{"workflow": "irrigate"}`) }

	keys := map[int]string{}

	for id := sleeping; id <= commanding; id++ {
		start()

		keys[id] = s.completeTasks("measure")[0]

		if s.advance(0); id != commanding {
			s.ackCommands()
			s.advance(0)
		}
	}

	s.call(workflows+"CancelExecution", `{"id": %d}`, undoing)
	start()

	keys[working] = s.poll("measure")[0].GetIdempotencyKey()

	start()

	path := s.backUp()

	// Long enough for the worker's attempt to time out, and for two occurrences.
	s.Clock.Advance(40 * time.Minute)

	done := s.restoreAndResume(path)
	require.Equal(t, []any{5, int64(2), []string{"irrigate"}}, []any{done.Executions, done.WorkflowOccurrences, done.PausedWorkflows})

	s.advance(10 * time.Minute)
	require.Empty(t, s.completeTasks("measure", "forget"))
	require.Empty(t, s.ackCommands())

	// The one that sleeps has had its pump stopped.
	for id, status := range map[int64]string{
		sleeping: "HELD", undoing: "COMPENSATION_FAILED", commanding: "HELD", working: "HELD", waiting: "HELD",
	} {
		found, err := s.Workflow.GetExecution(t.Context(), &workflowv1.GetExecutionRequest{Id: id})
		require.NoError(t, err)
		require.Equal(t, "EXECUTION_STATUS_"+status, found.GetExecution().GetStatus().String(), id)
	}

	// A redrive keeps a step's key, and a cancel also undoes the step that is in doubt.
	for _, id := range []int{undoing, commanding, working} {
		s.call(workflows+"RedriveExecution", `{"id": %d}`, id)
	}

	s.call(workflows+"CancelExecution", `{"id": %d}`, waiting)
	s.advance(0)
	require.Equal(t, []string{keys[working]}, s.completeTasks("measure"))

	undos := s.poll("forget")
	require.Equal(t, []int64{undoing, waiting}, list.Map(undos, (*workflowv1.Task).GetExecutionId))
	require.Equal(t, keys[undoing]+":undo", undos[0].GetIdempotencyKey())
	require.Equal(t, []string{"well-1 PUMP_START 06:49"}, s.ackCommands())
}

func TestNothingIssuedAfterTheBackupIsMistakenForSomethingNew(t *testing.T) {
	t.Parallel()

	s := newHarness(t)
	s.call(workflows+"ApplyWorkflow", irrigate, "")

	link, err := s.Replica.Authenticator.LinkForKey(t.Context(), s.AdminKey, time.Hour)
	require.NoError(t, err)

	path := s.backUp()

	act := func() (runID int64, taskKeys []string) {
		runID = s.StopPump("pump-1").GetId()
		s.Dispatch()
		s.call(workflows+"StartExecution", `{"workflow": "irrigate"}`)

		return runID, s.completeTasks("measure")
	}

	lostRun, lostKeys := act()

	s.restoreAndResume(path)

	_, keys := act()
	require.NotEqual(t, lostKeys, keys)

	late := s.call(gateway+"ReportResults", `{"results": [{"run_id": %d, "attempt": 1}]}`, lostRun)
	require.Equal(t, "[RESULT_EFFECT_UNKNOWN_ATTEMPT]", fmt.Sprint(late["effects"]))

	stream, err := s.Automation.WatchEvents(t.Context(), &automationv1.WatchEventsRequest{Cursor: new(int64(1))})
	require.NoError(t, err)

	_, err = stream.Receive()
	require.Equal(t, connect.CodeOutOfRange, connect.CodeOf(err))
	require.NotEmpty(t, s.events())

	_, _, err = s.Replica.Authenticator.SignInWithLink(t.Context(), link, "")
	require.Error(t, err)
}

func TestAnIDIssuedAfterTheBackupNamesNothingNew(t *testing.T) {
	t.Parallel()

	s := newHarness(t)
	s.enableMail("")

	path := s.backUp()

	act := func() []any {
		s.createHourlyJob("pump-1", "RESTART")
		s.call(automation+"CreateHold", `{"hold": {"device_ids": ["pump-2"], "allow_empty": true, "reason": "rain"}}`)
		s.call(admin+"CreateApiKey", `{"name": "gate", "roles": ["ROLE_GATEWAY"]}`)
		s.call(mails+"CreateRun", `{}`)

		var ids []any

		for _, table := range []string{"automation_jobs", "automation_holds", "api_keys WHERE name = 'gate'", "notification_recipients"} {
			for _, id := range queryStrings(t, postgrestest.Connect(t, s.DatabaseURL), "SELECT id::text FROM "+table) {
				ids = append(ids, table+" "+id)
			}
		}

		return ids
	}

	lost := act()

	s.restoreAndResume(path)

	for _, id := range act() {
		require.NotContains(t, lost, id)
	}
}

func TestAnExecutionThatWasBeingCancelledNeverGoesForwardAgain(t *testing.T) {
	t.Parallel()

	s := newHarness(t)
	s.call(workflows+"ApplyWorkflow", irrigate, "")
	s.call(workflows+"StartExecution", `{"workflow": "irrigate"}`)

	key := s.completeTasks("measure")[0]

	s.advance(0)
	s.call(workflows+"CancelExecution", `{"id": 1}`)

	require.Equal(t, 1, s.restoreAndResume(s.backUp()).Executions)
	require.Empty(t, s.completeTasks("forget"), "it may have been undone since")

	s.call(workflows+"RedriveExecution", `{"id": 1}`)
	s.advance(0)
	require.Empty(t, s.ackCommands())
	require.Equal(t, []string{key + ":undo"}, s.completeTasks("forget"))
}

func TestABulkOperationGoesOnAfterAMoveButNotAfterAWriteOff(t *testing.T) {
	t.Parallel()

	const cancelAll = `{"action": "BULK_ACTION_CANCEL", "filter": {"workflow": "billing"}}`

	s := newHarness(t)
	s.populateBilling()

	path := s.backUp()
	lost := s.call(workflows+"CreateBulkOperation", cancelAll)["operation"].(map[string]any)["id"]

	progress := func() []any {
		s.advance(time.Second)

		operation := s.call(workflows+"GetBulkOperation", `{"id": 1}`)["operation"].(map[string]any)

		return []any{operation["done"], operation["stopped"]}
	}

	s.switchToRestored(path, s.Clock.Now())
	require.Equal(t, []any{"2", nil}, progress())

	require.Equal(t, 1, s.restoreAndResume(path).BulkOperations)
	require.Equal(t, []any{"1", true}, progress())
	require.NotEqual(t, lost, s.call(workflows+"CreateBulkOperation", cancelAll)["operation"].(map[string]any)["id"])
}

func (s *harness) createDailyJob(device, minuteAfterSix, command, payload string) {
	s.t.Helper()

	s.call(automation+"CreateJob", `{"job": {"device_id": %q, "schedule_type": "SCHEDULE_TYPE_CRON", "schedule_expr": "%s 6 * * *",
		"command_type": %q, "command_payload": %s}}`, device, minuteAfterSix, command, payload)
}

func TestARestoreLeavesNothingOnAndNoPumpAgainstClosedValves(t *testing.T) {
	t.Parallel()

	const (
		twoHours  = `{"duration_sec": 7200}`
		firstZone = `{"valve": 1, "duration_sec": 3600}`
	)

	s := newHarness(t)

	// Its stop falls in the lost time.
	s.createDailyJob("pump", "0", "PUMP_START", twoHours)
	s.createDailyJob("pump", "10", "PUMP_STOP", `{}`)

	// The hold will keep its second zone shut.
	s.createDailyJob("zones", "0", "PUMP_START", twoHours)
	s.createDailyJob("zones", "0", "VALVE_OPEN", firstZone)
	s.createDailyJob("zones", "50", "VALVE_OPEN", `{"valve": 2, "duration_sec": 3600}`)

	// Somebody may have started it in the lost time.
	s.createDailyJob("by-hand", "10", "PUMP_STOP", `{}`)

	s.createDailyJob("retired", "10", "PUMP_START", twoHours)
	s.call(devices+"UpdateDevice", `{"device": {"id": "retired", "retired": true}, "update_mask": "retired"}`)

	s.advance(time.Minute)
	require.Len(t, s.ackCommands(), 2)
	s.advance(0)
	require.Len(t, s.ackCommands(), 1)

	path := s.backUp()

	s.Clock.Advance(20 * time.Minute)
	s.switchToRestored(path, s.Clock.Now())

	done, err := s.Replica.WriteOff(t.Context())
	require.NoError(t, err)

	// Nobody knows how soon a server will be started.
	s.advance(15 * time.Minute)
	require.ElementsMatch(t, []string{"pump PUMP_STOP 06:20", "zones PUMP_STOP 06:20", "by-hand PUMP_STOP 06:20"}, s.ackCommands())

	s.advance(time.Second)
	require.Equal(t, []string{"zones VALVE_CLOSE 06:20"}, s.ackCommands())
	require.Equal(t, map[string]any{"confirmed": 3.0}, s.call(automation+"GetHold", `{"id": %d}`, done.HoldID)["progress"])

	running, err := s.Device.ListDevices(t.Context(), &automationv1.ListDevicesRequest{Running: new(true)})
	require.NoError(t, err)
	require.Empty(t, running.GetDevices())
}
