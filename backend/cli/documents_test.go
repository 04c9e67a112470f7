package cli_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestADocumentIsReadOrRefusedAsItIsAttached(t *testing.T) {
	u := newUser(t)
	u.useModel(nil)
	talk, err := filepath.Abs("../documents/testdata/talk.pptx")
	require.NoError(t, err)
	_, broken := folderWith(t, "broken.docx", "half a download")
	u.run("/attach "+broken+"\n/attach "+talk+"\nRead\n", "chat").
		says("broken.docx cannot be attached: it is damaged").expect(0, "Notes: Thank the pickers")
}
