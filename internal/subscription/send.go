package subscription

import (
	"context"
	"errors"
	"time"

	"github.com/dakik-dev/dakik/ent"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/subscription/message"
	"github.com/dakik-dev/dakik/internal/subscription/webhook"
)

// mailTimeout starts once the mail server has been connected to.
const mailTimeout = time.Minute

// maxRefusals is how often a message is tried whole. After that it is made brief, or it would hold back all that follow it.
const maxRefusals = 3

var errNoMailServer = errors.New("a subscription by mail needs a mail server; start the server with --smtp-url and --mail-from")

// envelope is one message to one receiver.
type envelope struct {
	id           string
	subscription *ent.Subscription
	address      string
	// events is empty for a test.
	events []*adminv1.AlertEvent
	at     time.Time
	// refusals counts the tries whose content may have been the reason that they failed.
	refusals int
}

// refusedError is a failure that the same content would meet again.
type refusedError struct{ error }

// send tries once. Its error has no URL, no address and nothing that the receiver wrote.
func (s *Service) send(ctx context.Context, e envelope) (err error) {
	content := message.Message{
		Subscription: e.subscription.Name, Language: languages.Encode(e.subscription.Language), PanelURL: s.config.PublicURL, Events: e.events, At: e.at,
	}

	if e.refusals >= maxRefusals {
		content = content.Brief()
	}

	channel, sendBy := "mail", s.mail
	if isWebhook(e.subscription) {
		channel, sendBy = "webhook", s.post
	}

	outcome := "delivered"
	if err = sendBy(ctx, e, content); err != nil {
		outcome = "failed"
	}

	s.attempts.WithLabelValues(channel, outcome).Inc()

	return err
}

func (s *Service) post(ctx context.Context, e envelope, content message.Message) (err error) {
	request := webhook.Request{URL: e.subscription.URL, Secret: e.subscription.Secret, ID: e.id, At: s.now()}

	if formats.Encode(e.subscription.Format) == adminv1.WebhookFormat_WEBHOOK_FORMAT_TEXT {
		request.Body, err = content.Chat(request.URL)
	} else {
		request.Body, err = content.JSON()
	}

	if err != nil {
		return err
	}

	err = s.webhooks.Post(ctx, request)
	if status, answered := errors.AsType[webhook.StatusError](err); answered && status.MayBeContent() {
		return refusedError{err}
	}

	return err
}

// mail takes a mail that went unanswered for a failure: an alert had better come twice than never.
func (s *Service) mail(ctx context.Context, e envelope, content message.Message) error {
	if s.config.Mailer == nil {
		return errNoMailServer
	}

	letter, err := content.Mail()
	if err != nil {
		return err
	}

	letter.From, letter.To, letter.MessageID = s.config.From, mail.Address{Address: e.address}, mail.MessageID(e.id, s.config.From)

	session := s.config.Mailer.Session()
	defer session.Close()

	if err := session.Ready(ctx); err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(ctx, mailTimeout)
	defer cancel()

	switch receipt := session.Send(ctx, letter); {
	case receipt.Outcome == mail.Accepted:
		return nil
	case receipt.Permanent:
		return refusedError{errors.New(receipt.Cause)}
	default:
		return errors.New(receipt.Cause)
	}
}
