// Package exit has the statuses with which a command that fails exits. Scripts rely on them.
package exit

import "errors"

const (
	statusFailed  = 1
	statusUsage   = 2
	statusUnknown = 3
)

// ErrLogged ends a command whose failure is already in its log, so it is not printed.
var ErrLogged = errors.New("the log says why")

type statusError struct {
	error
	status int
}

func (e statusError) Unwrap() error { return e.error }

// Usage wraps an error in the command line itself.
func Usage(err error) error { return statusError{err, statusUsage} }

// Unknown wraps an error after which something may have happened, or may yet, so the command must not simply be repeated.
func Unknown(err error) error { return statusError{err, statusUnknown} }

// Status returns the exit status for an error that is not nil.
func Status(err error) int {
	if wrapped, ok := errors.AsType[statusError](err); ok {
		return wrapped.status
	}

	return statusFailed
}
