package apierror

import (
	"fmt"
	"runtime/debug"
)

// Catch turns a panic into an error with its stack. Defer it directly.
func Catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}
