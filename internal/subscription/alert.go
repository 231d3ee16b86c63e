package subscription

import (
	"context"
	"fmt"
	"time"

	"github.com/dakik-dev/dakik/ent/receiver"
	"github.com/dakik-dev/dakik/internal/alert"
	"github.com/dakik-dev/dakik/internal/alert/cause"
	"github.com/dakik-dev/dakik/internal/clock"
)

// failingGrace lets a receiver restart.
const failingGrace = 5 * time.Minute

// AlertChecks find the subscriptions that keep failing.
func (s *Service) AlertChecks() []alert.Check {
	return []alert.Check{{Cause: cause.SubscriptionFailing, Find: s.failing}}
}

// failing gives the error of the receiver that has failed for longest.
func (s *Service) failing(ctx context.Context, _ []cause.Item) (found []cause.Item, err error) {
	rows, err := s.db.Receiver.Query().Where(receiver.FailingSinceLTE(clock.Earliest(s.config.Clock).Add(-failingGrace))).
		Order(receiver.BySubscriptionID(), receiver.ByFailingSince(), receiver.ByID()).WithSubscription().All(ctx)

	for _, row := range rows {
		// A subscription may be deleted between the two reads.
		if of := row.Edges.Subscription; of != nil && (len(found) == 0 || found[len(found)-1].RecordID != of.ID) {
			found = append(found, cause.Item{Key: fmt.Sprint(of.ID), RecordID: of.ID, Name: of.Name, Detail: row.Error})
		}
	}

	return found, err
}
