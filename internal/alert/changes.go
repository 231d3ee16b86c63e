package alert

import (
	"cmp"
	"context"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/ent"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/list"
)

// maxChangedAlerts bounds a message, however long its receiver was away.
const maxChangedAlerts = 20

// Changes are what an audience is to be told of a stretch of the event log.
type Changes struct {
	// Events has one for each alert, in order, or two if it both opened and resolved.
	Events []*adminv1.AlertEvent
	// Through is where the stretch ends, and More says that it was cut short.
	Through int64
	More    bool
}

// stretch is the events of one alert, merged.
type stretch struct {
	first, merged *adminv1.AlertEvent
}

// Changes merges the events after one position, through another or eventlog.End. If they have been purged, it fails with
// ERROR_REASON_CURSOR_OUT_OF_RANGE.
func (s *Service) Changes(ctx context.Context, audience cause.Audience, after, through int64) (Changes, error) {
	stretches, changes, err := s.readStretches(ctx, audience, after, through)
	if err != nil {
		return changes, err
	}

	for _, each := range stretches {
		event, err := s.eventWithin(ctx, audience, each.merged)
		if err != nil {
			return changes, err
		}

		if event == nil {
			continue
		}

		// As many resolved as were added, and none is left: so none was open before either.
		if event.GetType() == cause.EventResolved && event.GetAddedCount() == event.GetResolvedCount() {
			changes.Events = append(changes.Events, splitOffOpening(event, each.first))
		}

		changes.Events = append(changes.Events, event)
	}

	slices.SortFunc(changes.Events, func(a, b *adminv1.AlertEvent) int { return cmp.Compare(a.GetCursor(), b.GetCursor()) })
	changes.Events = list.Map(changes.Events, func(event *adminv1.AlertEvent) *adminv1.AlertEvent { return describeEvent(event, audience.Language) })

	return changes, nil
}

func (s *Service) readStretches(ctx context.Context, audience cause.Audience, after, through int64) (map[int64]stretch, Changes, error) {
	stretches := map[int64]stretch{}

	for {
		events, reached, err := eventlog.ReadDomain[*adminv1.AlertEvent](ctx, s.events, eventDomain, after, through)
		if err != nil || len(events) == 0 {
			return stretches, Changes{Through: reached}, err
		}

		for _, event := range events {
			switch so, has := stretches[event.GetAlert().GetId()]; {
			case !audience.Sees(cause.Enum.Decode(event.GetAlert().GetCause())):
			case has:
				stretches[event.GetAlert().GetId()] = stretch{first: so.first, merged: merge(so.merged, event)}
			case len(stretches) == maxChangedAlerts:
				return stretches, Changes{Through: event.GetCursor() - 1, More: true}, nil
			default:
				stretches[event.GetAlert().GetId()] = stretch{first: event, merged: event}
			}
		}

		after = reached
	}
}

// merge returns one event for two of the same alert.
func merge(earlier, later *adminv1.AlertEvent) *adminv1.AlertEvent {
	newest := func(newer, older []*adminv1.AlertItem) []*adminv1.AlertItem {
		return slices.Concat(newer, older)[:min(len(newer)+len(older), maxExamples)]
	}

	merged := &adminv1.AlertEvent{
		Cursor: later.GetCursor(), Type: later.GetType(), ProducedAt: later.GetProducedAt(),
		Alert: later.GetAlert(), PreviousRevision: earlier.GetPreviousRevision(),
		AddedCount: earlier.GetAddedCount() + later.GetAddedCount(), Added: newest(later.GetAdded(), earlier.GetAdded()),
		ResolvedCount: earlier.GetResolvedCount() + later.GetResolvedCount(), Resolved: newest(later.GetResolved(), earlier.GetResolved()),
	}
	if later.GetType() == cause.EventUpdated {
		merged.Type = earlier.GetType()
	}

	return merged
}

// splitOffOpening takes the additions out of an event in which an alert both opened and resolved, and returns them as its opening.
func splitOffOpening(event, first *adminv1.AlertEvent) *adminv1.AlertEvent {
	opened := proto.CloneOf(event.GetAlert())
	opened.Count, opened.Examples, opened.ResolvedAt, opened.AcknowledgedBy = event.GetAddedCount(), event.GetAdded(), nil, ""

	opening := &adminv1.AlertEvent{
		Cursor: first.GetCursor(), Type: cause.EventOpened, ProducedAt: first.GetProducedAt(), Alert: opened,
		PreviousRevision: event.GetPreviousRevision(), AddedCount: event.GetAddedCount(), Added: event.GetAdded(),
	}
	event.AddedCount, event.Added = 0, nil

	return opening
}

// Snapshot is Changes for an audience whose events have been purged: an opening for each alert that is open.
func (s *Service) Snapshot(ctx context.Context, audience cause.Audience) (Changes, error) {
	// The position comes first, so that what changes meanwhile is told twice rather than never.
	span, err := s.events.Span(ctx)
	if err != nil {
		return Changes{}, err
	}

	var rows []*ent.Alert

	for _, c := range audience.Causes {
		open, err := s.findAlerts(ctx, []cause.Cause{c}, audience.ScopeOf(c), adminv1.AlertState_ALERT_STATE_OPEN, math.MaxInt64, maxAlertsOfCause+1)
		if err != nil {
			return Changes{}, err
		}

		rows = append(rows, open...)
	}

	slices.SortFunc(rows, func(a, b *ent.Alert) int { return cmp.Compare(a.ID, b.ID) })

	encode, err := s.encoder(ctx, audience, rows...)

	return Changes{Through: span.Head, Events: list.Map(rows, func(row *ent.Alert) *adminv1.AlertEvent {
		open := encode(row)

		return &adminv1.AlertEvent{
			Cursor: span.Head, Type: cause.EventOpened, ProducedAt: open.GetOpenedAt(), Alert: open, AddedCount: open.GetCount(), Added: open.GetExamples(),
		}
	})}, err
}
