package apps

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

const (
	maxDownloads     = 10
	maxDownloadBytes = 100 << 20
)

var notInFileName = regexp.MustCompile(`[\p{Cc}\p{Cf}<>:"|?*]`)

// File is one that an App offers. Name has no folder.
type File struct {
	Name string
	Data []byte
}

type resourceContents struct {
	URI, Text string
	Blob      []byte
}

// Files returns the files of an App's ui/download-file. A link is read from
// the App's own server, so a download reaches no other host.
func (s *Service) Files(ctx context.Context, appID int64, params json.RawMessage) ([]File, error) {
	app, err := s.find(appID)
	if err != nil {
		return nil, err
	}
	var asked struct {
		Contents []struct {
			Type, URI, Name string
			Resource        resourceContents
		}
	}
	switch {
	case len(params) > maxDownloadBytes:
		return nil, fmt.Errorf("a download may have %d MiB", maxDownloadBytes>>20)
	case json.Unmarshal(params, &asked) != nil || len(asked.Contents) == 0 || len(asked.Contents) > maxDownloads:
		return nil, fmt.Errorf("a download takes 1 to %d resources, with any blob in Base64", maxDownloads)
	case !s.rates.allow(app, "download"):
		return nil, errTooOften
	}
	var files []File
	for _, content := range asked.Contents {
		if content.Type == "resource_link" {
			content.Resource, err = s.readLinked(ctx, appID, content.URI)
			if err != nil {
				return nil, err
			}
		}
		files = append(files, File{FileName(cmp.Or(content.Name, content.Resource.URI)), append(content.Resource.Blob, content.Resource.Text...)})
	}
	return files, nil
}

func (s *Service) readLinked(ctx context.Context, appID int64, uri string) (resourceContents, error) {
	params, _ := json.Marshal(map[string]string{"uri": uri}) // Strings always marshal.
	result, err := s.Request(ctx, appID, "resources/read", params)
	if err != nil {
		return resourceContents{}, err
	}
	var read struct{ Contents []resourceContents }
	if json.Unmarshal(result, &read) != nil || len(read.Contents) == 0 {
		return resourceContents{}, errors.New("the linked resource is empty")
	}
	return read.Contents[0], nil
}

// FileName returns the last part of a path or address, less what a system refuses in a name.
func FileName(uri string) string {
	if decoded, err := url.PathUnescape(uri); err == nil {
		uri = decoded
	}
	name := notInFileName.ReplaceAllString(uri[strings.LastIndexAny(uri, `/\`)+1:], "")
	return fmt.Sprintf("%.120s", cmp.Or(strings.Trim(name, ". "), "download"))
}
