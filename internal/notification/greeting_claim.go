package notification

import (
	"context"
	"time"

	"github.com/dakik-dev/dakik/internal/mail"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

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
