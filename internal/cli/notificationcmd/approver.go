package notificationcmd

import (
	"context"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

type approverCommand struct {
	Add    approverAddCommand    `cmd:"" help:"Add an approver. They sign in to the panel by a mailed link."`
	Remove approverRemoveCommand `cmd:"" help:"Remove an approver."`
	List   approverListCommand   `cmd:"" help:"List approvers, oldest first."`
}

type emailArgument struct {
	Email string `arg:"" help:"The mail address."`
}

type approverAddCommand struct{ emailArgument }

func (c *approverAddCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Notification.AddApprover, &notificationv1.AddApproverRequest{Email: c.Email})
	if err != nil {
		return err
	}

	return server.Show(response, output.Table{{"Added the approver " + response.GetApprover().GetEmail() + "."}})
}

type approverRemoveCommand struct{ emailArgument }

func (c *approverRemoveCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.Call(ctx, server, server.Notification.RemoveApprover, &notificationv1.RemoveApproverRequest{Email: c.Email})
	if err != nil {
		return err
	}

	return server.Show(response, output.Table{{"Removed the approver " + c.Email + ". Any key of theirs works until it is revoked."}})
}

type approverListCommand struct{ remote.LimitFlag }

func (c *approverListCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.ListPages(ctx, server, server.Notification.ListApprovers, &notificationv1.ListApproversRequest{}, c.Limit)
	if err != nil {
		return err
	}

	return server.ShowList(response, "approvers", "EMAIL,ADDED",
		list.Map(response.GetApprovers(), func(approver *notificationv1.Approver) []string {
			return []string{approver.GetEmail(), format.Time(approver.GetCreatedAt())}
		}))
}
