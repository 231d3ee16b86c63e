package notification

import (
	"cmp"
	"context"

	"github.com/dakik-dev/dakik/ent/approver"
	"github.com/dakik-dev/dakik/ent/mailsettings"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/exclusion"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/notification/render"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// PreviewMail renders the greeting.
func (s *Service) PreviewMail(ctx context.Context, request *notificationv1.PreviewMailRequest) (*notificationv1.PreviewMailResponse, error) {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	if request.GetRecipientId() == 0 {
		greeting, to, err := s.loadDraft(ctx, current, request.GetDraft())
		if err != nil {
			return nil, err
		}

		return &notificationv1.PreviewMailResponse{Mail: greeting.Preview(to, current.today(), s.sampleOptOutURL(current))}, nil
	}

	row, err := findRecipient(ctx, s.db.Client, request.GetRecipientId())
	if err != nil {
		return nil, err
	}

	greeting, err := s.greetingOfDay(ctx, row.Edges.Day)
	if err != nil {
		return nil, err
	}

	return &notificationv1.PreviewMailResponse{Mail: greeting.Preview(personOf(row), row.Edges.Day.Date, s.sampleOptOutURL(current))}, nil
}

// SendTestMail sends one greeting now.
func (s *Service) SendTestMail(
	ctx context.Context, request *notificationv1.SendTestMailRequest,
) (*notificationv1.SendTestMailResponse, error) {
	address, err := parseEmailField(request.GetEmail())
	if err != nil {
		return nil, err
	}

	session, err := s.newSession()
	if err != nil {
		return nil, err
	}
	defer session.Close()

	message, err := s.testMessage(ctx, request.GetDraft(), address)
	if err != nil {
		return nil, err
	}

	err = s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		if err := checkTestRecipient(ctx, tx, current, address); err != nil {
			return err
		}

		return audit.Record(ctx, tx, current.now, "SendTestMail",
			audit.Change{Resource: settingsResource, After: &notificationv1.SendTestMailResponse{MessageId: message.MessageID}})
	})
	if err != nil {
		return nil, err
	}

	const reason = apiv1.ErrorReason_ERROR_REASON_MAIL_NOT_ACCEPTED

	receipt, err := s.sendUnclaimed(ctx, session, "test", message)

	switch reply := mail.OneLine(receipt.Reply, maxReplyLength); {
	case err != nil:
		return nil, apierror.New(reason, "the test mail could not be sent: %v", err)
	case receipt.Outcome == mail.Unanswered:
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_MAIL_OUTCOME_UNKNOWN, "the test mail may or may not have gone: %s", reply)
	case receipt.Outcome != mail.Accepted:
		return nil, apierror.New(reason, "the test mail was not accepted: %s", reply)
	default:
		return &notificationv1.SendTestMailResponse{MessageId: message.MessageID, Reply: reply, DryRun: s.setup.DryRun}, nil
	}
}

// checkTestRecipient keeps a test from being a way round the exclusion rules.
func checkTestRecipient(ctx context.Context, tx *postgres.Tx, current settings, address string) error {
	if isApprover, err := tx.Approver.Query().Where(approver.Email(address)).Exist(ctx); err != nil || isApprover {
		return err
	}

	blocked, err := isBlocked(ctx, tx.Client, address)
	if err != nil {
		return err
	}

	rules := exclusion.Rules{Blocklist: map[string]bool{address: blocked}, AllowedDomains: current.AllowedDomains}

	reason := rules.ForAddress(address)
	if reason == exclusion.None {
		return nil
	}

	const invalid = apiv1.ErrorReason_ERROR_REASON_INVALID_ADDRESS

	if reason == exclusion.Blocklisted {
		return apierror.Field(invalid, "email", "%s is on the blocklist", address).Because(apiv1.ErrorCause_ERROR_CAUSE_TEST_ADDRESS_BLOCKED)
	}

	return apierror.Field(invalid, "email", "%s is neither an approver nor in an allowed domain", address).
		Because(apiv1.ErrorCause_ERROR_CAUSE_TEST_ADDRESS_EXTERNAL)
}

// sampleOptOutURL changes nothing, so that whoever reads a preview or a test cannot opt out the person whom it greets.
func (s *Service) sampleOptOutURL(current settings) string {
	return s.optOutURL(current, "")
}

func (s *Service) testMessage(ctx context.Context, draft *notificationv1.Draft, address string) (mail.Message, error) {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return mail.Message{}, err
	}

	greeting, to, err := s.loadDraft(ctx, current, draft)
	if err != nil {
		return mail.Message{}, err
	}

	message := s.messageWithLink(greeting, to, current.today(), s.sampleOptOutURL(current))
	message.To, message.Subject = mail.Address{Address: address}, greeting.TestPrefix()+" "+message.Subject

	return message, nil
}

// loadDraft returns a draft's greeting, and whom it greets.
func (s *Service) loadDraft(ctx context.Context, current settings, draft *notificationv1.Draft) (*render.Greeting, person.Person, error) {
	source, err := decodeDraft(current, draft)
	if err := cmp.Or(err, render.CheckMergeFields(current.greeting(), source)); err != nil {
		return nil, person.Person{}, apierror.Under("draft", err)
	}

	greeting, err := s.loadGreeting(ctx, source)
	if err != nil {
		return nil, person.Person{}, apierror.Under("draft", err)
	}

	to := greeting.SamplePerson()
	if given := draft.GetPerson(); given != nil {
		to = person.Person{Name: given.GetName(), Email: given.GetEmail(), Title: given.GetTitle(), Unit: given.GetUnit()}.Sanitize()
	}

	return greeting, to, nil
}

// decodeDraft takes from the settings whatever the draft leaves out.
func decodeDraft(current settings, draft *notificationv1.Draft) (source column.Greeting, err error) {
	if source = current.greeting(); draft == nil {
		return source, nil
	}

	source.Language = string(cmp.Or(languages.Decode(draft.GetLanguage()), current.Language))
	source.Subject, source.Body = cmp.Or(draft.GetSubjectTemplate(), source.Subject), cmp.Or(draft.GetBodyTemplate(), source.Body)
	source.Markdown = cmp.Or(bodyFormats.Decode(draft.GetBodyFormat()), current.BodyFormat) == mailsettings.BodyFormatMarkdown

	if draft.SenderName != nil {
		source.SenderName = mail.OneLine(draft.GetSenderName(), person.MaxFieldLength)
	}

	if draft.ReplyTo != nil {
		source.ReplyTo, err = decodeReplyTo(draft.GetReplyTo())
	}

	return source, err
}
