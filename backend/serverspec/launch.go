package serverspec

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/http/httpguts"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

var leadingVariable = lazyregexp.New(`(?s)^([A-Za-z_]\w*)=(.*)$`)

// LiftVariables reads a command that starts with NAME=VALUE as a shell would: those words are its variables.
func LiftVariables(launch chat.Launch) chat.Launch {
	for len(launch.Args) > 0 {
		pair := leadingVariable().FindStringSubmatch(launch.Command)
		if pair == nil {
			break
		}
		variables := map[string]string{}
		maps.Copy(variables, launch.Env)
		variables[pair[1]] = pair[2]
		launch.Env, launch.Command, launch.Args = variables, launch.Args[0], launch.Args[1:]
	}
	return launch
}

// IsWebAddress reports whether text starts as an HTTP address does.
func IsWebAddress(text string) bool {
	text = strings.ToLower(strings.TrimSpace(text))
	return strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://")
}

// LiftAddress takes a command that is only a web address for the server's URL.
func LiftAddress(launch chat.Launch) chat.Launch {
	if IsWebAddress(launch.Command) && launch.URL == "" && len(launch.Args)+len(launch.Env) == 0 {
		launch.URL, launch.Command, launch.Dir = launch.Command, "", ""
	}
	return launch
}

// CheckLaunch says why a launch cannot work, if it cannot. Its errors repeat
// no value, since any may be a secret.
func CheckLaunch(launch chat.Launch) error {
	if err := errors.Join(CheckProtocol(launch.Protocol), checkAPI(launch)); err != nil {
		return err
	}
	switch {
	case slices.ContainsFunc(launch.Roots, func(root string) bool { return !filepath.IsAbs(root) }):
		return errors.New("a root must be the full path of a folder")
	case launch.CallbackPort < 0 || launch.CallbackPort > math.MaxUint16:
		return errors.New("the callback port must be from 1 to 65535")
	case (launch.URL == "") == (launch.Command == ""):
		return errors.New("a server needs either a URL or a command")
	case launch.URL != "":
		return checkHTTP(launch)
	case IsWebAddress(launch.Command):
		return errors.New("the command is a web address; give it as the server's URL, which takes no arguments or variables")
	case len(launch.Headers) > 0:
		return errors.New("headers are for a server with a URL; a command takes environment variables")
	}
	for name, value := range launch.Env {
		if name == "" || strings.ContainsAny(name, "= \x00") {
			return errors.New("an environment variable's name may not be empty or hold = or a space")
		}
		if strings.Contains(value, "\x00") {
			return fmt.Errorf("the value of %s holds a NUL character", name)
		}
	}
	return nil
}

// CheckProtocol accepts a protocol version that Dowser speaks, and "" for none in particular.
func CheckProtocol(version string) error {
	if known := mcp.SupportedProtocolVersions(); version != "" && !slices.Contains(known, version) {
		return fmt.Errorf("the protocol version must be one of %s", strings.Join(known, ", "))
	}
	return nil
}

func checkHTTP(launch chat.Launch) error {
	address, err := url.Parse(launch.URL)
	if err != nil || (address.Scheme != "http" && address.Scheme != "https") || address.Hostname() == "" {
		return errors.New("a server's URL must be a web address that starts with https:// or http://")
	}
	if len(launch.Env) > 0 || len(launch.Args) > 0 {
		return errors.New("arguments and environment variables are for a command; a server with a URL takes headers")
	}
	for name, value := range launch.Headers {
		if !httpguts.ValidHeaderFieldName(name) {
			return errors.New("a header's name may hold only letters, digits and hyphens, as in Authorization")
		}
		if !httpguts.ValidHeaderFieldValue(value) {
			return fmt.Errorf("the value of the header %s holds a line break or control character", name)
		}
	}
	return nil
}
