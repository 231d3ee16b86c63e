package app

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification"
)

// traceMail gives each mail two spans: the wait for a connection and the rate limit, and the sending.
func traceMail(setup notification.Setup, traces trace.TracerProvider) notification.Setup {
	if traces != nil && setup.Mailer != nil {
		setup.Mailer = tracedMailer{mailer: setup.Mailer, tracer: traces.Tracer("github.com/dakik-dev/dakik/internal/notification")}
	}

	return setup
}

type tracedMailer struct {
	mailer mail.Mailer
	tracer trace.Tracer
}

func (m tracedMailer) Session() mail.Session {
	return tracedSession{Session: m.mailer.Session(), tracer: m.tracer}
}

type tracedSession struct {
	mail.Session

	tracer trace.Tracer
}

func (s tracedSession) Ready(ctx context.Context) error {
	ctx, span := s.tracer.Start(ctx, "mail ready")
	defer span.End()

	err := s.Session.Ready(ctx)
	if err != nil {
		span.SetStatus(codes.Error, "")
	}

	return err
}

func (s tracedSession) Send(ctx context.Context, message mail.Message) mail.Receipt {
	ctx, span := s.tracer.Start(ctx, "mail send", trace.WithSpanKind(trace.SpanKindClient))
	defer span.End()

	receipt := s.Session.Send(ctx, message)
	span.SetAttributes(attribute.String("dakik.mail.outcome", string(receipt.Outcome)))

	if receipt.Outcome != mail.Accepted {
		span.SetStatus(codes.Error, "")
	}

	return receipt
}
