package skills

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/process"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

var (
	scheme = lazyregexp.New(`^[A-Za-z][\w+.-]*://`)
	// sshAddress is the short form, user@host:path.
	sshAddress = lazyregexp.New(`^\w[\w.-]*@\w[\w.-]*:[^-]`)
	forge      = lazyregexp.New(`^(github\.com|gitlab\.com|codeberg\.org|bitbucket\.org)/`)
	// pagePath matches the page of a folder or a file on GitLab, or on GitHub and its like.
	pagePath = lazyregexp.New(`^(/.+?/-|/[^/]+/[^/]+)/(?:tree|blob|src/branch|src/tag)/([^/]+)/?(.*)$`)
	refName  = lazyregexp.New(`^\w[\w./+@-]*$`)
)

// repository is a folder of a git repository at a branch, a tag or a commit.
type repository struct {
	Remote string `json:"remote"`
	// Ref is empty for the default branch, and Dir for the top.
	Ref string `json:"ref,omitempty"`
	Dir string `json:"dir,omitempty"`
}

func isGitAddress(address string) bool {
	return scheme().MatchString(address) || sshAddress().MatchString(address) || forge().MatchString(address)
}

// parseRepository reads REMOTE[#REF[:FOLDER]], or the address of a folder's page.
func parseRepository(address string) (repository, error) {
	if forge().MatchString(address) {
		address = "https://" + address
	}
	remote, fragment, _ := strings.Cut(address, "#")
	repo := repository{Remote: strings.TrimRight(remote, "/")}
	repo.Ref, repo.Dir, _ = strings.Cut(fragment, ":")
	if scheme().MatchString(remote) {
		if err := repo.readURL(); err != nil {
			return repository{}, err
		}
	}
	if strings.EqualFold(path.Base(repo.Dir), mainFile) {
		repo.Dir = path.Dir(repo.Dir)
	}
	repo.Dir = strings.TrimPrefix(path.Clean("/"+repo.Dir), "/")
	if repo.Ref != "" && !refName().MatchString(repo.Ref) {
		return repository{}, fmt.Errorf("%.100q is not the name of a branch, a tag or a commit", repo.Ref)
	}
	return repo, nil
}

func (r *repository) readURL() error {
	address, err := url.Parse(r.Remote)
	if err != nil {
		return errors.New("it is not a valid git address") // The parser's own message may quote a password.
	}
	_, hasPassword := address.User.Password()
	isWeb := address.Scheme == "https" || address.Scheme == "http"
	switch {
	case !slices.Contains(strings.Split(gitProtocols, ":"), address.Scheme):
		return errors.New("a git address starts with https://, http://, ssh://, file:// or git@")
	case hasPassword || isWeb && address.User != nil:
		return errors.New("the address would be stored, so leave out its user and token; git signs in with its own credentials")
	case !isWeb:
		return nil
	}
	address.RawQuery = ""
	if page := pagePath().FindStringSubmatch(address.Path); page != nil {
		address.Path, r.Ref, r.Dir = strings.TrimSuffix(page[1], "/-"), page[2], page[3]
	}
	r.Remote = address.String()
	return nil
}

// source is the same for the spellings of a remote with and without .git.
func (r repository) source() string { return strings.TrimSuffix(r.Remote, ".git") }

func (r repository) open(ctx context.Context, launcher *process.Launcher) (candidates []Candidate, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, bundleTime, fmt.Errorf("it took more than %.0f minutes", bundleTime.Minutes()))
	defer cancel()
	err = withCommit(ctx, launcher, r, func(files []listedFile, read func(listedFile) ([]byte, error)) (err error) {
		files = slices.DeleteFunc(files, func(file listedFile) bool {
			return !fs.ValidPath(file.path) || r.Dir != "" && !strings.HasPrefix(file.path, r.Dir+"/")
		})
		candidates, err = shelf{files: files, read: read, blank: r.blank}.candidates(ctx)
		if err != nil && r.Dir != "" {
			return fmt.Errorf("folder %s: %w", r.Dir, err)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.Remote, cmp.Or(context.Cause(ctx), err))
	}
	return candidates, nil
}

func (r repository) blank(dir string) Candidate {
	r.Dir = dir
	if dir == "." {
		r.Dir = ""
	}
	return Candidate{
		origin: origin{Source: r.source(), Listed: dir}, place: place{Repository: &r},
		Preview: chat.SkillPreview{Name: oneLine(path.Base(cmp.Or(r.Dir, r.source()))), Host: r.source()},
	}
}
