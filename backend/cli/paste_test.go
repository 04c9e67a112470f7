package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/internal/testserver"
)

func TestWhatIsPastedIsShownAddedAndTested(t *testing.T) {
	u, server := newUser(t), testserver.New()
	address := server.Listen(t, server.Handler("right-token-123")).URL + "/mcp"
	line := "claude mcp add -t http shop " + address + ` -H "Authorization: Bearer <YOUR_TOKEN>"`
	u.run("n\n", "server", "paste", line).expect(0, address, "Nothing was imported")
	u.run("y\nright-token-123\n", "server", "paste", line).expect(0, "shop works").hides("right-token-123")
	u.run(address, "server", "paste", "--yes").expect(1, "Imported local").says("dowser server login local")
}

func TestImportTakesABundleOrAFileWithALink(t *testing.T) {
	u := newUser(t)
	const bundle = "../mcpb/testdata/tides.mcpb"
	path, err := filepath.Abs(bundle)
	require.NoError(t, err)
	u.run("", "server", "import", path).expect(3, "node", "Confined", "SHA-256")
	require.NoDirExists(t, filepath.Join(u.home, "bundles"))
	u.run("", "server", "import", path, "--yes").expect(1).says("needs a value for key")
	u.run("", "server", "import", path, "--yes", "--input", "key=hunter2-hunter2").expect(0, "Imported tide-tables").hides("hunter2")
	u.run("", "server", "import", path, "--yes").expect(0, "Installed already")

	link := filepath.Join(t.TempDir(), "link.txt")
	require.NoError(t, os.WriteFile(link, []byte("\ufeffgoose://extension?name=notes&cmd=npx&arg=notes\r\n"), 0o600))
	u.run("", "server", "import", link, "--yes").expect(0, "npx notes", "Imported notes")
}
