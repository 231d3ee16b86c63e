package notification

import (
	"cmp"
	"context"

	"github.com/dakik-dev/dakik/ent/approver"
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
	if request.GetRecipientId() == 0 {
		current, err := s.loadSettings(ctx, s.db.Client)
		if err != nil {
			return nil, err
		}

		content, _, err := renderDraft(current, request.GetDraft())

		return &notificationv1.PreviewMailResponse{Mail: content}, err
	}

	row, err := findRecipient(ctx, s.db.Client, request.GetRecipientId())
	if err != nil {
		return nil, err
	}

	greeting, err := s.greetingOfDay(ctx, row.Edges.Day)
	if err != nil {
		return nil, err
	}

	return &notificationv1.PreviewMailResponse{Mail: greeting.Render(personOf(row), row.Edges.Day.Date)}, nil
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

	var message mail.Message

	err = s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		content, greeting, err := renderDraft(current, request.GetDraft())
		if err != nil {
			return err
		}

		if err := checkTestRecipient(ctx, tx, current, address); err != nil {
			return err
		}

		message = s.newMessage(content, mail.Address{Address: address})
		message.Subject = greeting.TestPrefix() + " " + message.Subject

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
		return apierror.Field(invalid, "email", "%s is on the blocklist", address)
	}

	return apierror.Field(invalid, "email", "%s is neither an approver nor in an allowed domain", address)
}

// renderDraft takes from the settings whatever the draft leaves out.
func renderDraft(current settings, draft *notificationv1.Draft) (*notificationv1.Mail, *render.Greeting, error) {
	greeting, err := render.ParseGreeting(column.Greeting{
		Language: string(cmp.Or(languages.Decode(draft.GetLanguage()), current.Language)),
		Subject:  cmp.Or(draft.GetSubjectTemplate(), current.SubjectTemplate),
		Body:     cmp.Or(draft.GetBodyTemplate(), current.BodyTemplate),
	})
	if err != nil {
		return nil, nil, apierror.Under("draft", err)
	}

	to := greeting.SamplePerson()
	if given := draft.GetPerson(); given != nil {
		to = person.Person{Name: given.GetName(), Email: given.GetEmail(), Title: given.GetTitle(), Unit: given.GetUnit()}.Sanitize()
	}

	return greeting.Render(to, current.today()), greeting, nil
}
