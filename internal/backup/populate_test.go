package backup_test

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/mail/smtp/smtptest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

const (
	// storedKey is an admin key that only the database knows.
	storedKey = "the-admin-key-of-the-fixture"

	// repeatedHold is sent again after a restore, and must get its first answer.
	repeatedHold = `{"request_id": "rain", "hold": {"device_ids": ["pump-4"], "reason": "yağmur", "command_type": "PUMP_STOP"}}`

	doseSchema = `syntax = "proto3"; import "dakik/command/v1/options.proto";
		message Dose { option (dakik.command.v1.command_type) = {name: "DOSE"}; double litres = 1; }`

	irrigate = `{"workflow": {"name": "irrigate", "description": %q,
		"schedules": [{"schedule_type": "SCHEDULE_TYPE_CRON", "schedule_expr": "*/30 * * * *", "allow_overlap": true}],
		"steps": [
			{"name": "measure", "task": {"handler": "measure"}, "compensate": {"task": {"handler": "forget"}}},
			{"name": "start", "command": {"device_id": "well-1", "command_type": "PUMP_START", "command_payload": {"duration_sec": 60}}},
			{"name": "soak", "sleep": "86400s"}]}}`

	billing = `{"workflow": {"name": "billing", "key": "${input.item}/2027-02", "steps": [
		{"name": "approve", "wait": {"signal": "approval"}},
		{"name": "invoice", "retry": {}, "task": {"handler": "invoice", "max_concurrency": 20, "input": {"meter": "${input.item}"}}}]}}`
	nightly = `{"workflow": {"name": "nightly", "steps": [
		{"name": "open", "task": {"handler": "open-period", "max_concurrency": 1, "max_per_second": 1}},
		{"name": "bill", "for_each": {"items": "input.meters", "workflow": "billing", "tolerated_failures": 5}}]}}`
)

// populate gives every table rows, and leaves work of every kind under way. A new table needs a line here, and the
// methods that read it one in fixtureReads.
func (s *harness) populate() {
	s.t.Helper()

	s.populateAuth()
	s.populateJobs()
	s.enableMail(`, "working_days": ["WEEKDAY_MONDAY", "WEEKDAY_TUESDAY"], "holidays": ["2027-04-23"], "reminder_time": "15:00",
		"sender_name": "Rektörlük", "reply_to": "rektor@example.org"`)
	s.call(mails+"AddToBlocklist", `{"email": "gone@example.org", "note": "ayrıldı"}`)
	s.call(mails+"ErasePerson", `{"email": "erased@example.org"}`)
	s.call(mails+"UploadImage", `{"name": "logo", "content": %q}`, pixel)
	s.call(mails+"ImportRoster", `{"upload": {"content": %q}}`,
		base64.StdEncoding.EncodeToString([]byte("name,email,date\nAyşe Yılmaz,ayse@example.org,1992-02-29\n")))
	s.call(workflows+"ApplyWorkflow", irrigate, "first")
	s.call(workflows+"ApplyWorkflow", irrigate, "second")
	s.call(workflows+"StartExecution", `{"workflow": "irrigate", "input": {"field": "kuzey"}, "request_id": "start-1"}`)
	s.completeTasks("measure")
	s.advance(time.Minute)
	s.ackCommands()

	s.call(mails+"ApproveRun", `{"date": %q}`, today)
	s.call(mails+"UpdateSettings", `{"settings": {"auto_approve": true}}`)
	s.advance(time.Minute)

	// An outage, after which one mailbox fails.
	s.Clock.Advance(2 * time.Hour)
	s.mailbox.OnRecipient(func(to string) error {
		if to == "can@example.org" {
			return smtptest.Reply(452, "4.2.2", "full")
		}

		return nil
	})

	for _, duty := range s.Replica.Notification.Duties() {
		require.Equal(s.t, duty.Name == "deliver", duty.Run(s.t.Context()) != nil, duty.Name)
	}

	s.mailbox.OnRecipient(nil)

	_, err := s.Replica.Workflow.StartScheduled(s.t.Context())
	require.NoError(s.t, err)

	s.Dispatch()
	s.formLine()
	s.populateBilling()
	s.populateAlerts()
	s.populateDevices()
	s.populateSeason()
	s.populateReplicas()
	require.NoError(s.t, s.Replica.Automation.FlushRollups(s.t.Context()))
}

