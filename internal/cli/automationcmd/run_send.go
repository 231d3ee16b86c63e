package automationcmd

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/exit"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
)

type runSendCommand struct {
	Device  string `required:"" placeholder:"ID" help:"The device."`
	Command string `required:"" placeholder:"TYPE" help:"The command, as in PUMP_STOP; see dakik command-type list."`

	deliveryFlags
	waitFlag
	remote.RequestFlags

	DryRun bool `help:"Check the request, but send nothing."`
}

func (*runSendCommand) Help() string {
	return `For example:

    dakik run send --device pump-1 --command PUMP_STOP --wait`
}

func (c *runSendCommand) Run(ctx context.Context, server *remote.Server) error {
	job := &automationv1.Job{}
	if _, err := c.apply(job); err != nil {
		return err
	}

	response, err := remote.Call(ctx, server, server.Automation.SendCommand, &automationv1.SendCommandRequest{
		DeviceId:       c.Device,
		CommandType:    c.Command,
		CommandPayload: job.GetCommandPayload(),
		Priority:       c.Priority,
		Labels:         job.GetLabels(),
		Retry:          job.GetRetry(),
		AckTimeout:     job.GetAckTimeout(),
		MaxLateness:    job.GetMaxLateness(),
		RequestId:      c.RequestIDOrRandom(),
		ValidateOnly:   c.DryRun,
	})
	if err != nil {
		return err
	}

	if c.DryRun {
		server.NoteDryRun(true)

		return server.Show(response, nil)
	}

	return c.report(ctx, server, response, response.GetRun())
}

type waitFlag struct {
	Wait bool `help:"Follow the run to its end, retries included, and exit with 1 if it failed, or 3 if the device may have acted."`
}

// report prints a response that has created a run, and fails if the run has.
func (f waitFlag) report(ctx context.Context, server *remote.Server, response proto.Message, run *automationv1.Run) error {
	var waitErr error

	if f.Wait {
		run, waitErr = awaitEnd(ctx, server, run)
		remote.SetField(response, "run", run.ProtoReflect())
	}

	switch err := server.Show(response, runDetails(run)); {
	case err != nil:
		return err
	case waitErr != nil:
		return exit.Unknown(fmt.Errorf("%w; run %d goes on, so do not send it again: see dakik run get %[2]d", waitErr, run.GetId()))
	case run.GetOutcomeUnknown():
		return exit.Unknown(fmt.Errorf("run %d: %s, the device may have acted: %s", run.GetId(), unknownOutcome, output.Escape(errorText(run))))
	case run.GetStatus() == automationv1.RunStatus_RUN_STATUS_FAILED:
		return fmt.Errorf("run %d failed: %s", run.GetId(), output.Escape(errorText(run)))
	default:
		return nil
	}
}

// awaitEnd returns the run as it last saw it. It polls, since no event tells of a wait for a retry or for the device.
func awaitEnd(ctx context.Context, server *remote.Server, run *automationv1.Run) (*automationv1.Run, error) {
	if !isUnfinished(run) {
		return run, nil
	}

	err := remote.Poll(ctx, server, "Run "+format.ID(run.GetId()), func() (string, bool, error) {
		response, err := remote.Call(ctx, server, server.Automation.GetRun, &automationv1.GetRunRequest{Id: run.GetId()})
		if err == nil {
			run = response.GetRun()
		}

		return format.Join("; ", errorText(run), waitText(run)), isUnfinished(run), err
	})

	return run, err
}

func isUnfinished(run *automationv1.Run) bool {
	return run.GetStatus() == automationv1.RunStatus_RUN_STATUS_QUEUED || run.GetStatus() == automationv1.RunStatus_RUN_STATUS_SENT
}
