//go:build upgrade

//nolint:thelper // Scenarios and their checks are test bodies, so a failure should name their line.
package upgrade

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const (
	cron     = automationv1.ScheduleType_SCHEDULE_TYPE_CRON
	interval = automationv1.ScheduleType_SCHEDULE_TYPE_INTERVAL
	once     = automationv1.ScheduleType_SCHEDULE_TYPE_ONCE

	runQueued = automationv1.RunStatus_RUN_STATUS_QUEUED
	runAcked  = automationv1.RunStatus_RUN_STATUS_ACKED
	runFailed = automationv1.RunStatus_RUN_STATUS_FAILED
)

var (
	anHour      = durationpb.New(time.Hour)
	lowPressure = &automationv1.CommandError{Code: "LOW_PRESSURE", Message: "the inlet is dry"}

	// istanbul is Europe/Istanbul, which has no daylight saving.
	istanbul = time.FixedZone("+03", 3*60*60)
)

func readAutomation(t *testing.T, d *deployment, said answers) {
	t.Helper()

	record(t, said, d.Automation.ListJobs, &automationv1.ListJobsRequest{PageSize: 1000})
	record(t, said, d.Automation.ListJobs, &automationv1.ListJobsRequest{PageSize: 1000, Labels: map[string]string{"farm": "north"}})
	record(t, said, d.Automation.ListJobLabels, &automationv1.ListJobLabelsRequest{})
	record(t, said, d.Automation.ListHolds, &automationv1.ListHoldsRequest{IncludeEnded: true})
	record(t, said, d.Automation.ListRuns, &automationv1.ListRunsRequest{PageSize: 1000, FaultsOnly: true})
	record(t, said, d.Automation.ListRuns, &automationv1.ListRunsRequest{PageSize: 1000, OutcomeUnknownOnly: true})

	for _, job := range record(t, said, d.Automation.ListJobs, &automationv1.ListJobsRequest{PageSize: 1000, IncludeOneOff: true}).GetJobs() {
		record(t, said, d.Automation.GetJob, &automationv1.GetJobRequest{Id: job.GetId()})
	}

	for _, run := range record(t, said, d.Automation.ListRuns, &automationv1.ListRunsRequest{PageSize: 1000}).GetRuns() {
		record(t, said, d.Automation.GetRun, &automationv1.GetRunRequest{Id: run.GetId()})
	}

	// A release may add built-in types, and describe them better.
	for _, commandType := range call(t, d.Automation.ListCommandTypes, &automationv1.ListCommandTypesRequest{}).GetCommandTypes() {
		if !commandType.GetBuiltIn() {
			said["command type "+commandType.GetName()] = commandType
		}
	}
}

func jobsOfEachScheduleType(t *testing.T, d *deployment) check {
	nextMonth := time.Now().AddDate(0, 1, 0)
	withEveryField := d.createJob(t, &automationv1.Job{
		DeviceId: "north-well", Name: "Kuzey tarlası", Labels: map[string]string{"farm": "north", "crop": "maize"},
		ScheduleType: cron, ScheduleExpr: "30 6 * * MON-FRI", Timezone: "Europe/Istanbul",
		ValidFrom: timestamppb.New(nextMonth), ValidTo: timestamppb.New(nextMonth.AddDate(1, 0, 0)),
		CommandType: "PUMP_START", CommandPayload: jsonObject(t, `{"duration_sec": 1800}`), Priority: new(int32(7)),
		Retry:      &automationv1.RetryPolicy{Delays: []*durationpb.Duration{anHour}, NonRetryableCodes: []string{"LOW_PRESSURE"}},
		AckTimeout: durationpb.New(10 * time.Minute), MaxLateness: durationpb.New(2 * time.Hour), Backlog: automationv1.Backlog_BACKLOG_KEEP_ALL,
	})
	d.createJob(t, &automationv1.Job{DeviceId: "north-well", ScheduleType: once, ScheduleExpr: nextMonth.Format("2006-01-02 15:04"), CommandType: "PUMP_STOP"})
	d.createJob(t, &automationv1.Job{DeviceId: "north-well", ScheduleType: interval, ScheduleExpr: "1s", CommandType: "RESTART", Enabled: new(false)})
	deleted := d.createJob(t, monthlyRestart("north-well"))
	call(t, d.Automation.DeleteJob, &automationv1.DeleteJobRequest{Id: deleted.GetId()})

	return func(t *testing.T) {
		run := d.triggerJob(t, withEveryField)
		require.EqualValues(t, 7, run.GetPriority())

		command := d.nextCommand(t, "north-well", "PUMP_START")
		requireJSON(t, `{"duration_sec": 1800}`, command.GetCommandPayload())

		d.reportCommand(t, command, lowPressure)
		require.Equal(t, "LOW_PRESSURE", d.waitForRun(t, run.GetId(), runFailed).GetErrorCode(), "the job does not retry this code")
	}
}

