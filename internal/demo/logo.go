package demo

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
)

// drawLogo returns a PNG file of the sun over two hills.
func drawLogo() ([]byte, error) {
	logo := image.NewRGBA(image.Rect(0, 0, 240, 80))

	for y := range logo.Rect.Dy() {
		for x := range logo.Rect.Dx() {
			logo.Set(x, y, logoColor(float64(x), float64(y)))
		}
	}

	var file bytes.Buffer

	err := png.Encode(&file, logo)

	return file.Bytes(), err
}

func logoColor(x, y float64) color.RGBA {
	switch {
	case y > 58+10*math.Cos(x/19):
		return color.RGBA{R: 0x3f, G: 0x8f, B: 0x4f, A: 0xff}
	case math.Hypot(x-120, y-44) < 28:
		return color.RGBA{R: 0xf5, G: 0xb3, B: 0x2f, A: 0xff}
	default:
		return color.RGBA{R: 0xe3, G: 0xf2, B: 0xfb, A: 0xff}
	}
}
