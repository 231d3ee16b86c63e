package demo

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/dakik-dev/dakik/client"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/gen/dakik/notification/v1/notificationv1connect"
)

const greeting = `![The farm's logo](logo)

# Happy birthday!

Dear **{{.Name}}**,

All of us{{if .Unit}} in {{.Unit}}{{end}} wish you a healthy and happy year.`

// countLine matches the lines of an approval mail that give its counts.
var countLine = regexp.MustCompile(`(?m)^[\pL ]+: \d+\b`)

// mailScenario sets the daily mail up, approves it, and watches the mailbox.
type mailScenario struct {
	admin, approver notificationv1connect.NotificationServiceClient
	printer         *printer
	mailbox         *mailbox
	visited         func(context.Context) (bool, error)
	// printed is how many mails have been printed.
	printed int
}

// runMail is the scenario of one day's mail.
func (e environment) runMail(ctx context.Context) error {
	admin, err := e.dialAs(ctx, "demo mail admin", apiv1.Role_ROLE_MAIL_ADMIN)
	if err != nil {
		return err
	}

	approver, err := e.dialAs(ctx, "demo approver", apiv1.Role_ROLE_APPROVER)
	if err != nil {
		return err
	}

	scenario := &mailScenario{
		admin: admin.Notification, approver: approver.Notification, printer: e.printer, mailbox: e.mailbox, visited: e.visited,
	}

	// The first delay fits the scenario into a gap of the devices' own. The second gives a visitor time to come and approve.
	delay := func(ctx context.Context) error { return sleep(ctx, 2*readingDelay) }
	waitForVisitor := func(ctx context.Context) error { return sleep(ctx, 13*readingDelay) }
	steps := sequence(delay, scenario.enable, scenario.review, waitForVisitor, scenario.approve, scenario.summarize)

	if err := sequence(e.tolerateVisitor("daily-mail", steps), scenario.followMailbox)(ctx); err != nil {
		return fmt.Errorf("daily mail: %w", err)
	}

	return nil
}

func (p *mailScenario) enable(ctx context.Context) error {
	if _, err := p.admin.AddApprover(ctx, &notificationv1.AddApproverRequest{Email: approverAddress}); err != nil {
		return fmt.Errorf("add the approver: %w", err)
	}

	if _, err := p.admin.AddToBlocklist(ctx, &notificationv1.AddToBlocklistRequest{Email: blockedAddress, Note: "wants no greeting"}); err != nil {
		return fmt.Errorf("block an address: %w", err)
	}

	logo, err := drawLogo()
	if err != nil {
		return fmt.Errorf("draw the logo: %w", err)
	}

	if _, err := p.admin.UploadImage(ctx, &notificationv1.UploadImageRequest{Name: "logo", Content: logo}); err != nil {
		return fmt.Errorf("upload the logo: %w", err)
	}

	updated, err := p.admin.UpdateSettings(ctx, &notificationv1.UpdateSettingsRequest{Settings: &notificationv1.Settings{
		Enabled:          new(true),
		ApprovalTime:     "09:00",
		NotificationTime: "10:00",
		Timezone:         zoneAtNoon(time.Now()),
		AllowedDomains:   []string{mailDomain},
		Language:         notificationv1.Language_LANGUAGE_ENGLISH,
		BodyFormat:       notificationv1.BodyFormat_BODY_FORMAT_MARKDOWN,
		BodyTemplate:     greeting,
		ReplyTo:          approverAddress,
	}})
	if err != nil {
		return fmt.Errorf("enable it: %w", err)
	}

	settings := updated.GetSettings()
	p.printer.print(mailLine("enabled", "ask at %s, send at %s, in %s, where it is past noon",
		settings.GetApprovalTime(), settings.GetNotificationTime(), settings.GetTimezone()))

	return nil
}

// zoneAtNoon names a zone in which both times have passed and midnight is far off. Etc zones count westwards.
func zoneAtNoon(now time.Time) string {
	return fmt.Sprintf("Etc/GMT%+d", now.UTC().Hour()-12)
}

func (p *mailScenario) review(ctx context.Context) error {
	day, err := p.awaitDay(ctx, func(day *notificationv1.Run) bool { return day != nil })
	if err != nil {
		return err
	}

	return p.printRecipients(ctx, day, notificationv1.RecipientStatus_RECIPIENT_STATUS_EXCLUDED)
}

