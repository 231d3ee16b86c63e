package broker

import (
	"context"
	"time"

	adminv1 "github.com/dakik-dev/dakik/gen/dakik/admin/v1"
	"github.com/dakik-dev/dakik/internal/alert"
	"github.com/dakik-dev/dakik/internal/alert/cause"
)

// reconnectGrace lets a connection come back before anybody is told.
const reconnectGrace = 10 * time.Second

// AlertChecks find the links that are down, and those that may lose messages.
func (s *Service) AlertChecks() []alert.Check {
	down := func(link *adminv1.BrokerLink) string {
		if s.config.Clock.Since(link.GetSince().AsTime()).Abs() < reconnectGrace {
			return ""
		}

		return link.GetError()
	}

	return []alert.Check{
		{Cause: cause.BrokerDown, Find: s.findInLinks(down)},
		{Cause: cause.BrokerWarning, Find: s.findInLinks((*adminv1.BrokerLink).GetWarning)},
	}
}

// findInLinks has an item for each link of which trouble has something to say.
func (s *Service) findInLinks(trouble func(*adminv1.BrokerLink) string) func(context.Context, []cause.Item) ([]cause.Item, error) {
	return func(ctx context.Context, _ []cause.Item) (found []cause.Item, err error) {
		brokers, err := s.Status(ctx)

		for _, broker := range brokers {
			add := func(direction string, link *adminv1.BrokerLink) {
				if text := trouble(link); text != "" {
					found = append(found, cause.Item{Key: broker.GetName() + "/" + direction, Name: broker.GetName(), ErrorCode: direction, Detail: text})
				}
			}

			add("PUBLISHING", broker.GetPublishing())
			add("CONSUMING", broker.GetConsuming())
		}

		return found, err
	}
}
