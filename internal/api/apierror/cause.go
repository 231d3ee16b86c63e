package apierror

import (
	"errors"
	"fmt"
	"slices"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

// Because gives the refusal its cause. The arguments are pairs of a key and a value.
func (e *Error) Because(cause apiv1.ErrorCause, arguments ...any) *Error {
	e.Cause, e.Arguments = cause, map[string]string{}

	for pair := range slices.Chunk(arguments, 2) {
		e.Arguments[fmt.Sprint(pair[0])] = fmt.Sprint(pair[1])
	}

	return e
}

// WithCauseOf gives the refusal the cause of one that it retells.
func (e *Error) WithCauseOf(err error) *Error {
	if inner, ok := errors.AsType[*Error](err); ok {
		e.Cause, e.Arguments = inner.Cause, inner.Arguments
	}

	return e
}
