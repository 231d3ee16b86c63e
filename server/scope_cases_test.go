package server_test

// scopeCase is a request of the north farm's key, in JSON. FARM, JOB, RUN, HOLD and ALERT_ID stand for a farm's name and ids,
// FLEET for the admin's hold, LOSSES for the alert of both farms' lost runs, and FILE for the file. The answer must have want
// in it when the farm is the north one.
type scopeCase struct{ request, file, want string }

const (
	newJob = `{"device_id": "FARM-pump", "name": "more", "schedule_type": "SCHEDULE_TYPE_CRON", "schedule_expr": "0 9 * * *", "command_type": "PUMP_STOP"}`

	// watering is a job's fields, less its device.
	watering = `"name": "more", "schedule_type": "SCHEDULE_TYPE_CRON", "schedule_expr": "0 9 * * *", "command_type": "PUMP_START",
		"command_payload": {"duration_sec": 60}`

	march   = `"from": "2027-03-01T00:00:00Z", "until": "2027-04-01T00:00:00Z"`
	closure = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nSUMMARY:Cleaning\nDTSTART;VALUE=DATE:20270405\nEND:VEVENT\nEND:VCALENDAR\n"

	uploaded   = `{"upload": {"content": "FILE"}}`
	previewed  = `{"upload": {"content": "FILE"}, "validate_only": true}`
	outOfScope = "ERROR_REASON_OUT_OF_SCOPE"
)

