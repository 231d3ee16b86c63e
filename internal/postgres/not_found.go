package postgres

import (
	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/internal/api/apierror"
)

// IfNotFound turns Ent's "not found" into an API error that names the resource, and returns any other error, or nil,
// as it is.
func IfNotFound(err error, kind string, id int64) error {
	if !ent.IsNotFound(err) {
		return err
	}

	return apierror.NotFound(kind, id)
}
