package automation

import (
	"cmp"
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/hold"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/automation/holdfile"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/schedule"
)

const (
	// holdImportLock makes imports take turns, so that no event gets two holds.
	holdImportLock = "hold import"
	// untitledEvent is the reason of a hold whose event has no title.
	untitledEvent = "calendar event"
)

// holdImport is what a calendar asks for.
type holdImport struct {
	// template has all that the holds share.
	template *ent.Hold
	periods  *holdfile.Periods
	zone     string
}

// ImportHolds creates a hold for each coming event of a calendar, and releases those whose events have changed. It locks
// no shard, so that it delays no stop: the leader starts even the holds that are in force already.
func (s *Service) ImportHolds(ctx context.Context, request *automationv1.ImportHoldsRequest) (*automationv1.ImportHoldsResponse, error) {
	var response *automationv1.ImportHoldsResponse

	wanted, err := s.readCalendar(ctx, request)
	if err == nil {
		err = s.db.Tx(ctx, func(tx *postgres.Tx) (err error) {
			response, err = s.importHolds(ctx, tx, wanted, request.GetValidateOnly())

			return err
		})
	}

	if errors.Is(err, errCoversNothing) {
		return nil, s.explainEmptyHold(ctx, request.GetHold())
	}

	return response, err
}

// readCalendar does the slow part, with no lock.
func (s *Service) readCalendar(ctx context.Context, request *automationv1.ImportHoldsRequest) (wanted holdImport, err error) {
	if wanted.template, err = s.decodeTemplate(ctx, request.GetHold()); err != nil {
		return wanted, apierror.Under("hold", err)
	}

	if _, err := schedule.LoadZone(request.GetTimezone()); err != nil {
		return wanted, apierror.Invalid("timezone", "%v", err)
	}

	calendar, err := holdfile.Parse(request.GetCalendar())
	if err != nil {
		return wanted, apierror.Invalid("calendar", "%v", err)
	}

	if wanted.zone = cmp.Or(request.GetTimezone(), calendar.Zone); wanted.zone == "" {
		if wanted.zone, err = s.zoneOfDevices(ctx, wanted.template); err != nil {
			return wanted, err
		}
	}

	switch wanted.periods, err = calendar.Periods(ctx, wanted.zone, s.now()); {
	case err == nil || ctx.Err() != nil:
		return wanted, ctx.Err()
	case errors.Is(err, holdfile.ErrNoZone):
		return wanted, apierror.Invalid("timezone", "%v, and the devices do not all have the same one; give it, as in Europe/Istanbul", err)
	default:
		return wanted, apierror.Invalid("calendar", "%v", err)
	}
}

func (s *Service) decodeTemplate(ctx context.Context, message *automationv1.Hold) (*ent.Hold, error) {
	whole := proto.CloneOf(cmp.Or(message, &automationv1.Hold{}))
	whole.Reason = cmp.Or(whole.GetReason(), untitledEvent)

	switch err := apierror.Validate(whole); {
	case err != nil:
		return nil, err
	case whole.GetStartsAt() != nil:
		return nil, apierror.Invalid("starts_at", "comes from each event, and cannot be given")
	case whole.GetUntil() != nil:
		return nil, apierror.Invalid("until", "comes from each event, and cannot be given")
	}

	catalog, err := s.catalogs.Read(ctx, s.db)
	if err != nil {
		return nil, err
	}

	return s.decodeHold(ctx, message, catalog.Types, s.now())
}

// zoneOfDevices is empty unless all that the hold touches have the same one.
func (s *Service) zoneOfDevices(ctx context.Context, row *ent.Hold) (zone string, err error) {
	err = s.db.Tx(ctx, func(tx *postgres.Tx) error {
		devices, err := touchedDevices(ctx, tx, row, s.now())
		if err != nil {
			return err
		}

		zones, err := store.ZonesOfDevices(ctx, tx, devices)
		if len(zones) == 1 {
			zone = zones[0]
		}

		return err
	})

	return zone, err
}

func (s *Service) importHolds(ctx context.Context, tx *postgres.Tx, wanted holdImport, dryRun bool) (*automationv1.ImportHoldsResponse, error) {
	if err := tx.Lock(ctx, holdImportLock); err != nil {
		return nil, err
	}

	earlier, err := tx.Hold.Query().Where(hold.EventUIDNEQ(""), hold.UntilGT(s.now())).Order(hold.ByID()).All(ctx)
	if err != nil {
		return nil, err
	}

	if !dryRun {
		if err := s.registerAllowed(ctx, tx, wanted.template); err != nil {
			return nil, err
		}
	}

	now := s.now()
	if _, err := touchedDevices(ctx, tx, wanted.template, s.doubt(now).Earliest(now)); err != nil {
		return nil, err
	}

	response := &automationv1.ImportHoldsResponse{ImportAgainBefore: convert.Timestamp(wanted.periods.CutAt)}
	changes := wanted.compare(earlier, response)
	changes.outdated = list.Filter(changes.outdated, func(row *ent.Hold) bool { return mayRelease(ctx, row) })

	for _, row := range changes.added {
		row.CreatedAt = now
	}

	if !dryRun {
		if err := s.saveImport(ctx, tx, &changes, now); err != nil {
			return nil, err
		}
	}

	encode := func(row *ent.Hold) *automationv1.Hold { return s.encodeHold(row, now) }
	response.Holds, response.Released, response.LeftOut = list.Map(changes.added, encode), list.Map(changes.outdated, encode), list.Map(changes.leftOut, encode)

	return response, nil
}

// saveImport leaves the added and the outdated holds as they are stored.
func (s *Service) saveImport(ctx context.Context, tx *postgres.Tx, changes *holdChanges, now time.Time) (err error) {
	var audited []audit.Change

	for i, row := range changes.added {
		if changes.added[i], err = insertHold(ctx, tx, row, true); err != nil {
			return err
		}

		audited = append(audited, holdCreation(s.encodeHold(changes.added[i], now)))
	}

	if changes.outdated, err = lockUnreleased(ctx, tx, changes.outdated); err != nil {
		return err
	}

	for _, row := range changes.outdated {
		before := s.encodeHold(row, now)
		row.ReleasedAt = &now
		audited = append(audited, audit.Change{Resource: audit.Resource("holds", row.ID), Before: before, After: s.encodeHold(row, now)})
	}

	store.ChangeImported(tx, list.Map(changes.outdated, holdID), changes.retitled, now)

	if len(audited) == 0 {
		return nil
	}

	store.NotifyAllShards(tx)

	return audit.Record(ctx, tx, now, "ImportHolds", audited...)
}

// lockUnreleased takes the locks for releasing the holds, and returns those that nobody has released meanwhile.
func lockUnreleased(ctx context.Context, tx *postgres.Tx, rows []*ent.Hold) ([]*ent.Hold, error) {
	for _, row := range rows {
		if err := tx.Lock(ctx, audit.Resource("holds", row.ID)); err != nil {
			return nil, err
		}
	}

	return tx.Hold.Query().Where(hold.IDIn(list.Map(rows, holdID)...), hold.ReleasedAtIsNil()).Order(hold.ByID()).All(ctx)
}

func holdID(row *ent.Hold) int64 { return row.ID }