const doseSchema = `syntax = "proto3";

import "buf/validate/validate.proto";
import "dakik/command/v1/options.proto";

// Adds fertiliser to the water.
message Dose {
  option (dakik.command.v1.command_type) = {name: "DOSE", max_lateness: {seconds: 600}, supersedes: ["DOSE"], match_field: "tank"};
  option (buf.validate.message).cel = {id: "small_tank", message: "tank 4 is small", expression: "this.tank != 4u || this.litres < 5.0"};

  uint32 tank = 1 [(buf.validate.field).uint32 = {gte: 1, lte: 4}];
  double litres = 2 [(buf.validate.field).double = {gt: 0, lte: 50}];
}`

func customCommandType(t *testing.T, d *deployment) check {
	call(t, d.Automation.PutCommandType, &automationv1.PutCommandTypeRequest{Source: doseSchema})
	job := d.createJob(t, &automationv1.Job{
		DeviceId: "doser", ScheduleType: interval, ScheduleExpr: "30d", CommandType: "DOSE", CommandPayload: jsonObject(t, `{"tank": 2, "litres": 7.5}`),
	})

	return func(t *testing.T) {
		_, err := d.Automation.SendCommand(t.Context(), &automationv1.SendCommandRequest{
			DeviceId: "doser", CommandType: "DOSE", CommandPayload: jsonObject(t, `{"tank": 4, "litres": 7.5}`),
		})
		require.ErrorContains(t, err, "tank 4 is small")

		d.triggerJob(t, job)
		command := d.nextCommand(t, "doser", "DOSE")
		requireJSON(t, `{"tank": 2, "litres": 7.5}`, command.GetCommandPayload())
		d.ackCommand(t, command)
	}
}

func finishedRuns(t *testing.T, d *deployment) check {
	job := d.createJob(t, monthlyRestart("history"))

	d.triggerJob(t, job)
	acked := d.nextCommand(t, "history", "RESTART")
	d.ackCommand(t, acked)

	for _, code := range []string{"JAMMED", "ACK_TIMEOUT"} {
		run := d.triggerJob(t, job)
		d.reportCommand(t, d.nextCommand(t, "history", "RESTART"), &automationv1.CommandError{Code: code, Message: "no luck", Permanent: true})
		d.waitForRun(t, run.GetId(), runFailed)
	}

	return func(t *testing.T) {
		repeated := call(t, d.Gateway.ReportResults, &automationv1.ReportResultsRequest{
			Results: []*automationv1.Result{{RunId: acked.GetRunId(), Attempt: acked.GetAttempt()}},
		})
		require.Equal(t, []automationv1.ResultEffect{automationv1.ResultEffect_RESULT_EFFECT_REPEATED}, repeated.GetEffects())
	}
}

// One run is in flight, and four are queued behind it, of which one is cancelled.
func queuedRuns(t *testing.T, d *deployment) check {
	d.sendCommand(t, &automationv1.SendCommandRequest{DeviceId: "busy", CommandType: "RESTART", AckTimeout: anHour})
	inFlight := d.nextCommand(t, "busy", "RESTART")

	byPriority := map[int32]*automationv1.Run{}

	for _, priority := range []int32{30, 10, 15, 20} {
		byPriority[priority] = d.sendCommand(t, &automationv1.SendCommandRequest{
			DeviceId: "busy", Priority: &priority,
			CommandType: "SET_REGISTER", CommandPayload: jsonObject(t, fmt.Sprintf(`{"register": %d, "value": 1}`, priority)),
		})
	}

	call(t, d.Automation.CancelRun, &automationv1.CancelRunRequest{Id: byPriority[15].GetId()})

	return func(t *testing.T) {
		requireSame(t, inFlight, d.nextCommand(t, "busy", "RESTART")) // A gateway that connects gets what is in flight.
		d.ackCommand(t, inFlight)

		for _, priority := range []int32{10, 20, 30} {
			command := d.nextCommand(t, "busy", "SET_REGISTER")
			require.Equal(t, byPriority[priority].GetIdempotencyKey(), command.GetIdempotencyKey())
			d.ackCommand(t, command)
		}
	}
}

