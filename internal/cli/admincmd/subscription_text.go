package admincmd

import (
	"cmp"
	"net/url"
	"strings"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/cli/format"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/list"
)

func subscriptionRow(subscription *adminv1.Subscription) []string {
	return []string{
		format.ID(subscription.GetId()), subscription.GetName(), deliveryState(subscription), kindsText(subscription),
		cmp.Or(format.Labels(subscription.GetDeviceLabels()), "all"), channelText(subscription),
	}
}

func subscriptionDetails(subscription *adminv1.Subscription) output.Table {
	return output.Details(output.Table{
		{"Subscription", format.ID(subscription.GetId())},
		{"Name", subscription.GetName()},
		{"To", channelText(subscription)},
		{"Kinds", kindsText(subscription)},
		{"Devices", cmp.Or(format.Labels(subscription.GetDeviceLabels()), "all")},
		{"Language", format.If(subscription.GetLanguage() != 0, format.Enum(subscription.GetLanguage()))},
		{"Etag", subscription.GetEtag()},
	})
}

func deliveryState(subscription *adminv1.Subscription) string {
	if subscription.GetFailing() {
		return "failing"
	}

	for _, receiver := range subscription.GetReceivers() {
		if receiver.GetDeliveredAt() != nil {
			return "ok"
		}
	}

	return "untried"
}

func kindsText(subscription *adminv1.Subscription) string {
	return cmp.Or(strings.Join(list.Map(subscription.GetKinds(), format.Enum), ","), "all"+format.If(len(subscription.GetDeviceLabels()) > 0, " about its devices"))
}

func channelText(subscription *adminv1.Subscription) string {
	if webhook := subscription.GetWebhook(); webhook != nil {
		return webhookText(webhook) + format.If(webhook.GetFormat() == adminv1.WebhookFormat_WEBHOOK_FORMAT_TEXT, " (text)")
	}

	return strings.Join(subscription.GetMail().GetAddresses(), ", ")
}

func receiverText(subscription *adminv1.Subscription, receiver *adminv1.Receiver) string {
	return cmp.Or(receiver.GetAddress(), webhookText(subscription.GetWebhook()))
}

// webhookText stops at the host, since the rest of a chat's URL is all that it takes to post there.
func webhookText(webhook *adminv1.Webhook) string {
	address, err := url.Parse(webhook.GetUrl())
	if err != nil {
		return "a webhook"
	}

	return address.Scheme + "://" + address.Host + "/..."
}
