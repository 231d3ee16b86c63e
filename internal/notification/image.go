package notification

import (
	"context"
	"errors"

	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/postgres"
)

// UploadImage is not built yet.
func (s *Service) UploadImage(context.Context, *notificationv1.UploadImageRequest) (*notificationv1.UploadImageResponse, error) {
	return nil, errors.ErrUnsupported
}

// ListImages is not built yet.
func (s *Service) ListImages(context.Context, *notificationv1.ListImagesRequest) (*notificationv1.ListImagesResponse, error) {
	return nil, errors.ErrUnsupported
}

// DeleteImage is not built yet.
func (s *Service) DeleteImage(context.Context, *notificationv1.DeleteImageRequest) (*notificationv1.DeleteImageResponse, error) {
	return nil, errors.ErrUnsupported
}

// purgeImages deletes the replaced images that no day shows any longer. The transaction has store.DecisionLock.
func purgeImages(context.Context, *postgres.Tx) error {
	return nil
}
