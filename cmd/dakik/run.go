package main

import (
	"context"
	"fmt"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

const unknownOutcome = "OUTCOME UNKNOWN"

type runCommand struct {
	remoteFlags

	List   runListCommand   `cmd:"" help:"List runs, newest first."`
	Export runExportCommand `cmd:"" help:"Write runs as a CSV file, newest first."`
	Get    runGetCommand    `cmd:"" help:"Show a run and each of its attempts."`
	Cancel runCancelCommand `cmd:"" help:"End a queued run, or stop the retries of a sent one."`
	Send   runSendCommand   `cmd:"" help:"Send one command now, without a job."`
	Watch  runWatchCommand  `cmd:"" help:"Print events as they happen, until Ctrl-C."`
}

// runFilterFlags are what listing and exporting share.
type runFilterFlags struct {
	Job    identifier                     `placeholder:"ID" help:"Only this job's runs."`
	Device string                         `placeholder:"ID" help:"Only this device's runs."`
	Status choice[automationv1.RunStatus] `placeholder:"STATUS" help:"Only queued, sent, acked or failed."`

	Faults         bool `help:"Only failed runs that were not cancelled, held or superseded."`
	OutcomeUnknown bool `help:"Only failed runs that the device may have carried out."`
}

type runListCommand struct {
	runFilterFlags
	limitFlag
}

func (c *runListCommand) Run(ctx context.Context, server *remote) error {
	response, err := listPages(ctx, server, server.Automation.ListRuns, &automationv1.ListRunsRequest{
		JobId: int64(c.Job), DeviceId: c.Device, Status: c.Status.value, FaultsOnly: c.Faults, OutcomeUnknownOnly: c.OutcomeUnknown,
	}, c.Limit)
	if err != nil {
		return err
	}

	return server.showList(response, "runs", "ID,JOB,DEVICE,COMMAND,DUE,ORIGIN,ATTEMPTS,STATUS,DETAIL",
		list.Map(response.GetRuns(), func(run *automationv1.Run) []string {
			return []string{
				idText(run.GetId()), idText(run.GetJobId()), run.GetDeviceId(), run.GetCommandType(), timeText(run.GetScheduledAt()),
				word(run.GetOrigin()), numberText(run.GetAttempt()), runStatus(run), joined("; ", run.GetErrorCode(), waitText(run)),
			}
		}))
}

type runExportCommand struct {
	runFilterFlags
	exportFlags

	Timezone string `placeholder:"ZONE" help:"The zone in which times are written. Default: UTC."`
	Limit    int32  `placeholder:"NUMBER" help:"How many to write at most. Default: all."`
}

func (c *runExportCommand) Run(ctx context.Context, server *remote) error {
	return export(ctx, server, c.exportFlags, server.Automation.ExportRuns, &automationv1.ExportRunsRequest{
		JobId: int64(c.Job), DeviceId: c.Device, Status: c.Status.value, FaultsOnly: c.Faults, OutcomeUnknownOnly: c.OutcomeUnknown,
		Separator: c.Separator.value, Timezone: c.Timezone, Limit: c.Limit,
	})
}

type runGetCommand struct {
	ID identifier `arg:"" help:"The run's number."`
}

func (c *runGetCommand) Run(ctx context.Context, server *remote) error {
	response, err := call(ctx, server, server.Automation.GetRun, &automationv1.GetRunRequest{Id: int64(c.ID)})
	if err != nil {
		return err
	}

	return server.show(response, runDetails(response.GetRun()))
}

type runCancelCommand struct {
	ID identifier `arg:"" help:"The run's number."`
}

func (c *runCancelCommand) Run(ctx context.Context, server *remote) error {
	response, err := call(ctx, server, server.Automation.CancelRun, &automationv1.CancelRunRequest{Id: int64(c.ID)})
	if err != nil {
		return err
	}

	if response.GetRun().GetStopping() {
		server.note("The command is already on its way, and the device may still act on it. It will not be retried.")
	}

	return server.show(response, runDetails(response.GetRun()))
}

func runDetails(run *automationv1.Run) table {
	rows := details(table{
		{"Run", idText(run.GetId())},
		{"Job", idText(run.GetJobId())},
		{"Device", run.GetDeviceId()},
		{"Command", commandText(run.GetCommandType(), run.GetCommandPayload())},
		{"Status", runStatus(run) + when(run.GetOutcomeUnknown(), ": the run failed, but the device may have acted")},
		{"Waiting", waitText(run)},
		{"Error", errorText(run)},
		{"Missed", when(run.GetMissedCount() > 0, numberText(run.GetMissedCount())+" in a row, from the time due")},
		{"Due", timeText(run.GetScheduledAt())},
		{"Origin", word(run.GetOrigin())},
		{"Priority", numberText(run.GetPriority())},
		{"Idempotency key", run.GetIdempotencyKey()},
		{"Trace", run.GetTraceId()},
	})

	if len(run.GetAttempts()) > 0 {
		rows = append(rows, nil, []string{"ATTEMPT", "SENT", "ENDED", "OUTCOME", "DETAIL"})
	}

	for _, attempt := range run.GetAttempts() {
		detail := errorText(attempt)

		if late := attempt.GetLateResult(); late != nil {
			detail = joined("; ", detail,
				joined(": ", "late result at "+timeText(late.GetReceivedAt()), word(late.GetOutcome()), errorText(late)))
		}

		rows = append(rows, []string{
			numberText(attempt.GetAttempt()), timeText(attempt.GetSentAt()), cell(timeText(attempt.GetEndedAt())),
			word(attempt.GetOutcome()), detail,
		})
	}

	return rows
}

// runStatus never calls an unknown outcome a failure, which would invite sending the command again.
func runStatus(run *automationv1.Run) string {
	if run.GetOutcomeUnknown() {
		return unknownOutcome
	}

	return word(run.GetStatus())
}

// waitText says what an open run waits for.
func waitText(run *automationv1.Run) string {
	switch run.GetWaitReason() {
	case automationv1.WaitReason_WAIT_REASON_DISPATCH:
		return "about to be sent"
	case automationv1.WaitReason_WAIT_REASON_DEVICE_BUSY:
		return fmt.Sprintf("the device is busy with run %d", run.GetBlockingRunId())
	case automationv1.WaitReason_WAIT_REASON_RETRY_DELAY:
		return "retry at " + timeText(run.GetNextAttemptAt())
	default:
		return when(run.GetStatus() == automationv1.RunStatus_RUN_STATUS_SENT,
			fmt.Sprintf("no answer yet to attempt %d", run.GetAttempt())+when(run.GetStopping(), ", the last"))
	}
}

// failure is a run, an attempt or a late result.
type failure interface {
	GetErrorCode() string
	GetErrorMessage() string
}

func errorText(failed failure) string {
	return joined(": ", failed.GetErrorCode(), failed.GetErrorMessage())
}
