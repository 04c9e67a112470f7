package documents

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
)

var errUnpacksTooLarge = fmt.Errorf("it unpacks to more than %d MiB", maxUnpackedBytes>>20)

// archive is an Office file: a zip of XML parts that name each other.
// Its first fault stays in err, and from then on every part is empty.
type archive struct {
	files    map[string]*zip.File
	unpacked uint64
	err      error
}

// relationship leads from one part to another.
type relationship struct{ kind, target string }

// relationships are those of one part.
type relationships struct {
	list []relationship
	// parts and addresses have the targets by id.
	parts, addresses map[string]string
}

func readOffice(data []byte) (Document, error) {
	zipped, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return Document{}, damaged(err)
	}
	file := &archive{files: map[string]*zip.File{}}
	for _, entry := range zipped.File {
		file.files[partKey(entry.Name)] = entry
	}
	main := file.relationships("").first("officeDocument")
	if strings.HasSuffix(main, ".bin") {
		return Document{}, errors.New("it is a binary workbook; save it as XLSX")
	}
	if main == "" {
		return Document{}, cmp.Or(file.err, errNoDocument)
	}
	root := file.required(main)
	if file.err != nil {
		return Document{}, file.err
	}
	var out markdown
	var mimeType string
	related := file.relationships(main)
	switch root.name {
	case "document":
		mimeType = typeWord
		readWord(file, root, related, &out)
	case "workbook":
		mimeType = typeExcel
		readWorkbook(file, root, related, &out)
	case "presentation":
		mimeType = typePowerPoint
		readSlides(file, root, related, &out)
	default:
		return Document{}, errNoDocument
	}
	if file.err != nil {
		return Document{}, file.err
	}
	return out.document(mimeType)
}

// partKey is the same for each way in which programs write a part's name.
func partKey(name string) string {
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	return strings.ToLower(path.Join("/", strings.ReplaceAll(name, `\`, "/")))
}

func (a *archive) has(name string) bool { return name != "" && a.files[partKey(name)] != nil }

// optional returns a part, or nil if there is none.
func (a *archive) optional(name string) *node {
	if !a.has(name) {
		return nil
	}
	return a.required(name)
}

func (a *archive) required(name string) *node { return a.stream(name, "", nil) }

// stream reads a part as parseXML does.
func (a *archive) stream(name, element string, take func(*node) error) (root *node) {
	if a.err == nil {
		root, a.err = a.parse(name, element, take)
	}
	return root
}

func (a *archive) parse(name, element string, take func(*node) error) (*node, error) {
	entry := a.files[partKey(name)]
	if entry == nil {
		return nil, damaged(fmt.Errorf("the part %q is missing", name))
	}
	// The zip package fails an entry that is longer than it claims. A part counts each time that it is read.
	if entry.UncompressedSize64 > maxUnpackedBytes-a.unpacked {
		return nil, errUnpacksTooLarge
	}
	a.unpacked += entry.UncompressedSize64
	content, err := entry.Open()
	if err != nil {
		return nil, damaged(err)
	}
	defer content.Close()
	return parseXML(content, element, take)
}

// relationships returns those of a part, or with no name those of the file.
func (a *archive) relationships(name string) relationships {
	folder, base := path.Split(name)
	found := relationships{parts: map[string]string{}, addresses: map[string]string{}}
	for entry := range a.optional(folder + "_rels/" + base + ".rels").all("Relationship") {
		id, target := entry.attribute("Id"), entry.attribute("Target")
		if entry.attribute("TargetMode") == "External" {
			found.addresses[id] = target
			continue
		}
		if !strings.HasPrefix(target, "/") {
			target = path.Join(folder, target)
		}
		found.parts[id] = target
		found.list = append(found.list, relationship{path.Base(entry.attribute("Type")), target})
	}
	return found
}

func (r relationships) ofKind(kind string) (parts []string) {
	for _, one := range r.list {
		if one.kind == kind {
			parts = append(parts, one.target)
		}
	}
	return parts
}

func (r relationships) first(kind string) string { return cmp.Or(r.ofKind(kind)...) }
