package notification

import (
	"context"
	"regexp"
	"slices"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/dakik-dev/dakik/ent"
	"github.com/dakik-dev/dakik/ent/mailimage"
	"github.com/dakik-dev/dakik/ent/predicate"
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	notificationv1 "github.com/dakik-dev/dakik/gen/dakik/notification/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/api/convert"
	"github.com/dakik-dev/dakik/internal/audit"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/notification/render"
	"github.com/dakik-dev/dakik/internal/notification/store"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const maxImages = 20

var imageName = regexp.MustCompile(`^[a-z0-9_-]+$`)

// imageRow is an image without its content.
type imageRow struct {
	ent.MailImage

	Size int `json:"size"`
}

// UploadImage stores an image, in place of any with its name.
func (s *Service) UploadImage(ctx context.Context, request *notificationv1.UploadImageRequest) (*notificationv1.UploadImageResponse, error) {
	const invalid = apiv1.ErrorReason_ERROR_REASON_INVALID_IMAGE

	name := request.GetName()
	if !imageName.MatchString(name) {
		return nil, apierror.Invalid("name", "%q may have only the letters a to z, digits, - and _, as in logo", name)
	}

	file, err := render.InspectImage(request.GetContent())
	if err != nil {
		return nil, apierror.Field(invalid, "content", "%v", err).WithCauseOf(err)
	}

	response := &notificationv1.UploadImageResponse{}

	return response, s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		named, err := namedImages(ctx, tx.Client)
		if err != nil {
			return err
		}

		change := audit.Change{Resource: imageResource(name)}

		if old := findImage(named, name); old != nil {
			change.Before = encodeImage(old)

			if err := retireImage(ctx, tx, old); err != nil {
				return err
			}
		} else if len(named) >= maxImages {
			return apierror.Invalid("name", "there can be at most %d images; delete one first", maxImages).
				Because(apiv1.ErrorCause_ERROR_CAUSE_TOO_MANY_IMAGES, "limit", maxImages)
		}

		row, err := tx.MailImage.Create().SetName(name).SetContentType(file.ContentType).SetContent(request.GetContent()).
			SetWidth(file.Width).SetHeight(file.Height).SetUploadedAt(current.now).Save(ctx)
		if err != nil {
			return err
		}

		// The saved greeting must stay one that can be approved.
		if err := checkGreeting(ctx, tx.Client, current.MailSettings); apierror.HasReason(err, apiv1.ErrorReason_ERROR_REASON_INVALID_TEMPLATE) {
			return apierror.Field(invalid, "content", "the greeting would not work with this image: %v", err).WithCauseOf(err)
		} else if err != nil {
			return err
		}

		response.Image = encodeImage(&imageRow{MailImage: *row, Size: file.Size})
		change.After = response.GetImage()

		return audit.Record(ctx, tx, current.now, "UploadImage", change)
	})
}

// ListImages lists the images, by name.
func (s *Service) ListImages(ctx context.Context, _ *notificationv1.ListImagesRequest) (*notificationv1.ListImagesResponse, error) {
	rows, err := namedImages(ctx, s.db.Client)

	return &notificationv1.ListImagesResponse{Images: list.Map(rows, encodeImage)}, err
}

// DeleteImage deletes an image that the greeting does not show.
func (s *Service) DeleteImage(ctx context.Context, request *notificationv1.DeleteImageRequest) (*notificationv1.DeleteImageResponse, error) {
	name := request.GetName()

	return &notificationv1.DeleteImageResponse{}, s.withSettingsLocked(ctx, func(tx *postgres.Tx, current settings) error {
		named, err := namedImages(ctx, tx.Client)
		if err != nil {
			return err
		}

		row := findImage(named, name)
		if row == nil {
			return apierror.New(apiv1.ErrorReason_ERROR_REASON_NOT_FOUND, "no image is named %q", name)
		}

		greeting, err := greetingToFix(ctx, tx.Client, current)
		if err != nil {
			return err
		}

		if _, shown := greeting.Images[name]; shown {
			return apierror.New(apiv1.ErrorReason_ERROR_REASON_IMAGE_IN_USE, "the greeting shows %q; take it out of the greeting first", name)
		}

		if err := retireImage(ctx, tx, row); err != nil {
			return err
		}

		return audit.Record(ctx, tx, current.now, "DeleteImage", audit.Change{Resource: imageResource(name), Before: encodeImage(row)})
	})
}

// retireImage frees an image's name, and keeps its content only for the days that were approved with it.
func retireImage(ctx context.Context, tx *postgres.Tx, row *imageRow) error {
	if err := tx.MailImage.UpdateOneID(row.ID).ClearName().Select(mailimage.FieldID).Exec(ctx); err != nil {
		return err
	}

	return store.PurgeImages(ctx, tx)
}

func namedImages(ctx context.Context, client *ent.Client) ([]*imageRow, error) {
	return queryImages(ctx, client, mailimage.NameNotNil())
}

// queryImages reads no content, so that it is quick under store.DecisionLock.
func queryImages(ctx context.Context, client *ent.Client, where predicate.MailImage) (rows []*imageRow, err error) {
	err = client.MailImage.Query().Where(where).Order(mailimage.ByName()).
		Select(mailimage.FieldID, mailimage.FieldName, mailimage.FieldContentType, mailimage.FieldWidth, mailimage.FieldHeight, mailimage.FieldUploadedAt).
		Aggregate(func(*entsql.Selector) string { return entsql.As("octet_length(content)", "size") }).
		Scan(ctx, &rows)

	return rows, err
}

func findImage(named []*imageRow, name string) *imageRow {
	if at := slices.IndexFunc(named, func(row *imageRow) bool { return *row.Name == name }); at >= 0 {
		return named[at]
	}

	return nil
}

func imageResource(name string) string {
	return audit.Resource("notification-images", name)
}

// as describes the image to a greeting that knows it by that name.
func (r *imageRow) as(name string) render.Image {
	return render.Image{ID: r.ID, Name: name, ContentType: r.ContentType, Size: r.Size, Width: r.Width, Height: r.Height}
}

func encodeImage(row *imageRow) *notificationv1.Image {
	return &notificationv1.Image{
		Name: *row.Name, ContentType: row.ContentType, Size: int32(row.Size), Width: row.Width, Height: row.Height,
		UploadedAt: convert.Timestamp(&row.UploadedAt),
	}
}
