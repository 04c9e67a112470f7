package mcpconn

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"reflect"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/secrets"
	"github.com/dowser-app/dowser/backend/toolresult"
	"github.com/dowser-app/dowser/internal/memory"
)

// toolResult gives a CallToolResult the shape that its readers rely on. It
// loses no data: what is in no member of the protocol's becomes content. advice, unless it is empty, ends that.
func toolResult(sent gjson.Result, redactor secrets.Redactor, advice string) (json.RawMessage, error) {
	memory.Release(len(sent.Raw))
	if !sent.IsObject() {
		return marshal(map[string]any{"content": contentBlocks(sent, redactor)})
	}
	result, unknownMembers := map[string]any{}, map[string]any{}
	blocks := []any{}
	for name, member := range sent.Map() {
		switch {
		case member.Type == gjson.Null, name == "resultType":
		case name == "content":
			blocks = contentBlocks(member, redactor)
		case name == "isError", name == "is_error":
			result["isError"] = member.Bool()
		case name == "structuredContent", name == "structured_content":
			result["structuredContent"] = json.RawMessage(member.Raw)
		case name == "_meta":
			if member.IsObject() {
				result[name] = json.RawMessage(member.Raw)
			}
		case name == "meta", name == "ttlMs", name == "cacheScope":
			result[name] = json.RawMessage(member.Raw)
		default:
			unknownMembers[name] = json.RawMessage(member.Raw)
		}
	}
	if earliest := sent.Get("toolResult"); earliest.Type != gjson.Null && len(unknownMembers) == 1 {
		blocks = append(blocks, textBlock(earliest.String()))
	} else if len(unknownMembers) > 0 {
		text, err := marshal(unknownMembers)
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, textBlock(string(text)))
	}
	if advice != "" {
		blocks = append(blocks, textBlock(advice))
	}
	result["content"] = blocks
	memory.Release(len(sent.Raw))
	return marshalLarge(result, len(sent.Raw))
}

// promptResult gives each message of a GetPromptResult one well-formed block.
func promptResult(sent gjson.Result, redactor secrets.Redactor) map[string]any {
	messages := []any{}
	for _, message := range sent.Get("messages").Array() {
		for _, block := range contentBlocks(message.Get("content"), redactor) {
			messages = append(messages, map[string]any{"role": cmp.Or(message.Get("role").Str, "user"), "content": block})
		}
	}
	result := map[string]any{"messages": messages}
	if description := sent.Get("description").Str; description != "" {
		result["description"] = description
	}
	return result
}

func contentBlocks(sent gjson.Result, redactor secrets.Redactor) []any {
	blocks := []any{}
	for _, block := range sent.Array() {
		if block.Type != gjson.Null {
			blocks = append(blocks, contentBlock(block, redactor))
		}
	}
	return blocks
}

func textBlock(text string) map[string]any { return map[string]any{"type": "text", "text": text} }

// contentBlock turns a block of no known type into text, which every reader can show.
func contentBlock(sent gjson.Result, redactor secrets.Redactor) map[string]any {
	members := sent.Map()
	kind := members["type"].Str
	var block map[string]any
	switch text := members["text"]; {
	case text.Type != gjson.Null && (kind == "text" || kind == "" && len(members) == 1):
		block = textBlock(text.String())
	case (kind == "image" || kind == "audio") && members["data"].Str != "":
		data := members["data"].Str
		block = map[string]any{"type": kind, "data": standardBase64(data), "mimeType": mimeTypeOf(members, data)}
	case kind == "resource" && members["resource"].IsObject():
		block = map[string]any{"type": kind, "resource": resourceContents(members["resource"], redactor)}
	case kind == "resource_link":
		block, _ = fit(sent, reflect.TypeFor[mcp.Resource]()).(map[string]any)
		block["type"] = kind
	default:
		return textBlock(sent.String())
	}
	if meta := members["_meta"]; meta.IsObject() {
		block["_meta"] = json.RawMessage(meta.Raw)
	}
	if annotations := fit(members["annotations"], reflect.TypeFor[mcp.Annotations]()); annotations != nil {
		block["annotations"] = annotations
	}
	return block
}

// resourceContents masks secrets in a blob that holds text, since a model reads that too.
func resourceContents(sent gjson.Result, redactor secrets.Redactor) map[string]any {
	contents, _ := fit(sent, reflect.TypeFor[mcp.ResourceContents]()).(map[string]any)
	blob, _ := contents["blob"].(string)
	text := toolresult.BlobText(blob)
	if masked := redactor.String(text); masked != text {
		contents["blob"] = base64.StdEncoding.EncodeToString([]byte(masked))
	}
	return contents
}

func mimeTypeOf(members map[string]gjson.Result, data string) string {
	return cmp.Or(members["mimeType"].Str, members["mime_type"].Str, sniff(data))
}

func sniff(data string) string {
	if address, isURL := strings.CutPrefix(data, "data:"); isURL {
		mimeType, _, _ := strings.Cut(address, ";")
		return mimeType
	}
	const enough = 64
	start, _ := base64.StdEncoding.DecodeString(data[:min(len(data), enough)]) // The bytes decoded before an error are enough to detect a type.
	return http.DetectContentType(start)
}
