package automation_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/gen/dakik/automation/v1/automationv1connect"
	"github.com/dakik-dev/dakik/internal/dakiktest"
	"github.com/dakik-dev/dakik/internal/postgres/postgrestest"
)

func TestMain(m *testing.M) { postgrestest.Main(m) }

const (
	queued = automationv1.RunStatus_RUN_STATUS_QUEUED
	sent   = automationv1.RunStatus_RUN_STATUS_SENT
	acked  = automationv1.RunStatus_RUN_STATUS_ACKED
	failed = automationv1.RunStatus_RUN_STATUS_FAILED

	day = 24 * time.Hour
)

// six is when a job fires unless its test says otherwise: a minute after the clock starts.
var six = dakiktest.Epoch.Add(time.Minute)

// fixture is a server with a gateway for every device, whose answers the test gives.
type fixture struct {
	*dakiktest.Server

	t       *testing.T
	gateway automationv1connect.GatewayServiceReceiveCommandsClientStream
	// log is every event so far.
	log []*automationv1.Event
	// read is how much of the log the gateway has caught up with.
	read int
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()

	f := &fixture{Server: dakiktest.Start(t), t: t}
	f.gateway = f.connectAs(f.Client)

	return f
}

// connect starts the stream of another gateway, with a key of its own.
func (f *fixture) connect(deviceIDs ...string) automationv1connect.GatewayServiceReceiveCommandsClientStream {
	f.t.Helper()

	return f.connectAs(f.Dial(f.gatewayKey()), deviceIDs...)
}

func (f *fixture) gatewayKey() string {
	f.t.Helper()

	return f.NewKey("gateway", apiv1.Role_ROLE_GATEWAY).GetSecret()
}

// connectAs starts a caller's stream, and reads the empty message that begins it.
func (f *fixture) connectAs(caller *client.Client, deviceIDs ...string) automationv1connect.GatewayServiceReceiveCommandsClientStream {
	f.t.Helper()

	stream, err := caller.Gateway.ReceiveCommands(f.t.Context(), &automationv1.ReceiveCommandsRequest{DeviceIds: deviceIDs})
	require.NoError(f.t, err)

	first, err := stream.Receive()
	require.NoError(f.t, err)
	require.Empty(f.t, first.GetCommands())
	require.False(f.t, first.GetStandby())

	return stream
}

func (f *fixture) receive(stream automationv1connect.GatewayServiceReceiveCommandsClientStream, count int) []*automationv1.Command {
	f.t.Helper()

	var commands []*automationv1.Command

	for len(commands) < count {
		message, err := stream.Receive()
		require.NoError(f.t, err)

		commands = append(commands, message.GetCommands()...)
	}

	require.Len(f.t, commands, count)

	return commands
}

// watch returns the events after cursor, through the end of the log.
func (f *fixture) watch(cursor int64) []*automationv1.Event {
	f.t.Helper()

	follow := func(request *automationv1.WatchEventsRequest) automationv1connect.AutomationServiceWatchEventsClientStream {
		stream, err := f.Automation.WatchEvents(f.t.Context(), request)
		require.NoError(f.t, err)

		return stream
	}

	newOnly, fromCursor := follow(&automationv1.WatchEventsRequest{}), follow(&automationv1.WatchEventsRequest{Cursor: &cursor})
	defer newOnly.Close()
	defer fromCursor.Close()

	end, err := newOnly.Receive()
	require.NoError(f.t, err)

	var happened []*automationv1.Event

	for cursor < end.GetCursor() {
		message, err := fromCursor.Receive()
		require.NoError(f.t, err)

		happened, cursor = append(happened, message.GetEvents()...), message.GetCursor()
	}

	return happened
}

func (f *fixture) events() []*automationv1.Event {
	f.t.Helper()

	var cursor int64
	if len(f.log) > 0 {
		cursor = f.log[len(f.log)-1].GetCursor()
	}

	f.log = append(f.log, f.watch(cursor)...)

	return f.log
}

