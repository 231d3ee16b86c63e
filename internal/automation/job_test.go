package automation_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

func (f *fixture) names(fields string) []string {
	f.t.Helper()

	listed, err := f.Automation.ListJobs(f.t.Context(), parse(f.t, &automationv1.ListJobsRequest{}, fields))
	require.NoError(f.t, err)

	var names []string
	for _, job := range listed.GetJobs() {
		names = append(names, job.GetName())
	}

	return names
}

func (f *fixture) audit() []*adminv1.AuditEntry {
	f.t.Helper()

	listed, err := f.Admin.ListAuditEntries(f.t.Context(), &adminv1.ListAuditEntriesRequest{PageSize: 1000})
	require.NoError(f.t, err)

	// The oldest entry is that of the admin key.
	entries := listed.GetEntries()
	slices.Reverse(entries)

	return entries[1:]
}

func TestAJobGetsItsDefaults(t *testing.T) {
	f := newFixture(t)
	created := f.create(`"id": 7, "one_off": true, "command_payload": {"durationSec": "120"}`)

	want := jobWith(t, `"id": 1, "timezone": "UTC", "timezone_from_device": true, "enabled": true, "priority": 100, "ack_timeout": "60s", "etag": "1",
		"retry": {"delays": ["60s", "300s", "900s"]}, "backlog": "BACKLOG_KEEP_LATEST", "next_run_at": "2027-03-01T06:00:00Z",
		"created_at": "2027-03-01T05:59:00Z", "updated_at": "2027-03-01T05:59:00Z"`)
	require.True(t, proto.Equal(want, created), created)
	require.True(t, proto.Equal(want, f.job(1)), f.job(1))

	zeroes := f.job(f.create(`"enabled": false, "priority": 0, "max_lateness": "0s"`, `"name": "`+strings.Repeat("ş", 100)+`"`).GetId())
	require.False(t, zeroes.GetEnabled())
	require.Zero(t, zeroes.GetPriority())
	require.NotNil(t, zeroes.GetMaxLateness())
	require.Nil(t, zeroes.GetNextRunAt())
}

func TestBadJobsAreRefusedByFieldAndChangeNothing(t *testing.T) {
	f := newFixture(t)
	job := f.create(`"name": "sound"`)

	for fields, field := range map[string]string{
		`"command_type": "PUMP_EXPLODE"`:                                             "command_type",
		`"command_payload": {"duration_sec": 0}`:                                     "command_payload.duration_sec",
		`"command_payload": {"duration_sec": 86401}`:                                 "command_payload.duration_sec",
		`"command_payload": {"duration_sec": 1, "speed": 2}`:                         "command_payload.speed",
		`"schedule_expr": "0 0 30 2 *"`:                                              "schedule_expr",
		`"schedule_type": "SCHEDULE_TYPE_INTERVAL", "schedule_expr": "0s"`:           "schedule_expr",
		`"schedule_type": "SCHEDULE_TYPE_ONCE", "schedule_expr": "2027-03-01 05:58"`: "schedule_expr",
		`"timezone": "Europe/Atlantis"`:                                              "timezone",
		`"valid_from": "2028-01-02T00:00:00Z", "valid_to": "2028-01-01T00:00:00Z"`:   "valid_to",
		`"valid_to": "2027-03-01T05:59:30Z"`:                                         "valid_to",
		`"valid_to": "0001-01-01T00:00:00Z"`:                                         "valid_to",
		`"valid_from": "2028-01-02T00:00:00Z", "valid_to": "0001-01-01T00:00:00Z"`:   "valid_to",
		`"device_id": "pump 1"`:                                                      "device_id",
		`"device_id": "` + strings.Repeat("a", 22) + `"`:                             "device_id",
		`"name": "` + strings.Repeat("a", 101) + `"`:                                 "name",
		`"name": "a\u0000b"`:                                                         "name",
		`"labels": {"a\u0000": "b"}`:                                                 "labels",
		`"ack_timeout": "0s"`:                                                        "ack_timeout",
		`"max_lateness": "-1s"`:                                                      "max_lateness",
		`"retry": {"delays": ["1s", "-1s"]}`:                                         "retry.delays[1]",
	} {
		_, err := f.Automation.CreateJob(t.Context(), &automationv1.CreateJobRequest{Job: jobWith(t, fields)})
		requireAPIError(t, err, connect.CodeInvalidArgument, "job."+field)

		_, err = f.Automation.BatchCreateJobs(t.Context(),
			&automationv1.BatchCreateJobsRequest{Jobs: []*automationv1.Job{jobWith(t), jobWith(t, fields)}})
		requireAPIError(t, err, connect.CodeInvalidArgument, "jobs[1]."+field)

		_, err = f.update(job, fields)
		requireAPIError(t, err, connect.CodeInvalidArgument, "job."+field)
	}

	require.Equal(t, []string{"sound"}, f.names(``))
	require.True(t, proto.Equal(job, f.job(job.GetId())))
	require.Len(t, f.audit(), 1)
}

