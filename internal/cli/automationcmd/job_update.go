package automationcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/remote"
)

// clearable maps what --clear takes to a field of the job. The non-retryable codes are part of a field.
var clearable = map[string]protoreflect.Name{
	"name": "name", "payload": "command_payload", "labels": "labels", "valid-from": "valid_from", "valid-to": "valid_to",
	"priority": "priority", "retry": "retry", "ack-timeout": "ack_timeout", "max-lateness": "max_lateness", "backlog": "backlog",
	"timezone": "timezone", "location": "location", "window": "window",
}

type jobUpdateCommand struct {
	jobRef

	Command *string `placeholder:"TYPE" help:"The command. The payload stays, unless --payload or --clear changes it."`

	jobFlags

	RemoveLabel []string `placeholder:"KEY" help:"Labels to take off."`
	Clear       []string `placeholder:"FIELD" enum:"name, payload, labels, timezone, location, window, valid-from, valid-to, priority, retry, non-retryable, ack-timeout, max-lateness, backlog" help:"Fields to put back to their defaults, before other flags apply: ${enum}."`
}

func (*jobUpdateCommand) Help() string {
	return `Whatever is not named stays as it is, other labels too; the defaults below are what --clear goes back to.
Local times are read in the job's zone. For example:

    dakik job update 7 --cron "30 5 * * *" --clear valid-to`
}

func (c *jobUpdateCommand) Run(ctx context.Context, server *remote.Server) error {
	// Labels, retries and local times build on the job as it is. Its etag then keeps out a change made in between.
	current, err := remote.Call(ctx, server, server.Automation.GetJob, &automationv1.GetJobRequest{Id: int64(c.ID)})
	if err != nil {
		return err
	}

	job := current.GetJob()

	removed, err := c.remove(job)
	if err != nil {
		return err
	}

	fields, err := c.apply(ctx, server, job)
	if err != nil {
		return err
	}

	if c.Command != nil {
		job.CommandType, fields = *c.Command, append(fields, "command_type")
	}

	mask := &fieldmaskpb.FieldMask{Paths: slices.Concat(removed, fields)}
	if mask.Normalize(); len(mask.GetPaths()) == 0 {
		return errors.New("give at least one flag that changes the job (see --help)")
	}

	return updateJob(ctx, server,
		&automationv1.UpdateJobRequest{Job: job, UpdateMask: mask, Etag: cmp.Or(c.Etag, job.GetEtag()), ValidateOnly: c.DryRun})
}

// remove carries out --remove-label and --clear, and returns the fields that it changed.
func (c *jobUpdateCommand) remove(job *automationv1.Job) (fields []string, err error) {
	for _, key := range c.RemoveLabel {
		if _, found := job.GetLabels()[key]; !found {
			return nil, fmt.Errorf("--remove-label: job %d has no label %q", job.GetId(), key)
		}

		delete(job.GetLabels(), key)

		fields = append(fields, "labels")
	}

	for _, name := range c.Clear {
		if field, whole := clearable[name]; whole {
			job.ProtoReflect().Clear(job.ProtoReflect().Descriptor().Fields().ByName(field))

			fields = append(fields, string(field))
		} else if job.GetRetry() != nil {
			job.Retry.NonRetryableCodes, fields = nil, append(fields, "retry")
		}
	}

	return fields, nil
}

type jobEnableCommand struct{ jobRef }

func (c *jobEnableCommand) Run(ctx context.Context, server *remote.Server) error {
	return updateJob(ctx, server, c.switchTo(true))
}

type jobDisableCommand struct{ jobRef }

func (c *jobDisableCommand) Run(ctx context.Context, server *remote.Server) error {
	return updateJob(ctx, server, c.switchTo(false))
}

func (v jobRef) switchTo(enabled bool) *automationv1.UpdateJobRequest {
	return &automationv1.UpdateJobRequest{
		Job:        &automationv1.Job{Id: int64(v.ID), Enabled: &enabled},
		UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"enabled"}},
		Etag:       v.Etag,
	}
}

func updateJob(ctx context.Context, server *remote.Server, request *automationv1.UpdateJobRequest) error {
	response, err := remote.Call(ctx, server, server.Automation.UpdateJob, request)
	if err != nil {
		return err
	}

	server.NoteDryRun(request.GetValidateOnly())
	defer noteJobMisfits(ctx, server, response.GetJob())

	return server.Show(response, jobDetails(response.GetJob(), jobObstacles{}))
}
