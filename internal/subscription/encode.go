package subscription

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/subscription/webhook"
)

var (
	kinds     = convert.NewEnum[string, adminv1.AlertKind]()
	formats   = convert.NewEnum[string, adminv1.WebhookFormat]()
	languages = convert.NewEnum[string, notificationv1.Language]()
)

var urlCauses = map[error]apiv1.ErrorCause{
	webhook.ErrNotAURL:   apiv1.ErrorCause_ERROR_CAUSE_NOT_A_URL,
	webhook.ErrForbidden: apiv1.ErrorCause_ERROR_CAUSE_FORBIDDEN_HOST,
}

// decode checks what a caller wants, and returns it as a row with its receivers.
func decode(wanted *adminv1.Subscription) (*ent.Subscription, error) {
	if err := apierror.Validate(wanted); err != nil {
		return nil, err
	}

	row := &ent.Subscription{
		Name: mail.TrimBlanks(wanted.GetName()), Kinds: list.Map(wanted.GetKinds(), kinds.Decode), DeviceLabels: wanted.GetDeviceLabels(),
		Language: languages.Decode(cmp.Or(wanted.GetLanguage(), notificationv1.Language_LANGUAGE_ENGLISH)),
	}
	if row.Name == "" {
		return nil, apierror.Invalid("name", "is blank")
	}

	if hook := wanted.GetWebhook(); hook != nil {
		row.URL, row.Format = mail.TrimBlanks(hook.GetUrl()), formats.Decode(cmp.Or(hook.GetFormat(), adminv1.WebhookFormat_WEBHOOK_FORMAT_JSON))
		row.Edges.Receivers = []*ent.Receiver{{}}

		if err := webhook.CheckURL(row.URL); err != nil {
			return nil, apierror.Invalid("webhook.url", "%v", err).Because(urlCauses[err])
		}
	}

	for i, text := range wanted.GetMail().GetAddresses() {
		address, err := mail.NormalizeAddress(text)
		if err != nil {
			return nil, mail.AddressError(fmt.Sprintf("mail.addresses[%d]", i), err)
		}

		if !slices.Contains(addressesOf(row), address) {
			row.Edges.Receivers = append(row.Edges.Receivers, &ent.Receiver{Address: address})
		}
	}

	return row, nil
}

func isWebhook(row *ent.Subscription) bool {
	return row.URL != ""
}

func addressesOf(row *ent.Subscription) []string {
	return list.Map(row.Edges.Receivers, func(each *ent.Receiver) string { return each.Address })
}

func audienceOf(row *ent.Subscription) cause.Audience {
	return cause.ForSubscription(list.Map(row.Kinds, kinds.Encode), row.DeviceLabels, languages.Encode(row.Language))
}

func encode(row *ent.Subscription) *adminv1.Subscription {
	encoded := encodeSettings(row)
	encoded.Receivers = list.Map(row.Edges.Receivers, func(each *ent.Receiver) *adminv1.Receiver {
		return &adminv1.Receiver{
			Address: each.Address, DeliveredAt: convert.Timestamp(each.DeliveredAt), FailingSince: convert.Timestamp(each.FailingSince), Error: each.Error,
		}
	})
	encoded.Failing = slices.ContainsFunc(row.Edges.Receivers, func(each *ent.Receiver) bool { return each.FailingSince != nil })

	if isWebhook(row) {
		encoded.GetWebhook().Url = row.URL
	}

	return encoded
}

// encodeSettings is for the audit trail. It leaves out the URL, and how delivery fares.
func encodeSettings(row *ent.Subscription) *adminv1.Subscription {
	encoded := &adminv1.Subscription{
		Id: row.ID, Name: row.Name, Kinds: list.Map(row.Kinds, kinds.Encode), DeviceLabels: row.DeviceLabels, Language: languages.Encode(row.Language),
		Etag: convert.Etag(row.Version), CreatedAt: timestamppb.New(row.CreatedAt), UpdatedAt: timestamppb.New(row.UpdatedAt),
	}

	if isWebhook(row) {
		encoded.Channel = &adminv1.Subscription_Webhook{Webhook: &adminv1.Webhook{Format: formats.Encode(row.Format)}}
	} else {
		encoded.Channel = &adminv1.Subscription_Mail{Mail: &adminv1.MailAddresses{Addresses: addressesOf(row)}}
	}

	return encoded
}
