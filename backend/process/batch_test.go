package process

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBatchArgumentsAreQuoted(t *testing.T) {
	line, err := batchCommandLine(`C:\Program Files\npx.cmd`, []string{"", `a"&b`, "%HOME%", `C:\dir\`})
	require.NoError(t, err)
	require.Equal(t, `cmd.exe /e:ON /v:OFF /d /s /c ""C:\Program Files\npx.cmd" "" "a""&b" "%%cd:~,%HOME%%cd:~,%" "C:\dir\\""`, line)
	_, err = batchCommandLine("npx.cmd", []string{"a\nb"})
	require.ErrorContains(t, err, "line break")
}