func (p *mailScenario) approve(ctx context.Context) error {
	today, err := p.approver.GetRun(ctx, &notificationv1.GetRunRequest{})
	if err != nil {
		return fmt.Errorf("get today: %w", err)
	}

	visited, err := p.visited(ctx)
	if err != nil {
		return err
	}

	if visited && today.GetRun().GetStatus() == notificationv1.RunStatus_RUN_STATUS_PENDING_APPROVAL {
		p.printer.print(mailLine("waits", "for the visitor to approve it in the panel"))

		return nil
	}

	approved, err := p.approver.ApproveRun(ctx, &notificationv1.ApproveRunRequest{Date: today.GetRun().GetDate()})

	switch day := approved.GetRun(); {
	case client.Reason(err) == apiv1.ErrorReason_ERROR_REASON_ALREADY_DECIDED:
		p.printer.print(mailLine("decided", "a visitor was quicker than the approver"))
	case err != nil:
		return fmt.Errorf("approve today: %w", err)
	default:
		p.printer.print(mailLine("approved", "%s, by %s", day.GetDate(), day.GetApprovedBy()))
	}

	return nil
}

func (p *mailScenario) summarize(ctx context.Context) error {
	day, err := p.awaitDay(ctx, func(day *notificationv1.Run) bool { return day.GetSentAt() != nil })
	if err != nil {
		return err
	}

	if err := p.printRecipients(ctx, day, notificationv1.RecipientStatus_RECIPIENT_STATUS_REJECTED); err != nil {
		return err
	}

	counts := day.GetCounts()
	p.printer.print(mailLine("finished", "%d people: %d sent, %d rejected, %d unknown, %d excluded",
		counts.GetTotal(), counts.GetSent(), counts.GetRejected(), counts.GetUnknown(), counts.GetExcluded()))

	return nil
}

// followMailbox prints the mail that a visitor causes.
func (p *mailScenario) followMailbox(ctx context.Context) error {
	for sleep(ctx, pollInterval) == nil {
		p.printNewMail()
	}

	return ctx.Err()
}

// awaitDay prints the mail that arrives until today, which is nil before it is prepared, is as wanted.
func (p *mailScenario) awaitDay(ctx context.Context, wanted func(*notificationv1.Run) bool) (*notificationv1.Run, error) {
	for sleep(ctx, pollInterval) == nil {
		today, err := p.approver.GetRun(ctx, &notificationv1.GetRunRequest{})
		if err != nil && client.Reason(err) != apiv1.ErrorReason_ERROR_REASON_NOT_FOUND {
			return nil, fmt.Errorf("get today: %w", err)
		}

		// The mailbox is read second, so that it has every mail that the day speaks of.
		p.printNewMail()

		if wanted(today.GetRun()) {
			return today.GetRun(), nil
		}
	}

	return nil, ctx.Err()
}

func (p *mailScenario) printNewMail() {
	for _, arrived := range p.mailbox.all()[p.printed:] {
		entry := mailLine("received", "%s: %q", arrived.To, arrived.Subject)

		if counts := countLine.FindAllString(arrived.Text, -1); counts != nil {
			entry.detail += "; " + strings.Join(counts, ", ")
		}

		p.printer.print(entry)
		p.printed++
	}
}

// printRecipients says why each person of that status gets no mail.
func (p *mailScenario) printRecipients(ctx context.Context, day *notificationv1.Run, status notificationv1.RecipientStatus) error {
	listed, err := p.approver.ListRecipients(ctx, &notificationv1.ListRecipientsRequest{Date: day.GetDate(), Status: status})
	if err != nil {
		return fmt.Errorf("list the recipients: %w", err)
	}

	for _, person := range listed.GetRecipients() {
		why := person.GetReply()
		if status == notificationv1.RecipientStatus_RECIPIENT_STATUS_EXCLUDED {
			why = enumText(person.GetExclusionReason(), "EXCLUSION_REASON_")
		}

		p.printer.print(mailLine(enumText(status, "RECIPIENT_STATUS_"), "%s: %s", person.GetName(), why))
	}

	return nil
}

func mailLine(verb, format string, arguments ...any) line {
	return line{"daily-mail", verb, fmt.Sprintf(format, arguments...)}
}

func enumText(value fmt.Stringer, prefix string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(value.String(), prefix), "_", " "))
}
