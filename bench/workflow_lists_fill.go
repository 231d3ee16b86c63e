package main

import (
	"context"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dakik-dev/dakik/client"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
)

const (
	// billingSize counts a billing and its bills. One meter in a hundred fails, at the first step.
	billingSize = 1000
	failedBills = 10
	billError   = "NO_READING"

	billingEvery = time.Minute
)

// history is a server with a number of finished billings.
type history struct {
	*dakikFlows

	billings int
	// stormID is the open alert that fillOtherTables has made large.
	stormID int64
}

// startHistory runs one real billing, moves it to begin, and copies it. The number of billings is a power of ten.
func startHistory(ctx context.Context, r *rig, begin time.Time, billings int) (*history, error) {
	d, err := startDakik(ctx, r)
	if err != nil {
		return nil, err
	}

	h := &history{dakikFlows: d, billings: billings}

	if err := h.fill(ctx, begin); err != nil {
		d.stop()
		return nil, err
	}

	return h, nil
}

func (h *history) fill(ctx context.Context, begin time.Time) error {
	h.handlers[noOp] = func(_ context.Context, task *workflowv1.Task) (*structpb.Struct, error) {
		if strings.HasSuffix(task.GetKey(), "50/0") {
			return nil, &client.Failure{Code: billError, Permanent: true}
		}

		return nil, nil
	}

	back := time.Since(begin)

	if _, err := h.bill(ctx, billingSize-1); err != nil {
		return err
	}

	second := proto.CloneOf(billFlow)
	second.HoldOnFailure = true

	if err := h.apply(ctx, second); err != nil {
		return err
	}

	if err := h.database.moveExecutions(ctx, back); err != nil {
		return err
	}

	// Each copy reads the whole table, so it grows tenfold at a time.
	for made := 1; made < h.billings; made *= 10 {
		if err := h.database.copyBillings(ctx, made, 9); err != nil {
			return err
		}
	}

	return h.database.rest(ctx)
}
