package tracing

import (
	"context"
	"slices"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/dakik-dev/dakik/internal/list"
)

// allowedRPCAttributes are all that is let through of what otelconnect records.
var allowedRPCAttributes = []attribute.Key{"rpc.system.name", "rpc.method", "rpc.response.status_code", "error.type"}

// redactingExporter sends a span's name, times, outcome and known attributes. An error's text may quote an address or a
// payload, so neither a status's description nor an event ever leaves.
type redactingExporter struct{ sdktrace.SpanExporter }

func (e redactingExporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	return e.SpanExporter.ExportSpans(ctx, list.Map(spans, func(span sdktrace.ReadOnlySpan) sdktrace.ReadOnlySpan { return redactedSpan{span} }))
}

type redactedSpan struct{ sdktrace.ReadOnlySpan }

func (s redactedSpan) Status() sdktrace.Status {
	return sdktrace.Status{Code: s.ReadOnlySpan.Status().Code}
}

func (redactedSpan) Events() []sdktrace.Event { return nil }

func (s redactedSpan) Attributes() []attribute.KeyValue {
	return list.Filter(s.ReadOnlySpan.Attributes(), func(each attribute.KeyValue) bool {
		return strings.HasPrefix(string(each.Key), "dakik.") || slices.Contains(allowedRPCAttributes, each.Key)
	})
}