// populateBilling leaves a parent with four children: one redriven and with a worker, two failed, and one unanswered. A
// bulk operation has yet to take the two, and the leader to look at the parent.
func (s *harness) populateBilling() {
	s.t.Helper()

	s.call(workflows+"ApplyWorkflow", billing)
	s.call(workflows+"ApplyWorkflow", nightly)

	parent := s.call(workflows+"StartExecution", `{"workflow": "nightly", "input": {"meters": ["m1", "m2", "m3", "m4"]}, "priority": 7}`)["execution"]
	s.completeTasks("open-period")

	_, err := s.Replica.Workflow.ProcessWakeups(s.t.Context())
	require.NoError(s.t, err)

	for _, child := range s.call(workflows+"ListExecutions", `{"parent_id": %q}`, parent.(map[string]any)["id"])["executions"].([]any)[1:] {
		s.call(workflows+"SignalExecution", `{"id": %q, "signal": "approval"}`, child.(map[string]any)["id"])
	}

	for _, task := range s.poll("invoice") {
		s.call(workers+"ReportTasks", `{"results": [{"token": %q, "error": {"code": "ERP_DOWN"}}]}`, task.GetToken())
	}

	s.Clock.Advance(time.Millisecond)
	s.call(workflows+"CreateBulkOperation", `{"action": "BULK_ACTION_REDRIVE", "filter": {"workflow": "billing", "error_code": "ERP_DOWN"},
		"per_second": 1, "request_id": "outage"}`)

	_, err = s.Replica.Workflow.RunBulkOperations(s.t.Context())
	require.NoError(s.t, err)
	require.Len(s.t, s.poll("invoice"), 1)

	s.call(workflows+"ApplyWorkflow", `{"workflow": {"name": "old", "steps": [{"name": "nap", "sleep": "1s"}]}}`)
	s.call(workflows+"ArchiveWorkflow", `{"workflow": "old"}`)

	// As a blocked schedule has it. Blocking this one would keep it from going on after a restore.
	_, err = postgrestest.Connect(s.t, s.DatabaseURL).Exec(s.t.Context(), `UPDATE workflow_schedules SET overdue_at = next_at`)
	require.NoError(s.t, err)
}

// populateAlerts leaves open alerts, an acknowledged one, a report that the leader has yet to take, and a subscription of
// each sort. Nothing is delivered, since these servers have no leader.
func (s *harness) populateAlerts() {
	s.t.Helper()

	receiver := httptest.NewServer(http.NotFoundHandler())
	s.t.Cleanup(receiver.Close)

	s.call(admin+"CreateSubscription", `{"subscription": {"name": "chat", "webhook": {"url": %q, "format": "WEBHOOK_FORMAT_TEXT"}}}`, receiver.URL)
	s.call(admin+"CreateSubscription", `{"subscription": {"name": "Kuzey çiftliği", "kinds": ["ALERT_KIND_RUN_LOST"], "device_labels": {"farm": "north"},
		"language": "LANGUAGE_TURKISH", "mail": {"addresses": ["chief@example.org"]}}}`)
	s.call(devices+"CreateDevice", `{"device": {"id": "meter", "max_silence": "3600s"}}`)

	loseRun := func() {
		run := s.call(automation+"SendCommand", `{"device_id": "meter", "command_type": "RESTART", "retry": {}}`)["run"].(map[string]any)
		s.Dispatch()
		s.call(gateway+"ReportResults", `{"results": [{"run_id": %q, "attempt": 1, "error": {"code": "JAMMED"}}]}`, run["id"])
	}

	loseRun()
	s.call(admin+"AcknowledgeAlert", `{"id": %d}`, s.OpenAlerts(adminv1.AlertKind_ALERT_KIND_RUN_LOST)[0].GetId())
	loseRun()
}

