package servers

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"os"
	"slices"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/serverimport"
)

var errListChanged = errors.New("the list changed after it was shown, so nothing was imported; preview it again")

// FindImports returns the server lists of other clients on this computer.
func (s *Service) FindImports() []serverimport.Source {
	workDir, _ := os.Getwd() // With none, no project's lists are found.
	return append([]serverimport.Source{}, serverimport.Find(s.environ, workDir)...)
}

// PreviewImport says what Import would do with text or, if that is empty, the file at path.
func (s *Service) PreviewImport(path, text string) (serverimport.Preview, error) {
	plan, err := s.planImport(path, text, nil)
	if err == nil && text == "" {
		s.previewed.Store(path, digestOfPlan(plan))
	}
	s.planEntries(plan.Preview.Entries, false)
	return plan.Preview, err
}

func digestOfPlan(plan serverimport.Plan) [sha256.Size]byte {
	text, _ := json.Marshal(plan.Launches) // Strings and numbers always marshal.
	return sha256.Sum256(text)
}

// Import adds the entries of a preview that have these names, and starts none.
// One entry's failure stops no other.
func (s *Service) Import(path, text string, names []string, answers serverimport.Answers) (serverimport.Result, error) {
	var result serverimport.Result
	shown, err := s.planImport(path, text, nil)
	if err != nil {
		return result, err
	}
	if seen, ok := s.previewed.Load(path); ok && text == "" && seen != digestOfPlan(shown) {
		return result, errListChanged
	}
	filled, err := s.planImport(path, text, answers.Inputs)
	if err != nil {
		return result, err
	}
	s.planEntries(shown.Preview.Entries, false)
	return s.importPlanned(shown, filled, nil, names, answers), nil
}

// PreviewFound is PreviewImport for what is no list.
func (s *Service) PreviewFound(found serverimport.Found) (serverimport.Preview, error) {
	request, err := s.importRequest(nil)
	if err != nil {
		return serverimport.Preview{}, err
	}
	plan, err := serverimport.ReadFound(request, found)
	s.planEntries(plan.Preview.Entries, found.IsStrangers())
	return plan.Preview, err
}

// ImportFound is Import for what is no list.
func (s *Service) ImportFound(found serverimport.Found, names []string, answers serverimport.Answers) (serverimport.Result, error) {
	request, err := s.importRequest(nil)
	if err != nil {
		return serverimport.Result{}, err
	}
	shown, shownErr := serverimport.ReadFound(request, found)
	request.Inputs = answers.Inputs
	filled, err := serverimport.ReadFound(request, found)
	if err := cmp.Or(shownErr, err); err != nil {
		return serverimport.Result{}, err
	}
	s.planEntries(shown.Preview.Entries, found.IsStrangers())
	return s.importPlanned(shown, filled, found.Drafts, names, answers), nil
}

// importPlanned takes no drafts, or one for each entry.
func (s *Service) importPlanned(shown, filled serverimport.Plan, drafts []serverimport.Draft, names []string, answers serverimport.Answers) serverimport.Result {
	result := serverimport.Result{Imported: []string{}, Failed: []serverimport.Failure{}}
	for _, name := range names {
		// Names are those of the preview, which knew no inputs.
		at := slices.IndexFunc(shown.Preview.Entries, func(entry serverimport.Entry) bool { return entry.Name == name })
		if at < 0 || len(filled.Launches) != len(shown.Launches) {
			result.Failed = append(result.Failed, serverimport.Failure{Name: name, Problem: "the list has no such entry now; preview it again"})
			continue
		}
		if shown.Preview.Entries[at].Installed || shown.Preview.Entries[at].Self {
			continue
		}
		entry, sealed := filled.Preview.Entries[at], filled.Launches[at]
		var draft serverimport.Draft
		if len(drafts) > 0 {
			draft = drafts[at]
		}
		err := entry.Obstacle()
		if err == nil && draft.Prepare != nil {
			err = draft.Prepare()
		}
		if err == nil {
			err = s.add(name, sealed.Launch, sealed.Secrets, func(server *chat.Server) (err error) {
				server.ImportedFrom, server.Disabled, server.OffTools = shown.Preview.Client, entry.Disabled, entry.OffTools
				server.OnlyTools = entry.OnlyTools
				if offer := draft.Offer; offer != nil { // Its Source keeps it behind the address guard.
					server.Title, server.Source, server.Via, server.OfferKey = offer.Title, offer.Source, offer.Via, offer.Key()
				}
				if confinement := s.confinementFor(shown.Preview.Entries[at], entry, shown.Preview.Inputs, answers); confinement != nil {
					server.Confinement, err = s.checkConfinement(*server, *confinement)
				}
				return err
			})
		}
		if err != nil {
			s.removeBundle(sealed.Launch.Dir)
			result.Failed = append(result.Failed, serverimport.Failure{Name: name, Problem: err.Error()})
		} else {
			result.Imported = append(result.Imported, name)
		}
	}
	return result
}

func (s *Service) planImport(path, text string, inputs map[string]string) (serverimport.Plan, error) {
	request, err := s.importRequest(inputs)
	if err != nil {
		return serverimport.Plan{}, err
	}
	request.Path, request.Text = path, text
	return serverimport.Read(request)
}

func (s *Service) importRequest(inputs map[string]string) (serverimport.Request, error) {
	servers, err := s.journal.Servers()
	return serverimport.Request{
		Environ: s.environ, DataDir: s.dataDir, Inputs: inputs, Installed: servers,
		LaunchOf: func(server chat.Server) chat.Launch {
			if sealed, err := s.unseal(server); err == nil {
				return sealed.Launch
			}
			return chat.Launch{} // With its secrets lost, it equals no entry.
		},
	}, err
}
