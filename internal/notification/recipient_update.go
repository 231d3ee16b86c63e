package notification

import (
	"context"
	"errors"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
)

// UpdateRecipient is not built yet.
func (s *Service) UpdateRecipient(context.Context, *notificationv1.UpdateRecipientRequest) (*notificationv1.UpdateRecipientResponse, error) {
	return nil, errors.ErrUnsupported
}
