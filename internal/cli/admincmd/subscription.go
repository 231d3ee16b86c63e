package admincmd

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

// Subscription is the command "dakik subscription".
type Subscription struct {
	remote.Flags

	Create subscriptionCreateCommand `cmd:"" help:"Send alerts by mail or to a webhook, whose secret is printed this once."`
	List   subscriptionListCommand   `cmd:"" help:"List subscriptions, oldest first, with how their delivery fares."`
	Update subscriptionUpdateCommand `cmd:"" help:"Change the fields whose flags are given."`
	Delete subscriptionDeleteCommand `cmd:"" help:"Delete a subscription, with what it has yet to deliver."`
	Test   subscriptionTestCommand   `cmd:"" help:"Send a test message, and exit with 1 if a receiver does not accept it."`
}

type subscriptionListCommand struct{ remote.LimitFlag }

func (c *subscriptionListCommand) Run(ctx context.Context, server *remote.Server) error {
	response, err := remote.ListPages(ctx, server, server.Admin.ListSubscriptions, &adminv1.ListSubscriptionsRequest{}, c.Limit)
	if err != nil {
		return err
	}

	err = server.ShowList(response, "subscriptions", "ID,NAME,STATE,KINDS,DEVICES,TO",
		list.Map(response.GetSubscriptions(), subscriptionRow))

	for _, subscription := range response.GetSubscriptions() {
		for _, receiver := range subscription.GetReceivers() {
			if receiver.GetFailingSince() != nil {
				server.Note("Subscription %q has not reached %s since %s: %s",
					subscription.GetName(), receiverText(subscription, receiver), format.Time(receiver.GetFailingSince()), receiver.GetError())
			}
		}
	}

	return err
}

// subscriptionRef names the subscription to act on.
type subscriptionRef struct {
	Subscription string `arg:"" help:"The subscription's name or number."`
}

// find prefers a name, which may be a number too.
func (r subscriptionRef) find(ctx context.Context, server *remote.Server) (*adminv1.Subscription, error) {
	response, err := remote.ListPages(ctx, server, server.Admin.ListSubscriptions, &adminv1.ListSubscriptionsRequest{}, 0)
	if err != nil {
		return nil, err
	}

	all := response.GetSubscriptions()

	at := slices.IndexFunc(all, func(each *adminv1.Subscription) bool { return each.GetName() == r.Subscription })
	if at < 0 {
		at = slices.IndexFunc(all, func(each *adminv1.Subscription) bool { return strconv.FormatInt(each.GetId(), 10) == r.Subscription })
	}

	if at < 0 {
		return nil, fmt.Errorf("there is no subscription %q; dakik subscription list shows them", r.Subscription)
	}

	return all[at], nil
}

type subscriptionDeleteCommand struct{ subscriptionRef }

func (c *subscriptionDeleteCommand) Run(ctx context.Context, server *remote.Server) error {
	subscription, err := c.find(ctx, server)
	if err != nil {
		return err
	}

	response, err := remote.Call(ctx, server, server.Admin.DeleteSubscription, &adminv1.DeleteSubscriptionRequest{Id: subscription.GetId()})
	if err != nil {
		return err
	}

	server.Note("Deleted subscription %d (%s).", subscription.GetId(), subscription.GetName())

	return server.Show(response, nil)
}

type subscriptionTestCommand struct{ subscriptionRef }

func (c *subscriptionTestCommand) Run(ctx context.Context, server *remote.Server) error {
	subscription, err := c.find(ctx, server)
	if err != nil {
		return err
	}

	response, err := remote.Call(ctx, server, server.Admin.TestSubscription, &adminv1.TestSubscriptionRequest{Id: subscription.GetId()})
	if err != nil {
		return err
	}

	receivers := response.GetReceivers()

	err = server.ShowList(response, "receivers", "RECEIVER,RESULT", list.Map(receivers, func(receiver *adminv1.Receiver) []string {
		if receiver.GetDeliveredAt() == nil {
			return []string{receiverText(subscription, receiver), "failed: " + receiver.GetError()}
		}

		return []string{receiverText(subscription, receiver), "accepted"}
	}))

	failed := list.Filter(receivers, func(receiver *adminv1.Receiver) bool { return receiver.GetDeliveredAt() == nil })
	if err == nil && len(failed) > 0 {
		return fmt.Errorf("receivers that did not accept the test: %d of %d", len(failed), len(receivers))
	}

	return err
}
