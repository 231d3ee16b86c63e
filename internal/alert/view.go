package alert

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/api/convert"
)

const eventDomain = "alert"

// view is an alert as somebody sees it at a revision, and how it has changed since an earlier one.
type view struct {
	*ent.Alert
	delta

	previousRevision int64
	openBefore       int32
}

// event returns the change without its words, which depend on who reads it.
func (v view) event(ctx context.Context, from sender, at time.Time) (*adminv1.AlertEvent, error) {
	items, err := loadItems(ctx, from, slices.Concat(v.ExampleIds, v.added.ids, v.resolved.ids))
	c := cause.Cause(v.Cause)

	event := &adminv1.AlertEvent{
		Type: cause.EventUpdated, ProducedAt: timestamppb.New(at), Alert: encodeAlert(v.Alert, items), PreviousRevision: v.previousRevision,
		AddedCount: v.added.count, Added: items.encode(c, v.added.ids), ResolvedCount: v.resolved.count, Resolved: items.encode(c, v.resolved.ids),
	}

	if v.OpenCount == 0 {
		event.Type = cause.EventResolved
	} else if v.openBefore == 0 {
		event.Type = cause.EventOpened
	}

	return event, err
}

// encodeAlert leaves out what cause.Describe fills in.
func encodeAlert(row *ent.Alert, items itemsByID) *adminv1.Alert {
	c := cause.Cause(row.Cause)

	encoded := &adminv1.Alert{
		Id: row.ID, Cause: cause.Enum.Encode(c), Arguments: row.Arguments, Revision: row.Revision,
		Count: row.OpenCount, Examples: items.encode(c, row.ExampleIds),
		OpenedAt: timestamppb.New(row.OpenedAt), ResolvedAt: convert.Timestamp(row.ResolvedAt), AcknowledgedBy: row.AcknowledgedBy,
	}
	if row.ResolvedAt != nil {
		encoded.Count = row.TotalCount
	}

	return encoded
}

// describeEvent returns a copy with its words, since the log's readers share their events.
func describeEvent(event *adminv1.AlertEvent, language notificationv1.Language) *adminv1.AlertEvent {
	event = proto.CloneOf(event)
	cause.Describe(event.GetAlert(), language)

	return event
}