func TestValidateOnlyChangesNothing(t *testing.T) {
	f := newFixture(t)
	job := f.create(`"name": "old"`)

	create := &automationv1.CreateJobRequest{Job: jobWith(t, `"name": "new"`), ValidateOnly: true, RequestId: "r"}
	created, err := f.Automation.CreateJob(t.Context(), create)
	require.NoError(t, err)
	require.Equal(t, six, created.GetJob().GetNextRunAt().AsTime())

	updated, err := f.Automation.UpdateJob(t.Context(),
		&automationv1.UpdateJobRequest{Job: &automationv1.Job{Id: job.GetId(), Name: "renamed"}, ValidateOnly: true})
	require.NoError(t, err)
	require.Equal(t, "renamed", updated.GetJob().GetName())
	require.Equal(t, job.GetEtag(), updated.GetJob().GetEtag())

	require.Nil(t, f.send(stop, `"validate_only": true`))

	f.none(0)
	require.Equal(t, []string{"old"}, f.names(`"include_one_off": true`))
	require.Len(t, f.audit(), 1)

	create.ValidateOnly = false
	_, err = f.Automation.CreateJob(t.Context(), create)
	require.NoError(t, err)
	require.Equal(t, []string{"old", "new"}, f.names(``))
}

func TestUpdateChangesWhatItsMaskNames(t *testing.T) {
	f := newFixture(t)
	job := f.create(`"name": "old", "priority": 5, "max_lateness": "9s", "labels": {"a": "1"}, "retry": {"delays": ["1s"]}`)

	job = f.change(job, `"name": "new", "priority": 6, "retry": {"non_retryable_codes": ["DRY"]}`,
		"name", "max_lateness", "labels", "retry.non_retryable_codes")
	require.Equal(t, "new", job.GetName())
	require.EqualValues(t, 5, job.GetPriority())
	require.Nil(t, job.GetMaxLateness())
	require.Empty(t, job.GetLabels())
	require.Len(t, job.GetRetry().GetDelays(), 1)
	require.Equal(t, []string{"DRY"}, job.GetRetry().GetNonRetryableCodes())

	job = f.change(job, stop+`, "schedule_expr": "0 7 * * *"`)
	require.Equal(t, "new", job.GetName())
	require.Empty(t, job.GetCommandPayload().GetFields())
	require.Equal(t, six.Add(time.Hour), job.GetNextRunAt().AsTime())

	_, err := f.update(job, `"command_type": "PUMP_START"`)
	requireAPIError(t, err, connect.CodeInvalidArgument, "job.command_payload.duration_sec")

	for _, path := range []string{"device_id", "next_run_at", "title"} {
		_, err = f.update(job, ``, path)
		requireAPIError(t, err, connect.CodeInvalidArgument, "update_mask")
	}

	_, err = f.update(&automationv1.Job{Id: 404}, `"name": "x"`)
	requireAPIError(t, err, connect.CodeNotFound, "")
}

func TestChangingHalfOfARetryPolicyNeverAddsRetries(t *testing.T) {
	f := newFixture(t)

	for _, mask := range [][]string{{"retry.non_retryable_codes"}, {"retry"}, nil} {
		_, err := f.update(f.create(`"retry": {}`), `"retry": {"non_retryable_codes": ["DRY"]}`, mask...)
		requireAPIError(t, err, connect.CodeInvalidArgument, "job.retry")
	}

	job := f.create(`"retry": {"delays": ["1s"], "non_retryable_codes": ["DRY"]}`)

	_, err := f.update(job, ``, "retry.delays")
	requireAPIError(t, err, connect.CodeInvalidArgument, "job.retry")

	require.Empty(t, f.change(job, ``, "retry.delays", "retry.non_retryable_codes").GetRetry().GetDelays())
	require.Len(t, f.change(job, ``, "retry").GetRetry().GetDelays(), 3)
}

