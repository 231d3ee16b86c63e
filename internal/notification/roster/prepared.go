package roster

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/day"
	"github.com/dakik-dev/dakik/ent/mailsettings"
	"github.com/dakik-dev/dakik/ent/recipient"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/rosterfile"
)

// PreparedDays returns the days from today on that are not cancelled, for an upload to be compared with.
func PreparedDays(ctx context.Context, client *ent.Client, today time.Time, leapDay mailsettings.LeapDay) ([]rosterfile.PreparedDay, error) {
	rows, err := client.Day.Query().Where(day.DateGTE(today), day.StatusNEQ(day.StatusCancelled), day.PurgedAtIsNil()).
		WithRecipients(func(people *ent.RecipientQuery) { people.Where(recipient.Erased(false)).Order(recipient.ByID()) }).All(ctx)

	return list.Map(rows, func(row *ent.Day) rosterfile.PreparedDay {
		return rosterfile.PreparedDay{
			Date: row.Date, TakesLeapDay: replacesLeapDay(row.Date, leapDay), People: list.Map(row.Edges.Recipients, preparedPerson),
		}
	}), err
}

func preparedPerson(row *ent.Recipient) rosterfile.PreparedPerson {
	return rosterfile.PreparedPerson{
		Name: row.Name, Email: row.Email, Title: row.Title,
		Pending: row.Status == recipient.StatusPending, Removed: row.ExclusionReason == recipient.ExclusionReasonRemoved,
	}
}
