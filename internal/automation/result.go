package automation

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/storable"
	"github.com/dakik-dev/dakik/internal/column"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const (
	maxCodeLength    = 64
	maxMessageLength = 2000
)

// ownEndings are the codes that a device may not borrow, or its failure would pass for one of ours.
var ownEndings = []string{codeCancelled, codeOnHold, codeSuperseded, codeExpired, codeMissed, codeInvalidJob, codeRestored}

// runsOfShard is one shard's part of some runs. Its times are those of all the runs together.
type runsOfShard struct {
	shard                   int16
	ids                     []int64
	firstSent, firstTimeout time.Time
}

// ReportResults takes in devices' results, in a transaction for each shard, side by side, so that none waits for
// another shard's lock. If it fails halfway, the caller repeats them all, which is harmless.
func (s *Service) ReportResults(
	ctx context.Context, request *automationv1.ReportResultsRequest,
) (*automationv1.ReportResultsResponse, error) {
	results := request.GetResults()

	var groups []*runsOfShard

	batch := postgres.IndexedBatch()
	postgres.Collect(batch.Queue(selectShardsOfRuns, list.Map(results, (*automationv1.Result).GetRunId)), &groups, runsOfShardFields)

	if err := s.db.Send(ctx, batch); err != nil {
		return nil, err
	}

	effects := slices.Repeat([]automationv1.ResultEffect{automationv1.ResultEffect_RESULT_EFFECT_UNKNOWN_ATTEMPT}, len(results))

	if len(groups) > 0 {
		s.rush.yield(ctx, groups[0].firstSent, groups[0].firstTimeout, s.now())
	}

	var shards errgroup.Group

	for _, group := range groups {
		shards.Go(func() (err error) {
			defer apierror.Catch(&err)

			return s.takeResults(ctx, group.shard, group.ids, results, effects)
		})
	}

	if err := shards.Wait(); err != nil {
		return nil, err
	}

	return &automationv1.ReportResultsResponse{Effects: effects}, nil
}

// takeResults applies the results of some runs of a shard, and fills in their effects. It halves a batch that fails,
// since a gateway repeats a call until it succeeds: one bad row would hold back all of that gateway's results.
func (s *Service) takeResults(
	ctx context.Context, shard int16, ids []int64, results []*automationv1.Result, effects []automationv1.ResultEffect,
) error {
	err := s.changeRuns(ctx, shard, ids, func(_ *postgres.Tx, runs map[int64]*run, now time.Time) error {
		for i, result := range results {
			if r, here := runs[result.GetRunId()]; here {
				effects[i] = r.answer(result.GetAttempt(), answerOf(result, now), result.GetError().GetPermanent())
			}
		}

		return nil
	})
	if err == nil || ctx.Err() != nil || postgres.Unavailable(err) {
		return err
	}

	if half := len(ids) / 2; half > 0 {
		return errors.Join(s.takeResults(ctx, shard, ids[:half], results, effects), s.takeResults(ctx, shard, ids[half:], results, effects))
	}

	// Only a row that cannot be read is given up on: its run cannot be sent again either.
	if _, unreadable := errors.AsType[pgx.ScanArgError](err); !unreadable {
		return err
	}

	s.logger.Error("a result is lost, since its run cannot be read", "run", ids[0], "error", err)

	return nil
}

// changeRuns lets change work on some runs of one shard, and saves what it does to them.
func (s *Service) changeRuns(
	ctx context.Context, shard int16, ids []int64, change func(*postgres.Tx, map[int64]*run, time.Time) error,
) error {
	batch := lockingShards(shard)
	runs := queueLoad(batch, ids)

	return s.results[shard].TxStarting(ctx, batch, func(tx *postgres.Tx) error {
		now := s.now()
		if err := change(tx, runs, now); err != nil {
			return err
		}

		inOrder := slices.SortedFunc(maps.Values(runs), func(a, b *run) int { return cmp.Compare(a.ID, b.ID) })

		return s.saveForLeader(ctx, tx, nil, inOrder, now)
	})
}

// answerOf tidies a device's error, and never refuses it: a result that is lost gets its command sent again.
func answerOf(result *automationv1.Result, now time.Time) column.Answer {
	failure := result.GetError()
	if failure == nil {
		return column.Answer{At: now, Outcome: column.Succeeded}
	}

	answer := column.Answer{
		At:      now,
		Outcome: column.Failed,
		Code:    cmp.Or(storable.Truncate(failure.GetCode(), maxCodeLength), "DEVICE_ERROR"),
		Message: storable.Truncate(failure.GetMessage(), maxMessageLength),
	}

	if answer.Code == codeAckTimeout {
		answer.Outcome = column.TimedOut
	} else if slices.Contains(ownEndings, answer.Code) {
		answer.Code = "DEVICE_" + answer.Code
	}

	return answer
}
