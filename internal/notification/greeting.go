package notification

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/render"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// greeting returns the settings' templates, with the built-in ones for those that are empty.
func (s settings) greeting() column.Greeting {
	return render.WithDefaults(column.Greeting{Language: string(s.Language), Subject: s.SubjectTemplate, Body: s.BodyTemplate})
}

// greetingOfDay is the one that the day's approval fixed, or until then that of the settings.
func (s *Service) greetingOfDay(ctx context.Context, row *ent.Day) (*render.Greeting, error) {
	if row.Greeting != nil {
		return render.ParseGreeting(*row.Greeting)
	}

	current, err := s.loadSettings(ctx, s.db.Client)
	if err != nil {
		return nil, err
	}

	return render.ParseGreeting(current.greeting())
}

// greetingClaim is the claimable for one person's greeting.
type greetingClaim struct {
	recipientID int64
	dryRun      bool
	message     mail.Message
	attempt     int32
}

func (*greetingClaim) kind() string { return "greeting" }

func (c *greetingClaim) claim(ctx context.Context, db *postgres.DB, now, until time.Time) (*mail.Message, error) {
	attempt, messageID, err := store.ClaimRecipient(ctx, db,
		store.Claim{RecipientID: c.recipientID, Now: now, Until: until, MessageID: c.message.MessageID, DryRun: c.dryRun})
	if err != nil {
		return nil, err
	}

	if attempt > 0 {
		c.attempt, c.message.MessageID = attempt, messageID

		return &c.message, nil
	}

	if enabled, err := store.ExcludeIfBlocked(ctx, db, c.recipientID); err != nil || enabled {
		return nil, err
	}

	return nil, errSwitchedOff
}

func (c *greetingClaim) record(ctx context.Context, db *postgres.DB, outcome store.Result) error {
	return store.RecordGreetingOutcome(ctx, db, c.recipientID, c.attempt, outcome)
}
