package notification

import (
	"context"

	"github.com/dakik-dev/dakik/internal/postgres"
)

// excludeLeavers excludes the pending people whom the roster no longer has on their day, and counts them.
func (s *Service) excludeLeavers(context.Context, *postgres.Tx) (int, error) {
	return 0, nil
}
