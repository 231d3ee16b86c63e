package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const (
	plainJob = "job create --device pump-1 --command PUMP_STOP --every 15m"
	fullJob  = `job create --device pump-1 --name North --timezone Europe/Istanbul --cron @daily
		--command PUMP_START --payload {"duration_sec":120} --label zone=north --label crop=corn,note=a\,b --priority 0
		--valid-from 2027-04-01 --valid-to 2027-09-30 --retry-delays 10s,2m --non-retryable JAMMED
		--ack-timeout 5s --max-lateness 0 --backlog keep-all`
)

func TestCreateJobWithEveryFlag(t *testing.T) {
	s := newShell(t)

	require.Regexp(t, `Valid to: +2027-09-30 23:59:59\+03:00`, s.mustRun(fullJob, "--disabled").stdout)
	requireFields(t, `{
		"device_id": "pump-1", "name": "North", "schedule_type": "SCHEDULE_TYPE_CRON", "schedule_expr": "@daily",
		"timezone": "Europe/Istanbul", "command_type": "PUMP_START", "command_payload": {"duration_sec": 120},
		"labels": {"zone": "north", "crop": "corn", "note": "a,b"}, "priority": 0, "enabled": false,
		"valid_from": "2027-03-31T21:00:00Z", "valid_to": "2027-09-30T20:59:59Z",
		"retry": {"delays": ["10s", "120s"], "non_retryable_codes": ["JAMMED"]},
		"ack_timeout": "5s", "max_lateness": "0s", "backlog": "BACKLOG_KEEP_ALL"}`, s.job(1))
}

func TestCreateJobLeavesDefaultsToTheServer(t *testing.T) {
	s := newShell(t)

	s.mustRun(plainJob)
	requireFields(t, `{"schedule_type": "SCHEDULE_TYPE_INTERVAL", "enabled": true, "priority": 100,
		"retry": {"delays": ["60s", "300s", "900s"]}}`, s.job(1))
	require.Nil(t, s.job(1).GetMaxLateness())

	s.mustRun("job create --device pump-1 --command PUMP_STOP --no-retry --timezone Europe/Istanbul --at", "2027-03-12 21:15")
	requireFields(t, `{"next_run_at": "2027-03-12T18:15:00Z", "retry": {}}`, s.job(2))
}

func TestCreateJobOnce(t *testing.T) {
	s := newShell(t)

	require.Contains(t, s.mustRun(plainJob, "--dry-run").stderr, "Dry run")
	require.Empty(t, s.jobs())

	s.mustRun(plainJob, "--request-id=first")
	s.mustRun(plainJob, "--request-id=first")
	require.Len(t, s.jobs(), 1)
}

func TestCreateJobRefusesBadInput(t *testing.T) {
	s := newShell(t)

	for flags, wantErr := range map[string]string{
		"--cron @daily":                   "can't be used together",
		"--device pump-2":                 "--device can be given only once",
		"--payload [1]":                   "must be a JSON object",
		`--payload {"speed":1}`:           "speed",
		"--label north":                   "not KEY=VALUE",
		"--label zone=a --label zone=b":   "given twice",
		"--no-retry --retry-delays 1m":    "can't be used together",
		"--retry-delays=":                 "--retry-delays is empty",
		"--request-id=":                   "--request-id is empty",
		"--ack-timeout soon":              "not a duration",
		"--backlog some":                  "keep-latest, keep-all",
		"--timezone Mars/Olympus":         "not a known time zone",
		"--timezone=":                     "--timezone is empty",
		"--valid-from 01/02/2027":         "--valid-from: \"01/02/2027\" is not a date",
		"--valid-to 2027-02-30":           "does not exist",
		"--valid-to 2027-02-01 --dry-run": "valid_to",
	} {
		s.requireError(wantErr, plainJob+" "+flags)
	}

	s.requireError("give a schedule", "job create --device pump-1 --command PUMP_STOP")
	require.Empty(t, s.jobs())
}

func TestUpdateChangesOnlyWhatIsGiven(t *testing.T) {
	s := newShell(t)
	s.mustRun(fullJob)

	expected := s.job(1)
	expected.Name, expected.Etag = "South", "2"

	s.mustRun("job update 1 --name South")
	require.True(t, proto.Equal(expected, s.job(1)), s.job(1))

	s.mustRun("job update 1 --label crop=rye --remove-label note --retry-delays 1h --every 2d --valid-to 2027-05-01")
	requireFields(t, `{"labels": {"zone": "north", "crop": "rye"}, "retry": {"delays": ["3600s"], "non_retryable_codes": ["JAMMED"]},
		"schedule_type": "SCHEDULE_TYPE_INTERVAL", "schedule_expr": "2d", "valid_to": "2027-05-01T20:59:59Z"}`, s.job(1))

	s.mustRun("job update 1 --clear non-retryable")
	requireFields(t, `{"retry": {"delays": ["3600s"]}}`, s.job(1))
}

func TestUpdateClearsFields(t *testing.T) {
	s := newShell(t)
	s.mustRun(fullJob)

	s.mustRun("job update 1 --command PUMP_STOP --label only=this --clear",
		"name,payload,labels,valid-from,valid-to,priority,retry,non-retryable,ack-timeout,max-lateness,backlog")

	job := s.job(1)
	requireFields(t, `{"command_type": "PUMP_STOP", "labels": {"only": "this"}, "priority": 100, "ack_timeout": "60s",
		"retry": {"delays": ["60s", "300s", "900s"]}, "backlog": "BACKLOG_KEEP_LATEST"}`, job)
	require.Empty(t, job.GetName())
	require.Empty(t, job.GetCommandPayload().GetFields())
	require.Nil(t, job.GetValidFrom())
	require.Nil(t, job.GetValidTo())
	require.Nil(t, job.GetMaxLateness())
}

