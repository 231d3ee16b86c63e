package automationcmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/dakik-dev/dakik/client"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

// Limit is the command "dakik limit".
type Limit struct {
	remote.Flags

	Create limitCreateCommand `cmd:"" help:"Create a limit. What is on already takes its places, and is not stopped."`
	List   limitListCommand   `cmd:"" help:"List limits, with what is on and what waits."`
	Update limitUpdateCommand `cmd:"" help:"Change the fields whose flags are given."`
	Delete limitDeleteCommand `cmd:"" help:"Delete a limit. The runs that wait for it go."`
}

type limitFlags struct {
	Label       arg.Labels    `placeholder:"KEY=VALUE" help:"Only devices with all of these labels. Default: every device."`
	GroupBy     *string       `placeholder:"KEY" xor:"group" help:"A label, such as well, each of whose values is a group. Default: the devices are one group."`
	PerDevice   bool          `xor:"group" help:"Make each device a group of its own."`
	Command     *string       `placeholder:"TYPE" help:"The type of command that counts. Default: all, and a device's pump and one valve share a place."`
	MaxActive   *int32        `placeholder:"N" help:"How many may be on at once in a group."`
	MinStartGap *arg.Duration `placeholder:"DURATION" help:"The least time between two starts in a group."`
	DryRun      bool          `help:"Check the request and show the limit, but change nothing."`
}

// apply writes the flags that were given into the limit, and returns the fields that it wrote.
func (f limitFlags) apply(limit *automationv1.Limit) (fields []string) {
	if len(f.Label) > 0 {
		limit.Labels, fields = f.Label, append(fields, "labels")
	}

	if f.GroupBy != nil {
		limit.GroupBy, fields = *f.GroupBy, append(fields, "group_by", "per_device")
	}

	if f.PerDevice {
		limit.PerDevice, fields = true, append(fields, "group_by", "per_device")
	}

	if f.Command != nil {
		limit.CommandType, fields = *f.Command, append(fields, "command_type")
	}

	if f.MaxActive != nil {
		limit.MaxActive, fields = *f.MaxActive, append(fields, "max_active")
	}

	if f.MinStartGap != nil {
		limit.MinStartGap, fields = f.MinStartGap.Proto(), append(fields, "min_start_gap")
	}

	return fields
}

// nameLimitFlags puts the server's refusal of a limit in terms of the flags.
func nameLimitFlags(err error) error {
	if len(client.Violations(err)) == 0 {
		return err
	}

	return errors.New(strings.NewReplacer(
		"limit.name", "name", "limit.labels", "--label", "limit.group_by", "--group-by", "limit.per_device", "--per-device",
		"limit.command_type", "--command", "limit.max_active", "--max-active", "limit.min_start_gap", "--min-start-gap",
		"group_by", "--group-by", "min_start_gap", "--min-start-gap",
	).Replace(err.Error()))
}

type limitCreateCommand struct {
	Name string `arg:"" help:"What to call the limit. Waiting runs name it."`

	limitFlags
	remote.RequestFlags
}

func (*limitCreateCommand) Help() string {
	return `For example:

    dakik limit create wells --group-by well --command PUMP_START --max-active 2 --min-start-gap 10s
    dakik limit create zones --per-device --command VALVE_OPEN --max-active 1`
}

func (c *limitCreateCommand) Run(ctx context.Context, server *remote.Server) error {
	limit := &automationv1.Limit{Name: c.Name}
	c.apply(limit)

	response, err := remote.Call(ctx, server, server.Automation.CreateLimit,
		&automationv1.CreateLimitRequest{Limit: limit, ValidateOnly: c.DryRun, RequestId: c.RequestIDOrRandom()})
	if err != nil {
		return nameLimitFlags(err)
	}

	server.NoteDryRun(c.DryRun)
	defer noteGaps(server, response.GetLimit(), response.GetStatus())

	return server.Show(response, limitDetails(response.GetLimit(), response.GetStatus()))
}

type limitListCommand struct{ remote.LimitFlag }

func (c *limitListCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.ListPages(ctx, server, server.Automation.ListLimits, &automationv1.ListLimitsRequest{}, c.Limit)
	if err != nil {
		return err
	}

	err = server.ShowList(response, "limits", "ID,NAME,RULE,DEVICES,ON,WAITING", list.Map(response.GetLimits(), func(limit *automationv1.Limit) []string {
		status := response.GetStatuses()[limit.GetId()]

		return []string{
			format.ID(limit.GetId()), limit.GetName(), limitText(limit),
			format.Int(status.GetDeviceCount()), format.Int(status.GetActiveCount()), format.Int(status.GetWaitingCount()),
		}
	}))

	for _, limit := range response.GetLimits() {
		noteGaps(server, limit, response.GetStatuses()[limit.GetId()])
	}

	return err
}

