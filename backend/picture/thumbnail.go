package picture

import (
	"bytes"
	"fmt"
	"image"

	"github.com/disintegration/imaging"
)

const (
	// thumbnailSide is the shorter side of a thumbnail, in pixels.
	thumbnailSide = 192
	// thumbnailRatio is how many times longer the other side may be.
	thumbnailRatio = 3
)

// Thumbnail returns a small, upright PNG copy of an image. Of a very long one it shows the start.
func Thumbnail(data []byte) ([]byte, error) {
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, ErrUnknownFormat
	}
	if size.Width*size.Height > maxPixels {
		return nil, fmt.Errorf("the image has more than %d megapixels", maxPixels/1_000_000)
	}
	small, err := imaging.Decode(bytes.NewReader(data), imaging.AutoOrientation(true))
	if err != nil {
		return nil, fmt.Errorf("the image is damaged (%w)", err)
	}
	full := small.Bounds().Size()
	shorter := min(full.X, full.Y)
	width, height := min(full.X, shorter*thumbnailRatio), min(full.Y, shorter*thumbnailRatio)
	small = imaging.CropAnchor(small, width, height, imaging.TopLeft)
	if shorter > thumbnailSide {
		small = imaging.Resize(small, width*thumbnailSide/shorter, height*thumbnailSide/shorter, imaging.Box)
	}
	var file bytes.Buffer
	err = imaging.Encode(&file, small, imaging.PNG)
	return file.Bytes(), err
}
