package notification

import (
	"cmp"
	"context"

	"github.com/dakik-dev/dakik/ent/approver"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/mail"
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

	fixed, err := s.greetingOfDay(ctx, row.Edges.Day)
	if err != nil {
		return nil, err
	}

	return &notificationv1.PreviewMailResponse{Mail: fixed.render(personOf(row), row.Edges.Day.Date)}, nil
}

// SendTestMail sends one greeting now.
func (s *Service) SendTestMail(
	ctx context.Context, request *notificationv1.SendTestMailRequest,
) (*notificationv1.SendTestMailResponse, error) {
	address, err := requestedAddress(request.GetEmail())
	if err != nil {
		return nil, err
	}

	line, err := s.openLine()
	if err != nil {
		return nil, err
	}
	defer line.Close()

	var message mail.Message

	err = s.decide(ctx, func(tx *postgres.Tx, current settings) error {
		content, words, err := renderDraft(current, request.GetDraft())
		if err != nil {
			return err
		}

		if err := refuseStranger(ctx, tx, current, address); err != nil {
			return err
		}

		message = s.address(content, mail.Address{Address: address})
		message.Subject = words.testMark + " " + message.Subject

		return audit.Record(ctx, tx, current.now, "SendTestMail",
			audit.Change{Resource: settingsResource, After: &notificationv1.SendTestMailResponse{MessageId: message.MessageID}})
	})
	if err != nil {
		return nil, err
	}

	const reason = apiv1.ErrorReason_ERROR_REASON_MAIL_NOT_ACCEPTED

	receipt, err := s.sendUnclaimed(ctx, line, "test", message)

	switch reply := oneLine(receipt.Reply, maxReplyLength); {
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

// refuseStranger keeps a test from being a way round the rules.
func refuseStranger(ctx context.Context, tx *postgres.Tx, current settings, address string) error {
	if isApprover, err := tx.Approver.Query().Where(approver.Email(address)).Exist(ctx); err != nil || isApprover {
		return err
	}

	const reason = apiv1.ErrorReason_ERROR_REASON_INVALID_ADDRESS

	switch blocked, err := isBlocked(ctx, tx.Client, address); {
	case blocked:
		return apierror.Field(reason, "email", "%s is on the blocklist", address)
	case err == nil && !mail.InDomains(address, current.AllowedDomains):
		return apierror.Field(reason, "email", "%s is neither an approver nor in an allowed domain", address)
	default:
		return err
	}
}

func renderDraft(current settings, draft *notificationv1.Draft) (*notificationv1.Mail, *wording, error) {
	drafted, err := parseGreeting(greetingOf(
		cmp.Or(languages.Decode(draft.GetLanguage()), current.Language),
		cmp.Or(draft.GetSubjectTemplate(), current.SubjectTemplate),
		cmp.Or(draft.GetBodyTemplate(), current.BodyTemplate)))
	if err != nil {
		return nil, nil, apierror.Under("draft", err)
	}

	person := drafted.wording.placeholder
	if given := draft.GetPerson(); given != nil {
		person = Person{Name: given.GetName(), Email: given.GetEmail(), Title: given.GetTitle(), Unit: given.GetUnit()}.tidy()
	}

	return drafted.render(person, current.today()), drafted.wording, nil
}
