package notificationcmd

import (
	"cmp"
	"context"
	"slices"
	"strings"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/cli/transfer"
	"github.com/dakik-dev/dakik/internal/list"
)

type reportCommand struct {
	Month string `arg:"" optional:"" help:"The month, as in 2026-12. Default: this one."`
	CSV   bool   `help:"Write CSV. --output and --separator imply it."`

	transfer.ExportFlags
}

func (c *reportCommand) Run(ctx context.Context, server *remote.Server) error {
	if c.CSV || c.ExportFlags != (transfer.ExportFlags{}) {
		return transfer.Export(ctx, server, c.ExportFlags, server.Notification.ExportReport,
			&notificationv1.ExportReportRequest{Month: c.Month, Separator: c.Separator.Value})
	}

	response, err := remote.Call(ctx, server, server.Notification.GetReport, &notificationv1.GetReportRequest{Month: c.Month})
	if err != nil {
		return err
	}

	report := response.GetReport()
	counts := report.GetCounts()

	return server.Show(response, slices.Concat(
		output.Details(output.Table{
			{"Month", report.GetMonth()},
			{"People", format.Int(counts.GetTotal())},
			{"Sent", format.Int(counts.GetSent())},
			{"Rejected", format.Int(counts.GetRejected())},
			{"Unknown", format.Int(counts.GetUnknown())},
			{"Excluded", format.Join(": ", format.Int(counts.GetExcluded()), exclusionsText(report.GetExclusions()))},
			{"Not mailed", format.Int(report.GetNotMailedCount())},
			{"Still open", nonZero(counts.GetPending() + counts.GetSending() - report.GetNotMailedCount())},
			{"Days lost", format.Int(report.GetLostDayCount())},
		}),
		section(dayHeading, list.Map(report.GetDays(), func(day *notificationv1.ReportDay) []string { return dayRow(day.GetRun()) })),
	))
}

func exclusionsText(exclusions []*notificationv1.ExclusionCount) string {
	return strings.Join(list.Map(exclusions, func(excluded *notificationv1.ExclusionCount) string {
		reason := excluded.GetReason()

		return format.Int(excluded.GetCount()) + " " + cmp.Or(format.If(reason != 0, format.Enum(reason)), "for a reason that was not kept")
	}), ", ")
}
