package notification

import (
	"context"
	"errors"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
)

// IncludeRecipient is not built yet.
func (s *Service) IncludeRecipient(context.Context, *notificationv1.IncludeRecipientRequest) (*notificationv1.IncludeRecipientResponse, error) {
	return nil, errors.ErrUnsupported
}