// scopeCases has every method that is open to a limited caller.
var scopeCases = map[string][]scopeCase{
	"AdminService.ListAlerts": {
		{request: `{}`, want: "north-well"},
		{request: `{"state": "ALERT_STATE_ANY"}`, want: "1 lost run: north-meter"},
		{request: `{"kind": "ALERT_KIND_EXECUTION_FAILED"}`, want: "{}"},
	},
	"AdminService.GetAlert": {{request: `{"id": ALERT_ID}`, want: "north-well"}, {request: `{"id": LOSSES}`, want: "1 lost run: north-meter"}},
	"AdminService.ListAlertItems": {
		{request: `{"alert_id": ALERT_ID}`, want: "north-well"}, {request: `{"alert_id": LOSSES}`, want: "north-meter"},
	},
	"AdminService.AcknowledgeAlert": {
		{request: `{"id": ALERT_ID}`, want: "NOT_ACKNOWLEDGEABLE"}, {request: `{"id": LOSSES}`, want: `"acknowledgedBy":"north`},
	},
	"AdminService.WatchAlerts": {{request: `{"cursor": 0}`, want: "north-well"}, {request: `{}`, want: "3 lost runs"}},

	"AutomationService.CreateJob": {
		{request: `{"job": ` + newJob + `, "validate_only": true}`, want: `"name":"more"`},
		{request: `{"job": ` + newJob + `}`, want: `"name":"more"`},
	},
	"AutomationService.BatchCreateJobs": {{request: `{"jobs": [` + newJob + `]}`, want: `"name":"more"`}},
	"AutomationService.GetJob":          {{request: `{"id": JOB}`, want: "north-watering"}},
	"AutomationService.ListJobs": {
		{request: `{"include_one_off": true}`, want: "north-canal"},
		{request: `{"labels": {"farm": "north"}}`, want: "north-watering"},
		{request: `{"device_id": "FARM-pump"}`, want: "north-watering"},
		{request: `{"name": "FARM-water"}`, want: "north-watering"},
	},
	"AutomationService.ListJobLabels": {{request: `{}`, want: `{"key":"farm","value":"north","jobCount":"1"}`}},
	"AutomationService.UpdateJob": {
		{request: `{"job": {"id": JOB, "name": "new"}, "etag": "stale"}`, want: "STALE_ETAG"},
		{request: `{"job": {"id": JOB, "name": "new"}, "validate_only": true}`, want: `"name":"new"`},
		{request: `{"job": {"id": JOB, "name": "new"}}`, want: `"name":"new"`},
	},
	"AutomationService.DeleteJob": {{request: `{"id": JOB, "etag": "stale"}`, want: "STALE_ETAG"}, {request: `{"id": JOB}`, want: "{}"}},
	"AutomationService.ImportJobs": {
		{request: previewed, file: "device_id,name,priority\nFARM-pump,FARM-watering,7\n", want: `"changedCount":1`},
		{request: uploaded, file: "device_id,name,priority\nFARM-pump,FARM-Watering,7\n", want: "would double job"},
		{request: uploaded, file: "device_id,name,priority\nFARM-pump,FARM-watering,7\n", want: `"changedCount":1`},
		{request: uploaded, file: "device_id,name,schedule_type,schedule,command\nFARM-pump,more,cron,0 9 * * *,PUMP_STOP\n", want: `"createdCount":1`},
		{request: previewed, file: "id,device_id,name\nJOB,FARM-pump,renamed\n", want: `"changedCount":1`},
		{
			request: previewed, want: "JOB_OF_ANOTHER_DEVICE",
			file: "id,created_at,device_id,name,schedule_type,schedule,command\nJOB,2027-03-01T05:59:00Z,north-probe,copy,cron,0 9 * * *,PUMP_STOP\n",
		},
		{request: `{"upload": {"content": "FILE"}, "prune": true}`, file: "device_id,name\nFARM-pump,more\n", want: `"leftOutCount":1`},
	},
	"AutomationService.ExportJobs": {{request: `{}`, want: "north-watering"}, {request: `{"device_id": "FARM-pump"}`, want: "north-watering"}},
	"AutomationService.TriggerJob": {{request: `{"id": JOB}`, want: "north-pump"}},
	"AutomationService.SendCommand": {
		{request: `{"device_id": "FARM-pump", "command_type": "PUMP_STOP", "validate_only": true}`, want: "{}"},
		{request: `{"device_id": "FARM-pump", "command_type": "PUMP_STOP"}`, want: "north-pump"},
		{request: `{"device_id": "FARM-radio-pump", "command_type": "PUMP_STOP"}`, want: "NOT_FOUND"},
	},
	"AutomationService.GetRun": {{request: `{"id": RUN}`, want: "north-watering"}},
	"AutomationService.ListRuns": {
		{request: `{}`, want: "north-canal"},
		{request: `{"job_id": JOB}`, want: "north-watering"},
		{request: `{"device_id": "FARM-pump"}`, want: "north-watering"},
		{request: `{"labels": {"farm": "north"}}`, want: "north-watering"},
		{request: `{"labels": {"farm": "FARM"}}`, want: "north-canal"},
		{request: `{"labels": {"plot": "FARM-plot"}}`, want: "north-watering"},
		{request: `{"command_type": "PUMP_START", ` + march + `}`, want: "north-watering"},
		{request: `{"hold_id": HOLD}`, want: "north-well"},
		{request: `{"hold_id": FLEET}`, want: "north-canal"},
	},
	"AutomationService.ExportRuns": {
		{request: `{}`, want: "north-canal"},
		{request: `{"job_id": JOB}`, want: "north-watering"},
		{request: `{"labels": {"plot": "FARM-plot"}, "command_type": "PUMP_START", ` + march + `}`, want: "north-watering"},
	},
	"AutomationService.CancelRun": {{request: `{"id": RUN}`, want: "north-pump"}},

	"AutomationService.CreateHold": {
		{request: `{"hold": {"device_ids": ["FARM-pump"], "stop": true, "reason": "r"}}`, want: `"coveredDeviceCount":1`},
		{request: `{"hold": {"device_ids": ["FARM-pump"], "command_type": "PUMP_STOP", "allow_empty": true, "reason": "r"}}`, want: `"coveredDeviceCount":1`},
		{request: `{"hold": {"device_ids": ["FARM-pumb"], "reason": "r"}}`, want: "did you mean north-pump"},
		{request: `{"hold": {"device_ids": ["FARM-radio-pump"], "reason": "r"}}`, want: "address of device north-pump"},
		{request: `{"hold": {"labels": {"plot": "FARM-plot"}, "reason": "r"}}`, want: `"coveredDeviceCount":1`},
		{request: `{"hold": {"labels": {"plot": "FARM-plod"}, "reason": "r"}}`, want: "did you mean plot=north-plot"},
		{request: `{"hold": {"labels": {"kind": "pump"}, "stop": true, "reason": "r"}}`, want: `"coveredDeviceCount":1`},
		{request: `{"hold": {"all": true, "stop": true, "command_type": "PUMP_STOP", "reason": "r"}}`, want: `"coveredDeviceCount":4`},
	},
	"AutomationService.ImportHolds": {
		{request: `{"calendar": "FILE", "hold": {"device_ids": ["FARM-pump"], "stop": true}}`, file: closure, want: `"reason":"Cleaning"`},
		{request: `{"calendar": "FILE", "hold": {"labels": {"plot": "FARM-plot"}}}`, file: closure, want: `"reason":"Cleaning"`},
		// The zone is that of the north farm's devices, and so the south farm's other one counts for nothing.
		{request: `{"calendar": "FILE", "hold": {"all": true}}`, file: closure, want: `"timezone":"Europe/Istanbul"`},
	},
	"AutomationService.GetHold": {{request: `{"id": HOLD}`, want: "north-leak"}, {request: `{"id": FLEET}`, want: `"progress":{"pending":1}`}},
	"AutomationService.ListUnconfirmedDevices": {
		{request: `{"hold_id": HOLD}`, want: "north-well"}, {request: `{"hold_id": FLEET}`, want: "north-canal"},
	},
	"AutomationService.ListHolds":   {{request: `{}`, want: "flood"}, {request: `{"include_ended": true}`, want: "north-leak"}},
	"AutomationService.ReleaseHold": {{request: `{"id": HOLD}`, want: "releasedAt"}, {request: `{"id": FLEET}`, want: outOfScope}},

	"AutomationService.Forecast": {
		{request: `{}`, want: "north-watering"},
		{request: `{"labels": {"kind": "pump"}, "group_by": "farm"}`, want: `"group":"north"`},
		{request: `{"labels": {"farm": "FARM"}}`, want: "north-watering"},
		{request: `{"device_id": "FARM-pump"}`, want: "north-watering"},
		{request: `{"jobs": [{"device_id": "FARM-pump", ` + watering + `}]}`, want: `"draft":true`},
		{request: `{"jobs": [{"id": JOB, "device_id": "FARM-pump", ` + watering + `}]}`, want: `"draft":true`},
		{request: `{"jobs": [{"id": JOB, "device_id": "north-pump", ` + watering + `}]}`, want: `"draft":true`},
	},
	"AutomationService.GetUsage": {
		{request: `{` + march + `}`, want: "north-probe"},
		{request: `{` + march + `, "group_by": "kind"}`, want: `"outputs":{"litres":100}`},
		{request: `{` + march + `, "labels": {"farm": "FARM"}}`, want: "north-probe"},
		{request: `{` + march + `, "device_id": "FARM-probe"}`, want: "north-probe"},
	},

	"AutomationService.PreviewSchedule": {
		{request: `{"schedule_type": "SCHEDULE_TYPE_CRON", "schedule_expr": "0 9 * * *"}`, want: "T09:00"},
		{request: `{"schedule_type": "SCHEDULE_TYPE_CRON", "schedule_expr": "0 9 * * *", "device_id": "FARM-pump"}`, want: "Europe/Istanbul"},
		{request: `{"schedule_type": "SCHEDULE_TYPE_SUN", "schedule_expr": "sunrise", "device_id": "FARM-pump"}`, want: "2027-03-02T04:4"},
	},
	"AutomationService.ListCommandTypes": {{request: `{}`, want: "PUMP_STOP"}},
	"AutomationService.WatchEvents": {
		{request: `{"cursor": 0}`, want: "north-canal"},
		{request: `{"cursor": 0, "device_ids": ["FARM-pump", "north-probe", "south-probe"]}`, want: "north-pump"},
	},

	"DeviceService.CreateDevice": {{request: `{"device": {"id": "FARM-pump", "labels": {"farm": "north"}}}`, want: outOfScope}},
	"DeviceService.GetDevice":    {{request: `{"id": "FARM-pump"}`, want: "north-radio-pump"}},
	"DeviceService.ListDevices": {
		{request: `{}`, want: "north-canal"},
		{request: `{"labels": {"farm": "FARM"}}`, want: "north-canal"},
		{request: `{"search": "FARM-radio"}`, want: "north-canal"},
		{request: `{"running": true}`, want: "north-pump"},
	},
	"DeviceService.ListDeviceLabels": {{request: `{}`, want: `{"key":"kind","value":"pump","deviceCount":"1"}`}},
	"DeviceService.UpdateDevice": {
		{request: `{"device": {"id": "FARM-pump", "name": "new"}, "etag": "stale"}`, want: "STALE_ETAG"},
		{request: `{"device": {"id": "FARM-pump", "name": "new"}}`, want: `"name":"new"`},
		{request: `{"device": {"id": "FARM-pump", "labels": {"farm": "north"}}}`, want: outOfScope},
		{request: `{"device": {"id": "FARM-canal", "retired": true}}`, want: outOfScope},
		{request: `{"device": {"id": "north-pump", "address": "FARM-radio-well"}}`, want: outOfScope},
	},
	"DeviceService.ImportDevices": {
		{request: previewed, file: "id,name\nFARM-pump,new\n", want: `"changedCount":1`},
		{request: uploaded, file: "id,name\nFARM-pump,new\n", want: `"changedCount":1`},
		{request: uploaded, file: "id,labels\nFARM-pump,farm=north\n", want: outOfScope},
		{request: uploaded, file: "id,retired\nFARM-canal,yes\n", want: outOfScope},
	},
	"DeviceService.ExportDevices": {{request: `{}`, want: "north-canal"}, {request: `{"labels": {"farm": "FARM"}}`, want: "north-canal"}},

	"GatewayService.ReceiveCommands": {
		{request: `{}`, want: "north-canal"},
		{request: `{"device_ids": ["FARM-pump", "north-probe", "south-probe"]}`, want: "north-pump"},
	},
	"GatewayService.PollCommands": {
		{request: `{"wait": "0s"}`, want: "north-canal"}, {request: `{"wait": "0s", "device_ids": ["FARM-pump"]}`, want: "north-pump"},
	},
	"GatewayService.KeepCommands":     {{request: `{"stream_id": 1, "run_ids": [RUN]}`, want: "{}"}},
	"GatewayService.ReportResults":    {{request: `{"results": [{"run_id": RUN, "attempt": 1}]}`, want: "APPLIED"}},
	"GatewayService.ReportHeartbeats": {{request: `{"device_ids": ["FARM-pump"]}`, want: "{}"}},
}
