package envvar_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/internal/envvar"
)

func TestTheLastValueCountsEvenIfItIsEmpty(t *testing.T) {
	environ := []string{"A=1", "B=1", "A=x=y", "AB=3", "B=", `=C:=C:\`}
	require.Equal(t, "x=y", envvar.Get(environ, "A"))
	value, found := envvar.Lookup(environ, "B")
	require.True(t, found)
	require.Empty(t, value)
	_, found = envvar.Lookup(environ, "")
	require.False(t, found)
}