func retriesAnHourAway(t *testing.T, d *deployment) check {
	answeredLate := d.failFirstAttempt(t, "answers-late", time.Hour)
	superseded := d.failFirstAttempt(t, "stopped-by-hand", time.Hour)

	return func(t *testing.T) {
		d.ackCommand(t, answeredLate)

		d.sendCommand(t, &automationv1.SendCommandRequest{DeviceId: "stopped-by-hand", CommandType: "PUMP_STOP"})
		d.ackCommand(t, d.nextCommand(t, "stopped-by-hand", "PUMP_STOP"))
		require.Equal(t, "SUPERSEDED", d.waitForRun(t, superseded.GetRunId(), runFailed).GetErrorCode())
	}
}

func activeHold(t *testing.T, d *deployment) check {
	job := monthlyRestart("rained-on")
	job.Labels = map[string]string{"farm": "south"}
	job = d.createJob(t, job)

	hold := call(t, d.Automation.CreateHold, &automationv1.CreateHoldRequest{
		Hold: &automationv1.Hold{Labels: job.GetLabels(), Reason: "rain", Until: timestamppb.New(time.Now().Add(time.Hour)), CommandType: "PUMP_STOP"},
	}).GetHold()
	d.ackCommand(t, d.nextCommand(t, "rained-on", "PUMP_STOP"))

	return func(t *testing.T) {
		require.Equal(t, "ON_HOLD", d.waitForRun(t, d.triggerJob(t, job).GetId(), runFailed).GetErrorCode())

		call(t, d.Automation.ReleaseHold, &automationv1.ReleaseHoldRequest{Id: hold.GetId()})
		d.triggerJob(t, job)
		d.ackCommand(t, d.nextCommand(t, "rained-on", "RESTART"))
	}
}

func automationRequestIDs(t *testing.T, d *deployment) check {
	create := &automationv1.CreateJobRequest{Job: monthlyRestart("repeated"), RequestId: "create-1"}
	created := call(t, d.Automation.CreateJob, create)

	trigger := &automationv1.TriggerJobRequest{Id: created.GetJob().GetId(), RequestId: "trigger-1"}
	triggered := call(t, d.Automation.TriggerJob, trigger)
	d.ackCommand(t, d.nextCommand(t, "repeated", "RESTART"))

	send := &automationv1.SendCommandRequest{DeviceId: "repeated", CommandType: "PUMP_STOP", RequestId: "send-1"}
	sent := call(t, d.Automation.SendCommand, send)
	d.ackCommand(t, d.nextCommand(t, "repeated", "PUMP_STOP"))

	return func(t *testing.T) {
		requireSame(t, created, call(t, d.Automation.CreateJob, create))
		requireSame(t, triggered, call(t, d.Automation.TriggerJob, trigger))
		requireSame(t, sent, call(t, d.Automation.SendCommand, send))

		send.CommandType = "RESTART"
		_, err := d.Automation.SendCommand(t.Context(), send)
		require.Equal(t, connect.CodeAlreadyExists, connect.CodeOf(err))
	}
}

func pageToken(t *testing.T, d *deployment) check {
	d.createJob(t, monthlyRestart("paged"))
	second := d.createJob(t, monthlyRestart("paged"))

	list := &automationv1.ListJobsRequest{DeviceId: "paged", PageSize: 1}
	list.PageToken = call(t, d.Automation.ListJobs, list).GetNextPageToken()

	return func(t *testing.T) {
		requireSame(t, &automationv1.ListJobsResponse{Jobs: []*automationv1.Job{second}}, call(t, d.Automation.ListJobs, list))
	}
}

func jobsDueSoon(t *testing.T, d *deployment) check {
	due := time.Now().Add(d.startTimer() + time.Second).Truncate(time.Second).In(istanbul)
	jobs := []*automationv1.Job{
		{DeviceId: "cron", ScheduleType: cron, ScheduleExpr: due.Format("5 4 15 * * *"), Timezone: "Europe/Istanbul"},
		{DeviceId: "interval", ScheduleType: interval, ScheduleExpr: "1d", ValidFrom: timestamppb.New(due)},
		{DeviceId: "once", ScheduleType: once, ScheduleExpr: due.Format(time.RFC3339)},
	}

	for i, job := range jobs {
		job.CommandType = "RESTART"
		jobs[i] = d.createJob(t, job)
	}

	return func(t *testing.T) {
		for _, job := range jobs {
			command := d.nextCommand(t, job.GetDeviceId(), "RESTART")
			require.Equal(t, fmt.Sprintf("%d:%s", job.GetId(), due.UTC().Format(time.RFC3339)), command.GetIdempotencyKey())
			d.ackCommand(t, command)

			next := d.getJob(t, job.GetId()).GetNextRunAt()
			if job.GetScheduleType() == once {
				require.Nil(t, next)
			} else {
				require.WithinDuration(t, due.Add(24*time.Hour), next.AsTime(), 0)
			}
		}
	}
}

