package admincmd

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/dakik-dev/dakik/client"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/cli/arg"
	"github.com/dakik-dev/dakik/internal/cli/exit"
	"github.com/dakik-dev/dakik/internal/cli/output"
	"github.com/dakik-dev/dakik/internal/cli/remote"
	"github.com/dakik-dev/dakik/internal/list"
)

// subscriptionFlags are what creating and updating share.
type subscriptionFlags struct {
	Mail     []string                        `xor:"channel" placeholder:"ADDRESS" help:"Who is mailed; may be repeated."`
	Webhook  string                          `xor:"channel" placeholder:"URL" help:"Where messages are posted."`
	Format   arg.Enum[adminv1.WebhookFormat] `placeholder:"FORMAT" help:"What a webhook gets: json, or text for Slack, Teams and Mattermost. Default: json."`
	Kind     []arg.Enum[adminv1.AlertKind]   `placeholder:"KIND" help:"Only device-failing, run-lost, stop-unconfirmed, device-silent, execution-failed, work-stalled, mail or system; may be repeated."`
	Label    arg.Labels                      `placeholder:"KEY=VALUE" help:"Only devices with all of these labels. An alert about no device is then sent only if --kind names it."`
	Language languageArg                     `placeholder:"LANGUAGE" help:"english or turkish, also written en and tr. Default: english."`
	DryRun   bool                            `help:"Check the request and show the subscription, but change nothing."`
}

// apply writes the flags that were given into the subscription, and returns the fields that it wrote.
func (f subscriptionFlags) apply(subscription *adminv1.Subscription) (fields []string, err error) {
	if len(f.Mail) > 0 {
		subscription.Channel, fields = &adminv1.Subscription_Mail{Mail: &adminv1.MailAddresses{Addresses: f.Mail}}, append(fields, "mail")
	}

	if old := subscription.GetWebhook(); f.Webhook != "" || f.Format.Value != 0 {
		if f.Webhook == "" && old == nil {
			return nil, errors.New("--format is only for a --webhook")
		}

		webhook := &adminv1.Webhook{Url: cmp.Or(f.Webhook, old.GetUrl()), Format: cmp.Or(f.Format.Value, old.GetFormat())}
		subscription.Channel, fields = &adminv1.Subscription_Webhook{Webhook: webhook}, append(fields, "webhook")
	}

	if len(f.Kind) > 0 {
		kinds := list.Map(f.Kind, func(kind arg.Enum[adminv1.AlertKind]) adminv1.AlertKind { return kind.Value })
		subscription.Kinds, fields = list.Distinct(kinds), append(fields, "kinds")
	}

	if len(f.Label) > 0 {
		subscription.DeviceLabels, fields = f.Label, append(fields, "device_labels")
	}

	if f.Language.Value != 0 {
		subscription.Language, fields = f.Language.Value, append(fields, "language")
	}

	return fields, nil
}

// languageArg also takes a language's code.
type languageArg struct {
	arg.Enum[notificationv1.Language]
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *languageArg) UnmarshalText(text []byte) error {
	names := map[string]string{"en": "english", "tr": "turkish"}

	return l.Enum.UnmarshalText([]byte(cmp.Or(names[strings.ToLower(string(text))], string(text))))
}

// nameSubscriptionFlags puts the flags in place of the fields that a refusal names.
func nameSubscriptionFlags(err error) error {
	if len(client.Violations(err)) == 0 {
		return err
	}

	return errors.New(strings.NewReplacer(
		"subscription.name", "name", "subscription.mail.addresses", "--mail", "subscription.mail", "--mail",
		"subscription.webhook.url", "--webhook", "subscription.device_labels", "--label", "rotate_secret", "--rotate-secret",
	).Replace(err.Error()))
}

type subscriptionCreateCommand struct {
	Name string `arg:"" help:"What to call the subscription."`

	subscriptionFlags
	remote.RequestFlags
}

func (*subscriptionCreateCommand) Help() string {
	return `For a webhook, standard output holds its secret and nothing else, so a script can capture it. For example:

    dakik subscription create north --mail ayse@example.org --label farm=north --language tr
    SECRET=$(dakik subscription create tickets --webhook https://tickets.example.org/dakik --kind run-lost)`
}

