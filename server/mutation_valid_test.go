package server_test

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

const (
	doseSchema = `syntax = "proto3"; import "dakik/command/v1/options.proto"; import "buf/validate/validate.proto";
		message Dose {
			option (dakik.command.v1.command_type) = {name: "DOSE", max_lateness: {seconds: 7200}, supersedes: "DOSE", match_field: "note"};
			double litres = 1; string note = 2; map<string, int64> parts = 3;
			repeated float steps = 4 [(buf.validate.field).repeated.max_items = 10];
		}`

	dose      = `"command_type": "DOSE", "command_payload": {"litres": 2.5, "note": "slowly", "parts": {"n": 1}, "steps": [1]}`
	delivery  = `"labels": {"farm": "north"}, "ack_timeout": "30s", "max_lateness": "7200s"`
	retry     = `"retry": {"delays": ["30s"], "non_retryable_codes": ["DRY"]}`
	dosingJob = `"device_id": "pump-<n>", "name": "job <n>", <schedule>, ` + dose + `, ` + delivery + `, ` + retry
	pumpJob   = `"device_id": "<device>", "name": "job <n>", <schedule>, "command_type": "PUMP_START", "command_payload": {"duration_sec": 600},
		"window": {"start": "22:00", "end": "06:00"}`
	wellInput = `{"well": "well-1", "note": "kuzey", "litres": 2}`
	draft     = `"draft": {"subject_template": "{{.Name}}", "body_template": "Dear {{if .Title}}{{.Title}}{{end}}", "person": {"name": "Ayşe"}, ` + design + `}`
	design    = `"body_format": "BODY_FORMAT_MARKDOWN", "sender_name": "Rektörlük", "reply_to": "ik@example.org"`

	// pixel is a GIF file.
	pixel = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAICRAEAOw=="

	failures = `"workflow": "survey", "step": "look", "error_code": "BLIND", "started_from": "2027-01-01T00:00:00Z"`

	emergencyStop = `"stop": true, "command_type": "PUMP_STOP", "ack_timeout": "30s"`
	deviceFilters = `"labels": {"farm": "north"}, "search": "well", "silent_for": "60s", "running": false`
	deviceFields  = `"name": "Kuzey", "labels": {"farm": "north"}, "address": "eui-<n>", "timezone": "Europe/Istanbul",
		"location": {"latitude": 38.4, "longitude": 27.1}, "max_silence": "3600s"`

	subscriptionFields = `"name": "subscription <n>", "kinds": ["ALERT_KIND_RUN_LOST", "ALERT_KIND_DEVICE_FAILING"], "device_labels": {"farm": "north"},
		"language": "LANGUAGE_TURKISH", <channel>`

	limitFields = `"name": "limit <n>", "labels": {"farm": "north"}, "group_by": "farm", "command_type": "PUMP_START", "max_active": 2, "min_start_gap": "10s"`
	period      = `"from": "<now>", "until": "<tomorrow>"`
	runFilters  = period + `, "labels": {"farm": "north"}, "command_type": "DOSE"`

	irrigation = `"schedules": [{<schedule>, "input": ` + wellInput + `}], "steps": [
		{"name": "measure", "when": "input.litres > 0", "task": {"handler": "measure"}, "compensate": {"task": {"handler": "undo"}}},
		{"name": "dose", ` + retry + `, "command": {"device_id": "${input.well}", "command_type": "DOSE", ` + delivery + `,
			"command_payload": {"litres": "${input.litres}", "note": "at ${outputs.measure.note}"}}},
		{"name": "confirm", "wait": {"signal": "go"}, "timeout": "3600s"},
		{"name": "soak", "sleep": "60s"}]`

	validSettings = `"settings": {"enabled": true, "timezone": "UTC", "allowed_domains": ["example.org"], "approval_time": "09:00",
		"notification_time": "10:00", "subject_template": "{{.Name}}", "body_template": "Dear {{.Name}}", "auto_approve": false,
		"retention_days": 30, "failure_alert_threshold": 3, "language": "LANGUAGE_TURKISH", "leap_day": "LEAP_DAY_MARCH_1",
		"reminder_time": "15:00", "holidays": ["2027-01-01"], "working_days": [1, 2, 3, 4, 5, 6, 7], ` + design + `}`
)

