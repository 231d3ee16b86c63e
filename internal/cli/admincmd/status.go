package admincmd

import (
	"context"
	"fmt"
	"slices"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/notificationcmd"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
)

// Status is the command "dakik status".
type Status struct{ remote.Flags }

// Run prints the open alerts, and then the status.
func (*Status) Run(ctx context.Context, server *remote.Server) error {
	status, err := remote.Call(ctx, server, server.Admin.GetStatus, &adminv1.GetStatusRequest{})
	if err != nil {
		return err
	}

	// Programs read the JSON as GetStatus's response, and get the alerts from alert list.
	if server.JSON {
		return server.Show(status, nil)
	}

	leader := "none"
	if lease := status.GetLeader(); lease != nil {
		leader = fmt.Sprintf("%s, since %s", lease.GetReplica(), format.Time(lease.GetSince()))
	}

	targets := status.GetTargets()

	return server.Show(status, slices.Concat(openAlertRows(ctx, server), output.Table{nil}, output.Details(slices.Concat(output.Table{
		{"Version", status.GetVersion()},
		{"Replica", status.GetReplica()},
		{"Leader", leader},
		{"Runs", fmt.Sprintf("%d acked, %d faulted and %d withdrawn since %s",
			targets.GetRunsAcked(), targets.GetRunsFaulted(), targets.GetRunsWithdrawn(), format.Time(targets.GetSince()))},
		{"Success", percentText(targets.SuccessRate)},
		{"Duplicates", percentText(targets.DuplicateRate)},
		{"Drift, p95", convert.DurationText(targets.GetDriftP95())},
		{"Drift, longest", convert.DurationText(targets.GetDriftMax())},
		{"Latency, p95", convert.DurationText(targets.GetDispatchLatencyP95())},
	}, databaseDetails(status.GetDatabase()))), brokerRows(status.GetBrokers()), notificationcmd.FailingDutyRows(status.GetFailingDuties())))
}

func brokerRows(brokers []*adminv1.Broker) output.Table {
	if len(brokers) == 0 {
		return nil
	}

	rows := output.Table{nil, {"BROKER", "DIRECTION", "STATE", "SINCE", "BACKLOG", "ERROR"}}

	for _, broker := range brokers {
		row := func(direction string, link *adminv1.BrokerLink, backlog string) []string {
			return []string{
				broker.GetName(), direction, linkText(link), format.OrDash(format.Time(link.GetSince())), format.OrDash(backlog),
				format.OrDash(format.Join("; ", link.GetError(), link.GetWarning())),
			}
		}

		rows = append(rows,
			row("publishing", broker.GetPublishing(), format.Int(broker.GetBacklogEvents())), row("consuming", broker.GetConsuming(), ""))
	}

	return rows
}

func linkText(link *adminv1.BrokerLink) string {
	switch {
	case link == nil:
		return "untried"
	case link.GetUp() && link.GetWarning() != "":
		return "warning"
	case link.GetUp():
		return "up"
	default:
		return "down"
	}
}

func percentText(share *float64) string {
	if share == nil {
		return ""
	}

	return fmt.Sprintf("%.2f%%", 100**share)
}
