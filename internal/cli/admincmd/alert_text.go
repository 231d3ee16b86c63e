package admincmd

import (
	"fmt"
	"slices"
	"strings"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
)

var itemHeading = []string{"ITEM", "NAME", "RUN", "OPENED", "RESOLVED", "DETAIL"}

func itemRow(item *adminv1.AlertItem) []string {
	return []string{
		item.GetResource(), item.GetName(), format.OrDash(format.ID(item.GetRunId())), format.Time(item.GetOpenedAt()),
		format.OrDash(format.Time(item.GetResolvedAt())), format.Join(": ", item.GetErrorCode(), item.GetDetail()),
	}
}

// alertDetails say what to do only while the alert is open.
func alertDetails(alert *adminv1.Alert, serverURL string) output.Table {
	rows := output.Table{
		{"Alert", format.ID(alert.GetId())},
		{"Summary", alert.GetSummary()},
		{"Kind", format.Enum(alert.GetKind())},
		{"Severity", format.Enum(alert.GetSeverity())},
		{"Opened", format.Time(alert.GetOpenedAt())},
		{"Resolved", format.Time(alert.GetResolvedAt())},
		{"Acknowledged by", alert.GetAcknowledgedBy()},
		{"Page", serverURL + alert.GetPath()},
	}

	if alert.GetResolvedAt() == nil {
		rows = slices.Concat(rows, output.Table{{"Advice", alert.GetAdvice()}}, suggestedCommands(alert))
	}

	return output.Details(rows)
}

// alertEventLine pads to fixed widths, since the lines to come are not known.
func alertEventLine(event *adminv1.AlertEvent) []string {
	alert, change := event.GetAlert(), strings.TrimSuffix(strings.TrimPrefix(event.GetType(), "alert."), ".v1")

	return []string{
		fmt.Sprintf("%-6d  %s  %-8s  %-8s", event.GetCursor(), format.Time(event.GetProducedAt()), change, format.Enum(alert.GetSeverity())),
		"alert " + format.ID(alert.GetId()), alert.GetSummary(),
	}
}
