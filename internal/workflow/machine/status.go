package machine

import (
	"strings"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
)

// Status is the status of an execution. The values are stored, and are the names of the API's enum.
type Status string

// The statuses of an execution.
const (
	StatusRunning    Status = "running"
	StatusSucceeded  Status = "succeeded"
	StatusHeld       Status = "held"
	StatusUndoing    Status = "compensating"
	StatusUndoFailed Status = "compensation_failed"
	StatusFailed     Status = "failed"
	StatusCancelled  Status = "cancelled"
)

// UnderWay reports whether an execution with this status has not ended and needs no operator.
func (s Status) UnderWay() bool {
	return s == StatusRunning || s == StatusUndoing
}

func (e *Execution) statusError(consequence string) error {
	return apierror.New(apiv1.ErrorReason_ERROR_REASON_EXECUTION_STATE,
		"execution %d has the status %s, and %s", e.ID, strings.ToUpper(string(e.Status)), consequence)
}
