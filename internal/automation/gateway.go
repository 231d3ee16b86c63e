package automation

import (
	"context"
	"slices"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/automation/run"
	"github.com/dakik-dev/dakik/internal/automation/store"
	"github.com/dakik-dev/dakik/internal/eventlog"
	"github.com/dakik-dev/dakik/internal/list"
)

// loadBatch is how many runs in flight a stream or a poll has in memory at once.
const loadBatch = 200

type attemptID struct {
	runID  int64
	number int32
}

func runIDsOfAttempts(attempts []attemptID) []int64 {
	return list.Map(attempts, func(attempt attemptID) int64 { return attempt.runID })
}

// attemptsInFlight returns the attempts that were in flight at one position of the log, to those of the devices that are
// in the caller's scope. No devices means all.
func (s *Service) attemptsInFlight(ctx context.Context, deviceIDs []string) (attempts []attemptID, cursor int64, err error) {
	snapshot, err := store.SnapshotAttempts(ctx, s.db, deviceIDs)
	if err != nil {
		return nil, 0, err
	}

	inScope, err := s.runsInScope(ctx, snapshot.RunIDs)
	if err != nil {
		return nil, 0, err
	}

	for i, id := range snapshot.RunIDs {
		if inScope(id) {
			attempts = append(attempts, attemptID{id, snapshot.Attempts[i]})
		}
	}

	return attempts, snapshot.Cursor, nil
}

// wantedCommands returns the commands of those of the attempts that the caller should still get. A later attempt of the
// same run is left to the log.
func (s *Service) wantedCommands(ctx context.Context, attempts []attemptID) (commands []*automationv1.Command, err error) {
	ids := runIDsOfAttempts(attempts)

	runs, err := store.LoadRuns(ctx, s.db, ids)
	if err != nil {
		return nil, err
	}

	inScope, err := s.runsInScope(ctx, ids)
	if err != nil {
		return nil, err
	}

	wanted, err := s.WantedAttempts(ctx, ids)
	if err != nil {
		return nil, err
	}

	for _, attempt := range attempts {
		if r := runs[attempt.runID]; r != nil && wanted[r.ID] == attempt.number && inScope(r.ID) {
			commands = append(commands, r.Command(convert.Struct(r.CommandPayload)))
		}
	}

	return commands, nil
}

// commandsOf matches the events that carry a command to those devices, or to any if none is named.
func commandsOf(deviceIDs []string) func(*eventlog.Entry) bool {
	named := ofDevices(deviceIDs)

	return func(entry *eventlog.Entry) bool { return entry.Type == run.EventCommandRequested && named(entry) }
}

// ReportResults takes in devices' results. It is safe to repeat.
func (s *Service) ReportResults(
	ctx context.Context, request *automationv1.ReportResultsRequest,
) (*automationv1.ReportResultsResponse, error) {
	results := request.GetResults()

	inScope, err := s.runsInScope(ctx, list.Map(results, (*automationv1.Result).GetRunId))
	if err != nil {
		return nil, err
	}

	taken, err := s.dispatcher.TakeResults(ctx, list.Filter(results, func(result *automationv1.Result) bool { return inScope(result.GetRunId()) }))
	if err != nil {
		return nil, err
	}

	effects := slices.Repeat([]automationv1.ResultEffect{automationv1.ResultEffect_RESULT_EFFECT_UNKNOWN_ATTEMPT}, len(results))

	for i, result := range results {
		if inScope(result.GetRunId()) {
			effects[i], taken = taken[0], taken[1:]
		}
	}

	return &automationv1.ReportResultsResponse{Effects: effects}, nil
}
