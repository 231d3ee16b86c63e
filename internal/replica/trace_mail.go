package replica

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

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
	mailer notification.Mailer
	tracer trace.Tracer
}

func (m tracedMailer) Line() notification.Line {
	return tracedLine{Line: m.mailer.Line(), tracer: m.tracer}
}

type tracedLine struct {
	notification.Line

	tracer trace.Tracer
}

func (l tracedLine) Ready(ctx context.Context) error {
	ctx, span := l.tracer.Start(ctx, "mail ready")
	defer span.End()

	err := l.Line.Ready(ctx)
	if err != nil {
		span.SetStatus(codes.Error, "")
	}

	return err
}

func (l tracedLine) Send(ctx context.Context, message notification.Mail) notification.Receipt {
	ctx, span := l.tracer.Start(ctx, "mail send", trace.WithSpanKind(trace.SpanKindClient))
	defer span.End()

	receipt := l.Line.Send(ctx, message)
	span.SetAttributes(attribute.String("dakik.mail.outcome", string(receipt.Outcome)))

	if receipt.Outcome != notification.Accepted {
		span.SetStatus(codes.Error, "")
	}

	return receipt
}