func TestUpdateErrors(t *testing.T) {
	s := newShell(t)
	s.mustRun(plainJob, "--no-retry")

	s.requireError("at least one flag", "job update 1")
	s.requireError("has changed", "job update 1 --name x --etag 7")
	s.requireError("--etag is empty", "job update 1 --name x --etag=")
	s.requireError(`no label "zone"`, "job update 1 --remove-label zone")
	s.requireError("has no retries", "job update 1 --non-retryable JAMMED")
	s.requireError("must be one of", "job update 1 --clear device")
	s.requireError("no job with id 10", "job update 010 --name x")
	s.mustRun("job update 1 --name x --dry-run")

	require.Equal(t, "1", s.job(1).GetEtag())
}

func TestEnableDisableAndDelete(t *testing.T) {
	s := newShell(t)
	s.mustRun(plainJob)

	s.mustRun("job disable 1")
	require.False(t, s.job(1).GetEnabled())
	require.Regexp(t, `State: +disabled`, s.mustRun("job get 1").stdout)

	s.requireError("has changed", "job enable 1 --etag 1")
	s.mustRun("job enable 1 --etag 2")
	require.True(t, s.job(1).GetEnabled())

	s.requireError("has changed", "job delete 1 --etag 2")
	s.mustRun("job delete 1")
	require.Empty(t, s.jobs())
}

func TestListJobsFilters(t *testing.T) {
	s := newShell(t)
	s.mustRun(fullJob)
	s.mustRun("job create --device pump-2 --command PUMP_STOP --every 1h --disabled")
	s.mustRun("run send --device pump-3 --command RESTART")

	for flags, expected := range map[string][]string{
		"":                         {"1", "2"},
		"--include-one-off":        {"1", "2", "3"},
		"--device pump-2":          {"2"},
		"--name nor":               {"1"},
		"--label zone=north":       {"1"},
		"--command PUMP_STOP":      {"2"},
		"--schedule-type interval": {"2"},
		"--state active":           {"1"},
	} {
		require.Equal(t, expected, firstColumn(s.mustRun("job list "+flags).stdout), flags)
	}

	require.Equal(t, result{stderr: "No jobs.\n"}, s.mustRun("job list --device pump-9"))
}

func TestListFollowsPages(t *testing.T) {
	s := newShell(t)
	s.mustRun(plainJob)

	batch := &automationv1.BatchCreateJobsRequest{Jobs: slices.Repeat(s.jobs(), 1000)}

	_, err := s.Automation.BatchCreateJobs(t.Context(), batch)
	require.NoError(t, err)

	s.mustRun(plainJob)

	for flags, count := range map[string]int{"": 50, "--limit 1001": 1001, "--limit 1002": 1002, "--limit 0": 1002} {
		got := s.mustRun("job list --json " + flags)
		response := decode(t, got.stdout, &automationv1.ListJobsResponse{})

		require.Len(t, response.GetJobs(), count)
		require.EqualValues(t, count, response.GetJobs()[count-1].GetId())
		require.Equal(t, count < 1002, response.GetNextPageToken() != "", flags)
		require.Equal(t, count < 1002, got.stderr != "", flags)
	}
}

func TestVariablesDoNotShapeRequests(t *testing.T) {
	s := newShell(t)

	for name, value := range map[string]string{
		"URL": s.URL, "API_KEY": s.AdminKey, "NAME": "stray", "REQUEST_ID": "stray", "TIMEZONE": "Asia/Tokyo",
		"DRY_RUN": "true", "FOR": "30s", "ALL": "true",
	} {
		t.Setenv("DAKIK_"+name, value)
	}

	require.NoError(t, execute(t.Context(), nil, split(plainJob)).err)
	s.mustRun(plainJob)
	s.mustRun("job update 2 --ack-timeout 2s")
	require.Empty(t, s.job(2).GetName())
	require.Equal(t, "UTC", s.job(2).GetTimezone())
	require.Equal(t, 2*time.Second, s.job(2).GetAckTimeout().AsDuration())

	s.requireError("what the hold covers", "hold create --reason rain")
	s.mustRun("hold create --reason rain --device pump-1")
	require.Nil(t, s.holds()[0].GetUntil())
}

func TestAJobThatSendsNothingIsNotCalledActive(t *testing.T) {
	s := newShell(t)

	// The list has two pages, and each has jobs of all three devices.
	var file strings.Builder

	file.WriteString("name,device_id,schedule_type,schedule_expr,command_type\n")

	for i := range 1005 {
		fmt.Fprintf(&file, "job-%d,%s,interval,1h,RESTART\n", i, []string{"free", "held", "old"}[i%3])
	}

	s.stdin = strings.NewReader(file.String())
	s.mustRun("job import -")
	s.mustRun("hold create --device held --device old --reason rain")
	s.mustRun("device retire old")
	s.mustRun("job disable 6")

	listed := s.mustRun("job list --limit 0").stdout
	for state, want := range map[string]int{"active": 335, "on hold": 335, "device retired  -": 334, "disabled": 1} {
		require.Equal(t, want, strings.Count(listed, state), state)
	}

	merged := decode(t, s.mustRun("job list --limit 0 --json").stdout, &automationv1.ListJobsResponse{})
	require.Equal(t, []string{"old"}, merged.GetRetiredDeviceIds())

	require.Regexp(t, `State: +active\nNext run:`, s.mustRun("job get 1").stdout)
	require.Regexp(t, `State: +on hold\nHold: +1\nNext run:`, s.mustRun("job get 2").stdout)
	require.Regexp(t, `State: +device retired\nHold: +1\nPriority:`, s.mustRun("job get 3").stdout)
}