// populateDevices comes last, since the leader would finish what it leaves under way.
func (s *harness) populateDevices() {
	s.t.Helper()

	s.call(admin+"CreateApiKey", `{"name": "well 7", "roles": ["ROLE_OPERATOR"], "device_labels": {"well": "w07"}}`)
	s.beginEmergencyStop()

	// As a replica that is killed leaves it. That of a live stream would keep changing.
	require.NoError(s.t, postgrestest.Open(s.t, s.DatabaseURL).GatewayStream.Create().
		SetGateway("gone").SetKeptRunIds([]int64{1}).SetExpiresAt(time.Unix(0, 0)).
		SetDeviceIds([]string{"pump-1"}).SetDeviceLabels(map[string]string{"farm": "north"}).Exec(s.t.Context()))
}

// formLine leaves a well with one place: bore-1 has it for an hour, and bore-2 and bore-3 wait in that order.
func (s *harness) formLine() {
	s.t.Helper()

	s.call(automation+"CreateLimit", `{"limit": {"name": "wells", "labels": {"farm": "west"}, "group_by": "well", "command_type": "PUMP_START",
		"max_active": 1, "min_start_gap": "10s"}}`)

	for _, id := range []string{"bore-1", "bore-2", "bore-3"} {
		s.call(devices+"CreateDevice", `{"device": {"id": %q, "labels": {"farm": "west", "well": "w01"}, "timezone": "Europe/Istanbul",
			"location": {"latitude": 38.42, "longitude": 27.14}}}`, id)

		runID := s.startPump(id)
		if id == "bore-1" {
			s.call(gateway+"ReportResults", `{"results": [{"run_id": %q, "attempt": 1, "output": {"litres": 1200}}]}`, runID)
		}
	}
}

// startPump asks for an hour's watering.
func (s *harness) startPump(deviceID string) (runID any) {
	s.t.Helper()

	sent := s.call(automation+"SendCommand", `{"device_id": %q, "command_type": "PUMP_START", "command_payload": {"duration_sec": 3600}}`, deviceID)
	s.Dispatch()

	return sent["run"].(map[string]any)["id"]
}

// populateSeason plans the days ahead for the devices of formLine.
func (s *harness) populateSeason() {
	s.t.Helper()

	const watering = `"command_type": "PUMP_START", "command_payload": {"duration_sec": 1800}`

	s.call(automation+"CreateJob", `{"job": {"device_id": "bore-1", "schedule_type": "SCHEDULE_TYPE_SUN", "schedule_expr": "sunrise-30m", %s}}`, watering)
	s.call(automation+"CreateJob", `{"job": {"device_id": "bore-2", "schedule_type": "SCHEDULE_TYPE_RRULE",
		"schedule_expr": "FREQ=DAILY;INTERVAL=3;BYHOUR=5;BYMINUTE=0", "window": {"start": "22:00", "end": "06:00"}, %s}}`, watering)
	s.call(automation+"CreateAdjustment", `{"adjustment": {"name": "İlkbahar", "labels": {"farm": "west"}, "percent": 70, "until": "2027-04-01T00:00:00Z"}}`)
	s.call(automation+"ImportHolds", `{"hold": {"labels": {"farm": "west"}}, "calendar": %q}`, base64.StdEncoding.EncodeToString(
		[]byte("BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:canal\nSUMMARY:Kanal temizliği\nDTSTART;VALUE=DATE:20270305\nEND:VEVENT\nEND:VCALENDAR\n")))
}

