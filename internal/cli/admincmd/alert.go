package admincmd

import (
	"context"
	"slices"
	"strings"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

// Alert is the command "dakik alert".
type Alert struct {
	remote.Flags

	List        alertListCommand        `cmd:"" help:"List the open alerts, critical ones first; or past ones, newest first."`
	Get         alertGetCommand         `cmd:"" help:"Show an alert, its newest items, and what to do about it."`
	Items       alertItemsCommand       `cmd:"" help:"List the devices, runs or executions of an alert, newest first."`
	Acknowledge alertAcknowledgeCommand `cmd:"" help:"Resolve an alert that records a loss."`
	Watch       alertWatchCommand       `cmd:"" help:"Print alerts as they open, change and resolve, until Ctrl-C."`
}

type alertID struct {
	ID arg.ID `arg:"" help:"The alert's number."`
}

type alertListCommand struct {
	State arg.Enum[adminv1.AlertState] `placeholder:"STATE" help:"open, resolved or any. Default: open."`
	Kind  arg.Enum[adminv1.AlertKind]  `placeholder:"KIND" help:"Only device-failing, run-lost, stop-unconfirmed, device-silent, execution-failed, work-stalled, mail or system."`

	remote.LimitFlag
}

func (c *alertListCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.ListPages(ctx, server, server.Admin.ListAlerts, &adminv1.ListAlertsRequest{State: c.State.Value, Kind: c.Kind.Value}, c.Limit)
	if err != nil {
		return err
	}

	onlyOpen := c.State.Value == adminv1.AlertState_ALERT_STATE_UNSPECIFIED || c.State.Value == adminv1.AlertState_ALERT_STATE_OPEN

	return server.ShowList(response, format.If(onlyOpen, "open ")+"alerts", "ID,SEVERITY,KIND,OPENED,RESOLVED,SUMMARY",
		list.Map(response.GetAlerts(), func(alert *adminv1.Alert) []string {
			return []string{
				format.ID(alert.GetId()), format.Enum(alert.GetSeverity()), format.Enum(alert.GetKind()),
				format.Time(alert.GetOpenedAt()), format.OrDash(format.Time(alert.GetResolvedAt())), alert.GetSummary(),
			}
		}))
}

type alertGetCommand struct{ alertID }

func (c *alertGetCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Admin.GetAlert, &adminv1.GetAlertRequest{Id: int64(c.ID)})
	if err != nil {
		return err
	}

	alert := response.GetAlert()

	if int(alert.GetCount()) > len(alert.GetExamples()) {
		defer server.Note("These are the newest of %d; dakik alert items %d lists them all.", alert.GetCount(), alert.GetId())
	}

	return server.Show(response, slices.Concat(alertDetails(alert, server.URL), output.Table{nil, itemHeading}, list.Map(alert.GetExamples(), itemRow)))
}

type alertItemsCommand struct {
	alertID

	State arg.Enum[adminv1.AlertState] `placeholder:"STATE" help:"open, resolved or any. Default: any."`

	remote.LimitFlag
}

func (c *alertItemsCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.ListPages(ctx, server, server.Admin.ListAlertItems,
		&adminv1.ListAlertItemsRequest{AlertId: int64(c.ID), State: c.State.Value}, c.Limit)
	if err != nil {
		return err
	}

	return server.ShowList(response, "items", strings.Join(itemHeading, ","), list.Map(response.GetItems(), itemRow))
}

type alertAcknowledgeCommand struct {
	alertID

	Revision int64 `placeholder:"NUMBER" help:"Leave open what was added after this revision, which alert get shows."`
}

func (c *alertAcknowledgeCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Admin.AcknowledgeAlert, &adminv1.AcknowledgeAlertRequest{Id: int64(c.ID), Revision: c.Revision})
	if err != nil {
		return err
	}

	alert := response.GetAlert()

	if alert.GetResolvedAt() == nil {
		defer server.Note("Alert %d stays open, for what has been added to it since.", alert.GetId())
	}

	return server.Show(response, alertDetails(alert, server.URL))
}

type alertWatchCommand struct{ remote.CursorFlag }

func (c *alertWatchCommand) Run(ctx context.Context, server *remote.Server) error {
	return remote.Watch(ctx, server, server.Admin.WatchAlerts, &adminv1.WatchAlertsRequest{Cursor: c.Cursor}, alertEventLine)
}
