package netguard

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/dowser-app/dowser/internal/plaintext"
	"github.com/dowser-app/dowser/internal/userpath"
)

// trust adds the certificate authorities that the environment names to the system's.
type trust struct {
	sources []variable
	home    string
	// roots is empty until load has run, which
	// is put off because reading the system's authorities is slow.
	roots    *x509.CertPool
	loading  sync.Once
	problems []error
}

func newTrust(environ []string, roots *x509.CertPool) *trust {
	t := &trust{roots: roots, home: firstVariable(environ, "HOME", "USERPROFILE").value}
	for _, name := range []string{"NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"} {
		t.sources = append(t.sources, variables(environ, name)...)
	}
	return t
}

// load must be called before each TLS connection. It returns what is wrong
// with the sources that gave no certificate.
func (t *trust) load() []error {
	t.loading.Do(func() {
		if system, err := x509.SystemCertPool(); err == nil {
			*t.roots = *system
		}
		for _, source := range t.sources {
			if err := t.addAll(source.value); err != nil {
				t.problems = append(t.problems, fmt.Errorf("%s is not used: %w", source.name, err))
			}
		}
	})
	return t.problems
}

// addAll fails only if no path of the list gives a certificate.
func (t *trust) addAll(list string) error {
	var firstErr error
	added := false
	for _, path := range filepath.SplitList(list) {
		err := t.addPath(userpath.Expand(path, t.home))
		firstErr, added = cmp.Or(firstErr, err), added || err == nil
	}
	if added {
		return nil
	}
	return firstErr
}

func (t *trust) addPath(path string) error {
	entries, err := os.ReadDir(path)
	if err != nil {
		return t.addFile(path)
	}
	added := false
	for _, entry := range entries {
		if t.addFile(filepath.Join(path, entry.Name())) == nil {
			added = true
		}
	}
	if !added {
		return fmt.Errorf("%s holds no certificate", path)
	}
	return nil
}

// addFile reads PEM, in UTF-16 too as PowerShell writes it, or the DER that
// Windows and Keychain Access export.
func (t *trust) addFile(path string) error {
	content, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%s was not found", path)
	} else if err != nil {
		return err
	}
	if t.roots.AppendCertsFromPEM(bytes.TrimSpace(plaintext.Decode(content))) {
		return nil
	}
	certificate, err := x509.ParseCertificate(content)
	if err != nil {
		return fmt.Errorf("%s holds no certificate", path)
	}
	t.roots.AddCert(certificate)
	return nil
}
