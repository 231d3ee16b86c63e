package machine

// IsFault reports whether an execution that has settled with an error code has gone wrong. A rejection or a hold is somebody's
// decision, but an undo that either has stopped still needs an operator.
func (s Status) IsFault(code string) bool {
	return s == StatusUndoFailed || (s == StatusFailed || s == StatusHeld) && code != CodeRejected && code != CodeOnHold
}