func TestAnEtagGuardsAgainstCallersButNotAgainstFiring(t *testing.T) {
	f := newFixture(t)
	job := f.create()
	f.one(time.Minute)

	_, err := f.Automation.UpdateJob(t.Context(), &automationv1.UpdateJobRequest{Job: job})
	require.NoError(t, err)

	_, err = f.Automation.UpdateJob(t.Context(), &automationv1.UpdateJobRequest{Job: job})
	requireAPIError(t, err, connect.CodeAborted, "etag")

	_, err = f.Automation.UpdateJob(t.Context(), &automationv1.UpdateJobRequest{Job: &automationv1.Job{Id: 1}, Etag: job.GetEtag()})
	requireAPIError(t, err, connect.CodeAborted, "etag")

	_, err = f.Automation.DeleteJob(t.Context(), &automationv1.DeleteJobRequest{Id: 1, Etag: job.GetEtag()})
	requireAPIError(t, err, connect.CodeAborted, "etag")
}

func TestARunKeepsTheCommandThatItCopied(t *testing.T) {
	f := newFixture(t)
	job := f.create()
	f.fail(f.one(time.Minute))
	f.change(job, stop)

	require.Equal(t, "PUMP_START", f.one(time.Minute).GetCommandType())
}

func TestAChangeDropsNoOccurrenceThatWasDue(t *testing.T) {
	f := newFixture(t)
	job := f.create()

	f.Clock.Advance(2 * time.Minute)
	f.change(job, stop+`, "schedule_expr": "0 7 * * *"`)

	command := f.one(0)
	require.Equal(t, six, command.GetScheduledAt().AsTime())
	require.Equal(t, "PUMP_START", command.GetCommandType())
}

func TestAJobThatIsEnabledAgainMakesNothingUp(t *testing.T) {
	f := newFixture(t)
	job := f.create(everyMinute, keepAll, `"enabled": false`)
	once := f.create(`"schedule_type": "SCHEDULE_TYPE_ONCE", "schedule_expr": "2027-03-01 06:00", "enabled": false`)

	f.none(time.Hour)
	f.change(job, `"enabled": true`)
	require.Nil(t, f.change(once, `"enabled": true`).GetNextRunAt())

	f.none(0)
	f.one(time.Minute)
	f.requireStates(nil, "sent")
}

func TestListJobsFilters(t *testing.T) {
	f := newFixture(t)
	f.create(`"name": "IŞIKLI tarla", "labels": {"crop": "corn", "it's": "x"}`)
	f.create(`"name": "100% off", "device_id": "other", "enabled": false`, stop)
	f.create(`"name": "İncir", "schedule_type": "SCHEDULE_TYPE_ONCE", "schedule_expr": "2027-03-01 06:00"`)
	f.advance(time.Minute)
	oneOff := f.send(restart)

	for fields, want := range map[string][]string{
		``:                                      {"IŞIKLI tarla", "100% off", "İncir"},
		`"include_one_off": true, "name": "re"`: {"RESTART"},
		`"device_id": "other"`:                  {"100% off"},
		`"labels": {"it's": "x"}`:               {"IŞIKLI tarla"},
		`"labels": {"crop": "rice"}`:            nil,
		`"command_type": "PUMP_STOP"`:           {"100% off"},
		`"schedule_type": "SCHEDULE_TYPE_ONCE"`: {"İncir"},
		`"state": "JOB_STATE_ACTIVE"`:           {"IŞIKLI tarla"},
		`"state": "JOB_STATE_DISABLED"`:         {"100% off"},
		`"state": "JOB_STATE_FINISHED"`:         {"İncir"},
		`"name": "ışıklı"`:                      {"IŞIKLI tarla"},
		`"name": "incir"`:                       {"İncir"},
		`"name": "%"`:                           {"100% off"},
	} {
		require.Equal(t, want, f.names(fields), fields)
	}

	_, err := f.Automation.TriggerJob(t.Context(), &automationv1.TriggerJobRequest{Id: oneOff.GetJobId()})
	requireAPIError(t, err, connect.CodeFailedPrecondition, "")

	_, err = f.update(f.job(oneOff.GetJobId()), everyMinute)
	requireAPIError(t, err, connect.CodeFailedPrecondition, "")
}