func retryDueSoon(t *testing.T, d *deployment) check {
	first := d.failFirstAttempt(t, "retried", d.startTimer())
	due := d.waitForRun(t, first.GetRunId(), runQueued).GetNextAttemptAt().AsTime()

	return func(t *testing.T) {
		second := d.nextCommand(t, "retried", "PUMP_START")
		require.Equal(t, first.GetIdempotencyKey(), second.GetIdempotencyKey())
		require.EqualValues(t, 2, second.GetAttempt())

		// The policy had one retry, and it is used up.
		d.reportCommand(t, second, lowPressure)
		require.WithinRange(t, d.waitForRun(t, first.GetRunId(), runFailed).GetSentAt().AsTime(), due, time.Now())
	}
}

func ackTimeoutDueSoon(t *testing.T, d *deployment) check {
	d.sendCommand(t, &automationv1.SendCommandRequest{
		DeviceId: "silent", CommandType: "RESTART", AckTimeout: durationpb.New(d.startTimer()), Retry: &automationv1.RetryPolicy{},
	})
	unanswered := d.nextCommand(t, "silent", "RESTART")

	return func(t *testing.T) {
		run := d.waitForRun(t, unanswered.GetRunId(), runFailed)
		require.Equal(t, "ACK_TIMEOUT", run.GetErrorCode())
		require.True(t, run.GetOutcomeUnknown())

		// It came again only if today's server was up before the timeout.
		if again := d.commands.take("silent"); again != nil {
			requireSame(t, unanswered, again)
		}
	}
}

// monthlyRestart does not come due during the test.
func monthlyRestart(device string) *automationv1.Job {
	return &automationv1.Job{DeviceId: device, ScheduleType: interval, ScheduleExpr: "30d", CommandType: "RESTART"}
}

func (d *deployment) createJob(t *testing.T, job *automationv1.Job) *automationv1.Job {
	t.Helper()

	return call(t, d.Automation.CreateJob, &automationv1.CreateJobRequest{Job: job}).GetJob()
}

func (d *deployment) triggerJob(t *testing.T, job *automationv1.Job) *automationv1.Run {
	t.Helper()

	return call(t, d.Automation.TriggerJob, &automationv1.TriggerJobRequest{Id: job.GetId()}).GetRun()
}

func (d *deployment) sendCommand(t *testing.T, request *automationv1.SendCommandRequest) *automationv1.Run {
	t.Helper()

	return call(t, d.Automation.SendCommand, request).GetRun()
}

// failFirstAttempt leaves a PUMP_START waiting for its only retry.
func (d *deployment) failFirstAttempt(t *testing.T, device string, delay time.Duration) *automationv1.Command {
	t.Helper()

	d.sendCommand(t, &automationv1.SendCommandRequest{
		DeviceId: device, CommandType: "PUMP_START", CommandPayload: jsonObject(t, `{"duration_sec": 60}`),
		Retry: retryAfter(delay), MaxLateness: durationpb.New(0),
	})

	command := d.nextCommand(t, device, "PUMP_START")
	d.reportCommand(t, command, lowPressure)
	d.waitForRun(t, command.GetRunId(), runQueued)

	return command
}

func (d *deployment) waitForRun(t *testing.T, id int64, status automationv1.RunStatus) *automationv1.Run {
	t.Helper()

	ended := []automationv1.RunStatus{runAcked, runFailed}
	run := waitFor(t, "the run is "+status.String(),
		func() *automationv1.Run {
			return call(t, d.Automation.GetRun, &automationv1.GetRunRequest{Id: id}).GetRun()
		},
		func(run *automationv1.Run) bool {
			return run.GetStatus() == status || slices.Contains(ended, run.GetStatus())
		})
	require.Equal(t, status, run.GetStatus(), "%v", run)

	return run
}
