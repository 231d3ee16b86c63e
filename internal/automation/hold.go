package automation

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/device"
	"github.com/dakik-dev/dakik/ent/hold"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/page"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/devicedef"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// GetHold returns a hold and its progress.
func (s *Service) GetHold(ctx context.Context, request *automationv1.GetHoldRequest) (*automationv1.GetHoldResponse, error) {
	row, view, err := s.visibleHold(ctx, request.GetId())
	if err != nil {
		return nil, err
	}

	now := s.now()
	response := &automationv1.GetHoldResponse{Hold: view.narrow(row, s.encodeHold(row, now)), Progress: &automationv1.HoldProgress{}}

	if !holdOf(row).Commands() {
		return response, nil
	}

	// It is in force, and no device has confirmed it, though the leader has yet to list them.
	if row.AwaitsStart && response.GetHold().GetActive() {
		devices := view.devicesToCount(row)
		if devices == nil {
			devices, err = store.TouchedDevices(ctx, s.db, holdOf(row), s.doubt(now).Earliest(now))
		}

		response.Progress.Pending = int32(len(devices))

		return response, err
	}

	progress, err := store.HoldProgress(ctx, s.db, []int64{row.ID}, view.devicesToCount(row))
	response.Progress = progress[row.ID]

	return response, err
}

// ListHolds lists holds, newest first.
func (s *Service) ListHolds(ctx context.Context, request *automationv1.ListHoldsRequest) (*automationv1.ListHoldsResponse, error) {
	wanted, err := page.Parse[int64](request)
	if err != nil {
		return nil, err
	}

	now, since := s.now(), time.Time{}
	query := s.db.Hold.Query().Where(hold.IDLT(wanted.AfterOr(math.MaxInt64))).Order(ent.Desc(hold.FieldID)).Limit(wanted.Limit())

	if !request.GetIncludeEnded() {
		query, since = query.Where(store.HoldNotEnded(now, s.doubt(now))), now
	}

	if request.GetExcludeUpcoming() {
		query = query.Where(hold.Or(hold.AwaitsStart(false), hold.StartsAtLTE(now)))
	}

	view, err := s.holdView(ctx, since)
	if err != nil {
		return nil, err
	}

	rows, err := query.Where(view.filter()...).All(ctx)
	if err != nil {
		return nil, err
	}

	response := &automationv1.ListHoldsResponse{}
	response.Holds, response.NextPageToken = page.Fill(wanted, rows,
		func(row *ent.Hold) int64 { return row.ID },
		func(row *ent.Hold) *automationv1.Hold { return view.narrow(row, s.encodeHold(row, now)) })
	response.Progress, err = s.progressOf(ctx, view, rows[:len(response.GetHolds())])

	return response, err
}

// progressOf returns that of those holds which send anything.
func (s *Service) progressOf(ctx context.Context, view holdView, rows []*ent.Hold) (map[int64]*automationv1.HoldProgress, error) {
	var whole []int64

	all := map[int64]*automationv1.HoldProgress{}

	for _, row := range list.Filter(rows, func(row *ent.Hold) bool { return holdOf(row).Commands() }) {
		deviceIDs := view.devicesToCount(row)
		if deviceIDs == nil {
			whole = append(whole, row.ID)

			continue
		}

		part, err := store.HoldProgress(ctx, s.db, []int64{row.ID}, deviceIDs)
		if err != nil {
			return nil, err
		}

		maps.Copy(all, part)
	}

	rest, err := store.HoldProgress(ctx, s.db, whole, nil)
	maps.Copy(all, rest)

	return all, err
}

