package schedule

import (
	"errors"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
)

// The fields of a job that an Error can blame.
const (
	fieldKind     = "schedule_type"
	fieldExpr     = "schedule_expr"
	fieldZone     = "timezone"
	fieldTo       = "valid_to"
	fieldLocation = "location"
)

// Error says why a schedule is refused.
type Error struct {
	// Field is "schedule_type", "schedule_expr", "timezone", "location" or "valid_to".
	Field string
	// Message is one line for the operator. It leaves out the field's name.
	Message string
}

func (e *Error) Error() string {
	return e.Field + ": " + e.Message
}

// APIError turns an Error into the one that the caller gets, and returns any other error, or nil, as it is.
func APIError(err error) error {
	if invalid, ok := errors.AsType[*Error](err); ok {
		return apierror.Field(apiv1.ErrorReason_ERROR_REASON_INVALID_SCHEDULE, invalid.Field, "%s", invalid.Message)
	}

	return err
}