func (c *subscriptionCreateCommand) Run(ctx context.Context, server *remote.Server) error {
	subscription := &adminv1.Subscription{Name: c.Name}
	if _, err := c.apply(subscription); err != nil {
		return exit.Usage(err)
	}

	if subscription.GetChannel() == nil {
		return exit.Usage(errors.New("give --mail or --webhook (see --help)"))
	}

	response, err := remote.Call(ctx, server, server.Admin.CreateSubscription,
		&adminv1.CreateSubscriptionRequest{Subscription: subscription, ValidateOnly: c.DryRun, RequestId: c.RequestIDOrRandom()})
	if err != nil {
		return nameSubscriptionFlags(err)
	}

	created := response.GetSubscription()

	if !c.DryRun && created.GetWebhook() != nil && response.GetSecret() == "" {
		server.Note("An earlier request made subscription %d, and got its secret. For a new one: dakik subscription update %[1]d --rotate-secret",
			created.GetId())

		return server.Show(response, nil)
	}

	return showSubscription(server, response, c.DryRun)
}

type subscriptionUpdateCommand struct {
	subscriptionRef
	subscriptionFlags

	Name         string   `placeholder:"NAME" help:"A new name."`
	Clear        []string `placeholder:"FIELD" enum:"kinds, labels" help:"Filters to take off, before other flags apply: ${enum}."`
	RotateSecret bool     `help:"Give the webhook a new secret, and print it this once."`
	Etag         string   `placeholder:"ETAG" help:"Go ahead only if the subscription still has this etag."`
}

func (*subscriptionUpdateCommand) Help() string {
	return `--mail, --kind and --label each replace the whole list. Whatever is not named stays as it is.`
}

func (c *subscriptionUpdateCommand) Run(ctx context.Context, server *remote.Server) error {
	// A webhook's URL and format build on each other. The etag then keeps out a change made in between.
	subscription, err := c.find(ctx, server)
	if err != nil {
		return err
	}

	mask := &fieldmaskpb.FieldMask{}

	if slices.Contains(c.Clear, "kinds") {
		subscription.Kinds, mask.Paths = nil, append(mask.Paths, "kinds")
	}

	if slices.Contains(c.Clear, "labels") {
		subscription.DeviceLabels, mask.Paths = nil, append(mask.Paths, "device_labels")
	}

	if c.Name != "" {
		subscription.Name, mask.Paths = c.Name, append(mask.Paths, "name")
	}

	fields, err := c.apply(subscription)
	if err != nil {
		return err
	}

	mask.Paths = append(mask.Paths, fields...)
	if mask.Normalize(); len(mask.GetPaths()) == 0 && !c.RotateSecret {
		return errors.New("give at least one flag that changes the subscription (see --help)")
	}

	response, err := remote.Call(ctx, server, server.Admin.UpdateSubscription, &adminv1.UpdateSubscriptionRequest{
		Subscription: subscription, UpdateMask: mask, Etag: cmp.Or(c.Etag, subscription.GetEtag()), ValidateOnly: c.DryRun, RotateSecret: c.RotateSecret,
	})
	if err != nil {
		return nameSubscriptionFlags(err)
	}

	return showSubscription(server, response, c.DryRun)
}

type subscriptionResponse interface {
	proto.Message
	GetSubscription() *adminv1.Subscription
	GetSecret() string
}

// showSubscription prints a new secret alone, as key create does.
func showSubscription(server *remote.Server, response subscriptionResponse, dryRun bool) error {
	subscription := response.GetSubscription()

	if server.NoteDryRun(dryRun); dryRun || response.GetSecret() == "" {
		return server.Show(response, subscriptionDetails(subscription))
	}

	server.Note("Subscription %d (%s) posts to %s. Keep its secret, which verifies the signatures: it is not shown again.",
		subscription.GetId(), subscription.GetName(), channelText(subscription))

	return server.Show(response, output.Table{{response.GetSecret()}})
}
