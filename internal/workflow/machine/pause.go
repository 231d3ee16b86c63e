package machine

import "github.com/dakik-dev/dakik/internal/column"

// stopIfPaused is called before every attempt, and reports whether the execution must wait for its workflow to be
// resumed. A pause stops no attempt that has begun, and no undo.
func (e *Execution) stopIfPaused() bool {
	stop := e.Paused && !e.Undoing()
	if stop {
		e.await(column.Resume, nil)
	}

	return stop
}
