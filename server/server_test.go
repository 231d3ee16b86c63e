package server_test

import (
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"connectrpc.com/grpchealth"
	"connectrpc.com/grpcreflect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

const createJob = automationv1connect.AutomationServiceCreateJobProcedure

type httpResponse struct {
	status int
	header http.Header
	body   string
}

// fetch speaks HTTP/1.1, as curl and browsers do.
func fetch(t *testing.T, server *dakiktest.Server, method, path, body string, headers ...string) httpResponse {
	t.Helper()

	request, err := http.NewRequestWithContext(t.Context(), method, server.URL+path, strings.NewReader(body))
	require.NoError(t, err)

	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}

	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)

	defer response.Body.Close()

	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)

	return httpResponse{status: response.StatusCode, header: response.Header, body: string(text)}
}

func post(t *testing.T, server *dakiktest.Server, path, body string) httpResponse {
	t.Helper()

	return fetch(t, server, http.MethodPost, path, body, "Content-Type", "application/json", "Authorization", "Bearer "+server.AdminKey)
}

func jobJSON(more string) string {
	return `{"job": {"deviceId": "pump", "scheduleType": "SCHEDULE_TYPE_INTERVAL", "schedule_expr": "1h", "commandType": "RESTART"` + more + `}}`
}

func TestOnePortSpeaksEveryProtocol(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)
	require.Equal(t, http.StatusOK, post(t, server, createJob, jobJSON("")).status)

	for name, transport := range map[string]connect.Transport{
		"Connect GET": connecthttp.NewTransport(http.DefaultClient, server.URL, connecthttp.WithHTTPGet()),
		"gRPC":        connecthttp.NewTransport(server.HTTP, server.URL, connecthttp.WithGRPC()),
		"gRPC-Web":    connecthttp.NewTransport(http.DefaultClient, server.URL, connecthttp.WithGRPCWeb()),
	} {
		api := automationv1connect.NewAutomationServiceClient(connect.NewClient(transport))

		_, err := api.GetJob(t.Context(), &automationv1.GetJobRequest{Id: 1})
		requireReason(t, err, connect.CodeUnauthenticated, apiv1.ErrorReason_ERROR_REASON_KEY_MISSING)

		ctx, call := connect.NewClientContext(t.Context())
		call.RequestHeader().Set("Authorization", "Bearer "+server.AdminKey)

		found, err := api.GetJob(ctx, &automationv1.GetJobRequest{Id: 1})
		require.NoError(t, err, name)
		require.Equal(t, "pump", found.GetJob().GetDeviceId(), name)
	}
}

func TestReflectionNeedsNoKey(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)

	stream := grpcreflect.NewClient(connect.NewClient(connecthttp.NewTransport(server.HTTP, server.URL))).NewStream(t.Context())
	defer stream.Close()

	services, err := stream.ListServices()
	require.NoError(t, err)

	for _, method := range everyMethod() {
		require.Contains(t, services, method.Parent().FullName())
	}

	for _, service := range services {
		files, err := stream.FileContainingSymbol(service)
		require.NoError(t, err, service)
		require.NotEmpty(t, files)
	}
}

func TestInvalidRequestsAreRefusedWithAReason(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)
	nested := func(levels int) string {
		return `, "commandPayload": ` + strings.Repeat(`{"a":`, levels) + "1" + strings.Repeat("}", levels)
	}

	for name, test := range map[string]struct{ more, code, mentions string }{
		"a typo":            {`, "timezon": "Europe/Istanbul"`, "invalid_argument", "timezon"},
		"an unknown enum":   {`, "backlog": "KEEP_ALL"`, "invalid_argument", "backlog"},
		"an unknown number": {`, "backlog": 9`, "invalid_argument", "job.backlog"},
		"U+0000":            {`, "commandPayload": {"a": ["\u0000"]}`, "invalid_argument", "job.command_payload: holds U+0000"},
		"32 levels":         {nested(32), "invalid_argument", "job.command_payload.a"},
		"33 levels":         {nested(33), "invalid_argument", "job.command_payload: is nested more than 32"},
		"a great many":      {nested(100_000), "invalid_argument", "32 levels"},
		"over 4 MiB":        {`, "name": "` + strings.Repeat("a", 4<<20) + `"`, "resource_exhausted", "4 MiB"},
	} {
		got := post(t, server, createJob, jobJSON(test.more))

		require.Contains(t, got.body, `"code":"`+test.code+`"`, name)
		require.Contains(t, got.body, test.mentions, name)
		require.Contains(t, got.body, "dakik.api.v1.ErrorDetail", name)
	}

	_, err := server.Automation.PreviewSchedule(t.Context(), &automationv1.PreviewScheduleRequest{
		ScheduleType: automationv1.ScheduleType_SCHEDULE_TYPE_CRON, ScheduleExpr: "@daily",
		After: &timestamppb.Timestamp{Seconds: math.MaxInt64},
	})
	require.ErrorContains(t, err, "invalid_argument: after: ")

	_, err = server.Gateway.ReportResults(t.Context(), &automationv1.ReportResultsRequest{
		Results: slices.Repeat([]*automationv1.Result{{RunId: 1, Attempt: 1}}, 1001),
	})
	require.ErrorContains(t, err, "invalid_argument: results: ")

	require.JSONEq(t, "{}", post(t, server, automationv1connect.AutomationServiceListJobsProcedure, "{}").body)
}

