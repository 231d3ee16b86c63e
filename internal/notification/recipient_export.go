package notification

import (
	"cmp"
	"context"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/predicate"
	"github.com/dakik-dev/dakik/ent/recipient"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/postgres"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

var recipientHeader = []string{
	"id", "date", "name", "email", "title", "unit", "status", "exclusion_reason", "attempts", "sent_at", "message_id", "reply", "dry_run",
}

// ExportRecipients sends a day's people as CSV. The copy outlives their retention, so the trail says who made it.
func (s *Service) ExportRecipients(
	ctx context.Context, request *notificationv1.ExportRecipientsRequest, send func(*notificationv1.ExportRecipientsResponse) error,
) error {
	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return err
	}

	date := cmp.Or(request.GetDate(), formatDate(current.today()))

	row, err := findDayWithPeople(ctx, s.db.Client, date)
	if err != nil {
		return err
	}

	err = s.db.Tx(ctx, func(tx *postgres.Tx) error {
		return audit.Record(ctx, tx, current.now, "ExportRecipients", audit.Change{Resource: dayResource(row)})
	})
	if err != nil {
		return err
	}

	file := spreadsheet.NewWriter(request.GetSeparator(), recipientHeader, func(chunk []byte) error {
		return send(&notificationv1.ExportRecipientsResponse{Chunk: chunk})
	})

	if err := s.writeRecipients(ctx, file, row, recipientFilters(request.GetStatus(), request.GetSearch()), current.zone); err != nil {
		return err
	}

	// A purge between two batches must not pass for the end of the list.
	if _, err := findDayWithPeople(ctx, s.db.Client, date); err != nil {
		return err
	}

	return file.Flush()
}

func (s *Service) writeRecipients(
	ctx context.Context, file *spreadsheet.Writer, day *ent.Day, filters []predicate.Recipient, zone *time.Location,
) error {
	for after := int64(0); ; {
		rows, err := s.db.Recipient.Query().Where(recipient.RunID(day.ID), recipient.IDGT(after)).Where(filters...).
			Order(recipient.ByID()).Limit(spreadsheet.ExportBatch).All(ctx)
		if err != nil || len(rows) == 0 {
			return err
		}

		for _, row := range rows {
			// Whoever read "pending" here might send the mail by hand.
			if row.Status == recipient.StatusPending && mayHaveBeenMailed(day) {
				row.Status = recipient.StatusUnknown
			}

			err := file.Write(
				spreadsheet.Int(row.ID), spreadsheet.Date(day.Date),
				spreadsheet.Text(row.Name), spreadsheet.Text(row.Email), spreadsheet.Text(row.Title), spreadsheet.Text(row.Unit),
				spreadsheet.Text(string(row.Status)), spreadsheet.Text(string(row.ExclusionReason)),
				spreadsheet.Int(row.Attempts), spreadsheet.Time(row.SentAt, zone),
				spreadsheet.Text(row.MessageID), spreadsheet.Text(row.Reply), spreadsheet.Bool(row.DryRun))
			if err != nil {
				return err
			}
		}

		after = rows[len(rows)-1].ID
	}
}
