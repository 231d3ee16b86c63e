package notification

import (
	"context"
	"crypto/rand"
	"time"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/render"
)

// gracePeriod lets a mail that is on its way finish when its replica stops leading, rather than end as unknown.
const gracePeriod = 2 * time.Second

// sendUnclaimed is for the mails that may repeat: the approval mail, a test and a sign-in link.
func (s *Service) sendUnclaimed(ctx context.Context, session mail.Session, kind string, message mail.Message) (mail.Receipt, error) {
	if err := session.Ready(ctx); err != nil {
		return mail.Receipt{}, err
	}

	ctx, cancel := context.WithTimeout(ctx, s.setup.SendTimeout)
	defer cancel()

	return s.send(ctx, session, kind, message), nil
}

func (s *Service) send(ctx context.Context, session mail.Session, kind string, message mail.Message) mail.Receipt {
	receipt := session.Send(ctx, message)
	s.mails.WithLabelValues(kind, string(receipt.Outcome)).Inc()

	return receipt
}

func (s *Service) newSession() (mail.Session, error) {
	if s.setup.Mailer == nil {
		return nil, prerequisiteError(notificationv1.Prerequisite_PREREQUISITE_MAIL_SERVER)
	}

	return s.setup.Mailer.Session(), nil
}

// newMessage gives a rendered mail its addresses and a new Message-ID.
func (s *Service) newMessage(content *notificationv1.Mail, to mail.Address) mail.Message {
	return mail.Message{
		From:      s.setup.From,
		To:        to,
		MessageID: s.newMessageID(),
		Date:      s.now(),
		Subject:   content.GetSubject(),
		Text:      content.GetText(),
		HTML:      content.GetHtml(),
	}
}

func (s *Service) newMessageID() string {
	return mail.MessageID(rand.Text(), s.setup.From)
}

// withGracePeriod returns a context that ends gracePeriod after ctx does.
func withGracePeriod(ctx context.Context) (context.Context, context.CancelFunc) {
	graceful, cancel := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, func() { time.AfterFunc(gracePeriod, cancel) })

	return graceful, func() {
		detach()
		cancel()
	}
}

func (s *Service) approverMails(current settings) render.ApproverMails {
	return render.ApproverMails{
		Language: string(current.Language), Zone: current.zone, Today: current.today(),
		NotificationTime: current.NotificationTime, PublicURL: s.publicURL,
	}
}