func TestListsPageByKeyset(t *testing.T) {
	f := newFixture(t)
	createMany(t, f.Server, 51, func(i int) *automationv1.Job { return jobWith(t, fmt.Sprintf(`"name": "%d"`, i)) })

	first, err := f.Automation.ListJobs(t.Context(), &automationv1.ListJobsRequest{})
	require.NoError(t, err)
	require.Len(t, first.GetJobs(), 50)

	_, err = f.Automation.DeleteJob(t.Context(), &automationv1.DeleteJobRequest{Id: 1})
	require.NoError(t, err)

	second, err := f.Automation.ListJobs(t.Context(), &automationv1.ListJobsRequest{PageToken: first.GetNextPageToken(), PageSize: 1})
	require.NoError(t, err)
	require.Equal(t, "50", second.GetJobs()[0].GetName())
	require.Empty(t, second.GetNextPageToken())

	for _, request := range []*automationv1.ListJobsRequest{{PageToken: "x"}, {PageToken: first.GetNextPageToken(), Name: "5"}} {
		_, err = f.Automation.ListJobs(t.Context(), request)
		requireAPIError(t, err, connect.CodeInvalidArgument, "page_token")
	}

	_, err = f.Automation.ListJobs(t.Context(), &automationv1.ListJobsRequest{PageSize: 1001})
	requireAPIError(t, err, connect.CodeInvalidArgument, "page_size")
}

func TestListRunsFiltersAndPages(t *testing.T) {
	f := newFixture(t)
	f.send(stop)
	f.send(stop, `"device_id": "other"`)
	f.send(stop)
	f.advance(0)

	for fields, want := range map[string][]int64{
		``:                            {3, 2, 1},
		`"device_id": "pump"`:         {3, 1},
		`"job_id": 2`:                 {2},
		`"status": "RUN_STATUS_SENT"`: {2, 1},
		`"status": "RUN_STATUS_SENT", "device_id": "pump"`: {1},
	} {
		var ids []int64

		request := parse(t, &automationv1.ListRunsRequest{}, fields)

		for request.PageSize = 1; len(ids) == 0 || request.GetPageToken() != ""; {
			listed, err := f.Automation.ListRuns(t.Context(), request)
			require.NoError(t, err)
			require.Len(t, listed.GetRuns(), 1)

			ids, request.PageToken = append(ids, listed.GetRuns()[0].GetId()), listed.GetNextPageToken()
		}

		require.Equal(t, want, ids, fields)
	}
}

func TestEveryChangeIsAudited(t *testing.T) {
	f := newFixture(t)
	key := f.NewKey("night shift", apiv1.Role_ROLE_OPERATOR)
	admin := f.Client
	f.Client = f.Dial(key.GetSecret())

	job := f.create(`"name": "old"`)
	f.change(job, `"name": "new"`)

	_, err := f.Automation.CancelRun(t.Context(), &automationv1.CancelRunRequest{Id: f.trigger(job).GetId()})
	require.NoError(t, err)

	f.send(stop)
	require.NoError(t, f.release(f.hold(`"all": true`)))

	_, err = f.Automation.DeleteJob(t.Context(), &automationv1.DeleteJobRequest{Id: job.GetId()})
	require.NoError(t, err)

	f.Client = admin
	entries := f.audit()[1:]

	var trail []string

	for _, entry := range entries {
		require.Equal(t, "night shift", entry.GetActor())
		require.Equal(t, "keys/2", entry.GetActorId())

		trail = append(trail, fmt.Sprint(entry.GetAction(), " ", entry.GetResource(), " ", entry.GetBefore() != nil, entry.GetAfter() != nil))
	}

	require.Equal(t, []string{
		"CreateJob jobs/1 false true", "UpdateJob jobs/1 true true", "TriggerJob runs/1 false true",
		"CancelRun runs/1 true true", "SendCommand runs/2 false true", "CreateHold holds/1 false true",
		"ReleaseHold holds/1 true true", "DeleteJob jobs/1 true false",
	}, trail)
	require.Equal(t, "old", entries[1].GetBefore().AsMap()["name"])
	require.Equal(t, "new", entries[1].GetAfter().AsMap()["name"])
}

func TestAChangeThatCannotBeAuditedIsNotMade(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.exec(`ALTER TABLE audit_entries ADD CONSTRAINT secret_detail CHECK (action <> 'CreateJob')`))

	_, err := f.Automation.CreateJob(t.Context(), &automationv1.CreateJobRequest{Job: jobWith(t)})
	requireAPIError(t, err, connect.CodeInternal, "")
	require.NotContains(t, err.Error(), "secret_detail")
	require.Empty(t, f.names(``))
}
