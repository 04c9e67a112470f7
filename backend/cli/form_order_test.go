package cli

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFormKeepsTheServersOrderUnlessThatIsAlphabetical(t *testing.T) {
	required := []string{"b"}
	require.Equal(t, []string{"z", "b", "a"}, fieldOrder([]byte(`{"properties":{"z":{},"b":{},"a":{}}}`), required))
	require.Equal(t, "b", fieldOrder([]byte(`{"properties":{"a":{},"b":{},"z":{}}}`), required)[0])
}
