package main

import (
	"context"
	"fmt"
	"slices"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
)

type statusCommand struct{ remoteFlags }

func (*statusCommand) Run(ctx context.Context, server *remote) error {
	status, err := call(ctx, server, server.Admin.GetStatus, &adminv1.GetStatusRequest{})
	if err != nil {
		return err
	}

	leader := "none"
	if held := status.GetLeader(); held != nil {
		leader = fmt.Sprintf("%s, since %s", held.GetReplica(), timeText(held.GetSince()))
	}

	targets := status.GetTargets()

	return server.show(status, slices.Concat(details(table{
		{"Version", status.GetVersion()},
		{"Replica", status.GetReplica()},
		{"Leader", leader},
		{"Runs", fmt.Sprintf("%d acked, %d faulted and %d withdrawn since %s",
			targets.GetRunsAcked(), targets.GetRunsFaulted(), targets.GetRunsWithdrawn(), timeText(targets.GetSince()))},
		{"Success", percentText(targets.SuccessRate)},
		{"Duplicates", percentText(targets.DuplicateRate)},
		{"Drift, p95", convert.DurationText(targets.GetDriftP95())},
		{"Drift, longest", convert.DurationText(targets.GetDriftMax())},
		{"Latency, p95", convert.DurationText(targets.GetDispatchLatencyP95())},
	}), brokerRows(status.GetBrokers()), failingDutyRows(status.GetFailingDuties())))
}

func brokerRows(brokers []*adminv1.Broker) table {
	if len(brokers) == 0 {
		return nil
	}

	rows := table{nil, {"BROKER", "DIRECTION", "STATE", "SINCE", "BACKLOG", "ERROR"}}

	for _, broker := range brokers {
		row := func(direction string, link *adminv1.BrokerLink, backlog string) []string {
			return []string{broker.GetName(), direction, linkText(link), cell(timeText(link.GetSince())), cell(backlog), cell(link.GetError())}
		}

		rows = append(rows,
			row("publishing", broker.GetPublishing(), numberText(broker.GetBacklogEvents())), row("consuming", broker.GetConsuming(), ""))
	}

	return rows
}

func linkText(link *adminv1.BrokerLink) string {
	switch {
	case link == nil:
		return "untried"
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
