package table

import (
	"context"
	"errors"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
)

func (t *Table) load(context.Context, *apiv1.Upload) error {
	return errors.ErrUnsupported
}
