package automationcmd

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/schedule"
)

type jobCreateCommand struct {
	Device   string `required:"" placeholder:"ID" help:"The device: up to 21 letters, digits and the signs _.:-"`
	Command  string `required:"" placeholder:"TYPE" help:"The command, as in PUMP_START; see dakik command-type list."`
	Disabled bool   `help:"Do not fire until the job is enabled."`

	jobFlags
	remote.RequestFlags
}

func (*jobCreateCommand) Help() string {
	return `For example:

    dakik job create --device pump-1 --name "North field" \
      --cron "0 6 * * *" --timezone Europe/Istanbul \
      --command PUMP_START --payload '{"duration_sec":120}'

In place of --cron, "--sun sunrise-30m" follows the sun where the device stands,
and "--every 3d --at-time 05:00" fires on every third day.`
}

func (c *jobCreateCommand) Run(ctx context.Context, server *remote.Server) error {
	job := &automationv1.Job{DeviceId: c.Device, CommandType: c.Command, Enabled: new(!c.Disabled)}
	if _, err := c.apply(ctx, server, job); err != nil {
		return err
	}

	response, err := remote.Call(ctx, server, server.Automation.CreateJob,
		&automationv1.CreateJobRequest{Job: job, RequestId: c.RequestIDOrRandom(), ValidateOnly: c.DryRun})
	if err != nil {
		return err
	}

	server.NoteDryRun(c.DryRun)
	defer noteJobMisfits(ctx, server, response.GetJob())

	return server.Show(response, jobDetails(response.GetJob(), jobObstacles{}))
}

// jobFlags are what creating and updating share.
type jobFlags struct {
	Name   *string `placeholder:"TEXT" help:"What people call the job."`
	DryRun bool    `help:"Check the request and show the job, but change nothing."`

	scheduleFlags
	deliveryFlags

	Window windowArg `group:"Schedule" placeholder:"HH:MM-HH:MM" help:"The local time of day to which the job's activities are confined, as in 22:00-06:00."`

	Backlog arg.Enum[automationv1.Backlog] `group:"Delivery" placeholder:"POLICY" help:"Which occurrences may wait unsent: keep-latest (the default) or keep-all."`
}

// apply writes the flags that were given into the job, and returns the fields that it wrote.
func (f jobFlags) apply(ctx context.Context, server *remote.Server, job *automationv1.Job) ([]string, error) {
	zone, err := f.deviceZone(ctx, server, job)
	if err != nil {
		return nil, err
	}

	fields, err := f.scheduleFlags.apply(job, zone)
	if err != nil {
		return nil, err
	}

	if f.Window.value != nil {
		job.Window, fields = f.Window.value, append(fields, "window")
	}

	if f.Name != nil {
		job.Name, fields = *f.Name, append(fields, "name")
	}

	if f.Backlog.Value != automationv1.Backlog_BACKLOG_UNSPECIFIED {
		job.Backlog, fields = f.Backlog.Value, append(fields, "backlog")
	}

	delivery, err := f.deliveryFlags.apply(job)

	return append(fields, delivery...), err
}

// windowArg has no value if its flag was not given.
type windowArg struct{ value *automationv1.DailyWindow }

// UnmarshalText implements encoding.TextUnmarshaler.
func (w *windowArg) UnmarshalText(text []byte) error {
	start, end, found := strings.Cut(string(text), "-")
	if !found {
		return fmt.Errorf("%q is not two times of day, as in 22:00-06:00", text)
	}

	w.value = &automationv1.DailyWindow{Start: start, End: end}
	_, err := schedule.NewWindow(start, end)

	return err
}

// deliveryFlags are what a job and a single command share.
type deliveryFlags struct {
	Payload arg.Payload `placeholder:"JSON" help:"The command's arguments, as in '{\"duration_sec\":120}'."`
	Label   arg.Labels  `placeholder:"KEY=VALUE" help:"A label by which lists and holds select; may be repeated."`

	Priority     *int32         `group:"Delivery" placeholder:"NUMBER" help:"Of two runs that wait for one device, the smaller goes first. Default: 100."`
	RetryDelays  []arg.Duration `group:"Delivery" xor:"delays" placeholder:"DELAY" help:"The wait before each retry. Default: 1m,5m,15m."`
	NoRetry      bool           `group:"Delivery" xor:"delays,codes" help:"Make one attempt only."`
	NonRetryable []string       `group:"Delivery" xor:"codes" placeholder:"CODE" help:"Error codes that end a run at once, as in ACK_TIMEOUT."`
	AckTimeout   *arg.Duration  `group:"Delivery" placeholder:"DURATION" help:"How long an attempt waits for the device's answer. Default: 1m."`
	MaxLateness  *arg.Duration  `group:"Delivery" placeholder:"DURATION" help:"How late the command may still be sent; 0 is no limit. Default: the command type's."`
}

// apply writes the flags that were given into the job, and returns the fields that it wrote.
func (f deliveryFlags) apply(job *automationv1.Job) (fields []string, err error) {
	if f.Payload.Value != nil {
		job.CommandPayload, fields = f.Payload.Value, append(fields, "command_payload")
	}

	if len(f.Label) > 0 {
		merged := arg.Labels{}
		maps.Copy(merged, job.GetLabels())
		maps.Copy(merged, f.Label)

		job.Labels, fields = merged, append(fields, "labels")
	}

	if f.Priority != nil {
		job.Priority, fields = f.Priority, append(fields, "priority")
	}

	if f.AckTimeout != nil {
		job.AckTimeout, fields = f.AckTimeout.Proto(), append(fields, "ack_timeout")
	}

	if f.MaxLateness != nil {
		job.MaxLateness, fields = f.MaxLateness.Proto(), append(fields, "max_lateness")
	}

	if f.NoRetry || f.RetryDelays != nil || f.NonRetryable != nil {
		fields = append(fields, "retry")
		job.Retry, err = f.retryPolicy(job.GetRetry())
	}

	return fields, err
}

func (f deliveryFlags) retryPolicy(old *automationv1.RetryPolicy) (*automationv1.RetryPolicy, error) {
	if f.NoRetry {
		return &automationv1.RetryPolicy{}, nil
	}

	policy := &automationv1.RetryPolicy{Delays: old.GetDelays(), NonRetryableCodes: old.GetNonRetryableCodes()}

	if f.RetryDelays != nil {
		policy.Delays = list.Map(f.RetryDelays, func(delay arg.Duration) *durationpb.Duration { return delay.Proto() })
	}

	if f.NonRetryable != nil {
		policy.NonRetryableCodes = f.NonRetryable
	}

	// The server gives the default delays to a policy that has only codes, which would switch retries on.
	if old != nil && len(policy.GetDelays()) == 0 {
		return nil, errors.New("--non-retryable: the job has no retries; give --retry-delays too if it should")
	}

	return policy, nil
}