// advance moves the clock, dispatches, and returns what the gateway received.
func (f *fixture) advance(by time.Duration) []*automationv1.Command {
	f.t.Helper()
	f.Advance(by)

	count := 0

	for _, event := range f.events()[f.read:] {
		if event.GetCommandRequested() != nil {
			count++
		}
	}

	f.read = len(f.log)

	return f.receive(f.gateway, count)
}

// one is advance, where exactly one command must arrive.
func (f *fixture) one(by time.Duration) *automationv1.Command {
	f.t.Helper()

	commands := f.advance(by)
	require.Len(f.t, commands, 1)

	return commands[0]
}

// none is advance, where no command may arrive.
func (f *fixture) none(by time.Duration) {
	f.t.Helper()
	require.Empty(f.t, f.advance(by))
}

// parse reads a message from JSON, with its braces left off.
func parse[Message proto.Message](tb testing.TB, into Message, fields string) Message {
	tb.Helper()
	require.NoError(tb, protojson.Unmarshal([]byte("{"+fields+"}"), into))

	return into
}

// jobWith is a PUMP_START of the device "pump", daily at six, with some fields replaced.
func jobWith(tb testing.TB, fields ...string) *automationv1.Job {
	tb.Helper()

	job := parse(tb, &automationv1.Job{}, `"device_id": "pump", "schedule_type": "SCHEDULE_TYPE_CRON",
		"schedule_expr": "0 6 * * *", "command_type": "PUMP_START", "command_payload": {"duration_sec": 120}`)

	for _, some := range fields {
		for field, value := range parse(tb, &automationv1.Job{}, some).ProtoReflect().Range {
			job.ProtoReflect().Set(field, value)
		}
	}

	return job
}

const (
	stop         = `"command_type": "PUMP_STOP", "command_payload": {}`
	restart      = `"command_type": "RESTART", "command_payload": {}`
	everyMinute  = `"schedule_expr": "* * * * *"`
	longTimeouts = `"ack_timeout": "86400s", "max_lateness": "0s"`
)

func (f *fixture) create(fields ...string) *automationv1.Job {
	f.t.Helper()

	created, err := f.Automation.CreateJob(f.t.Context(), &automationv1.CreateJobRequest{Job: jobWith(f.t, fields...)})
	require.NoError(f.t, err)

	return created.GetJob()
}

// createMany creates a job for each index.
func createMany(tb testing.TB, server *dakiktest.Server, count int, job func(index int) *automationv1.Job) {
	tb.Helper()

	for start := 0; start < count; start += 1000 {
		request := &automationv1.BatchCreateJobsRequest{}
		for i := start; i < min(count, start+1000); i++ {
			request.Jobs = append(request.Jobs, job(i))
		}

		_, err := server.Automation.BatchCreateJobs(tb.Context(), request)
		require.NoError(tb, err)
	}
}

func (f *fixture) update(job *automationv1.Job, fields string, mask ...string) (*automationv1.Job, error) {
	patch := parse(f.t, &automationv1.Job{}, fields)
	patch.Id = job.GetId()

	updated, err := f.Automation.UpdateJob(f.t.Context(),
		&automationv1.UpdateJobRequest{Job: patch, UpdateMask: &fieldmaskpb.FieldMask{Paths: mask}})

	return updated.GetJob(), err
}

func (f *fixture) change(job *automationv1.Job, fields string, mask ...string) *automationv1.Job {
	f.t.Helper()

	updated, err := f.update(job, fields, mask...)
	require.NoError(f.t, err)

	return updated
}

func (f *fixture) job(id int64) *automationv1.Job {
	f.t.Helper()

	found, err := f.Automation.GetJob(f.t.Context(), &automationv1.GetJobRequest{Id: id})
	require.NoError(f.t, err)

	return found.GetJob()
}

func (f *fixture) trigger(job *automationv1.Job) *automationv1.Run {
	f.t.Helper()

	triggered, err := f.Automation.TriggerJob(f.t.Context(), &automationv1.TriggerJobRequest{Id: job.GetId()})
	require.NoError(f.t, err)

	return triggered.GetRun()
}

