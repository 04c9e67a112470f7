//go:build interop && linux

package interop

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// downloads is where build/interop-packages puts what the registry serves.
const downloads = "../build/tools/interop"

// useRegistry gives the user a mirror of npm and PyPI on loopback, set up in the files in which people set one up.
func (u *user) useRegistry() {
	mux := http.NewServeMux()
	mirror := httptest.NewServer(mux)
	u.t.Cleanup(mirror.Close)
	packuments := packumentsOf(u.t, mirror.URL+"/tarballs/")
	mux.HandleFunc("GET /npm/{name...}", func(w http.ResponseWriter, r *http.Request) {
		versions, isKnown := packuments[r.PathValue("name")]
		if !isKnown {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"name": r.PathValue("name"), "versions": versions, "dist-tags": map[string]string{}})
	})
	mux.HandleFunc("GET /tarballs/{folder...}", func(w http.ResponseWriter, r *http.Request) {
		_ = pack(w, filepath.Join(downloads, "packages", strings.TrimSuffix(r.PathValue("folder"), ".tgz"))) // npm reports a broken one.
	})
	mux.HandleFunc("GET /simple/{name}/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		wheels, _ := os.ReadDir(downloads + "/wheels") // uv reports that there are none.
		for _, wheel := range wheels {
			if strings.HasPrefix(strings.ToLower(wheel.Name()), strings.ReplaceAll(r.PathValue("name"), "-", "_")+"-") {
				fmt.Fprintf(w, `<a href="/wheels/%s">%[1]s</a>`, wheel.Name())
			}
		}
	})
	mux.Handle("GET /wheels/", http.FileServer(http.Dir(downloads)))
	// A confined server can read the installs that are on PATH, but not those that a link there leads to.
	path := slices.Clone(u.path)
	for _, name := range []string{"node", "python"} {
		program, err := filepath.EvalSymlinks(u.program(name))
		require.NoError(u.t, err)
		path = slices.Insert(path, 2, filepath.Dir(program))
	}
	u.setenv("PATH=" + strings.Join(path, ":"))
	u.setenv("TERM=dumb") // Outside a terminal, the login shell's PATH would come first.
	u.write(".npmrc", "registry="+mirror.URL+"/npm/\n//example.com/:_authToken=a-canary\n")
	u.write(".config/uv/uv.toml", fmt.Sprintf("[[index]]\nurl = %q\ndefault = true\n", mirror.URL+"/simple"))
}

// packumentsOf returns the manifest of each installed package, by name and version.
func packumentsOf(t testing.TB, tarballs string) map[string]map[string]any {
	read := func(name string, into any) {
		data, err := os.ReadFile(filepath.Join(downloads, "packages", name))
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(data, into))
	}
	var installed struct{ Packages map[string]any }
	read("node_modules/.package-lock.json", &installed)
	packuments := map[string]map[string]any{}
	for folder := range installed.Packages {
		var manifest map[string]any
		read(folder+"/package.json", &manifest)
		manifest["dist"] = map[string]string{"tarball": tarballs + folder + ".tgz"}
		name := fmt.Sprint(manifest["name"])
		if packuments[name] == nil {
			packuments[name] = map[string]any{}
		}
		packuments[name][fmt.Sprint(manifest["version"])] = manifest
	}
	return packuments
}

// pack writes an installed package as npm's tarball.
func pack(to io.Writer, folder string) error {
	zipped, _ := gzip.NewWriterLevel(to, gzip.NoCompression) // Cannot fail: the level is valid.
	defer zipped.Close()
	archive := tar.NewWriter(zipped)
	defer archive.Close()
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == "node_modules" {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(folder, name))
		if err == nil {
			err = archive.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o755, Size: int64(len(data))})
		}
		if err == nil {
			_, err = archive.Write(data)
		}
		return err
	})
}
