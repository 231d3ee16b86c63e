package automation

import (
	"cmp"
	"context"
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/hold"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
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

// ImportHolds creates a hold for each coming event of a calendar, and releases those whose events have changed.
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

	response := &automationv1.ImportHoldsResponse{}
	added, outdated := wanted.compare(earlier, response)
	outdated = list.Filter(outdated, func(row *ent.Hold) bool { return mayRelease(ctx, row) })

	// The shards come before the row of any hold.
	if !dryRun && len(added)+len(outdated) > 0 {
		if err := s.prepareHold(ctx, tx, wanted.template); err != nil {
			return nil, err
		}
	}

	if response.Holds, err = s.placeImported(ctx, tx, wanted.template, added, dryRun); err != nil {
		return nil, err
	}

	response.Released, err = s.releaseOutdated(ctx, tx, outdated, dryRun)

	return response, err
}

func (s *Service) releaseOutdated(ctx context.Context, tx *postgres.Tx, rows []*ent.Hold, dryRun bool) (released []*automationv1.Hold, err error) {
	if dryRun {
		return list.Map(rows, func(row *ent.Hold) *automationv1.Hold { return s.encodeHold(row, s.now()) }), nil
	}

	for _, row := range rows {
		ended, err := s.release(ctx, tx, row.ID, "ImportHolds")
		if apierror.HasReason(err, apiv1.ErrorReason_ERROR_REASON_ALREADY_ENDED) {
			continue
		} else if err != nil {
			return nil, err
		}

		store.ForgetEvent(tx, row.ID)

		released = append(released, ended)
	}

	return released, nil
}

// placeImported needs every shard locked, unless it is a dry run or has no holds.
func (s *Service) placeImported(
	ctx context.Context, tx *postgres.Tx, template *ent.Hold, rows []*ent.Hold, dryRun bool,
) (placed []*automationv1.Hold, err error) {
	now := s.now()

	devices, err := touchedDevices(ctx, tx, template, s.doubt(now).Earliest(now))
	if err != nil || len(rows) == 0 {
		return nil, err
	}

	for _, row := range rows {
		row.CreatedAt = now
		encoded := s.encodeHold(row, now)

		if !dryRun {
			if encoded, _, err = s.placeHold(ctx, tx, row, devices, now); err != nil {
				return nil, err
			}
		}

		placed = append(placed, encoded)
	}

	if dryRun {
		return placed, nil
	}

	return placed, audit.Record(ctx, tx, now, "ImportHolds", list.Map(placed, holdCreation)...)
}
