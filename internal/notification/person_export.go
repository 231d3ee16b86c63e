package notification

import (
	"context"
	"errors"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/approver"
	"github.com/dakik-dev/dakik/ent/auditentry"
	"github.com/dakik-dev/dakik/ent/blocklistentry"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/ent/rosterentry"
	"github.com/dakik-dev/dakik/ent/signin"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// peopleResource has no ids, since the trail must not say whose data was exported.
const peopleResource = "notification-people"

// ExportPerson returns all that is stored about an address.
func (s *Service) ExportPerson(ctx context.Context, request *notificationv1.ExportPersonRequest) (*notificationv1.ExportPersonResponse, error) {
	address, err := parseEmailField(request.GetEmail())
	if err != nil {
		return nil, err
	}

	export := &notificationv1.ExportPersonResponse{Email: address}

	return export, s.db.Tx(ctx, func(tx *postgres.Tx) error {
		current, err := s.loadSettings(ctx, tx.Client)
		if err != nil {
			return err
		}

		found, err := findMentions(ctx, tx, address, 0,
			append([]store.Column{rosterEmail, recipientEmail, dayDecider, signInActor}, auditTexts...)...)
		if err != nil {
			return err
		}

		if err := s.exportAsStaff(ctx, tx, current, found, export); err != nil {
			return err
		}

		if err := exportAsUser(ctx, tx, current, found, export); err != nil {
			return err
		}

		return audit.Record(ctx, tx, current.now, "ExportPerson", audit.Change{Resource: peopleResource})
	})
}

// exportAsStaff adds what is stored of somebody who is greeted.
func (s *Service) exportAsStaff(
	ctx context.Context, tx *postgres.Tx, current settings, found mentions, export *notificationv1.ExportPersonResponse,
) error {
	entries, rosterErr := tx.RosterEntry.Query().Where(rosterentry.IDIn(found.rows(rosterEmail)...)).Order(rosterentry.ByID()).All(ctx)
	export.RosterEntries = list.Map(entries, encodeRosterEntry)

	recipients, recipientErr := tx.Recipient.Query().Where(recipient.IDIn(found.rows(recipientEmail)...)).WithDay().
		Order(recipient.ByDayField(day.FieldDate), recipient.ByID()).All(ctx)
	export.Recipients = list.Map(recipients, s.encodeRecipient)

	blocked, blocklistErr := tx.BlocklistEntry.Query().Where(blocklistentry.Email(found.address)).Only(ctx)
	if blocked != nil {
		export.BlocklistEntry = encodeBlocklistEntry(blocked)
	}

	erased, erasureErr := findErasure(ctx, tx.Client, current, found.address)
	if erased != nil {
		export.ErasedAt = timestamppb.New(erased.CreatedAt)
	}

	return errors.Join(rosterErr, recipientErr, ent.MaskNotFound(blocklistErr), erasureErr)
}

// exportAsUser adds what is stored of somebody who signs in.
func exportAsUser(ctx context.Context, tx *postgres.Tx, current settings, found mentions, export *notificationv1.ExportPersonResponse) error {
	row, approverErr := tx.Approver.Query().Where(approver.Email(found.address)).Only(ctx)
	if row != nil {
		export.Approver = encodeApprover(row)
	}

	days, dayErr := tx.Day.Query().Where(day.IDIn(found.rows(dayDecider)...)).Order(day.ByDate()).All(ctx)
	export.DecidedDates = list.Map(days, func(row *ent.Day) string { return formatDate(row.Date) })

	signIns, signInErr := tx.SignIn.Query().Where(signin.IDIn(found.rows(signInActor)...), signin.ExpiresAtGT(current.now)).Count(ctx)
	export.SignInCount = int32(signIns)

	entries, auditErr := exportAuditEntries(ctx, tx, found)
	export.AuditEntries = entries

	return errors.Join(ent.MaskNotFound(approverErr), dayErr, signInErr, auditErr)
}

func exportAuditEntries(ctx context.Context, tx *postgres.Tx, found mentions) (entries []*notificationv1.PersonAuditEntry, err error) {
	made := found.rows(auditActor)

	for ids := range slices.Chunk(found.rows(auditTexts...), idsPerStatement) {
		rows, err := tx.AuditEntry.Query().Where(auditentry.IDIn(ids...)).Order(auditentry.ByID()).
			Select(auditentry.FieldAction, auditentry.FieldResource, auditentry.FieldCreatedAt).All(ctx)
		if err != nil {
			return nil, err
		}

		for _, row := range rows {
			_, byPerson := slices.BinarySearch(made, row.ID)

			entries = append(entries, &notificationv1.PersonAuditEntry{
				Id: row.ID, Action: row.Action, Resource: row.Resource, ByPerson: byPerson, CreatedAt: timestamppb.New(row.CreatedAt),
			})
		}
	}

	return entries, nil
}