// validRequests are what the mutated requests are made from. A method that takes an empty request needs no line.
// A <name> stands for something that is made afresh for each request.
var validRequests = map[string]string{
	"SignInService.SignInWithKey":     `{"api_key": "<secret>"}`,
	"SignInService.RequestSignInLink": `{"email": "<approver>", "return_to": "/mail"}`,
	"SignInService.SignInWithLink":    `{"token": "<link>"}`,

	"AdminService.CreateApiKey": `{"name": "key <n>", "roles": ["ROLE_VIEWER"], "request_id": "<n>"}`,
	"AdminService.RevokeApiKey": `{"id": <key>}`,

	"AdminService.ListAlerts":         `{"state": "ALERT_STATE_ANY", "language": "LANGUAGE_TURKISH"}`,
	"AdminService.GetAlert":           `{"id": <loss>}`,
	"AdminService.ListAlertItems":     `{"alert_id": <loss>}`,
	"AdminService.AcknowledgeAlert":   `{"id": <loss>, "revision": 1}`,
	"AdminService.WatchAlerts":        `{"cursor": 1}`,
	"AdminService.CreateSubscription": `{"subscription": {` + subscriptionFields + `}, "request_id": "<n>"}`,
	"AdminService.UpdateSubscription": `{"subscription": {"id": <subscription>, ` + subscriptionFields + `}, "etag": "<etag>"}`,
	"AdminService.DeleteSubscription": `{"id": <subscription>}`,
	"AdminService.TestSubscription":   `{"id": <subscription>}`,

	"AutomationService.CreateJob":       `{"job": {` + dosingJob + `}, "request_id": "<n>"}`,
	"AutomationService.BatchCreateJobs": `{"jobs": [{` + dosingJob + `}, {` + pumpJob + `}], "request_id": "<n>"}`,
	"AutomationService.ImportJobs":      `{"upload": {"content": "<jobs.csv>"}, "prune": true, "timezone": "UTC"}`,
	"AutomationService.GetJob":          `{"id": <job>}`,
	"AutomationService.UpdateJob":       `{"job": {"id": <job>, "name": "new", <schedule>, ` + dose + `, ` + retry + `}, "etag": "<etag>"}`,
	"AutomationService.DeleteJob":       `{"id": <job>, "etag": "<etag>"}`,
	"AutomationService.TriggerJob":      `{"id": <job>, "request_id": "<n>"}`,
	"AutomationService.SendCommand":     `{"device_id": "pump-<n>", ` + dose + `, ` + delivery + `, ` + retry + `, "request_id": "<n>"}`,
	"AutomationService.GetRun":          `{"id": <run>}`,
	"AutomationService.CancelRun":       `{"id": <run>}`,
	"AutomationService.CreateHold":      `{"hold": {"device_ids": ["<device>"], "reason": "rain", <start> ` + emergencyStop + `}, "request_id": "<n>"}`,
	"AutomationService.GetHold":         `{"id": <hold>}`,
	"AutomationService.ReleaseHold":     `{"id": <hold>}`,
	"AutomationService.PreviewSchedule": `{<schedule>, "device_id": "<device>"}`,
	"AutomationService.PutCommandType":  `{"source": <schema>}`,
	"AutomationService.WatchEvents":     `{"cursor": 1}`,

	"AutomationService.ListUnconfirmedDevices": `{"hold_id": <hold>}`,

	"AutomationService.ListRuns":    `{` + runFilters + `, "hold_id": 1}`,
	"AutomationService.ExportRuns":  `{` + runFilters + `}`,
	"AutomationService.ImportHolds": `{"calendar": "<closures.ics>", "hold": {"device_ids": ["<device>"], ` + emergencyStop + `}, "timezone": "UTC"}`,
	"AutomationService.CreateLimit": `{"limit": {` + limitFields + `}, "request_id": "<n>"}`,
	"AutomationService.UpdateLimit": `{"limit": {"id": <limit>, ` + limitFields + `}, "etag": "<etag>"}`,
	"AutomationService.DeleteLimit": `{"id": <limit>, "etag": "<etag>"}`,
	"AutomationService.CreateAdjustment": `{"adjustment": {"name": "September", "device_ids": ["<device>"], "labels": {"farm": "north"}, "percent": 70,
		"starts_at": "<now>", "until": "<tomorrow>"}, "request_id": "<n>"}`,
	"AutomationService.DeleteAdjustment": `{"id": <adjustment>}`,
	"AutomationService.Forecast":         `{` + period + `, "labels": {"farm": "north"}, "jobs": [{` + pumpJob + `}], "group_by": "farm", "max_runs": 100}`,
	"AutomationService.GetUsage":         `{` + runFilters + `, "group_by": "farm"}`,

	"DeviceService.CreateDevice":  `{"device": {"id": "well-<n>", ` + deviceFields + `}}`,
	"DeviceService.GetDevice":     `{"id": "<device>"}`,
	"DeviceService.ListDevices":   `{` + deviceFilters + `}`,
	"DeviceService.UpdateDevice":  `{"device": {"id": "<device>", "retired": true, ` + deviceFields + `}, "etag": "<etag>"}`,
	"DeviceService.ImportDevices": `{"upload": {"content": "<devices.csv>"}}`,
	"DeviceService.ExportDevices": `{` + deviceFilters + `}`,

	"GatewayService.KeepCommands":     `{"stream_id": 1, "run_ids": [<run>]}`,
	"GatewayService.PollCommands":     `{"device_ids": ["<commanded>"], "wait": "0s"}`,
	"GatewayService.ReportHeartbeats": `{"device_ids": ["<device>"]}`,
	"GatewayService.ReportResults": `{"results": [{"run_id": <run>, "attempt": 1, "error": {"code": "BUSY", "message": "later"}},
		{"run_id": <run>, "attempt": 1, "output": {"litres": 1200, "meter": {"id": "m1"}}}]}`,

	"WorkflowService.ApplyWorkflow":         `{"workflow": {"name": "flow-<n>", ` + irrigation + `}}`,
	"WorkflowService.GetWorkflow":           `{"workflow": "irrigate"}`,
	"WorkflowService.ListWorkflowVersions":  `{"workflow": "irrigate"}`,
	"WorkflowService.ListMissedOccurrences": `{"workflow": "irrigate"}`,
	"WorkflowService.PauseWorkflow":         `{"workflow": "<workflow>"}`,
	"WorkflowService.ResumeWorkflow":        `{"workflow": "irrigate"}`,
	"WorkflowService.GetWorkflowStats":      `{"workflow": "irrigate", "prices": {"per_time_unit": 1, "per_transition": 1, "time_unit": "1s"}}`,
	"WorkflowService.StartExecution":        `{"workflow": "irrigate", "input": ` + wellInput + `, "request_id": "<n>"}`,
	"WorkflowService.BatchStartExecutions":  `{"workflow": "irrigate", "inputs": [` + wellInput + `], "request_id": "<n>"}`,
	"WorkflowService.GetExecution":          `{"id": <execution>}`,
	"WorkflowService.ListTransitions":       `{"execution_id": <awaiting.operator>}`,
	"WorkflowService.SignalExecution":       `{"id": <execution>, "signal": "go", "payload": {"by": "Ayşe"}, "request_id": "<n>"}`,
	"WorkflowService.CancelExecution":       `{"id": <execution>}`,
	"WorkflowService.RedriveExecution":      `{"id": <awaiting.operator>, "request_id": "<n>"}`,
	"WorkflowService.ArchiveWorkflow":       `{"workflow": "<workflow>"}`,
	"WorkflowService.UnarchiveWorkflow":     `{"workflow": "<archived>"}`,
	"WorkflowService.ListExecutions":        `{"workflow": "irrigate", "key": "well"}`,
	"WorkflowService.CreateBulkOperation":   `{"action": "BULK_ACTION_REDRIVE", "filter": {` + failures + `}, "per_second": 5, "max_executions": 1000, "request_id": "<n>"}`,
	"WorkflowService.WatchExecutions":       `{"cursor": 1, "workflow": "survey"}`,
	"WorkflowService.GetBulkOperation":      `{"id": <bulk>}`,
	"WorkflowService.StopBulkOperation":     `{"id": <bulk>}`,

	"WorkerService.PollTasks":     `{"handlers": ["<handler>"], "wait": "0s"}`,
	"WorkerService.ReportTasks":   `{"results": [{"token": "<task>", "output": ` + wellInput + `}], "next_handlers": ["look"]}`,
	"WorkerService.HeartbeatTask": `{"token": "<task>"}`,

	"NotificationService.UpdateSettings":      `{` + validSettings + `, "etag": "<settings>"}`,
	"NotificationService.AddApprover":         `{"email": "chief<n>@example.org", "request_id": "<n>"}`,
	"NotificationService.RemoveApprover":      `{"email": "<approver>"}`,
	"NotificationService.AddToBlocklist":      `{"email": "left<n>@example.org", "note": "ayrıldı", "request_id": "<n>"}`,
	"NotificationService.RemoveFromBlocklist": `{"email": "<blocked>"}`,
	"NotificationService.ImportBlocklist":     `{"upload": {"content": "<blocklist.csv>"}}`,
	"NotificationService.ImportRoster": `{"upload": {"content": "<roster.csv>"}, "active_statuses": ["izinli"], "inactive_statuses": ["askıda"],
		"filters": [{"column": "unit", "values": ["Muhasebe"]}]}`,
	"NotificationService.CreateRun":         `{"request_id": "<morning>", "date": "<today>"}`,
	"NotificationService.GetRun":            `{"date": "<day>"}`,
	"NotificationService.ListRecipients":    `{"date": "<day>"}`,
	"NotificationService.ExportRecipients":  `{"date": "<day>"}`,
	"NotificationService.ApproveRun":        `{"date": "<day>", "last_date": "<today>"}`,
	"NotificationService.CancelRun":         `{"date": "<day>"}`,
	"NotificationService.ExcludeRecipients": `{"date": "<day>", "recipient_ids": [<recipient>]}`,
	"NotificationService.ResendRecipient":   `{"id": <rejected>, "request_id": "<n>"}`,
	"NotificationService.PreviewMail":       `{` + draft + `}`,
	"NotificationService.SendTestMail":      `{"email": "<approver>", ` + draft + `}`,
	"NotificationService.UpdateRecipient":   `{"name": "Can <day>", "title": "Dr.", "id": <recipient>}`,
	"NotificationService.IncludeRecipient":  `{"id": <excluded>}`,
	"NotificationService.ListMissingPeople": `{"date": "<day>"}`,
	"NotificationService.AddRecipient":      `{"date": "<day>", "email": "<missing>"}`,
	"NotificationService.UploadImage":       `{"name": "logo", "content": "` + pixel + `"}`,
	"NotificationService.DeleteImage":       `{"name": "<image>"}`,
	"NotificationService.ExportPerson":      `{"email": "ayse@example.org"}`,
	"NotificationService.ErasePerson":       `{"email": "<blocked>"}`,
	"NotificationService.ReadmitPerson":     `{"email": "<erased>"}`,
	"NotificationService.GetReport":         `{"month": "2027-03"}`,
	"NotificationService.ExportReport":      `{"month": "2027-03"}`,
}