// limitRef names the limit to change.
type limitRef struct {
	Limit string `arg:"" help:"The limit's name or number."`
	Etag  string `placeholder:"ETAG" help:"Go ahead only if the limit still has this etag."`
}

// find prefers a name, which may be a number too.
func (r limitRef) find(ctx context.Context, server *remote.Server) (id int64, err error) {
	response, err := remote.ListPages(ctx, server, server.Automation.ListLimits, &automationv1.ListLimitsRequest{}, 0)
	if err != nil {
		return 0, err
	}

	if at := slices.IndexFunc(response.GetLimits(), func(limit *automationv1.Limit) bool { return limit.GetName() == r.Limit }); at >= 0 {
		return response.GetLimits()[at].GetId(), nil
	}

	if id, err = strconv.ParseInt(r.Limit, 10, 64); err != nil || id <= 0 {
		return 0, fmt.Errorf("there is no limit named %q; dakik limit list shows them", r.Limit)
	}

	return id, nil
}

type limitUpdateCommand struct {
	limitRef
	limitFlags

	Name  *string  `placeholder:"NAME" help:"A new name."`
	Clear []string `placeholder:"FIELD" enum:"labels, group_by, per_device, command_type, max_active, min_start_gap" help:"Fields to empty: ${enum}."`
}

func (c *limitUpdateCommand) Run(ctx context.Context, server *remote.Server) (err error) {
	limit := &automationv1.Limit{}
	mask := &fieldmaskpb.FieldMask{Paths: slices.Concat(c.Clear, c.apply(limit))}

	if c.Name != nil {
		limit.Name, mask.Paths = *c.Name, append(mask.Paths, "name")
	}

	if mask.Normalize(); len(mask.GetPaths()) == 0 {
		return errors.New("give at least one flag that changes the limit (see --help)")
	}

	if limit.Id, err = c.find(ctx, server); err != nil {
		return err
	}

	response, err := remote.Call(ctx, server, server.Automation.UpdateLimit,
		&automationv1.UpdateLimitRequest{Limit: limit, UpdateMask: mask, Etag: c.Etag, ValidateOnly: c.DryRun})
	if err != nil {
		return nameLimitFlags(err)
	}

	server.NoteDryRun(c.DryRun)
	defer noteGaps(server, response.GetLimit(), response.GetStatus())

	return server.Show(response, limitDetails(response.GetLimit(), response.GetStatus()))
}

type limitDeleteCommand struct{ limitRef }

func (c *limitDeleteCommand) Run(ctx context.Context, server *remote.Server) error {
	id, err := c.find(ctx, server)
	if err != nil {
		return err
	}

	response, err := remote.Call(ctx, server, server.Automation.DeleteLimit, &automationv1.DeleteLimitRequest{Id: id, Etag: c.Etag})
	if err != nil {
		return err
	}

	server.Note("Deleted limit %d.", id)

	return server.Show(response, nil)
}

func limitDetails(limit *automationv1.Limit, status *automationv1.LimitStatus) output.Table {
	return output.Details(output.Table{
		{"Limit", format.ID(limit.GetId())},
		{"Name", limit.GetName()},
		{"Rule", limitText(limit)},
		{"Devices", format.Int(status.GetDeviceCount())},
		{"Groups", format.Int(status.GetGroupCount())},
		{"On", format.Int(status.GetActiveCount())},
		{"Waiting", format.Int(status.GetWaitingCount())},
		{"Etag", limit.GetEtag()},
	})
}

// limitText is as in "PUMP_START for each well of farm=north: 2 at once, 10s apart".
func limitText(limit *automationv1.Limit) string {
	where := format.Join(" ", limit.GetCommandType(),
		format.If(limit.GetPerDevice(), "for each device"), format.If(limit.GetGroupBy() != "", "for each "+limit.GetGroupBy()),
		format.If(len(limit.GetLabels()) > 0, "with "+format.Labels(limit.GetLabels())))

	return format.Join(": ", where, format.Join(", ",
		format.If(limit.GetMaxActive() > 0, fmt.Sprint(limit.GetMaxActive(), " at once")),
		format.If(limit.GetMinStartGap() != nil, format.Elapsed(limit.GetMinStartGap())+" apart")))
}

// noteGaps tells of the devices that a limit was probably meant for, and misses.
func noteGaps(server *remote.Server, limit *automationv1.Limit, status *automationv1.LimitStatus) {
	switch {
	case status.GetDeviceCount() == 0:
		server.Note("Limit %q applies to no device yet. Check its labels against dakik device list.", limit.GetName())
	case status.GetUngroupedDeviceCount() > 0:
		server.Note("Limit %q leaves out the devices that have no label %s: %d.", limit.GetName(), limit.GetGroupBy(), status.GetUngroupedDeviceCount())
	}
}
