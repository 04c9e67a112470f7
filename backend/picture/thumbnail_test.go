package picture_test

import (
	"bytes"
	"image"
	"image/png"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/picture"
)

func TestAThumbnailKeepsTheShapeOfWhatItShows(t *testing.T) {
	t.Parallel()
	for full, want := range map[image.Point]image.Point{
		{800, 400}: {384, 192}, {400, 600}: {192, 288}, {40, 20}: {40, 20},
		{200, 4000}: {192, 576}, {4000, 1}: {3, 1},
	} {
		var file bytes.Buffer
		require.NoError(t, png.Encode(&file, image.NewGray(image.Rectangle{Max: full})))
		small, err := picture.Thumbnail(file.Bytes())
		require.NoError(t, err)
		size, err := png.DecodeConfig(bytes.NewReader(small))
		require.NoError(t, err)
		require.Equal(t, want, image.Pt(size.Width, size.Height), "of %v", full)

		_, err = picture.Thumbnail(file.Bytes()[:file.Len()-20])
		require.ErrorContains(t, err, "damaged")
	}
	_, err := picture.Thumbnail([]byte("words"))
	require.ErrorIs(t, err, picture.ErrUnknownFormat)
}