var placeholder = regexp.MustCompile(`<[a-z.]+>`)

func (f *mutationFixture) validRequest(name string) protoreflect.Message {
	kind, err := protoregistry.GlobalTypes.FindMessageByName(f.methods[name].Input().FullName())
	require.NoError(f.t, err)

	request := kind.New()
	require.NoError(f.t, protojson.Unmarshal([]byte(f.expand(cmp.Or(validRequests[name], "{}"))), request.Interface()), name)

	return request
}

func (f *mutationFixture) expand(request string) string {
	return placeholder.ReplaceAllStringFunc(request, f.placeholderValue)
}

// placeholderValue makes what a placeholder stands for.
func (f *mutationFixture) placeholderValue(what string) string {
	made := func(method, resource, field string) string {
		fields := f.call(method, "%s", f.expand(validRequests[method]))[resource].(map[string]any)
		f.etag, _ = fields["etag"].(string)

		return fields[field].(string)
	}
	file := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(f.expand(text))) }

	switch f.serial++; what {
	case "<n>":
		return strconv.Itoa(f.serial)
	case "<etag>":
		return f.etag
	case "<secret>":
		return f.key
	case "<link>":
		link, err := f.Replica.Authenticator.LinkForKey(f.t.Context(), f.key, time.Hour)
		require.NoError(f.t, err)

		return string(link)
	case "<key>":
		return made("AdminService.CreateApiKey", "apiKey", "id")
	case "<loss>":
		return f.loss()
	case "<subscription>":
		return made("AdminService.CreateSubscription", "subscription", "id")
	case "<channel>":
		f.makeRoomForSubscription()

		return pick(f, `"mail": {"addresses": ["ayse@example.org", "gone@example.org"]}`,
			`"webhook": {"url": "`+f.webhookURL+`"}`, `"webhook": {"url": "`+f.webhookURL+`", "format": "WEBHOOK_FORMAT_TEXT"}`)

	case "<schedule>":
		return `"timezone": "Europe/Istanbul", ` + pick(f,
			`"schedule_type": "SCHEDULE_TYPE_CRON", "schedule_expr": "0 * * * *"`,
			`"schedule_type": "SCHEDULE_TYPE_INTERVAL", "schedule_expr": "1h"`,
			`"schedule_type": "SCHEDULE_TYPE_SUN", "schedule_expr": "sunrise-30m * * MON-FRI", "location": {"latitude": 38.4, "longitude": 27.1}`,
			`"schedule_type": "SCHEDULE_TYPE_RRULE", "schedule_expr": "FREQ=DAILY;INTERVAL=3;BYHOUR=5;BYMINUTE=0"`,
			`"schedule_type": "SCHEDULE_TYPE_ONCE", "schedule_expr": "`+f.Clock.Now().Add(time.Minute).Format(time.RFC3339)+`"`)
	case "<now>":
		return f.Clock.Now().Format(time.RFC3339)
	case "<tomorrow>":
		return f.Clock.Now().AddDate(0, 0, 1).Format(time.RFC3339)
	case "<start>":
		return f.expand(pick(f, "", `"starts_at": "<tomorrow>",`))
	case "<closures.ics>":
		return file("BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nUID:<n>\r\nSUMMARY:Cleaning\r\nDTSTART;VALUE=DATE:" +
			f.Clock.Now().AddDate(0, 0, 1).Format("20060102") + "\r\nRRULE:FREQ=WEEKLY;COUNT=2\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n")
	case "<limit>":
		return made("AutomationService.CreateLimit", "limit", "id")
	case "<adjustment>":
		return made("AutomationService.CreateAdjustment", "adjustment", "id")
	case "<job>":
		return made("AutomationService.CreateJob", "job", "id")
	case "<device>":
		return made("DeviceService.CreateDevice", "device", "id")
	case "<commanded>":
		defer f.Dispatch()

		return made("AutomationService.SendCommand", "run", "deviceId")
	case "<devices.csv>":
		return file("id,name,labels,address,timezone,latitude,longitude,retired,max_silence,crop\n" +
			"well-<n>,Kuzey,farm=north,eui-<n>,UTC,38.4,27.1,no,1h,peach\n")
	case "<hold>":
		return made("AutomationService.CreateHold", "hold", "id")
	case "<run>":
		defer f.Dispatch()

		return made("AutomationService.SendCommand", "run", "id")
	case "<schema>":
		return strconv.Quote(strings.ReplaceAll(doseSchema, "DOSE", fmt.Sprint("DOSE_", f.serial)))
	case "<jobs.csv>":
		return file("device_id,name,schedule_type,schedule_expr,timezone,command_type,command_payload,priority,valid_from,valid_to," +
			"enabled,labels,retry_delays,non_retryable_codes,ack_timeout,max_lateness,backlog\n" +
			"pump-<n>,north,cron,0 * * * *,UTC,DOSE,{},1,2027-01-01,2099-01-01,true,farm=north,30s,DRY,30s,2h,keep_all\n")

	case "<workflow>":
		f.call("WorkflowService.ApplyWorkflow", `{"workflow": {"name": "nap-%d", "steps": [{"name": "nap", "sleep": "1s"}]}}`, f.serial)

		return fmt.Sprint("nap-", f.serial)
	case "<archived>":
		return made("WorkflowService.ArchiveWorkflow", "state", "name")
	case "<bulk>":
		f.placeholderValue("<awaiting.operator>")

		return made("WorkflowService.CreateBulkOperation", "operation", "id")
	case "<execution>":
		return made("WorkflowService.StartExecution", "execution", "id")
	case "<handler>":
		f.call("WorkflowService.StartExecution", `{"workflow": "survey"}`)

		return "look"
	case "<task>":
		return f.poll(f.placeholderValue("<handler>"))[0].GetToken()
	case "<awaiting.operator>":
		task := f.poll(f.placeholderValue("<handler>"))[0]
		f.call("WorkerService.ReportTasks", `{"results": [{"token": %q, "error": {"code": "BLIND", "permanent": true}}]}`, task.GetToken())

		return fmt.Sprint(task.GetExecutionId())

	case "<settings>":
		return f.call("NotificationService.GetSettings", `{}`)["settings"].(map[string]any)["etag"].(string)
	case "<approver>":
		f.send("NotificationService.AddApprover", body{"json", fmt.Appendf(nil, `{"email": %q}`, approverEmail)}) // It may be one already.

		return approverEmail
	case "<blocked>":
		return made("NotificationService.AddToBlocklist", "entry", "email")
	case "<blocklist.csv>":
		return file("email,note\nleft<n>@example.org,ayrıldı\n")
	case "<roster.csv>":
		return file("name,email,title,unit,date,status\nAyşe Yılmaz,ayse@example.org,Uzman,Muhasebe,1992-02-29,aktif\nCan,can@example.org,,,1990-03-01,izinli\n")
	case "<image>":
		return made("NotificationService.UploadImage", "image", "name")
	case "<erased>":
		address := f.placeholderValue("<blocked>")
		f.call("NotificationService.ErasePerson", `{"email": %q}`, address)

		return address
	case "<today>":
		return f.Clock.Now().Format(time.DateOnly)
	case "<morning>":
		return f.nextMorning()
	case "<day>":
		return f.preparedDay()
	case "<recipient>":
		return f.recipient()
	case "<missing>":
		return "new" + strconv.Itoa(int(f.newcomer.Add(1))) + "@example.org"
	case "<excluded>":
		date, id := f.preparedDay(), f.recipient()
		f.call("NotificationService.ExcludeRecipients", `{"date": %q, "recipient_ids": [%s]}`, date, id)

		return id
	case "<rejected>":
		f.call("NotificationService.ApproveRun", `{"date": %q}`, f.preparedDay())
		f.advance(2 * time.Hour)

		return f.recipient()
	default:
		panic("nothing makes " + what)
	}
}

