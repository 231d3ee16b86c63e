package notification

import (
	"context"
	"errors"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
)

// ExportPerson is not built yet.
func (s *Service) ExportPerson(context.Context, *notificationv1.ExportPersonRequest) (*notificationv1.ExportPersonResponse, error) {
	return nil, errors.ErrUnsupported
}

// ErasePerson is not built yet.
func (s *Service) ErasePerson(context.Context, *notificationv1.ErasePersonRequest) (*notificationv1.ErasePersonResponse, error) {
	return nil, errors.ErrUnsupported
}

// ReadmitPerson is not built yet.
func (s *Service) ReadmitPerson(context.Context, *notificationv1.ReadmitPersonRequest) (*notificationv1.ReadmitPersonResponse, error) {
	return nil, errors.ErrUnsupported
}
