package subscription

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/receiver"
	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// testTimeout keeps a caller from waiting for a mail server that hangs.
const testTimeout = 25 * time.Second

// TestSubscription sends a test to each receiver. One that accepts it is failing no more, and is sent what waits at once. A
// failure is only returned, since nothing would try again and so end it.
func (s *Service) TestSubscription(ctx context.Context, request *adminv1.TestSubscriptionRequest) (*adminv1.TestSubscriptionResponse, error) {
	var row *ent.Subscription

	// The entry comes first, so that nothing is sent without one.
	err := s.db.Tx(ctx, func(tx *postgres.Tx) (err error) {
		if row, err = find(ctx, tx.Client, request.GetId()); err != nil {
			return err
		}

		return audit.Record(ctx, tx, s.now(), "TestSubscription", audit.Change{Resource: resourceOf(row), Before: encodeSettings(row), After: encodeSettings(row)})
	})
	if err != nil {
		return nil, err
	}

	var (
		response = &adminv1.TestSubscriptionResponse{}
		reached  []int64
	)

	failures, now := s.sendTests(ctx, row), s.now()

	for i, each := range row.Edges.Receivers {
		result := &adminv1.Receiver{Address: each.Address}
		if failures[i] != nil {
			result.Error = failures[i].Error()
		} else {
			result.DeliveredAt, reached = timestamppb.New(now), append(reached, each.ID)
		}

		response.Receivers = append(response.Receivers, result)
	}

	return response, s.db.Tx(ctx, func(tx *postgres.Tx) error {
		if err := tx.Lock(ctx, changeLock); err != nil {
			return err
		}

		tx.Notify(Topic)

		return tx.Receiver.Update().Where(receiver.IDIn(reached...)).SetDeliveredAt(now).ClearFailingSince().SetError("").Exec(ctx)
	})
}

func (s *Service) sendTests(ctx context.Context, row *ent.Subscription) []error {
	ctx, cancel := context.WithTimeout(ctx, testTimeout)
	defer cancel()

	var sending sync.WaitGroup
	defer sending.Wait()

	failures := make([]error, len(row.Edges.Receivers))

	for i, each := range row.Edges.Receivers {
		sending.Go(func() {
			defer apierror.Catch(&failures[i])

			failures[i] = s.send(ctx, envelope{id: "msg_" + rand.Text(), subscription: row, address: each.Address, at: s.now()})
		})
	}

	return failures
}
