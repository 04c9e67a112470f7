package serverspec

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/netguard"
)

func checkAPI(launch chat.Launch) error {
	switch {
	case launch.API == nil && len(launch.Credentials) > 0:
		return errors.New("credentials by scheme are for an API; an MCP server takes headers")
	case launch.API != nil && (launch.API.Description == "" || launch.Command != ""):
		return errors.New("an API needs a description, and has no command")
	}
	for name, value := range launch.Credentials {
		if value == "" || strings.ContainsFunc(value, unicode.IsControl) {
			return fmt.Errorf("the credential for %s is empty, or holds a line break or control character", name)
		}
	}
	return nil
}

// credentialForms returns an API's credentials, with the forms that USER:PASSWORD takes in a header and in an answer.
func credentialForms(launch chat.Launch) (secrets []string) {
	for _, value := range launch.Credentials {
		user, password, _ := strings.Cut(value, ":")
		secrets = append(secrets, value, password, base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
		if password == "" {
			secrets = append(secrets, user)
		}
	}
	return secrets
}

// keepAPI leaves an edited API its description and, on the same origin, the credentials that were not typed again.
func keepAPI(edited, saved chat.Launch) (chat.Launch, error) {
	if saved.API == nil || edited.Command != "" {
		return edited, nil
	}
	api := *saved.API
	if edited.URL != saved.URL {
		api.Server = ""
	}
	edited.API = &api
	typed := edited.Credentials
	if typed == nil {
		edited.Credentials = saved.Credentials
	}
	credentials, err := keepBlank(edited.Credentials, saved.Credentials)
	edited.Credentials = credentials
	for name := range edited.Credentials {
		if typed[name] == "" && netguard.LowerOrigin(edited.URL) != netguard.LowerOrigin(saved.URL) {
			return edited, errors.New("the address is on another host now; give the API's credentials again")
		}
	}
	return edited, err
}
