package scheduler

import (
	"context"

	"go.opentelemetry.io/otel/codes"
)

// beginSpan traces a pass. Most passes find nothing to do, so the span is ended, and thereby exported, only if the
// pass worked, failed, or began a span of its own.
func (s *scheduler) beginSpan(ctx context.Context, name string) (_ context.Context, end func(worked, failed bool)) {
	if s.Traces == nil {
		return ctx, func(bool, bool) {}
	}

	ctx, span := s.Traces.Tracer("github.com/dakik-dev/dakik/scheduler").Start(ctx, name)

	return ctx, func(worked, failed bool) {
		if failed {
			span.SetStatus(codes.Error, "")
		}

		if parent, recorded := span.(interface{ ChildSpanCount() int }); worked || failed || recorded && parent.ChildSpanCount() > 0 {
			span.End()
		}
	}
}
