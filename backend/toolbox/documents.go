package toolbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/documents"
)

// maxDocuments is how many of one result's documents are read.
const maxDocuments = 20

// documentsIn reads the documents that a result holds as resources. The text of one that cannot be read says why.
func (t *Toolbox) documentsIn(ctx context.Context, result json.RawMessage) (found []chat.Attachment) {
	if !bytes.Contains(result, []byte(`"blob"`)) {
		return nil
	}
	for _, resource := range gjson.GetBytes(result, "content.#.resource").Array() {
		data, err := base64.StdEncoding.DecodeString(resource.Get("blob").Str)
		if err != nil || !documents.Is(data) && (!documents.IsType(resource.Get("mimeType").Str) || !documents.MayBe(data)) {
			continue
		}
		name := fmt.Sprintf("%.200s", cmp.Or(resource.Get("uri").Str, "document"))
		if len(found) == maxDocuments {
			note := fmt.Sprintf("[This document and those after it are not read: the limit is %d in one result.]", maxDocuments)
			return append(found, chat.Attachment{Name: name, Text: note})
		}
		read, err := t.options.Documents.Attachment(ctx, name, data)
		if err != nil {
			read = chat.Attachment{Name: name, Text: fmt.Sprintf("[This document cannot be read: %v.]", err)}
		}
		found = append(found, read)
	}
	return found
}
