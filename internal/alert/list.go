package alert

import (
	"context"
	"math"
	"slices"

	"github.com/dakik-dev/dakik/ent"
	entalert "github.com/dakik-dev/dakik/ent/alert"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/api/scope"
	"github.com/dakik-dev/dakik/internal/auth"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

func audienceOf(ctx context.Context, language notificationv1.Language) cause.Audience {
	return cause.ForCaller(auth.CallerFrom(ctx).HasAny, scope.From(ctx), language)
}

// place is an alert's place in a list: the critical ones may come first, and then the newest.
type place struct {
	First bool  `json:"f"`
	ID    int64 `json:"i"`
}

// ListAlerts lists the alerts that the caller sees.
func (s *Service) ListAlerts(ctx context.Context, request *adminv1.ListAlertsRequest) (*adminv1.ListAlertsResponse, error) {
	wanted, err := page.Parse[place](request)
	if err != nil {
		return nil, err
	}

	audience, state := audienceOf(ctx, request.GetLanguage()), request.GetState()
	if state == adminv1.AlertState_ALERT_STATE_UNSPECIFIED {
		state = adminv1.AlertState_ALERT_STATE_OPEN
	}

	goesFirst := func(c cause.Cause) bool { return state == adminv1.AlertState_ALERT_STATE_OPEN && c.Critical() }
	after := wanted.AfterOr(place{First: true, ID: math.MaxInt64})

	var rows []*ent.Alert

	for _, first := range []bool{true, false} {
		causes := list.Filter(audience.Causes, func(c cause.Cause) bool {
			return goesFirst(c) == first && (request.GetKind() == adminv1.AlertKind_ALERT_KIND_UNSPECIFIED || request.GetKind() == c.Kind())
		})

		before := int64(math.MaxInt64)
		if first == after.First {
			before = after.ID
		} else if first {
			continue
		}

		found, err := s.findAlerts(ctx, causes, audience.Scope, state, before, wanted.Limit()-len(rows))
		if err != nil {
			return nil, err
		}

		rows = append(rows, found...)
	}

	encode, err := s.encoder(ctx, audience, rows...)
	if err != nil {
		return nil, err
	}

	alerts, next := page.Fill(wanted, rows, func(row *ent.Alert) place { return place{goesFirst(cause.Cause(row.Cause)), row.ID} }, encode)

	return &adminv1.ListAlertsResponse{Alerts: alerts, NextPageToken: next}, nil
}

// findAlerts returns the newest alerts before an id, as they look within a scope.
func (s *Service) findAlerts(
	ctx context.Context, causes []cause.Cause, limit scope.Scope, state adminv1.AlertState, before int64, count int,
) (found []*ent.Alert, err error) {
	query := s.db.Alert.Query().Where(entalert.CauseIn(list.Map(causes, func(c cause.Cause) string { return string(c) })...))
	if state == adminv1.AlertState_ALERT_STATE_OPEN {
		query.Where(entalert.ResolvedAtIsNil())
	}

	for more := len(causes) > 0; more && len(found) < count; {
		rows, err := query.Clone().Where(entalert.IDLT(before)).Order(ent.Desc(entalert.FieldID)).Limit(count).All(ctx)
		if err != nil {
			return nil, err
		}

		for _, whole := range rows {
			row, err := s.within(ctx, whole, limit)
			if err != nil {
				return nil, err
			}

			if before = whole.ID; row != nil && hasState(row, state) {
				found = append(found, row)
			}
		}

		more = len(rows) == count
	}

	return found[:min(count, len(found))], nil
}

func hasState(row *ent.Alert, state adminv1.AlertState) bool {
	return state == adminv1.AlertState_ALERT_STATE_ANY || (row.ResolvedAt == nil) == (state == adminv1.AlertState_ALERT_STATE_OPEN)
}

// within returns an alert as it looks within a scope, or nil if it has nothing there.
func (s *Service) within(ctx context.Context, whole *ent.Alert, limit scope.Scope) (*ent.Alert, error) {
	if !limit.Limited() {
		return whole, nil
	}

	v, err := scopedView(ctx, s.db, whole, whole.Revision, limit)
	if err != nil || v.TotalCount == 0 {
		return nil, err
	}

	return v.Alert, nil
}

// encoder reads the examples of some alerts.
func (s *Service) encoder(ctx context.Context, audience cause.Audience, rows ...*ent.Alert) (func(*ent.Alert) *adminv1.Alert, error) {
	items, err := loadItems(ctx, s.db, slices.Concat(list.Map(rows, func(row *ent.Alert) []int64 { return row.ExampleIds })...))

	return func(row *ent.Alert) *adminv1.Alert {
		encoded := encodeAlert(row, items)
		cause.Describe(encoded, audience.Language)

		return encoded
	}, err
}

// GetAlert returns an alert that the caller sees.
func (s *Service) GetAlert(ctx context.Context, request *adminv1.GetAlertRequest) (*adminv1.GetAlertResponse, error) {
	found, err := s.visibleAlert(ctx, audienceOf(ctx, request.GetLanguage()), request.GetId())

	return &adminv1.GetAlertResponse{Alert: found}, err
}

func (s *Service) visibleAlert(ctx context.Context, audience cause.Audience, id int64) (*adminv1.Alert, error) {
	whole, err := s.db.Alert.Get(ctx, id)
	if err != nil {
		return nil, postgres.IfNotFound(err, "alert", id)
	}

	row, err := s.within(ctx, whole, audience.Scope)
	if err != nil {
		return nil, err
	}

	if row == nil || !audience.Sees(cause.Cause(row.Cause)) {
		return nil, apierror.NotFound("alert", id)
	}

	encode, err := s.encoder(ctx, audience, row)
	if err != nil {
		return nil, err
	}

	return encode(row), nil
}

const selectItemPage = selectShownItems + `
	WHERE alert_id = $1 AND i.id < $3 AND CASE WHEN resolved_revision IS NULL THEN $4::boolean ELSE $5::boolean END AND ` + inScope + `
	ORDER BY alert_id DESC, i.id DESC LIMIT $6`

// ListAlertItems lists those of an alert's items that the caller sees.
func (s *Service) ListAlertItems(ctx context.Context, request *adminv1.ListAlertItemsRequest) (*adminv1.ListAlertItemsResponse, error) {
	wanted, err := page.Parse[int64](request)
	if err != nil {
		return nil, err
	}

	audience := audienceOf(ctx, notificationv1.Language_LANGUAGE_UNSPECIFIED)

	found, err := s.visibleAlert(ctx, audience, request.GetAlertId())
	if err != nil {
		return nil, err
	}

	var rows []*storedItem

	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(selectItemPage, found.GetId(), audience.Scope, wanted.AfterOr(math.MaxInt64),
		request.GetState() != adminv1.AlertState_ALERT_STATE_RESOLVED, request.GetState() != adminv1.AlertState_ALERT_STATE_OPEN, wanted.Limit(),
	), &rows, (*storedItem).shownFields)

	if err := s.db.Send(ctx, batch); err != nil {
		return nil, err
	}

	items, next := page.Fill(wanted, rows, func(row *storedItem) int64 { return row.id },
		func(row *storedItem) *adminv1.AlertItem { return row.encode(cause.Enum.Decode(found.GetCause())) })

	return &adminv1.ListAlertItemsResponse{Items: items, NextPageToken: next}, nil
}
