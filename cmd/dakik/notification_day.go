package main

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

// dateArgument has no default, so that a decision made just after midnight cannot land on a list that nobody has read.
type dateArgument struct {
	Date string `arg:"" help:"The day, as in 2026-12-25."`
}

type dayPrepareCommand struct {
	DryRun bool `help:"Fetch the people and show their counts, but store and send nothing."`

	requestFlags
}

func (c *dayPrepareCommand) Run(ctx context.Context, server *remote) error {
	response, err := call(ctx, server, server.Notification.CreateRun,
		&notificationv1.CreateRunRequest{RequestId: c.requestID(), ValidateOnly: c.DryRun})
	if err != nil {
		return err
	}

	if day := response.GetRun(); c.DryRun {
		server.noteDryRun(true)

		return server.show(response, details(table{{"Day", day.GetDate()}, {"People", countsText(day.GetCounts())}}))
	}

	return server.show(response, dayDetails(response.GetRun()))
}

type dayListCommand struct {
	Status choice[notificationv1.RunStatus] `placeholder:"STATUS" help:"Only pending-approval, approved, sent or cancelled."`

	limitFlag
}

func (c *dayListCommand) Run(ctx context.Context, server *remote) error {
	response, err := listPages(ctx, server, server.Notification.ListRuns, &notificationv1.ListRunsRequest{Status: c.Status.value}, c.Limit)
	if err != nil {
		return err
	}

	return server.showList(response, "days", "DATE,STATUS,PEOPLE", list.Map(response.GetRuns(), func(day *notificationv1.Run) []string {
		return []string{day.GetDate(), word(day.GetStatus()) + when(day.GetDryRun(), " (dry run)"), countsText(day.GetCounts())}
	}))
}

type dayGetCommand struct {
	Date string `arg:"" optional:"" help:"The day, as in 2026-12-25. Default: today."`
}

func (c *dayGetCommand) Run(ctx context.Context, server *remote) error {
	return showDay(ctx, server, server.Notification.GetRun, &notificationv1.GetRunRequest{Date: c.Date})
}

type dayApproveCommand struct{ dateArgument }

func (c *dayApproveCommand) Run(ctx context.Context, server *remote) error {
	return showDay(ctx, server, server.Notification.ApproveRun, &notificationv1.ApproveRunRequest{Date: c.Date})
}

type dayCancelCommand struct{ dateArgument }

func (c *dayCancelCommand) Run(ctx context.Context, server *remote) error {
	return showDay(ctx, server, server.Notification.CancelRun, &notificationv1.CancelRunRequest{Date: c.Date})
}

type dayResponse interface {
	proto.Message
	GetRun() *notificationv1.Run
}

// showDay makes a call, and prints the day that it returns.
func showDay[Request any, Response dayResponse](ctx context.Context, server *remote, send method[Request, Response], request Request) error {
	response, err := call(ctx, server, send, request)
	if err != nil {
		return err
	}

	return server.show(response, dayDetails(response.GetRun()))
}

func dayDetails(day *notificationv1.Run) table {
	by := func(name string) string { return when(name != "", "by "+name) }

	return details(table{
		{"Day", day.GetDate()},
		{"Status", word(day.GetStatus())},
		{"Dry run", when(day.GetDryRun(), "yes: the approval mail was written to files, and NOT SENT")},
		{"People", countsText(day.GetCounts())},
		{"Prepared", timeText(day.GetCreatedAt())},
		{"Approvers mailed", fmt.Sprintf("%d of %d", day.GetApproversMailed(), day.GetApproversMailed()+day.GetApproversMissed())},
		{"Approved", joined(", ", timeText(day.GetApprovedAt()), by(day.GetApprovedBy()), when(day.GetAutoApproved(), "by auto-approve"))},
		{"Cancelled", joined(", ", timeText(day.GetCancelledAt()), by(day.GetCancelledBy()), when(day.GetAutoCancelled(), "as nobody approved it"))},
		{"Finished", timeText(day.GetSentAt())},
		{"People deleted", timeText(day.GetPurgedAt())},
	})
}

// countsText leaves out the counts that are zero.
func countsText(counts *notificationv1.RecipientCounts) string {
	count := func(number int32, status string) string { return when(number > 0, numberText(number)+" "+status) }

	return joined(": ", numberText(counts.GetTotal()), joined(", ",
		count(counts.GetPending(), "pending"), count(counts.GetSending(), "sending"), count(counts.GetSent(), "sent"),
		count(counts.GetRejected(), "rejected"), count(counts.GetUnknown(), "unknown"), count(counts.GetExcluded(), "excluded")))
}
