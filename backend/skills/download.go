package skills

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/discovery/format"
	"github.com/dowser-app/dowser/backend/netguard"
)

// The limits of one download of a site's skills.
const (
	maxBundleBytes = 64 << 20
	maxRedirects   = 5
	concurrency    = 6
	requestTime    = 30 * time.Second
	bundleTime     = 2 * time.Minute
)

var errBundleTooLarge = fmt.Errorf("the skills are larger than %d MiB together", maxBundleBytes>>20)

type downloader struct {
	client *http.Client
	held   atomic.Int64
}

// Download gets an offer's skills into memory, in the offer's order. One that
// fails has its own error and does not hide the others.
func Download(ctx context.Context, transport http.RoundTripper, offer chat.Offer) []Candidate {
	ctx, cancel := context.WithTimeout(ctx, bundleTime)
	defer cancel()
	d := &downloader{client: &http.Client{Transport: transport, Timeout: requestTime, CheckRedirect: netguard.AnonymousRedirects(maxRedirects)}}
	candidates := make([]Candidate, len(offer.Skills))
	seen := map[origin]bool{}
	var group errgroup.Group
	group.SetLimit(concurrency)
	for i, ref := range offer.Skills {
		candidate := &candidates[i]
		candidate.origin = originOf(offer.Source, ref)
		candidate.place = place{URL: ref.URL, Files: ref.Files}
		candidate.Preview = chat.SkillPreview{
			Name: oneLine(ref.Name), Description: oneLine(ref.Description), Host: offer.Source, Files: []chat.SkillFile{},
		}
		if seen[candidate.origin] {
			candidate.Preview.Error = "the site lists another skill by this name"
			continue
		}
		seen[candidate.origin] = true
		group.Go(func() error {
			if err := d.download(ctx, ref, candidate); err != nil {
				candidate.Preview.Error = oneLine(err.Error())
			}
			return nil
		})
	}
	_ = group.Wait() // Always nil: a download's error is put in its preview.
	return candidates
}

func (d *downloader) download(ctx context.Context, ref chat.SkillRef, candidate *Candidate) error {
	if d.held.Load() > maxBundleBytes {
		return errBundleTooLarge
	}
	data := []byte(ref.Inline)
	if ref.URL != "" {
		var err error
		if data, candidate.Preview.Host, err = d.get(ctx, ref.URL); err != nil {
			return err
		}
		if err := format.CheckDigest(ref.Digest, data); err != nil {
			return err
		}
	}
	collected := newCollector()
	if err := collected.unpack(data); err != nil {
		return err
	}
	if err := d.addFiles(ctx, collected, ref.Files); err != nil {
		return err
	}
	files, err := collected.rooted()
	if err != nil {
		return err
	}
	if d.held.Add(int64(files.size())) > maxBundleBytes {
		return errBundleTooLarge
	}
	return candidate.fill(files)
}

// addFiles gets the files that an index lists beside SKILL.md.
func (d *downloader) addFiles(ctx context.Context, collected *collector, addresses map[string]string) error {
	if len(addresses) > maxFiles {
		return errTooMany
	}
	for _, name := range slices.Sorted(maps.Keys(addresses)) {
		if strings.EqualFold(name, mainFile) {
			continue
		}
		if err := checkPath(strings.TrimPrefix(name, "./")); err != nil {
			return err
		}
		data, _, err := d.get(ctx, addresses[name])
		if err == nil && strings.HasSuffix(name, ".md") && pageStart().Match(data) {
			err = errors.New("the site answered with a web page")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := collected.add(name, 0, bytes.NewReader(data)); err != nil {
			return err
		}
	}
	return nil
}

// get returns a body and the host that served it.
func (d *downloader) get(ctx context.Context, address string) (data []byte, host string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, "", err
	}
	request.URL.User = nil
	request.Header.Set("User-Agent", "Dowser")
	// Some sites have a skill and a web page at one address.
	request.Header.Set("Accept", "text/markdown, */*;q=0.8")
	// Otherwise a tar.gz served as "Content-Encoding: gzip" would miss its digest.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := d.client.Do(request)
	if failure := (*url.Error)(nil); errors.As(err, &failure) {
		err = failure.Err
		if failure.Timeout() {
			err = errors.New("the site did not answer in time")
		}
	}
	if err != nil {
		return nil, request.URL.Host, err
	}
	defer func() { _ = response.Body.Close() }()
	host = response.Request.URL.Host
	if response.StatusCode != http.StatusOK {
		return nil, host, fmt.Errorf("the site answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	data, err = io.ReadAll(io.LimitReader(response.Body, maxBytes+1))
	if len(data) > maxBytes {
		return nil, host, errTooLarge
	}
	return data, host, err
}
