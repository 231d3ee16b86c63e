package calendar

// The fields of a job that an Error can blame.
const (
	fieldKind = "schedule_type"
	fieldExpr = "schedule_expr"
	fieldZone = "timezone"
	fieldTo   = "valid_to"
)

// Error says why a schedule is refused.
type Error struct {
	// Field is "schedule_type", "schedule_expr", "timezone" or "valid_to".
	Field string
	// Message is one line for the operator. It leaves out the field's name.
	Message string
}

func (e *Error) Error() string {
	return e.Field + ": " + e.Message
}