// ListUnconfirmedDevices lists, by id, the devices that have not confirmed a hold's commands.
func (s *Service) ListUnconfirmedDevices(
	ctx context.Context, request *automationv1.ListUnconfirmedDevicesRequest,
) (*automationv1.ListUnconfirmedDevicesResponse, error) {
	wanted, err := page.Parse[string](request)
	if err != nil {
		return nil, err
	}

	row, view, err := s.visibleHold(ctx, request.GetHoldId())
	if err != nil || !holdOf(row).Commands() {
		return &automationv1.ListUnconfirmedDevicesResponse{}, err
	}

	found, err := store.UnconfirmedDevices(ctx, s.db, row.ID, view.devicesToCount(row), wanted.AfterOr(""), wanted.Limit())
	if err != nil {
		return nil, err
	}

	runs, err := store.LoadRuns(ctx, s.db, slices.Concat(list.Map(found, func(u *store.Unconfirmed) []int64 { return u.RunIDs })...))
	if err != nil {
		return nil, err
	}

	devices, next := page.Fill(wanted, found,
		func(u *store.Unconfirmed) string { return u.DeviceID },
		func(u *store.Unconfirmed) *automationv1.UnconfirmedDevice { return encodeUnconfirmed(u, runs) })

	if err := s.describeUnconfirmed(ctx, devices); err != nil {
		return nil, err
	}

	return &automationv1.ListUnconfirmedDevicesResponse{Devices: devices, NextPageToken: next},
		explainWaits(ctx, s.db, s.now(), slices.Concat(list.Map(devices, (*automationv1.UnconfirmedDevice).GetRuns)...)...)
}

// describeUnconfirmed adds what it takes to send somebody to each device.
func (s *Service) describeUnconfirmed(ctx context.Context, unconfirmed []*automationv1.UnconfirmedDevice) error {
	if len(unconfirmed) == 0 {
		return nil
	}

	ids := list.Map(unconfirmed, (*automationv1.UnconfirmedDevice).GetDeviceId)

	rows, err := store.ListDevices(ctx, s.db, len(ids), device.IDIn(ids...))
	if err != nil {
		return err
	}

	byID := make(map[string]*automationv1.Device, len(rows))
	for _, row := range rows {
		byID[row.ID] = devicedef.Encode(row)
	}

	for _, entry := range unconfirmed {
		entry.Device = byID[entry.GetDeviceId()]
	}

	return s.describeDevices(ctx, slices.Collect(maps.Values(byID))...)
}

func encodeUnconfirmed(found *store.Unconfirmed, runs map[int64]*run.Run) *automationv1.UnconfirmedDevice {
	entry := &automationv1.UnconfirmedDevice{DeviceId: found.DeviceID}

	for _, id := range found.RunIDs {
		if r := runs[id]; r != nil {
			entry.Runs, entry.Failed = append(entry.Runs, r.Message()), entry.GetFailed() || r.Status == run.Failed
		}
	}

	return entry
}

// ReleaseHold ends a hold, or calls off one that is upcoming. The leader then stops repeating its commands.
func (s *Service) ReleaseHold(ctx context.Context, request *automationv1.ReleaseHoldRequest) (*automationv1.ReleaseHoldResponse, error) {
	row, _, err := s.visibleHold(ctx, request.GetId())
	if err != nil {
		return nil, err
	}

	if !mayRelease(ctx, row) {
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_OUT_OF_SCOPE,
			"hold %d is somebody else's, and a caller who is limited to some devices can release only their own", row.ID)
	}

	response := &automationv1.ReleaseHoldResponse{}

	return response, s.db.Tx(ctx, func(tx *postgres.Tx) (err error) {
		response.Hold, err = s.release(ctx, tx, row.ID)

		return err
	})
}

func (s *Service) release(ctx context.Context, tx *postgres.Tx, id int64) (*automationv1.Hold, error) {
	resource := audit.Resource("holds", id)
	if err := tx.Lock(ctx, resource); err != nil {
		return nil, err
	}

	row, err := tx.Hold.Get(ctx, id)
	if err != nil {
		return nil, postgres.IfNotFound(err, "hold", id)
	}

	now := s.now()
	if s.ended(row, now) {
		return nil, apierror.New(apiv1.ErrorReason_ERROR_REASON_ALREADY_ENDED, "hold %d has already ended", id)
	}

	released, err := tx.Hold.UpdateOne(row).SetReleasedAt(now).Save(ctx)
	if err != nil {
		return nil, err
	}

	after := s.encodeHold(released, now)

	return after, audit.Record(ctx, tx, now, "ReleaseHold", audit.Change{Resource: resource, Before: s.encodeHold(row, now), After: after})
}
