package automationcmd

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/cli/transfer"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// Usage is the command "dakik usage".
type Usage struct {
	remote.Flags

	Show   usageShowCommand   `cmd:"" default:"withargs" help:"Print the sums and their totals. This is the default."`
	Export usageExportCommand `cmd:"" help:"Write all the sums as a CSV file."`
}

// usageFlags are what showing and exporting share.
type usageFlags struct {
	From     string  `required:"" placeholder:"TIME" help:"The start of the period: a date, a local time, or RFC 3339."`
	Until    *string `placeholder:"TIME" help:"Its end. A date includes that day. Default: now."`
	Timezone string  `placeholder:"ZONE" help:"The zone of a --from or an --until that has no offset, as in Europe/Istanbul."`

	Device  string     `placeholder:"ID" help:"Only this device."`
	Label   arg.Labels `placeholder:"KEY=VALUE" help:"Only the devices that have all of these labels."`
	Command string     `placeholder:"TYPE" help:"Only this command type, as in PUMP_START."`
	GroupBy string     `placeholder:"KEY" help:"Sum by the values of this label, as in well. Default: by device."`
}

// request leaves out the totals, which every page would work out again.
func (f usageFlags) request() (request *automationv1.GetUsageRequest, err error) {
	request = &automationv1.GetUsageRequest{DeviceId: f.Device, Labels: f.Label, CommandType: f.Command, GroupBy: f.GroupBy, OmitTotals: true}
	request.From, request.Until, err = parsePeriod(&f.From, f.Until, f.Timezone)

	return request, err
}

// noteUnknownLabel tells of a --group-by that has put everything in one nameless group, as a typo does.
func (f usageFlags) noteUnknownLabel(server *remote.Server, response *automationv1.GetUsageResponse) {
	grouped := slices.ContainsFunc(response.GetUsages(), func(u *automationv1.Usage) bool { return u.GetGroup() != "" })

	if f.GroupBy != "" && !grouped && len(response.GetUsages()) > 0 && response.GetNextPageToken() == "" {
		server.Note("None of the devices that ran has the label %q. Check --group-by against dakik device list.", f.GroupBy)
	}
}

type usageShowCommand struct {
	usageFlags
	remote.LimitFlag
}

func (c *usageShowCommand) Run(ctx context.Context, server *remote.Server) error {
	request, err := c.request()
	if err != nil {
		return err
	}

	response, err := remote.ListPages(ctx, server, server.Automation.GetUsage, request, c.Limit)
	if err != nil {
		return err
	}

	request.PageSize, request.PageToken, request.OmitTotals = 1, "", false

	first, err := remote.Call(ctx, server, server.Automation.GetUsage, request)
	if err != nil {
		return err
	}

	response.Totals = first.GetTotals()

	if len(response.GetUsages()) == 0 {
		server.Note("Nothing that matches ran in this period.")

		return server.Show(response, nil)
	}

	defer c.noteUnknownLabel(server, response)

	rows := list.Map(response.GetUsages(), func(u *automationv1.Usage) []string {
		return usageRow(format.OrDash(u.GetDeviceId()+u.GetGroup()), u)
	})

	for _, total := range response.GetTotals() {
		rows = append(rows, usageRow("TOTAL", total))
	}

	heading := cmp.Or(format.If(c.GroupBy != "", "GROUP"), "DEVICE") + ",COMMAND,HOURS,UNCONFIRMED,RUNS,OUTPUTS"

	return server.ShowList(response, "sums", heading, rows)
}

func usageRow(name string, u *automationv1.Usage) []string {
	outputs := list.Map(slices.Sorted(maps.Keys(u.GetOutputs())), func(name string) string {
		return name + "=" + strconv.FormatFloat(u.GetOutputs()[name], 'f', -1, 64)
	})

	return []string{
		name, u.GetCommandType(), strconv.FormatFloat(u.GetHours(), 'f', 2, 64), strconv.FormatFloat(u.GetUnconfirmedHours(), 'f', 2, 64),
		format.Int(u.GetRunCount()), strings.Join(outputs, ", "),
	}
}

type usageExportCommand struct {
	usageFlags
	transfer.ExportFlags
}

func (c *usageExportCommand) Run(ctx context.Context, server *remote.Server) error {
	if server.JSON && os.Getenv("DAKIK_JSON") == "" {
		return errors.New("an export is CSV, so --json does not apply")
	}

	request, err := c.request()
	if err != nil {
		return err
	}

	response, err := remote.ListPages(ctx, server, server.Automation.GetUsage, request, 0)
	if err != nil {
		return err
	}

	c.noteUnknownLabel(server, response)

	outputs := map[string]float64{}
	for _, u := range response.GetUsages() {
		maps.Copy(outputs, u.GetOutputs())
	}

	names := slices.Sorted(maps.Keys(outputs))
	header := append([]string{cmp.Or(format.If(c.GroupBy != "", "group"), "device_id"), "command_type", "hours", "unconfirmed_hours", "run_count"},
		list.Map(names, func(name string) string { return "output." + name })...)

	return transfer.WriteTable(server.Out, c.ExportFlags, header,
		list.Map(response.GetUsages(), func(u *automationv1.Usage) []spreadsheet.Value { return c.cells(u, names) }))
}

func (c *usageExportCommand) cells(u *automationv1.Usage, outputNames []string) []spreadsheet.Value {
	hours := func(value float64) spreadsheet.Value {
		return spreadsheet.Decimal(math.Round(value*1e6)/1e6, c.Separator.Value)
	}

	cells := []spreadsheet.Value{
		spreadsheet.Text(u.GetDeviceId() + u.GetGroup()), spreadsheet.Text(u.GetCommandType()),
		hours(u.GetHours()), hours(u.GetUnconfirmedHours()), spreadsheet.Int(u.GetRunCount()),
	}

	for _, name := range outputNames {
		var cell spreadsheet.Value
		if sum, reported := u.GetOutputs()[name]; reported {
			cell = spreadsheet.Decimal(sum, c.Separator.Value)
		}

		cells = append(cells, cell)
	}

	return cells
}
