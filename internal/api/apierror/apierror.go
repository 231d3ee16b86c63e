// Package apierror holds the errors that are meant for the caller. Any other error is the service's own, and goes
// to the log.
package apierror

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

// maxViolations keeps the answer to a thoroughly wrong batch readable.
const maxViolations = 20

// Error is a refusal of the caller's request. Its reason decides the code on the wire.
type Error struct {
	Reason apiv1.ErrorReason
	// Message explains a refusal that names no field.
	Message    string
	Violations []*apiv1.FieldViolation
	// Table says what is wrong with an uploaded file.
	Table *apiv1.TableReport
	// Cause and Arguments let a client put the refusal in its own words.
	Cause     apiv1.ErrorCause
	Arguments map[string]string
}

// New returns a refusal that names no field.
func New(reason apiv1.ErrorReason, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Field returns a refusal that names one field.
func Field(reason apiv1.ErrorReason, field, format string, args ...any) *Error {
	violation := &apiv1.FieldViolation{Field: field, Message: fmt.Sprintf(format, args...)}

	return &Error{Reason: reason, Violations: []*apiv1.FieldViolation{violation}}
}

// Invalid names a field that no more particular reason fits.
func Invalid(field, format string, args ...any) *Error {
	return Field(apiv1.ErrorReason_ERROR_REASON_INVALID_FIELD, field, format, args...)
}

// HasReason reports whether err is a refusal with one of the reasons.
func HasReason(err error, reasons ...apiv1.ErrorReason) bool {
	apiErr, ok := errors.AsType[*Error](err)

	return ok && slices.Contains(reasons, apiErr.Reason)
}

// NotFound says that there is no such resource.
func NotFound(kind string, id int64) *Error {
	return New(apiv1.ErrorReason_ERROR_REASON_NOT_FOUND, "there is no %s with id %d", kind, id)
}

// IfStale refuses a change by a caller who has read another version than the current one. With no etag, the
// caller has asked for no check.
func IfStale(given, current, format string, args ...any) error {
	if given == "" || given == current {
		return nil
	}

	return Field(apiv1.ErrorReason_ERROR_REASON_STALE_ETAG, "etag", format, args...)
}

// Fields returns a refusal that names the first few of many fields.
func Fields(reason apiv1.ErrorReason, violations []*apiv1.FieldViolation) *Error {
	return &Error{Reason: reason, Violations: violations[:min(len(violations), maxViolations)]}
}

// Validate checks a message that did not come whole in a request against its protovalidate rules.
func Validate(message proto.Message) error {
	return FromValidation(apiv1.ErrorReason_ERROR_REASON_INVALID_FIELD, protovalidate.Validate(message))
}

// FromValidation turns protovalidate's violations into a refusal, and returns any other error as it is.
func FromValidation(reason apiv1.ErrorReason, err error) error {
	invalid, ok := errors.AsType[*protovalidate.ValidationError](err)
	if !ok {
		return err
	}

	apiErr := &Error{Reason: reason}
	for _, violation := range invalid.Violations[:min(len(invalid.Violations), maxViolations)] {
		apiErr.Violations = append(apiErr.Violations, &apiv1.FieldViolation{
			Field:   fmt.Sprintf("%.200s", protovalidate.FieldPathString(violation.Proto.GetField())), // It may hold a map's key.
			Message: describe(violation),
			Rule:    violation.Proto.GetRuleId(),
		})
	}

	return apiErr
}

// Under puts the fields that a refusal names under parent, and returns any other error, or nil, as it is.
func Under(parent string, err error) error {
	apiErr, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}

	nested := &Error{Reason: apiErr.Reason, Message: apiErr.Message, Table: apiErr.Table, Cause: apiErr.Cause, Arguments: apiErr.Arguments}
	for _, violation := range apiErr.Violations {
		nested.Violations = append(nested.Violations, &apiv1.FieldViolation{
			Field:   strings.TrimSuffix(parent+"."+violation.GetField(), "."),
			Message: violation.GetMessage(),
			Rule:    violation.GetRule(),
		})
	}

	return nested
}

func (e *Error) Error() string {
	if len(e.Violations) == 0 {
		return e.Message
	}

	parts := make([]string, len(e.Violations))
	for i, violation := range e.Violations {
		parts[i] = strings.TrimPrefix(violation.GetField()+": "+violation.GetMessage(), ": ")
	}

	return strings.Join(parts, "; ")
}
