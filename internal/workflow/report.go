package workflow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	workflowv1 "github.com/dakik-dev/dakik/gen/dakik/workflow/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/storable"
	"github.com/dakik-dev/dakik/internal/column"
)

// token names one transition.
type token struct {
	executionID int64
	number      int32
}

func (t token) String() string {
	return fmt.Sprintf("%d.%d", t.executionID, t.number)
}

// parseToken returns the zero token, which names nothing, for any other text.
func parseToken(text string) token {
	before, after, _ := strings.Cut(text, ".")

	id, idErr := strconv.ParseInt(before, 10, 64)
	number, numberErr := strconv.ParseInt(after, 10, 32)

	if idErr != nil || numberErr != nil || number < 1 {
		return token{}
	}

	return token{id, int32(number)}
}

// isOut reports whether a worker has that attempt.
func (m *machine) isOut(number int32) bool {
	return m.Awaiting == column.Result && m.Transitions == number
}

// result is a worker's answer, ready to be stored.
type result struct {
	place   int
	number  int32
	output  json.RawMessage
	failure *column.Failure
}

// ReportTasks takes in workers' results. If it fails halfway, the caller repeats them all, which is harmless.
func (s *Service) ReportTasks(ctx context.Context, request *workflowv1.ReportTasksRequest) (*workflowv1.ReportTasksResponse, error) {
	var (
		response = &workflowv1.ReportTasksResponse{}
		results  = map[int64][]result{}
		ids      []int64
		bytes    int
	)

	for place, given := range request.GetResults() {
		named := parseToken(given.GetToken())
		output, failure := decodeResult(given)

		ids, results[named.executionID] = append(ids, named.executionID), append(results[named.executionID], result{place, named.number, output, failure})
		response.Effects = append(response.Effects, workflowv1.TaskResultEffect_TASK_RESULT_EFFECT_UNKNOWN_TOKEN)
	}

	err := s.change(ctx, ids, func(b *batch) error {
		return b.each(ctx, func(m *machine) error {
			applied := false

			for _, given := range results[m.row.ID] {
				switch {
				case m.isOut(given.number):
					m.takeResult(given)
					response.Effects[given.place], applied = workflowv1.TaskResultEffect_TASK_RESULT_EFFECT_APPLIED, true
				case given.number <= m.Transitions:
					m.late, m.changed = append(m.late, given), true
					response.Effects[given.place] = workflowv1.TaskResultEffect_TASK_RESULT_EFFECT_TOO_LATE
				}
			}

			if applied && bytes < responseBytes && slices.Contains(request.GetNextHandlers(), m.awaitedHandler()) {
				response.Tasks, bytes = append(response.Tasks, m.handOut()), bytes+m.size()
			}

			return nil
		})
	})

	return response, err
}

func (m *machine) takeResult(given result) {
	if given.failure == nil {
		m.succeed(given.output)
	} else {
		m.fail(*given.failure, given.failure.Code == codeTimeout)
	}
}

// decodeResult never refuses a result: one that is lost would leave its step to time out, and to be done again.
func decodeResult(given *workflowv1.TaskResult) (json.RawMessage, *column.Failure) {
	if failure := given.GetError(); failure != nil {
		return nil, &column.Failure{
			Code:      cmp.Or(storable.Truncate(failure.GetCode(), maxCodeLength), "WORKER_ERROR"),
			Message:   tidyMessage(failure.GetMessage()),
			Permanent: failure.GetPermanent(),
		}
	}

	output, err := encodeData(given.GetOutput())
	if err == nil {
		return output, nil
	}

	failure := &column.Failure{Code: codeInvalidOutput, Message: tidyMessage("the output " + err.Error()), Permanent: true}
	if errors.Is(err, errTooLarge) {
		failure.Code = codeOutputTooLarge
	}

	return nil, failure
}

// HeartbeatTask starts an attempt's timeout again.
func (s *Service) HeartbeatTask(ctx context.Context, request *workflowv1.HeartbeatTaskRequest) (*workflowv1.HeartbeatTaskResponse, error) {
	var response *workflowv1.HeartbeatTaskResponse

	named := parseToken(request.GetToken())

	err := s.change(ctx, []int64{named.executionID}, func(b *batch) error {
		return b.each(ctx, func(m *machine) error {
			if m.isOut(named.number) {
				m.Until, m.changed = m.deadline(), true
				response = &workflowv1.HeartbeatTaskResponse{Timeout: durationpb.New(m.action().limit), CancelRequested: m.Cancelled && !m.undoing()}
			}

			return nil
		})
	})
	if err == nil && response == nil {
		return nil, apierror.Field(apiv1.ErrorReason_ERROR_REASON_ALREADY_ENDED, "token", "names no attempt that is in progress")
	}

	return response, err
}
