package process

import (
	"context"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/internal/envvar"
)

// Environ returns the user's variables. A program started from Finder or a menu
// lacks those that the shell's profile sets, such as keys and proxies. So outside
// a terminal the login shell is asked, once, for the ones that Dowser does not have.
func (l *Launcher) Environ(ctx context.Context) []string {
	environ := slices.Clone(l.environ)
	if l.inTerminal() {
		return environ
	}
	for _, entry := range l.loginEnviron(ctx) {
		name := nameOf(entry)
		_, isSet := envvar.Lookup(l.environ, name)
		isShellState := slices.Contains([]string{"PWD", "OLDPWD", "SHLVL", "TERM", "_"}, name)
		if !isSet && !isShellState {
			environ = append(environ, entry)
		}
	}
	return environ
}

func (l *Launcher) inTerminal() bool {
	terminal := envvar.Get(l.environ, "TERM")
	return terminal != ""
}

// loginEnviron asks the shell once. It returns nothing if that failed.
func (l *Launcher) loginEnviron(ctx context.Context) []string {
	select {
	case l.asking <- struct{}{}:
		defer func() { <-l.asking }()
	case <-ctx.Done():
		return nil
	}
	if !l.asked {
		l.login = askLoginShell(ctx, l.environ)
		l.asked = ctx.Err() == nil
	}
	return l.login
}

func (l *Launcher) loginPath(ctx context.Context) string {
	path := envvar.Get(l.loginEnviron(ctx), "PATH")
	return path
}

// environ returns the child's variables, given the user's and the PATH that it was found on.
func (s Spec) environ(users []string, path string) []string {
	child := childEnviron(slices.Concat(users, []string{"PATH=" + path}), s.Env)
	if !s.UserEnviron {
		return child
	}
	passed := slices.DeleteFunc(users, func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(strings.ToUpper(name), "DOWSER_") || s.Withhold != nil && s.Withhold(name, value)
	})
	return append(passed, child...)
}

// childEnviron gives a server what programs need to run and its own variables,
// but none of the keys in Dowser's environment.
func childEnviron(environ []string, own map[string]string) []string {
	inherited := strings.Fields(`PATH HOME USER LOGNAME SHELL TERM LANG LC_ALL LC_CTYPE TZ TMPDIR
		XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR DISPLAY WAYLAND_DISPLAY
		HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY NODE_USE_ENV_PROXY
		SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS NODE_USE_SYSTEM_CA NPM_CONFIG_CAFILE DENO_CERT
		REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT UV_NATIVE_TLS UV_SYSTEM_CERTS GIT_SSL_CAINFO AWS_CA_BUNDLE
		APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES COMSPEC PATHEXT SYSTEMDRIVE SYSTEMROOT WINDIR
		HOMEDRIVE HOMEPATH USERNAME USERPROFILE TEMP TMP PROCESSOR_ARCHITECTURE`)
	child := []string{} // Never nil, which would mean all of Dowser's.
	for _, entry := range environ {
		if slices.Contains(inherited, strings.ToUpper(nameOf(entry))) {
			child = append(child, entry)
		}
	}
	for name, value := range own {
		child = append(child, name+"="+value)
	}
	return child
}

func nameOf(entry string) string {
	name, _, _ := strings.Cut(entry, "=")
	return name
}
