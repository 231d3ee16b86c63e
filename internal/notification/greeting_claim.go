package notification

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/person"
	"github.com/dakik-dev/dakik/internal/notification/render"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

var errSwitchedOff = errors.New("the daily mail is off")

// greetingClaim is the claimable for one person's greeting.
type greetingClaim struct {
	service  *Service
	settings settings
	greeting *render.Greeting
	date     time.Time
	row      *ent.Recipient
	attempt  int32
}

func (*greetingClaim) kind() string { return "greeting" }

func (c *greetingClaim) claim(ctx context.Context, db *postgres.DB, now, until time.Time) (*mail.Message, error) {
	claimed, err := store.ClaimRecipient(ctx, db,
		store.Claim{RecipientID: c.row.ID, Now: now, Until: until, MessageID: c.service.newMessageID(), DryRun: c.service.setup.DryRun})
	if err != nil {
		return nil, err
	}

	if claimed == nil {
		if current, err := c.service.loadSettings(ctx, db.Client); err != nil || !current.Enabled {
			return nil, cmp.Or(err, errSwitchedOff)
		}

		return nil, nil
	}

	// An approver may have corrected the name since the pass began.
	to := person.Person{Name: claimed.Name, Email: c.row.Email, Title: claimed.Title, Unit: c.row.Unit}

	message := c.service.greetingMessage(c.settings, c.greeting, to, c.date)
	c.attempt, message.MessageID = claimed.Attempt, claimed.MessageID

	return &message, nil
}

func (c *greetingClaim) record(ctx context.Context, db *postgres.DB, outcome store.Result) error {
	return store.RecordGreetingOutcome(ctx, db, c.row.ID, c.attempt, outcome)
}
