package server

import (
	"context"
	"errors"
	"log/slog"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connectproto"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const maxDebugBytes = 256 << 10

var codes = map[apiv1.ErrorReason]connect.Code{
	apiv1.ErrorReason_ERROR_REASON_INTERNAL:               connect.CodeInternal,
	apiv1.ErrorReason_ERROR_REASON_DATABASE_UNAVAILABLE:   connect.CodeUnavailable,
	apiv1.ErrorReason_ERROR_REASON_SHUTTING_DOWN:          connect.CodeUnavailable,
	apiv1.ErrorReason_ERROR_REASON_KEY_MISSING:            connect.CodeUnauthenticated,
	apiv1.ErrorReason_ERROR_REASON_KEY_INVALID:            connect.CodeUnauthenticated,
	apiv1.ErrorReason_ERROR_REASON_ROLE_MISSING:           connect.CodePermissionDenied,
	apiv1.ErrorReason_ERROR_REASON_MALFORMED_REQUEST:      connect.CodeInvalidArgument,
	apiv1.ErrorReason_ERROR_REASON_REQUEST_TOO_LARGE:      connect.CodeResourceExhausted,
	apiv1.ErrorReason_ERROR_REASON_INVALID_FIELD:          connect.CodeInvalidArgument,
	apiv1.ErrorReason_ERROR_REASON_NOT_FOUND:              connect.CodeNotFound,
	apiv1.ErrorReason_ERROR_REASON_STALE_ETAG:             connect.CodeAborted,
	apiv1.ErrorReason_ERROR_REASON_REQUEST_ID_REUSED:      connect.CodeAlreadyExists,
	apiv1.ErrorReason_ERROR_REASON_CURSOR_OUT_OF_RANGE:    connect.CodeOutOfRange,
	apiv1.ErrorReason_ERROR_REASON_LAST_ADMIN_KEY:         connect.CodeFailedPrecondition,
	apiv1.ErrorReason_ERROR_REASON_INVALID_SCHEDULE:       connect.CodeInvalidArgument,
	apiv1.ErrorReason_ERROR_REASON_UNKNOWN_COMMAND_TYPE:   connect.CodeInvalidArgument,
	apiv1.ErrorReason_ERROR_REASON_INVALID_PAYLOAD:        connect.CodeInvalidArgument,
	apiv1.ErrorReason_ERROR_REASON_INVALID_SCHEMA:         connect.CodeInvalidArgument,
	apiv1.ErrorReason_ERROR_REASON_HOLD_COVERS_NOTHING:    connect.CodeInvalidArgument,
	apiv1.ErrorReason_ERROR_REASON_OUT_OF_SCOPE:           connect.CodePermissionDenied,
	apiv1.ErrorReason_ERROR_REASON_ADDRESS_IN_USE:         connect.CodeAlreadyExists,
	apiv1.ErrorReason_ERROR_REASON_SCHEMA_BREAKS_JOB:      connect.CodeFailedPrecondition,
	apiv1.ErrorReason_ERROR_REASON_UNSAFE_COMMAND:         connect.CodeInvalidArgument,
	apiv1.ErrorReason_ERROR_REASON_ONE_OFF_JOB:            connect.CodeFailedPrecondition,
	apiv1.ErrorReason_ERROR_REASON_NOT_ACKNOWLEDGEABLE:    connect.CodeFailedPrecondition,
	apiv1.ErrorReason_ERROR_REASON_ALREADY_ENDED:          connect.CodeFailedPrecondition,
	apiv1.ErrorReason_ERROR_REASON_ALREADY_EXISTS:         connect.CodeAlreadyExists,
	apiv1.ErrorReason_ERROR_REASON_INVALID_ADDRESS:        connect.CodeInvalidArgument,
	apiv1.ErrorReason_ERROR_REASON_INVALID_IMAGE:          connect.CodeInvalidArgument,
	apiv1.ErrorReason_ERROR_REASON_IMAGE_IN_USE:           connect.CodeFailedPrecondition,
	apiv1.ErrorReason_ERROR_REASON_REMOVALS_NOT_CONFIRMED: connect.CodeFailedPrecondition,
	apiv1.ErrorReason_ERROR_REASON_INVALID_TEMPLATE:       connect.CodeInvalidArgument,
	apiv1.ErrorReason_ERROR_REASON_TIMES_OUT_OF_ORDER:     connect.CodeInvalidArgument,
	apiv1.ErrorReason_ERROR_REASON_PREREQUISITE_MISSING:   connect.CodeFailedPrecondition,
	apiv1.ErrorReason_ERROR_REASON_MAIL_DISABLED:          connect.CodeFailedPrecondition,
	apiv1.ErrorReason_ERROR_REASON_ALREADY_DECIDED:        connect.CodeFailedPrecondition,
	apiv1.ErrorReason_ERROR_REASON_DAY_PASSED:             connect.CodeFailedPrecondition,
	apiv1.ErrorReason_ERROR_REASON_RECIPIENT_STATE:        connect.CodeFailedPrecondition,
	apiv1.ErrorReason_ERROR_REASON_STAFF_UNAVAILABLE:      connect.CodeUnavailable,
	apiv1.ErrorReason_ERROR_REASON_MAIL_NOT_ACCEPTED:      connect.CodeUnavailable,
	apiv1.ErrorReason_ERROR_REASON_MAIL_OUTCOME_UNKNOWN:   connect.CodeUnavailable,
	apiv1.ErrorReason_ERROR_REASON_BEING_PREPARED:         connect.CodeAborted,
	apiv1.ErrorReason_ERROR_REASON_INVALID_WORKFLOW:       connect.CodeInvalidArgument,
	apiv1.ErrorReason_ERROR_REASON_DATA_TOO_LARGE:         connect.CodeInvalidArgument,
	apiv1.ErrorReason_ERROR_REASON_EXECUTION_STATE:        connect.CodeFailedPrecondition,
	apiv1.ErrorReason_ERROR_REASON_EXECUTION_LIMIT:        connect.CodeFailedPrecondition,
	apiv1.ErrorReason_ERROR_REASON_WORKFLOW_IN_USE:        connect.CodeFailedPrecondition,
	apiv1.ErrorReason_ERROR_REASON_WORKFLOW_ARCHIVED:      connect.CodeFailedPrecondition,
	apiv1.ErrorReason_ERROR_REASON_INVALID_TABLE:          connect.CodeInvalidArgument,
	apiv1.ErrorReason_ERROR_REASON_TOO_MANY_UPLOADS:       connect.CodeUnavailable,

	apiv1.ErrorReason_ERROR_REASON_SIGNED_OUT:             connect.CodeUnauthenticated,
	apiv1.ErrorReason_ERROR_REASON_CROSS_ORIGIN:           connect.CodePermissionDenied,
	apiv1.ErrorReason_ERROR_REASON_LINK_INVALID:           connect.CodeUnauthenticated,
	apiv1.ErrorReason_ERROR_REASON_SIGN_IN_NOT_CONFIGURED: connect.CodeFailedPrecondition,
	apiv1.ErrorReason_ERROR_REASON_TOKEN_INVALID:          connect.CodeUnauthenticated,
	apiv1.ErrorReason_ERROR_REASON_PROVIDER_UNAVAILABLE:   connect.CodeUnavailable,
	apiv1.ErrorReason_ERROR_REASON_SIGN_IN_FAILED:         connect.CodeUnauthenticated,
	apiv1.ErrorReason_ERROR_REASON_ROLES_CONFLICT:         connect.CodePermissionDenied,
	apiv1.ErrorReason_ERROR_REASON_NO_ROLE:                connect.CodePermissionDenied,
}

// mapErrors gives every failure, a panic included, its code and its reason.
func mapErrors(logger *slog.Logger) connect.ServerInterceptor {
	return func(next connect.ServerFunc) connect.ServerFunc {
		return func(ctx context.Context, spec connect.Spec, stream connect.ServerStream) (err error) {
			defer func() {
				if err != nil {
					err = wireError(ctx, logger.With("method", spec.Procedure), err)
				}
			}()
			defer apierror.Catch(&err)

			return next(ctx, spec, stream)
		}
	}
}

// wireError leaves the transport's errors as they are, and gives any other a code and a detail.
func wireError(ctx context.Context, logger *slog.Logger, err error) error {
	_, isAPIErr := errors.AsType[*apierror.Error](err)
	_, isConnectErr := errors.AsType[*connect.Error](err)

	switch {
	case isAPIErr:
	case ctx.Err() != nil:
		return ctx.Err()
	case isConnectErr:
		return err
	}

	apiErr := publicError(logger, err)

	// A detail fails to encode only if it quotes invalid UTF-8, and the code and the message then stand alone.
	detail, _ := connectproto.NewErrorDetail(&apiv1.ErrorDetail{
		Reason: apiErr.Reason, Violations: apiErr.Violations, Table: apiErr.Table, Cause: apiErr.Cause, Arguments: apiErr.Arguments,
	})

	// Connect would add the whole detail again as JSON, which takes a long report past what clients accept.
	if detail != nil && len(detail.Value) > maxDebugBytes {
		detail.Debug = []byte("{}")
	}

	return connect.NewError(codes[apiErr.Reason], apiErr.Error()).WithDetail(detail)
}

// publicError tells the caller only what a domain meant it to know. The rest goes to the log.
func publicError(logger *slog.Logger, err error) *apierror.Error {
	if apiErr, ok := errors.AsType[*apierror.Error](err); ok {
		return apiErr
	}

	if postgres.Unavailable(err) {
		logger.Warn("the database is unavailable", "error", err)

		return apierror.New(apiv1.ErrorReason_ERROR_REASON_DATABASE_UNAVAILABLE, "%s; try again", postgres.Explain(err))
	}

	logger.Error("a call failed", "error", err)

	return apierror.New(apiv1.ErrorReason_ERROR_REASON_INTERNAL, "something went wrong; the server's log has the details")
}
