package render_test

import (
	"bytes"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dakik-dev/dakik/internal/notification/render"
)

func TestAnImageIsKnownByItsBytes(t *testing.T) {
	var asPNG, asJPEG, asGIF, tooWide bytes.Buffer

	picture := image.NewGray(image.Rect(0, 0, 30, 20))
	require.NoError(t, png.Encode(&asPNG, picture))
	require.NoError(t, jpeg.Encode(&asJPEG, picture, nil))
	require.NoError(t, gif.Encode(&asGIF, picture, nil))
	require.NoError(t, png.Encode(&tooWide, image.NewGray(image.Rect(0, 0, 4097, 1))))

	for contentType, content := range map[string][]byte{"image/png": asPNG.Bytes(), "image/jpeg": asJPEG.Bytes(), "image/gif": asGIF.Bytes()} {
		inspected, err := render.InspectImage(content)
		require.NoError(t, err)
		assert.Equal(t, render.Image{ContentType: contentType, Size: len(content), Width: 30, Height: 20}, inspected)

		_, err = render.InspectImage(content[:len(content)-10])
		require.ErrorContains(t, err, "damaged or incomplete", contentType)
	}

	largest := append(asPNG.Bytes(), make([]byte, 1<<20-asPNG.Len())...)

	_, err := render.InspectImage(largest)
	require.NoError(t, err)

	for cause, content := range map[string][]byte{
		"has 1025 KiB":           append(largest, 0),
		"has 4097 × 1 pixels":    tooWide.Bytes(),
		"not a PNG, JPEG or GIF": []byte(`<svg xmlns="http://www.w3.org/2000/svg"/>`),
		"damaged":                []byte("GIF89a"),
	} {
		_, err := render.InspectImage(content)
		require.ErrorContains(t, err, cause)
	}
}
