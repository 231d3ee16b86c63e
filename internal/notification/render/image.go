package render

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"net/http"
	"strings"
	"sync"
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
		return Image{}, errors.New("the file is not a PNG, JPEG or GIF image; save it as one of those")
	}

	errDamaged := errors.New("the image is damaged or incomplete; open it, and save it again")

	config, err := format.decodeConfig(bytes.NewReader(content))

	switch {
	case err != nil || config.Width == 0 || config.Height == 0:
		return Image{}, errDamaged
	case max(config.Width, config.Height) > maxImageSide:
		return Image{}, fmt.Errorf("the image has %d × %d pixels, and a side may have at most %d; scale it down to a width of %d",
			config.Width, config.Height, maxImageSide, 2*contentWidth)
	}

	decoding.Lock()
	defer decoding.Unlock()

	if _, err := format.decode(bytes.NewReader(content)); err != nil {
		return Image{}, errDamaged
	}

	return Image{ContentType: contentType, Size: len(content), Width: int32(config.Width), Height: int32(config.Height)}, nil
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
