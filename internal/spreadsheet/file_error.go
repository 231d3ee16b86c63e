package spreadsheet

import (
	"strconv"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

// fileError is a fault that stops the reading. Its row is 0 if it is about the whole file.
type fileError struct {
	Fault

	row int32
}

func (e *fileError) Error() string {
	return e.Cause.String()
}

func newFileError(cause apiv1.TableFaultCause, arguments ...string) *fileError {
	return &fileError{Fault: Fault{Cause: cause, Arguments: arguments}}
}

// partError says why a part of a workbook cannot be read.
func partError(why problemKey, part string) *fileError {
	return newFileError(damaged, "problem", string(why), "part", part)
}

func errorIf(condition bool, cause apiv1.TableFaultCause) error {
	if condition {
		return newFileError(cause)
	}

	return nil
}

func limitError(cause apiv1.TableFaultCause, limit int, row int32) *fileError {
	return &fileError{Fault: Fault{Cause: cause, Arguments: []string{"limit", strconv.Itoa(limit)}}, row: row}
}