// send is SendCommand to the device "pump".
func (f *fixture) send(fields ...string) *automationv1.Run {
	f.t.Helper()

	request := parse(f.t, &automationv1.SendCommandRequest{}, strings.Join(fields, ", "))
	request.DeviceId = cmp.Or(request.GetDeviceId(), "pump")

	response, err := f.Automation.SendCommand(f.t.Context(), request)
	require.NoError(f.t, err)

	return response.GetRun()
}

// occupy gives "pump" a command that stays in flight until it is answered.
func (f *fixture) occupy() *automationv1.Command {
	f.t.Helper()
	f.send(restart, longTimeouts)

	return f.one(0)
}

func (f *fixture) report(command *automationv1.Command, failure *automationv1.CommandError) automationv1.ResultEffect {
	f.t.Helper()

	response, err := f.Gateway.ReportResults(f.t.Context(), &automationv1.ReportResultsRequest{
		Results: []*automationv1.Result{{RunId: command.GetRunId(), Attempt: command.GetAttempt(), Error: failure}},
	})
	require.NoError(f.t, err)

	return response.GetEffects()[0]
}

func (f *fixture) ack(command *automationv1.Command) automationv1.ResultEffect {
	f.t.Helper()

	return f.report(command, nil)
}

func (f *fixture) fail(command *automationv1.Command) automationv1.ResultEffect {
	f.t.Helper()

	return f.report(command, &automationv1.CommandError{Code: "LOW_PRESSURE", Message: "not primed"})
}

func (f *fixture) run(id int64) *automationv1.Run {
	f.t.Helper()

	found, err := f.Automation.GetRun(f.t.Context(), &automationv1.GetRunRequest{Id: id})
	require.NoError(f.t, err)

	return found.GetRun()
}

// runs returns a job's runs, or with nil all runs, oldest first.
func (f *fixture) runs(job *automationv1.Job) []*automationv1.Run {
	f.t.Helper()

	var runs []*automationv1.Run

	for request := (&automationv1.ListRunsRequest{JobId: job.GetId(), PageSize: 1000}); ; {
		listed, err := f.Automation.ListRuns(f.t.Context(), request)
		require.NoError(f.t, err)

		runs = append(runs, listed.GetRuns()...)

		if request.PageToken = listed.GetNextPageToken(); request.GetPageToken() == "" {
			slices.Reverse(runs)

			return runs
		}
	}
}

// state is a run in a word: its status, or the code with which it failed.
func state(run *automationv1.Run) string {
	if run.GetStatus() == failed {
		return run.GetErrorCode()
	}

	return strings.ToLower(strings.TrimPrefix(run.GetStatus().String(), "RUN_STATUS_"))
}

func (f *fixture) requireStates(job *automationv1.Job, want ...string) {
	f.t.Helper()

	var states []string
	for _, run := range f.runs(job) {
		states = append(states, state(run))
	}

	require.Equal(f.t, want, states)
}

func (f *fixture) requireState(runID int64, want string) {
	f.t.Helper()
	require.Equal(f.t, want, state(f.run(runID)))
}

// endings returns the completed and failed events of a run.
func (f *fixture) endings(runID int64) []*automationv1.Event {
	f.t.Helper()

	return slices.DeleteFunc(slices.Clone(f.events()), func(event *automationv1.Event) bool {
		return cmp.Or(event.GetJobCompleted(), event.GetJobFailed()).GetId() != runID
	})
}

// exec goes behind the server's back.
func (f *fixture) exec(statement string, args ...any) error {
	f.t.Helper()

	_, err := postgrestest.Connect(f.t, f.DatabaseURL).Exec(f.t.Context(), statement, args...)

	return err
}

// requireAPIError checks an error's code, and that both its message and its detail name the field, if one is given.
func requireAPIError(t *testing.T, err error, code connect.Code, field string) {
	t.Helper()
	require.Error(t, err)
	require.Equal(t, code, connect.CodeOf(err), err)
	require.NotZero(t, client.Reason(err))

	if field != "" {
		require.ErrorContains(t, err, field+": ")
		require.Equal(t, field, client.Violations(err)[0].GetField())
	}
}
