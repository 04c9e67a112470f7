package confine

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/internal/envvar"
	"github.com/dowser-app/dowser/internal/filetree"
)

// writablePaths returns the real paths of the policy's writable folders, or why the policy would confine nothing.
func writablePaths(policy Policy, userHome string) ([]string, error) {
	var folders []string
	for _, path := range policy.Writable {
		resolved, err := filepath.EvalSymlinks(path)
		if err != nil || !filepath.IsAbs(path) {
			return nil, fmt.Errorf("the folder %q, which the command is confined to, was not found", path)
		}
		isHidden := slices.ContainsFunc(policy.Hidden, func(own string) bool { return filetree.RealPath(own) == resolved })
		if isHidden {
			return nil, fmt.Errorf("a command cannot be confined to %s, which holds Dowser's own files", path)
		}
		if slices.ContainsFunc(startupPaths(userHome), func(startup string) bool { return filetree.Within(filetree.RealPath(startup), resolved) }) {
			return nil, tooWide(path, cmp.Or(holdsPrivate(resolved, userHome), "programs or settings that run unconfined"))
		}
		folders = append(folders, resolved)
	}
	own := folders
	if policy.Home != "" {
		own = append(slices.Clone(folders), filetree.RealPath(policy.Home))
	}
	for _, path := range slices.Concat(policy.Writable, policy.Readable) {
		resolved := filetree.RealPath(path)
		if held := holdsPrivate(resolved, userHome); held != "" {
			return nil, tooWide(path, held)
		}
		for link := range linksTo(path) {
			if slices.ContainsFunc(own, func(folder string) bool { return filetree.Within(link, folder) && !filetree.Within(resolved, folder) }) {
				return nil, fmt.Errorf("%s is a link that a confined command could have made; name the folder that it leads to instead", link)
			}
		}
	}
	return folders, nil
}

func tooWide(path, held string) error {
	return fmt.Errorf("a command cannot be confined to %s, which holds %s; choose a project's own folder", path, held)
}

// holdsPrivate says what a real path holds that no confined command may have, if anything.
func holdsPrivate(path, userHome string) string {
	holds := func(private string) bool { return filetree.Within(filetree.RealPath(private), path) }
	switch {
	case path == filepath.Dir(path) || filetree.Within(userHome, path):
		return "your whole home folder"
	case slices.ContainsFunc(below(userHome, ".ssh .gnupg .aws .kube .docker .config .local/share/keyrings Library/Keychains"), holds):
		return "your keys or settings"
	case slices.ContainsFunc([]string{"/tmp", "/run/user", "/var/run", "/proc", "/dev", os.TempDir(), fmt.Sprint("/run/user/", os.Getuid())}, holds):
		return "other programs' sockets"
	}
	return ""
}

// startupPaths hold what the system and the person's shell run by themselves.
func startupPaths(userHome string) []string {
	return append(below(userHome, `bin .local/bin .cargo/bin .config/autostart .config/systemd/user .config/git Library/LaunchAgents
		.bashrc .bash_profile .profile .zshrc .zprofile .zshenv .gitconfig`), "/etc", "/usr/bin", "/usr/lib", "/usr/local/bin", "/opt/homebrew/bin")
}

// credentials are hidden even where they lie in a toolchain or in the system's settings.
func credentials(userHome string, environ []string) []string {
	cargo := cmp.Or(envvar.Get(environ, "CARGO_HOME"), filepath.Join(userHome, ".cargo"))
	return slices.Concat(
		below(cargo, "credentials credentials.toml"),
		slices.DeleteFunc(below(cargo, "config config.toml"), func(file string) bool { return !mayHoldSecret(file) }),
		slices.DeleteFunc(globalNpmSettings(userHome, environ), func(file string) bool { return !mayHoldSecret(file) }),
		below(userHome, ".gem/credentials .local/share/gem/credentials .local/share/uv/credentials .nvm/.npmrc .composer/auth.json .pub-cache/credentials.json"),
		// Only root can read these, but Dowser may be run as root.
		below("/etc", "shadow shadow- gshadow gshadow- ssl/private letsencrypt wireguard NetworkManager/system-connections apt/auth.conf apt/auth.conf.d krb5.keytab"),
		below("/etc/ssh", "ssh_host_rsa_key ssh_host_ecdsa_key ssh_host_ed25519_key"),
	)
}

// globalNpmSettings returns the files that `npm config set --global` writes, in each install of Node.
func globalNpmSettings(userHome string, environ []string) []string {
	files := []string{"/etc/npmrc", "/usr/etc/npmrc", "/usr/local/etc/npmrc", "/opt/homebrew/etc/npmrc"}
	nodes := map[string]string{
		"NVM_DIR": "versions/node/*", "FNM_DIR": "node-versions/*/installation", "VOLTA_HOME": "tools/image/node/*",
		"NODENV_ROOT": "versions/*", "ASDF_DATA_DIR": "installs/nodejs/*", "MISE_DATA_DIR": "installs/node/*",
	}
	for name, pattern := range nodes {
		folder := cmp.Or(envvar.Get(environ, name), filepath.Join(userHome, managers()[name]))
		found, _ := fs.Glob(os.DirFS(folder), pattern+"/etc/npmrc") // Cannot fail: the pattern is valid.
		for _, file := range found {
			files = append(files, filepath.Join(folder, file))
		}
	}
	return files
}

// below returns the paths in folder that a list of names with spaces between them gives.
func below(folder, names string) []string {
	var paths []string
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}