// makeRoomForSubscription keeps their number well below the limit.
func (f *mutationFixture) makeRoomForSubscription() {
	if listed := f.call("AdminService.ListSubscriptions", `{"page_size": 30}`); listed["nextPageToken"] != nil {
		f.call("AdminService.DeleteSubscription", `{"id": %q}`, listed["subscriptions"].([]any)[0].(map[string]any)["id"])
	}
}

// loss has a device refuse a command for good, and returns the alert of that.
func (f *mutationFixture) loss() string {
	f.call("GatewayService.ReportResults", `{"results": [{"run_id": %s, "attempt": 1, "error": {"code": "DRY"}}]}`, f.placeholderValue("<run>"))
	require.NoError(f.t, f.Replica.Alerts.Refresh(f.t.Context()))

	return f.call("AdminService.ListAlerts", `{"kind": "ALERT_KIND_RUN_LOST"}`)["alerts"].([]any)[0].(map[string]any)["id"].(string)
}

// nextMorning moves to a day that has no run, under the valid settings, and returns its date.
func (f *mutationFixture) nextMorning() string {
	f.call("NotificationService.UpdateSettings", `{%s}`, validSettings)

	last := f.Clock.Now().Truncate(24 * time.Hour)

	// Days may have been prepared ahead.
	if upcoming, _ := f.call("NotificationService.ListRuns", `{"upcoming": true}`)["runs"].([]any); len(upcoming) > 0 {
		var err error

		last, err = time.Parse(time.DateOnly, upcoming[0].(map[string]any)["date"].(string))
		require.NoError(f.t, err)
	}

	morning := last.Add(57 * time.Hour)
	f.Clock.Advance(morning.Sub(f.Clock.Now()))

	return morning.Format(time.DateOnly)
}

func (f *mutationFixture) preparedDay() string {
	date := f.nextMorning()
	f.call("NotificationService.CreateRun", `{}`)

	return date
}

// recipient is today's one whom the mail server rejects.
func (f *mutationFixture) recipient() string {
	listed := f.call("NotificationService.ListRecipients", `{"date": %q, "email": "gone@example.org"}`, f.Clock.Now().Format(time.DateOnly))

	return listed["recipients"].([]any)[0].(map[string]any)["id"].(string)
}
