package automation

import (
	"context"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

// Targets tells how the cluster has done in the last day.
func (s *Service) Targets(ctx context.Context) (*automationv1.Targets, error) {
	return s.metrics.Targets(ctx)
}
