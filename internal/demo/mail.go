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

// countLine matches the lines of an approval mail that give its counts.
var countLine = regexp.MustCompile(`(?m)^[\pL ]+: \d+\b`)

// personnel is the department that sets the daily mail up, approves it, and watches the mailbox.
type personnel struct {
	admin, approver notificationv1connect.NotificationServiceClient
	narrator        *narrator
	mailbox         *mailbox
	visited         func(context.Context) (bool, error)
	// told is how many mails have been narrated.
	told int
}

// playMail is the story of one day's mail.
func (s stage) playMail(ctx context.Context) error {
	admin, err := s.dialAs(ctx, "demo mail admin", apiv1.Role_ROLE_MAIL_ADMIN)
	if err != nil {
		return err
	}

	approver, err := s.dialAs(ctx, "demo approver", apiv1.Role_ROLE_APPROVER)
	if err != nil {
		return err
	}

	people := &personnel{
		admin: admin.Notification, approver: approver.Notification, narrator: s.narrator, mailbox: s.mailbox, visited: s.visited,
	}

	// The first pause fits the story into a gap of the devices' own. The second gives a visitor time to come and approve.
	rest := func(ctx context.Context) error { return pause(ctx, 2*beat) }
	ponder := func(ctx context.Context) error { return pause(ctx, 13*beat) }
	story := inTurn(rest, people.enable, people.review, ponder, people.approve, people.account)

	if err := inTurn(s.yielding("daily-mail", story), people.keepReading)(ctx); err != nil {
		return fmt.Errorf("daily mail: %w", err)
	}

	return nil
}

func (p *personnel) enable(ctx context.Context) error {
	if _, err := p.admin.AddApprover(ctx, &notificationv1.AddApproverRequest{Email: approverAddress}); err != nil {
		return fmt.Errorf("add the approver: %w", err)
	}

	if _, err := p.admin.AddToBlocklist(ctx, &notificationv1.AddToBlocklistRequest{Email: blockedAddress, Note: "wants no greeting"}); err != nil {
		return fmt.Errorf("block an address: %w", err)
	}

	updated, err := p.admin.UpdateSettings(ctx, &notificationv1.UpdateSettingsRequest{Settings: &notificationv1.Settings{
		Enabled:          new(true),
		ApprovalTime:     "09:00",
		NotificationTime: "10:00",
		Timezone:         zoneAtNoon(time.Now()),
		AllowedDomains:   []string{officeDomain},
		Language:         notificationv1.Language_LANGUAGE_ENGLISH,
	}})
	if err != nil {
		return fmt.Errorf("enable it: %w", err)
	}

	settings := updated.GetSettings()
	p.narrator.say(aboutMail("enabled", "ask at %s, send at %s, in %s, where it is past noon",
		settings.GetApprovalTime(), settings.GetNotificationTime(), settings.GetTimezone()))

	return nil
}

// zoneAtNoon names a zone in which both times have passed and midnight is far off. Etc zones count westwards.
func zoneAtNoon(now time.Time) string {
	return fmt.Sprintf("Etc/GMT%+d", now.UTC().Hour()-12)
}

func (p *personnel) review(ctx context.Context) error {
	day, err := p.awaitDay(ctx, func(day *notificationv1.Run) bool { return day != nil })
	if err != nil {
		return err
	}

	return p.tellPeople(ctx, day, notificationv1.RecipientStatus_RECIPIENT_STATUS_EXCLUDED)
}

