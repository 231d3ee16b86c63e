package admincmd

import (
	"context"

	"connectrpc.com/connect/v2"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
)

// maxStatusAlerts keeps the critical ones, which come first, on the screen.
const maxStatusAlerts = 10

// openAlertRows say so if the alerts cannot be read, as from an older server. The rest of the status is still of use then.
func openAlertRows(ctx context.Context, server *remote.Server) output.Table {
	response, err := remote.Call(ctx, server, server.Admin.ListAlerts, &adminv1.ListAlertsRequest{PageSize: maxStatusAlerts})

	switch {
	case connect.CodeOf(err) == connect.CodeUnimplemented:
		return output.Table{{"This server is too old to have alerts."}}
	case err != nil:
		return output.Table{{"The alerts could not be read: " + err.Error()}}
	case len(response.GetAlerts()) == 0:
		return output.Table{{"No open alerts."}}
	}

	rows := output.Table{{"ALERT", "SEVERITY", "SINCE", "SUMMARY"}}

	for _, alert := range response.GetAlerts() {
		rows = append(rows, []string{format.ID(alert.GetId()), format.Enum(alert.GetSeverity()), format.Time(alert.GetOpenedAt()), alert.GetSummary()})
	}

	more := format.If(response.GetNextPageToken() != "", "There are more, which dakik alert list shows. ")

	return append(rows, []string{more + "For what to do: dakik alert get ALERT"})
}