// populateReplicas leaves the rows of a replica that has stopped.
func (s *harness) populateReplicas() {
	s.t.Helper()

	_, err := postgrestest.Connect(s.t, s.DatabaseURL).Exec(s.t.Context(), `
		INSERT INTO replicas (id, name, seen_at, stopped, answered) VALUES ('gone', 'host/1', 'epoch', true, true);
		INSERT INTO write_counters (id, replica_id, newest) VALUES ('gone/1', 'gone', 7)`)
	require.NoError(s.t, err)
}

// beginEmergencyStop leaves a pump's stop in flight, its valve's waiting, and a device that the hold has yet to reach.
func (s *harness) beginEmergencyStop() (holdID string) {
	s.t.Helper()

	s.call(devices+"CreateDevice", `{"device": {"id": "orchard", "name": "Şeftali bahçesi", "labels": {"well": "w07"}, "address": "imei-3569",
		"timezone": "Europe/Istanbul", "location": {"latitude": 38.42, "longitude": 27.14}}}`)

	for _, command := range []string{
		`"command_type": "VALVE_OPEN", "command_payload": {"valve": 2, "duration_sec": 86400}`,
		`"command_type": "PUMP_START", "command_payload": {"duration_sec": 86400}`,
	} {
		run := s.call(automation+"SendCommand", `{"device_id": "orchard", %s}`, command)["run"].(map[string]any)
		s.Dispatch()
		s.call(gateway+"ReportResults", `{"results": [{"run_id": %q, "attempt": 1}]}`, run["id"])
	}

	hold := s.call(automation+"CreateHold", `{"hold": {"labels": {"well": "w07"}, "reason": "sızıntı", "stop": true, "command_type": "PUMP_STOP"}}`)
	s.Dispatch()
	s.call(devices+"CreateDevice", `{"device": {"id": "vineyard", "labels": {"well": "w07"}}}`)

	return hold["hold"].(map[string]any)["id"].(string)
}

func (s *harness) populateAuth() {
	s.t.Helper()

	_, err := s.Replica.Keys.EnsureAdminKey(s.t.Context(), storedKey)
	require.NoError(s.t, err)

	_, err = s.Replica.Authenticator.LinkForKey(s.t.Context(), storedKey, 24*time.Hour)
	require.NoError(s.t, err)

	s.call("dakik.admin.v1.SignInService/SignInWithKey", `{"api_key": %q}`, storedKey)
	s.call(admin+"CreateApiKey", `{"name": "old gateway", "roles": ["ROLE_GATEWAY"]}`)
	s.call(admin+"RevokeApiKey", `{"id": 3}`)
}

func (s *harness) populateJobs() {
	s.t.Helper()

	s.call(automation+"PutCommandType", `{"source": %q}`, doseSchema)
	s.call(automation+"CreateJob", `{"request_id": "job-1", "job": {"device_id": "pump-1", "name": "Kuzey tarlası \\. \\N",
		"labels": {"farm": "north"}, "schedule_type": "SCHEDULE_TYPE_CRON", "schedule_expr": "0 * * * *", "timezone": "Europe/Istanbul",
		"command_type": "DOSE", "command_payload": {"litres": 2.5}, "retry": {"delays": ["30s"]}}}`)
	s.call(automation+"CreateJob", `{"job": {"device_id": "pump-2", "schedule_type": "SCHEDULE_TYPE_INTERVAL", "schedule_expr": "1d",
		"command_type": "PUMP_STOP"}}`)
	s.call(automation+"DeleteJob", `{"id": 2}`)
	s.call(automation+"SendCommand", `{"device_id": "pump-3", "command_type": "RESTART"}`)
	s.Dispatch()
	s.call(gateway+"ReportResults", `{"results": [{"run_id": 1, "attempt": 1, "error": {"code": "BUSY", "message": "one\n\ttwo"}}]}`)
	s.call(devices+"CreateDevice", `{"device": {"id": "pump-4"}}`)
	s.call(automation+"CreateHold", repeatedHold)
}
