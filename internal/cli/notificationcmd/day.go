package notificationcmd

import (
	"cmp"
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

// mayHaveBeenMailed stands in for "pending" on a day whose outcome is unknown, so that nobody sends its mails by hand.
const mayHaveBeenMailed = "may have been mailed"

const dayHeading = "DATE,STATUS,PEOPLE,STAGE"

// dateArgument has no default, so that a decision made just after midnight cannot land on a list that nobody has read.
type dateArgument struct {
	Date string `arg:"" help:"The day, as in 2026-12-25."`
}

type dayPrepareCommand struct {
	Date   string `arg:"" optional:"" help:"The day, as in 2026-12-25, up to 16 days ahead. Default: today."`
	DryRun bool   `help:"Fetch the people and show their counts, but store and send nothing."`

	remote.RequestFlags
}

func (c *dayPrepareCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Notification.CreateRun,
		&notificationv1.CreateRunRequest{Date: c.Date, RequestId: c.RequestIDOrRandom(), ValidateOnly: c.DryRun})
	if err != nil {
		return err
	}

	if day := response.GetRun(); c.DryRun {
		server.NoteDryRun(true)

		return server.Show(response, output.Details(output.Table{{"Day", day.GetDate()}, {"People", countsText(day)}}))
	}

	return server.Show(response, dayDetails(response.GetRun()))
}

type dayListCommand struct {
	Status   arg.Enum[notificationv1.RunStatus] `placeholder:"STATUS" help:"Only pending-approval, approved, sent or cancelled."`
	Upcoming bool                               `help:"Only today and the days to come."`

	remote.LimitFlag
}

func (c *dayListCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.ListPages(ctx, server, server.Notification.ListRuns,
		&notificationv1.ListRunsRequest{Status: c.Status.Value, Upcoming: c.Upcoming}, c.Limit)
	if err != nil {
		return err
	}

	return server.ShowList(response, "days", dayHeading, list.Map(response.GetRuns(), dayRow))
}

func dayRow(day *notificationv1.Run) []string {
	return []string{day.GetDate(), statusText(day) + format.If(day.GetDryRun(), " (dry run)"), countsText(day), stageText(day)}
}

type dayGetCommand struct {
	Date string `arg:"" optional:"" help:"The day, as in 2026-12-25. Default: today."`
}

func (c *dayGetCommand) Run(ctx context.Context, server *remote.Server) error {
	return showDay(ctx, server, server.Notification.GetRun, &notificationv1.GetRunRequest{Date: c.Date})
}

type dayApproveCommand struct {
	dateArgument

	Through string `placeholder:"DATE" help:"Also approve every pending day up to this one, all or none."`
}

func (c *dayApproveCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Notification.ApproveRun, &notificationv1.ApproveRunRequest{Date: c.Date, LastDate: c.Through})

	switch {
	case client.Reason(err) == apiv1.ErrorReason_ERROR_REASON_NOT_FOUND:
		return fmt.Errorf("%w, so nothing was approved; dakik notification prepare DATE prepares a day", err)
	case err != nil:
		return err
	case c.Through == "":
		return server.Show(response, dayDetails(response.GetRun()))
	default:
		return server.ShowList(response, "days were pending", dayHeading, list.Map(response.GetApproved(), dayRow))
	}
}

type dayCancelCommand struct{ dateArgument }

func (c *dayCancelCommand) Run(ctx context.Context, server *remote.Server) error {
	return showDay(ctx, server, server.Notification.CancelRun, &notificationv1.CancelRunRequest{Date: c.Date})
}

type dayResponse interface {
	proto.Message
	GetRun() *notificationv1.Run
}

// showDay makes a call, and prints the day that it returns.
func showDay[Request any, Response dayResponse](ctx context.Context, server *remote.Server, send remote.Method[Request, Response], request Request) error {
	response, err := remote.Call(ctx, server, send, request)
	if err != nil {
		return err
	}

	return server.Show(response, dayDetails(response.GetRun()))
}

func dayDetails(day *notificationv1.Run) output.Table {
	by := func(name string) string { return format.If(name != "", "by "+name) }
	approvers := day.GetApproversMailed() + day.GetApproversMissed()

	return output.Details(output.Table{
		{"Day", day.GetDate()},
		{"Status", statusText(day)},
		{"Stage", stageText(day)},
		{"Outcome", format.If(day.GetOutcomeUnknown(), "unknown: the database went back in time; check the mail server's log before you mail anybody")},
		{"Dry run", format.If(day.GetDryRun(), "yes: the approval mail was written to files, and NOT SENT")},
		{"People", countsText(day)},
		{"Prepared", format.If(approvers > 0 || day.GetCounts().GetTotal() > 0, format.Time(day.GetCreatedAt()))},
		{"Approvers mailed", format.If(approvers > 0, fmt.Sprintf("%d of %d", day.GetApproversMailed(), approvers))},
		{"Approved", format.Join(", ", format.Time(day.GetApprovedAt()), by(day.GetApprovedBy()), format.If(day.GetAutoApproved(), "by auto-approve"))},
		{"Cancelled", format.Join(", ", format.Time(day.GetCancelledAt()), by(day.GetCancelledBy()), cancelTexts[day.GetCancelReason()])},
		{"Finished", format.Time(day.GetSentAt())},
		{"People deleted", format.Time(day.GetPurgedAt())},
	})
}

func statusText(day *notificationv1.Run) string {
	return format.Enum(day.GetStatus()) + format.If(day.GetOutcomeUnknown(), " ("+mayHaveBeenMailed+")")
}

// countsText leaves out the counts that are zero.
func countsText(day *notificationv1.Run) string {
	counts := day.GetCounts()
	if day.GetOutcomeUnknown() && counts.GetTotal() == 0 {
		return "unknown"
	}

	ended := day.GetStatus() == notificationv1.RunStatus_RUN_STATUS_CANCELLED ||
		day.GetStage() == notificationv1.RunStage_RUN_STAGE_MISSED || day.GetPurgedAt() != nil
	pending := cmp.Or(format.If(day.GetOutcomeUnknown(), mayHaveBeenMailed), format.If(ended, "not mailed"), "pending")
	count := func(number int32, status string) string { return format.If(number > 0, format.Int(number)+" "+status) }

	return format.Join(": ", format.Int(counts.GetTotal()), format.Join(", ",
		count(counts.GetPending(), pending), count(counts.GetSending(), "sending"), count(counts.GetSent(), "sent"),
		count(counts.GetRejected(), "rejected"), count(counts.GetUnknown(), "unknown"), count(counts.GetExcluded(), "excluded")))
}
