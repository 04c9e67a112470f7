package servers

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/openapi"
	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/backend/serverspec"
	"github.com/dowser-app/dowser/internal/userpath"
)

// AddedAPI is what AddAPI found in a description.
type AddedAPI struct {
	Server      chat.Server
	Description *openapi.Description
}

// AddAPI saves an API for all chats. It reads launch.API.Description, a URL or a file,
// and keeps it. Without launch.URL the calls go where the description says.
func (s *Service) AddAPI(ctx context.Context, name string, launch chat.Launch) (added AddedAPI, err error) {
	if launch.API == nil {
		return added, errors.New("an API needs a description")
	}
	if err := serverspec.CheckName(strings.TrimSpace(name)); err != nil {
		return added, err
	}
	launch.URL, launch.API = strings.TrimSpace(launch.URL), &chat.API{Description: strings.TrimSpace(launch.API.Description)}
	if !openapi.IsWebAddress(launch.API.Description) {
		if launch.API.Description, err = userpath.File(launch.API.Description, userpath.Home(s.environ)); err != nil {
			return added, err
		}
	}
	if _, sealed := serverspec.Seal(launch, nil); sealed != nil {
		defer func() { err = secrets.NewRedactor(sealed.Secrets...).Error(err) }()
	}
	document, err := openapi.Fetch(ctx, s.direct, launch)
	if err != nil {
		return added, err
	}
	if added.Description, err = document.Parse(); err != nil {
		return added, err
	}
	if launch, err = added.Description.Complete(launch); err != nil {
		return added, err
	}
	if err := s.add(name, launch, nil, func(server *chat.Server) error {
		server.Title = added.Description.Title
		added.Server = *server
		// Before the record, whose first connection would fetch it again.
		if err := document.Save(s.descriptionFile(*server)); err != nil {
			s.log.Warn("a description was not kept", "server", name, "error", err)
		}
		return nil
	}); err != nil {
		return AddedAPI{}, errors.Join(err, s.forgetDescription(added.Server))
	}
	return added, nil
}

// MoveAPI points an API at the host that its description now names, credentials
// included. Call it only on a person's yes. A discovered API stays behind the guard.
func (s *Service) MoveAPI(old chat.Server, moved *openapi.MovedError) error {
	saved, err := s.unseal(old)
	if err != nil {
		return err
	}
	launch, api := saved.Launch, *saved.Launch.API
	launch.URL, launch.API, api.Server = moved.URL, &api, moved.Server
	if err := serverspec.CheckLaunch(launch); err != nil {
		return fmt.Errorf("the API's new address cannot be used: %w", err)
	}
	fresh, sealed := seal(launch, saved.Secrets)
	defer s.claim(entriesOf(old)...)()
	changed := false
	if err := s.saveWithSecrets(fresh, sealed, func() error {
		err := s.journal.ChangeServer(old.Name, func(stored *chat.Server) {
			changed = stored.ID != old.ID || stored.URL != old.URL || stored.SecretID != old.SecretID
			if !changed {
				stored.URL, stored.API, stored.SecretID, stored.SignedIn = fresh.URL, fresh.API, fresh.SecretID, false
			}
		})
		if err == nil && changed {
			return fmt.Errorf("%s was changed in the meantime; call the tool again", old.Name)
		}
		return err
	}); err != nil {
		return err
	}
	return s.forgetSecrets(old)
}

func (s *Service) descriptionFile(server chat.Server) string {
	return filepath.Join(s.dataDir, "apis", server.ID)
}

func (s *Service) forgetDescription(server chat.Server) error {
	if server.API == nil {
		return nil
	}
	return openapi.Forget(s.descriptionFile(server))
}

// passDescription hands a kept description to the server that an edit has made of its own.
func (s *Service) passDescription(old, edited chat.Server) error {
	if old.API == nil || edited.API != nil && edited.ID == old.ID {
		return nil
	}
	if edited.API != nil {
		if err := os.Rename(s.descriptionFile(old), s.descriptionFile(edited)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return s.forgetDescription(old)
}

// onDemoHost returns the demo's API with the port that the site has now, which is no move to ask about.
func onDemoHost(api *chat.API, host string) *chat.API {
	if api == nil {
		return nil
	}
	address, err := url.Parse(api.Description)
	if err != nil {
		return api
	}
	address.Host = host
	return &chat.API{Description: address.String()}
}
