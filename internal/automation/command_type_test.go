package automation_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/stretchr/testify/require"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
)

// doseSource is the schema of a type DOSE with that upper bound and those further options.
func doseSource(maxMillilitres int, options string) string {
	return fmt.Sprintf(`syntax = "proto3";
		import "buf/validate/validate.proto";
		import "dakik/command/v1/options.proto";

		message Dose {
			option (dakik.command.v1.command_type) = {name: "DOSE" %s};
			int64 millilitres = 1 [(buf.validate.field).int64 = {gte: 0, lte: %d}];
			bool flush_after = 2;
			string note = 3;
		}`, options, maxMillilitres)
}

func (f *fixture) put(source string) error {
	_, err := f.Automation.PutCommandType(f.t.Context(), &automationv1.PutCommandTypeRequest{Source: source})

	return err
}

const dose = `"command_type": "DOSE", "command_payload": {"millilitres": 400}`

func TestATypeAddedOnOneReplicaWorksOnAnother(t *testing.T) {
	f := newFixture(t)
	f.create(`"enabled": false`)

	_, err := f.StartReplica().Automation.PutCommandType(t.Context(), &automationv1.PutCommandTypeRequest{Source: doseSource(500, "")})
	require.NoError(t, err)

	f.create(`"command_type": "DOSE", "command_payload": {"millilitres": "0", "flushAfter": false}`)
	require.Equal(t, map[string]any{"millilitres": 0.0, "flush_after": false}, f.one(time.Minute).GetCommandPayload().AsMap())

	listed, err := f.Automation.ListCommandTypes(t.Context(), &automationv1.ListCommandTypesRequest{PageSize: 2})
	require.NoError(t, err)
	require.Equal(t, "DOSE", listed.GetCommandTypes()[0].GetName())
	require.InDelta(t, 500, listed.GetCommandTypes()[0].GetFields()[0].GetMaximum(), 0)

	listed, err = f.Automation.ListCommandTypes(t.Context(), &automationv1.ListCommandTypesRequest{PageToken: listed.GetNextPageToken()})
	require.NoError(t, err)
	require.Len(t, listed.GetCommandTypes(), 5)
	require.Equal(t, "PUMP_STOP", listed.GetCommandTypes()[0].GetName())
}

func TestAnAddedTypesOptionsTakeEffect(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.put(doseSource(500, `safe: true max_lateness: {seconds: 5} supersedes: ["RESTART"]`)))

	older := f.send(restart)
	f.fail(f.one(0))
	f.send(dose)

	command := f.one(0)
	require.Equal(t, command.GetScheduledAt().AsTime().Add(5*time.Second), command.GetExpiresAt().AsTime())
	f.requireState(older.GetId(), "SUPERSEDED")

	f.hold(`"all": true`)
	require.Equal(t, queued, f.send(dose).GetStatus())
}

func TestAChangeThatAJobWouldFailIsRefused(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.put(doseSource(500, "")))

	createMany(t, f.Server, 150, func(int) *automationv1.Job { return jobWith(t, `"command_type": "DOSE", "command_payload": {}`) })
	job := f.create(dose, `"enabled": false`)

	err := f.put(doseSource(300, ""))
	requireAPIError(t, err, connect.CodeFailedPrecondition, "source")
	require.ErrorContains(t, err, "job 151")

	requireAPIError(t, f.put("message {"), connect.CodeInvalidArgument, "source")

	f.change(job, `"command_payload": {"millilitres": 300}`)
	require.NoError(t, f.put(doseSource(300, "")))
	require.NoError(t, f.put(doseSource(300, "")))

	_, err = f.update(job, dose)
	requireAPIError(t, err, connect.CodeInvalidArgument, "job.command_payload.millilitres")

	trail, err := f.Admin.ListAuditEntries(t.Context(), &adminv1.ListAuditEntriesRequest{Resource: "command-types/DOSE"})
	require.NoError(t, err)
	require.Len(t, trail.GetEntries(), 2)
	require.Equal(t, doseSource(500, ""), trail.GetEntries()[0].GetBefore().AsMap()["source"])
}

func TestLargePayloadsNeverOutgrowAClientsDefaultLimit(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.put(doseSource(500, "")))

	const jobs = 300

	for i := range jobs {
		f.create(fmt.Sprintf(`"device_id": "d%d", "command_type": "DOSE", "command_payload": {"note": %q}`, i, strings.Repeat("x", 16000)))
	}

	// Unlike client.Dial, a plain transport reads at most 4 MiB at a time.
	plain := connect.NewClient(connecthttp.NewTransport(f.HTTP, f.URL))
	ctx, call := connect.NewClientContext(t.Context())
	call.RequestHeader().Set("Authorization", "Bearer "+f.AdminKey)

	listed, err := automationv1connect.NewAutomationServiceClient(plain).ListJobs(ctx, &automationv1.ListJobsRequest{PageSize: 1000})
	require.NoError(t, err)
	require.NotEmpty(t, listed.GetNextPageToken())

	f.advance(time.Minute)
	call.RequestHeader().Set("Authorization", "Bearer "+f.gatewayKey())

	stream, err := automationv1connect.NewGatewayServiceClient(plain).ReceiveCommands(ctx, &automationv1.ReceiveCommandsRequest{})
	require.NoError(t, err)
	f.receive(stream, jobs)
}

func TestASupersessionThatCannotHappenDrawsAWarning(t *testing.T) {
	f := newFixture(t)

	put, err := f.Automation.PutCommandType(t.Context(), &automationv1.PutCommandTypeRequest{
		Source: doseSource(500, `supersedes: ["DOSE", "PUMP_BEGIN", "PUMP_START"] match_field: "note"`),
	})
	require.NoError(t, err)
	require.ElementsMatch(t, []string{
		"supersedes names PUMP_BEGIN, which is not a command type",
		"PUMP_START has no field note to match, so it is never superseded",
	}, put.GetWarnings())
}