func TestOnlyNamedOriginsPassCORS(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)

	for origin, want := range map[string]string{"https://ops.example.org": "https://ops.example.org", "https://other.example": ""} {
		preflight := fetch(t, server, http.MethodOptions, createJob, "", "Origin", origin,
			"Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization,content-type")

		require.Equal(t, want, preflight.header.Get("Access-Control-Allow-Origin"))
	}
}

func requireReadiness(t *testing.T, server *dakiktest.Server, status int, health grpchealth.Status) {
	t.Helper()

	require.Equal(t, http.StatusOK, fetch(t, server, http.MethodGet, "/healthz", "").status)
	require.Equal(t, status, fetch(t, server, http.MethodGet, "/readyz", "").status)

	checked, err := grpchealth.NewClient(server.HTTP, server.URL).Check(t.Context(), &grpchealth.CheckRequest{})
	require.NoError(t, err)
	require.Equal(t, health, checked.Status)
}

func TestStoppingEndsStreamsAndLetsCallsDrain(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)
	stream := openStream(t, server.Client)
	requireReadiness(t, server, http.StatusOK, grpchealth.StatusServing)

	server.StopServing()

	_, err := stream.Receive()
	requireReason(t, err, connect.CodeUnavailable, apiv1.ErrorReason_ERROR_REASON_SHUTTING_DOWN)
	requireReadiness(t, server, http.StatusServiceUnavailable, grpchealth.StatusNotServing)
	require.Equal(t, http.StatusOK, post(t, server, createJob, jobJSON("")).status)
}

func TestALostDatabaseIsUnavailableUntilItIsBack(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)
	require.Equal(t, http.StatusOK, post(t, server, createJob, jobJSON("")).status)

	reconnect := postgrestest.CutOff(t, server.DatabaseURL)

	// The first calls find dead connections in the pool, and the later ones cannot connect.
	for range 5 {
		_, err := server.Automation.ListJobs(t.Context(), &automationv1.ListJobsRequest{})
		requireReason(t, err, connect.CodeUnavailable, apiv1.ErrorReason_ERROR_REASON_DATABASE_UNAVAILABLE)
	}

	requireReadiness(t, server, http.StatusServiceUnavailable, grpchealth.StatusNotServing)

	reconnect()
	require.Equal(t, http.StatusOK, post(t, server, createJob, jobJSON("")).status)
}

func TestJSONThatCannotBeDecodedNamesItsField(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)

	for more, pattern := range map[string]string{
		`, "valid_to": "2027-01-01"`:                        `job.valid_to: invalid .*; write RFC 3339`,
		`, "name": "Çiftliğin kuyusu", "ack_timeout": "1m"`: `job.ack_timeout: invalid .*; write seconds`,
		", \"retry\": {\n\"delays\": [\"1s\",\n \"1m\"]}":   `job.retry.delays\[1\]: invalid`,
		`, "labels": {"a": "b"}, "command_payload": "{}"`:   `job.command_payload: .*unexpected token`,
		`, "labels": {"zone": 3}`:                           `job.labels.zone: invalid`,
		`, "priority": [1]`:                                 `job.priority: invalid`,
		`, "timzone": "UTC"`:                                `job.timzone: unknown field`,
		`, "name": `:                                        `line 1:\d+`,
	} {
		refused := post(t, server, createJob, jobJSON(more))
		require.Equal(t, http.StatusBadRequest, refused.status, more)
		require.Regexp(t, pattern, refused.body)
	}

	for _, mask := range []string{`"schedule_expr"`, `{"paths": ["name"]}`} {
		refused := post(t, server, automationv1connect.AutomationServiceUpdateJobProcedure, `{"update_mask": `+mask+`}`)
		require.Regexp(t, `update_mask: .*camelCase`, refused.body)
	}
}

func TestAHealthCheckIsHeldToTheRequestLimit(t *testing.T) {
	t.Parallel()

	server := dakiktest.Start(t)
	check := func(nameBytes int) httpResponse {
		return fetch(t, server, http.MethodPost, "/grpc.health.v1.Health/Check",
			`{"service": "`+strings.Repeat("a", nameBytes)+`"}`, "Content-Type", "application/json")
	}

	require.Equal(t, http.StatusTooManyRequests, check(64<<10).status)

	unknown := check(32 << 10)
	require.Equal(t, http.StatusNotFound, unknown.status)
	require.Less(t, len(unknown.body), 1<<10)
}
