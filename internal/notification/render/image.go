package render

import (
	"bytes"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"net/http"
	"strings"
	"sync"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
)

const (
	maxImageBytes = 1 << 20
	maxImageSide  = 4096
	// maxShownBytes bounds a mail, and a preview. A preview repeats an image wherever it is shown, so each showing counts.
	maxShownBytes = 2 << 20
)

// imageFormats are those that every mail program shows.
var imageFormats = map[string]struct {
	decodeConfig func(io.Reader) (image.Config, error)
	decode       func(io.Reader) (image.Image, error)
}{
	"image/png":  {png.DecodeConfig, png.Decode},
	"image/jpeg": {jpeg.DecodeConfig, jpeg.Decode},
	"image/gif":  {gif.DecodeConfig, gif.Decode},
}

// decoding lets one image be decoded at a time, since a small file can unpack to over 100 MB.
var decoding sync.Mutex

// Image is an uploaded image, without its content.
type Image struct {
	ID            int64
	Name          string
	ContentType   string
	Size          int
	Width, Height int32
}

// InspectImage returns a file's type and sizes, or why it cannot go in a mail.
func InspectImage(content []byte) (Image, error) {
	if len(content) > maxImageBytes {
		return Image{}, fmt.Errorf("the file has %d KiB, and an image may have at most %d KiB; scale it down, or save it as a JPEG",
			kibibytes(len(content)), kibibytes(maxImageBytes))
	}

	contentType := http.DetectContentType(content)

	format, known := imageFormats[contentType]
	if !known {
		return Image{}, imageError("the file is not a PNG, JPEG or GIF image; save it as one of those").
			Because(apiv1.ErrorCause_ERROR_CAUSE_NOT_AN_IMAGE)
	}

	errDamaged := imageError("the image is damaged or incomplete; open it, and save it again").
		Because(apiv1.ErrorCause_ERROR_CAUSE_IMAGE_DAMAGED)

	config, err := format.decodeConfig(bytes.NewReader(content))

	switch {
	case err != nil || config.Width == 0 || config.Height == 0:
		return Image{}, errDamaged
	case max(config.Width, config.Height) > maxImageSide:
		return Image{}, imageError("the image has %d × %d pixels, and a side may have at most %d; scale it down to a width of %d",
			config.Width, config.Height, maxImageSide, 2*contentWidth).
			Because(apiv1.ErrorCause_ERROR_CAUSE_TOO_MANY_PIXELS, "width", config.Width, "height", config.Height, "limit", maxImageSide)
	}

	decoding.Lock()
	defer decoding.Unlock()

	if _, err := format.decode(bytes.NewReader(content)); err != nil {
		return Image{}, errDamaged
	}

	return Image{ContentType: contentType, Size: len(content), Width: int32(config.Width), Height: int32(config.Height)}, nil
}

func imageError(format string, args ...any) *apierror.Error {
	return apierror.New(apiv1.ErrorReason_ERROR_REASON_INVALID_IMAGE, format, args...)
}

// contentID has the id, so that a mail program does not take a new logo for one that it has seen.
func (i Image) contentID() string {
	return fmt.Sprintf("%s.%d@dakik", i.Name, i.ID)
}

func (i Image) fileName() string {
	return i.Name + "." + strings.TrimPrefix(i.ContentType, "image/")
}

func kibibytes(size int) int {
	return (size + 1023) / 1024
}
