package alert

import (
	"context"

	"github.com/dakik-dev/dakik/ent"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/eventlog"
)

// WatchAlerts sends the changes that the caller sees, from the request's cursor on, until ctx ends.
func (s *Service) WatchAlerts(ctx context.Context, request *adminv1.WatchAlertsRequest, send func(*adminv1.WatchAlertsResponse) error) error {
	cursor, err := s.events.Start(ctx, request.Cursor)
	if err != nil {
		return err
	}

	if err := send(&adminv1.WatchAlertsResponse{Cursor: cursor}); err != nil {
		return err
	}

	audience := audienceOf(ctx, request.GetLanguage())

	return eventlog.FollowDomain(ctx, s.events, eventDomain, cursor,
		func(events []*adminv1.AlertEvent) ([]*adminv1.AlertEvent, error) {
			return s.asSeenBy(ctx, audience, events)
		},
		func(events []*adminv1.AlertEvent, reached int64) error {
			return send(&adminv1.WatchAlertsResponse{Events: events, Cursor: reached})
		})
}

// asSeenBy returns those of the events that change something for the audience, in its words.
func (s *Service) asSeenBy(ctx context.Context, audience cause.Audience, events []*adminv1.AlertEvent) (seen []*adminv1.AlertEvent, err error) {
	for _, event := range events {
		if event, err = s.eventWithin(ctx, audience, event); err != nil {
			return nil, err
		}

		if event != nil {
			seen = append(seen, describeEvent(event, audience.Language))
		}
	}

	return seen, nil
}

// eventWithin returns nil if the event changes nothing that the audience sees.
func (s *Service) eventWithin(ctx context.Context, audience cause.Audience, whole *adminv1.AlertEvent) (*adminv1.AlertEvent, error) {
	after := whole.GetAlert()

	c := cause.Enum.Decode(after.GetCause())
	if !audience.Sees(c) {
		return nil, nil
	}

	if !audience.ScopeOf(c).Limited() {
		return whole, nil
	}

	row := &ent.Alert{ID: after.GetId(), Cause: string(c), Arguments: after.GetArguments(), Revision: after.GetRevision()}

	v, err := scopedView(ctx, s.db, row, whole.GetPreviousRevision(), audience.Scope)
	if err != nil || v.added.count+v.resolved.count == 0 {
		return nil, err
	}

	event, err := v.event(ctx, s.db, whole.GetProducedAt().AsTime())
	event.Cursor = whole.GetCursor()

	return event, err
}
