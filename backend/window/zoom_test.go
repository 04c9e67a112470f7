package window

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestZoomStaysWithinItsLevels(t *testing.T) {
	for _, one := range []struct {
		saved float64
		steps int
		want  float64
	}{{0, 1, 1.1}, {1.1, -1, 1}, {2, 1, 2}, {0.7, -1, 0.7}, {1.5, 0, 1}, {900, -1, 0.9}, {-1, 1, 1.1}} {
		require.InDelta(t, one.want, look{Zoom: one.saved}.zoomAfter(one.steps), 0, "%+v", one)
	}
}
