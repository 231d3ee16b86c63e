package client

import (
	"errors"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connectproto"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

// Reason returns why Dakik refused a call. It is ERROR_REASON_UNSPECIFIED for nil, and for an error that did
// not come from Dakik, such as a refused connection.
func Reason(err error) apiv1.ErrorReason {
	return errorDetail(err).GetReason()
}

// Cause says which of its reason's refusals an error is, if Dakik tells them apart, and gives the values for a message.
func Cause(err error) (cause apiv1.ErrorCause, arguments map[string]string) {
	detail := errorDetail(err)

	return detail.GetCause(), detail.GetArguments()
}

// Violations returns the fields of the request that Dakik found fault with, if any.
func Violations(err error) []*apiv1.FieldViolation {
	return errorDetail(err).GetViolations()
}

// TableReport returns everything that Dakik found wrong with an uploaded file, or nil.
func TableReport(err error) *apiv1.TableReport {
	return errorDetail(err).GetTable()
}

func errorDetail(err error) *apiv1.ErrorDetail {
	connectErr, ok := errors.AsType[*connect.Error](err)
	if !ok {
		return nil
	}

	for _, packed := range connectErr.Details() {
		var detail apiv1.ErrorDetail
		if connectproto.ErrorDetailToAny(packed).UnmarshalTo(&detail) == nil {
			return &detail
		}
	}

	return nil
}