func (p *personnel) approve(ctx context.Context) error {
	today, err := p.approver.GetRun(ctx, &notificationv1.GetRunRequest{})
	if err != nil {
		return fmt.Errorf("get today: %w", err)
	}

	visited, err := p.visited(ctx)
	if err != nil {
		return err
	}

	if visited && today.GetRun().GetStatus() == notificationv1.RunStatus_RUN_STATUS_PENDING_APPROVAL {
		p.narrator.say(aboutMail("waits", "for the visitor to approve it in the panel"))

		return nil
	}

	approved, err := p.approver.ApproveRun(ctx, &notificationv1.ApproveRunRequest{Date: today.GetRun().GetDate()})

	switch day := approved.GetRun(); {
	case client.Reason(err) == apiv1.ErrorReason_ERROR_REASON_ALREADY_DECIDED:
		p.narrator.say(aboutMail("decided", "a visitor was quicker than the approver"))
	case err != nil:
		return fmt.Errorf("approve today: %w", err)
	default:
		p.narrator.say(aboutMail("approved", "%s, by %s", day.GetDate(), day.GetApprovedBy()))
	}

	return nil
}

func (p *personnel) account(ctx context.Context) error {
	day, err := p.awaitDay(ctx, func(day *notificationv1.Run) bool { return day.GetSentAt() != nil })
	if err != nil {
		return err
	}

	if err := p.tellPeople(ctx, day, notificationv1.RecipientStatus_RECIPIENT_STATUS_REJECTED); err != nil {
		return err
	}

	counts := day.GetCounts()
	p.narrator.say(aboutMail("finished", "%d people: %d sent, %d rejected, %d unknown, %d excluded",
		counts.GetTotal(), counts.GetSent(), counts.GetRejected(), counts.GetUnknown(), counts.GetExcluded()))

	return nil
}

// keepReading tells of the mail that a visitor causes.
func (p *personnel) keepReading(ctx context.Context) error {
	for pause(ctx, pollInterval) == nil {
		p.tellArrivals()
	}

	return ctx.Err()
}

// awaitDay narrates the mail that arrives until today, which is nil before it is prepared, is as wanted.
func (p *personnel) awaitDay(ctx context.Context, wanted func(*notificationv1.Run) bool) (*notificationv1.Run, error) {
	for pause(ctx, pollInterval) == nil {
		today, err := p.approver.GetRun(ctx, &notificationv1.GetRunRequest{})
		if err != nil && client.Reason(err) != apiv1.ErrorReason_ERROR_REASON_NOT_FOUND {
			return nil, fmt.Errorf("get today: %w", err)
		}

		// The mailbox is read second, so that it holds every mail that the day speaks of.
		p.tellArrivals()

		if wanted(today.GetRun()) {
			return today.GetRun(), nil
		}
	}

	return nil, ctx.Err()
}

func (p *personnel) tellArrivals() {
	for _, arrived := range p.mailbox.all()[p.told:] {
		told := aboutMail("received", "%s: %q", arrived.To, arrived.Subject)

		if counts := countLine.FindAllString(arrived.Text, -1); counts != nil {
			told.detail += "; " + strings.Join(counts, ", ")
		}

		p.narrator.say(told)
		p.told++
	}
}

// tellPeople says why each person of that status gets no mail.
func (p *personnel) tellPeople(ctx context.Context, day *notificationv1.Run, status notificationv1.RecipientStatus) error {
	listed, err := p.approver.ListRecipients(ctx, &notificationv1.ListRecipientsRequest{Date: day.GetDate(), Status: status})
	if err != nil {
		return fmt.Errorf("list the recipients: %w", err)
	}

	for _, person := range listed.GetRecipients() {
		why := person.GetReply()
		if status == notificationv1.RecipientStatus_RECIPIENT_STATUS_EXCLUDED {
			why = inWords(person.GetExclusionReason(), "EXCLUSION_REASON_")
		}

		p.narrator.say(aboutMail(inWords(status, "RECIPIENT_STATUS_"), "%s: %s", person.GetName(), why))
	}

	return nil
}

func aboutMail(verb, format string, arguments ...any) line {
	return line{"daily-mail", verb, fmt.Sprintf(format, arguments...)}
}

func inWords(value fmt.Stringer, prefix string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(value.String(), prefix), "_", " "))
}
