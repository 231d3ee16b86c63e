package automationcmd

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/schedule"
)

// Forecast is the command "dakik forecast".
type Forecast struct {
	remote.Flags

	Label    arg.Labels    `placeholder:"KEY=VALUE" help:"Only devices with all of these labels."`
	Device   string        `placeholder:"ID" help:"Only this device."`
	From     *string       `placeholder:"TIME" help:"Begin at this date or time. Default: now."`
	Until    *string       `placeholder:"TIME" xor:"end" help:"End with this date, or at this time."`
	For      *arg.Duration `placeholder:"DURATION" xor:"end" help:"How far to look. Default: 7d."`
	Timezone string        `placeholder:"ZONE" help:"The zone in which times are given and shown. Default: that of the devices, if they share one."`
	GroupBy  string        `placeholder:"KEY" help:"The label to show beside each run. Default: the one by which a limit groups the devices."`
	Limit    int32         `default:"200" help:"How many runs to show at most, up to 20,000. The counts are of all."`
}

// Help implements kong.HelpProvider.
func (*Forecast) Help() string {
	return `It runs the real rules, assumes that every device answers at once, and changes nothing. For example:

    dakik forecast --label well=w07 --for 3d`
}

// Run prints the forecast.
func (c *Forecast) Run(ctx context.Context, server *remote.Server) (err error) {
	request := &automationv1.ForecastRequest{Labels: c.Label, DeviceId: c.Device, GroupBy: c.GroupBy, MaxRuns: c.Limit, Duration: c.For.Proto()}

	if c.Timezone == "" {
		if c.Timezone, err = c.zoneOfDevices(ctx, server); err != nil {
			return err
		}
	}

	zone, err := schedule.LoadZone(c.Timezone)
	if err != nil {
		return fmt.Errorf("--timezone: %w", err)
	} else if c.Timezone == "" {
		zone = time.Local
	}

	if err := c.setPeriod(request); err != nil {
		return err
	}

	response, err := remote.Call(ctx, server, server.Automation.Forecast, request)
	if err != nil {
		return err
	}

	err = server.ShowList(response, "waterings", "DUE,GROUP,DEVICE,JOB,COMMAND,ON,OUTCOME", list.Map(response.GetRuns(), func(r *automationv1.ForecastRun) []string {
		return []string{
			format.TimeIn(r.GetScheduledAt(), zone), format.OrDash(r.GetGroup()), r.GetDeviceId(), cmp.Or(r.GetJobName(), format.ID(r.GetJobId())),
			format.Command(r.GetCommandType(), r.GetCommandPayload()), onText(r, zone), outcomeText(r),
		}
	}))

	noteForecast(server, response, zone)

	return err
}

// zoneOfDevices is empty unless the first of the devices have one and the same.
func (c *Forecast) zoneOfDevices(ctx context.Context, server *remote.Server) (string, error) {
	if c.Device != "" {
		found, err := remote.Call(ctx, server, server.Device.GetDevice, &automationv1.GetDeviceRequest{Id: c.Device})

		return found.GetDevice().GetTimezone(), err
	}

	listed, err := remote.Call(ctx, server, server.Device.ListDevices, &automationv1.ListDevicesRequest{Labels: c.Label})

	zones := list.Filter(list.Distinct(list.Map(listed.GetDevices(), (*automationv1.Device).GetTimezone)), func(zone string) bool { return zone != "" })
	if len(zones) != 1 {
		return "", err
	}

	return zones[0], nil
}

func (c *Forecast) setPeriod(request *automationv1.ForecastRequest) (err error) {
	if request.From, err = arg.ParseTime("--from", c.From, c.Timezone, schedule.StartOfDay); err != nil {
		return err
	}

	request.Until, err = arg.ParseTime("--until", c.Until, c.Timezone, schedule.EndOfDay)

	return err
}

// onText gives the date of the start only if it is not that of the day on which the run falls due.
func onText(r *automationv1.ForecastRun, zone *time.Location) string {
	if r.GetStartsAt() == nil {
		return "-"
	}

	start, layout := r.GetStartsAt().AsTime().In(zone), time.TimeOnly
	if start.YearDay() != r.GetScheduledAt().AsTime().In(zone).YearDay() {
		layout = time.DateTime
	}

	if r.GetEndsAt() == nil {
		return start.Format(layout) + " until stopped"
	}

	return start.Format(layout) + " to " + r.GetEndsAt().AsTime().In(zone).Format(time.TimeOnly)
}

func outcomeText(r *automationv1.ForecastRun) string {
	var waitsFor string

	switch r.GetWaitReason() { //nolint:exhaustive // Devices answer at once in a forecast.
	case automationv1.WaitReason_WAIT_REASON_LIMIT:
		waitsFor = "limit " + r.GetLimitName()
	case automationv1.WaitReason_WAIT_REASON_WINDOW:
		waitsFor = "its window"
	case automationv1.WaitReason_WAIT_REASON_ACTIVITY:
		waitsFor = "its pump or another watering of its device"
	case automationv1.WaitReason_WAIT_REASON_RETRY_DELAY:
		waitsFor = "its retry"
	}

	text := "on time"

	switch {
	case r.GetErrorCode() != "":
		text = format.Enum(r.GetOutcome()) + ": " + r.GetErrorMessage() + format.If(r.GetLimitName() != "", " ("+waitsFor+")")
	case r.GetStartsAt() == nil:
		text = "still waits for " + waitsFor
	case r.GetOutcome() == automationv1.ForecastOutcome_FORECAST_OUTCOME_DELAYED:
		text = fmt.Sprint("waits ", r.GetStartsAt().AsTime().Sub(r.GetScheduledAt().AsTime()).Round(time.Second), format.If(waitsFor != "", " for "+waitsFor))
	}

	return format.Join("; ", text, format.If(r.GetTight(), "under a minute to spare"),
		format.If(r.GetClosedValves() != nil, "runs "+format.Elapsed(durationpb.New(r.GetClosedValves().AsDuration().Round(time.Second)))+" against closed valves"),
		format.If(r.GetAdjustmentPercent() != 0, fmt.Sprintf("adjusted to %d%%", r.GetAdjustmentPercent())),
		format.If(r.GetCutShort(), "cut short by "+cmp.Or(format.If(r.GetHoldId() != 0, "hold "+format.ID(r.GetHoldId())), "its stop")))
}

func noteForecast(server *remote.Server, response *automationv1.ForecastResponse, zone *time.Location) {
	summary := response.GetSummary()

	if response.GetTruncated() {
		server.Note("There are more; raise --limit, or choose fewer devices.")
	}

	server.Note("Until %s: %d on time, %d delayed, %d held, %d lost.", format.TimeIn(summary.GetUntil(), zone),
		summary.GetOnTimeCount(), summary.GetDelayedCount(), summary.GetHeldCount(), summary.GetLostCount())

	if misfits := summary.GetMisfits(); len(misfits) > 0 {
		server.Note("The plan does not fit. The first to suffer is %s, due %s; %s.",
			misfits[0].GetDeviceId(), format.TimeIn(misfits[0].GetScheduledAt(), zone), outcomeText(misfits[0]))
		server.Note("Runs that suffer in all: %d.", summary.GetMisfitCount())
	}
}
