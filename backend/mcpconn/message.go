package mcpconn

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
	"github.com/dowser-app/dowser/internal/nesting"
	"github.com/dowser-app/dowser/internal/plaintext"
)

// Every message from a server is rewritten here before the SDK reads it. The SDK
// rounds large integers, fails a whole result for one member of the wrong type,
// and ends the session at a faulty envelope. So it gets a correct envelope whose
// content is packed into _meta, where unpack finds it untouched.
const packedKey = "dowser/packed"

// tokenKey holds, beside a packed question, the token of the request on whose stream it came.
const tokenKey = "dowser/token"

// origin names the request whose HTTP response holds a message. What is unknown is zero.
type origin struct {
	requestID int64
	token     string
	// parking is that of the connection, and is always set.
	parking *parking
}

// maxPackedBytes allows for the growth of a message in packing.
const maxPackedBytes = 2 * maxMessageBytes

var (
	errTooLarge = fmt.Errorf("a message is larger than %d MiB", maxMessageBytes>>20)
	// stringOrNonNumber finds what Python writes for a float that JSON lacks.
	stringOrNonNumber = lazyregexp.New(`"(?:[^"\\]|\\.)*"|-?Infinity|NaN`)
)

func pack(content, token string) string {
	return fmt.Sprintf(`{"_meta":{%q:"%s",%q:%q}}`, packedKey, base64.StdEncoding.EncodeToString([]byte(content)), tokenKey, token)
}

// streamToken returns the token that a question was packed with.
func streamToken(packed mcp.Params) string {
	token, _ := packed.GetMeta()[tokenKey].(string)
	return token
}

// unpack returns the result or the parameters as the server sent them.
func unpack(packed interface{ GetMeta() map[string]any }) gjson.Result {
	if content, claimed := packed.GetMeta()[claimedKey].(string); claimed {
		return gjson.Parse(content)
	}
	encoded, _ := packed.GetMeta()[packedKey].(string)
	content, _ := base64.StdEncoding.DecodeString(encoded) // Cannot fail: pack wrote it.
	return gjson.ParseBytes(content)
}

// messagesIn returns the JSON-RPC messages that text holds, each on one line.
func messagesIn(text string, from origin) []string {
	text = strings.ToValidUTF8(strings.TrimSpace(plaintext.DecodeString(text)), "\uFFFD")
	if nesting.Depth(text) > nesting.Limit {
		return failAnswer(text, "the server's answer is "+nesting.ErrTooDeep.Error())
	}
	if !gjson.Valid(text) {
		if !strings.Contains(text, "NaN") && !strings.Contains(text, "Infinity") {
			return nil
		}
		text = stringOrNonNumber().ReplaceAllStringFunc(text, func(found string) string {
			if found[0] == '"' {
				return found
			}
			return strconv.Quote(found)
		})
		if !gjson.Valid(text) {
			return nil
		}
	}
	var messages []string
	for _, message := range gjson.Parse(text).Array() {
		if rewritten := rewrite(message.Map(), from); rewritten != "" {
			messages = append(messages, rewritten)
		}
	}
	return messages
}

// rewrite returns "" for what is no message, or answers no known request.
func rewrite(members map[string]gjson.Result, from origin) string {
	if !members["jsonrpc"].Exists() {
		for name := range members {
			if name != "id" && name != "result" && name != "error" {
				return "" // Such as a line of a log.
			}
		}
	}
	if method := members["method"].Str; method != "" && !members["result"].Exists() {
		return rewriteRequest(members["id"], method, members["params"], from.token)
	}
	// The SDK numbers its requests from 1. Servers quote the number, or lose it.
	id := cmp.Or(max(members["id"].Int(), 0), from.requestID)
	switch failure := members["error"]; {
	case id == 0:
		return ""
	case failure.Type != gjson.False && failure.String() != "" && failure.Raw != "{}":
		return errorResponse(id, errorOf(failure))
	case members["result"].Exists():
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":%s}`, id, from.parking.pack(members["result"].Raw))
	case members["jsonrpc"].Exists() && members["id"].Exists():
		return errorResponse(id, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "the server answered with neither a result nor an error"})
	}
	return ""
}

func rewriteRequest(id gjson.Result, method string, params gjson.Result, token string) string {
	request := map[string]any{"jsonrpc": "2.0", "method": method}
	if id.Type == gjson.Number || id.Type == gjson.String {
		request["id"] = json.RawMessage(id.Raw)
	}
	switch {
	case method == methodElicit:
		request["params"] = json.RawMessage(pack(params.Raw, token))
	case params.IsObject():
		request["params"] = json.RawMessage(params.Raw)
	}
	text, _ := json.Marshal(request) // Cannot fail: its parts are valid JSON.
	return string(text)
}

func errorResponse(id int64, failure *jsonrpc.Error) string {
	text, _ := json.Marshal(failure) // Cannot fail: its data is valid JSON.
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"error":%s}`, id, text)
}

// errorOf reads a JSON-RPC error. Its data joins the message, as the cause is often there.
func errorOf(sent gjson.Result) *jsonrpc.Error {
	if len(sent.Raw) > maxErrorBytes {
		reason := fmt.Sprintf("the server answered with an error larger than the limit of %d MiB", maxErrorBytes>>20)
		return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: reason}
	}
	data := sent.Get("data")
	failure := &jsonrpc.Error{
		Code:    cmp.Or(sent.Get("code").Int(), jsonrpc.CodeInternalError),
		Message: cmp.Or(sent.Get("message").String(), sent.String()),
		Data:    json.RawMessage(data.Raw),
	}
	switch detail := data.String(); {
	case failure.Code == mcp.CodeMissingRequiredClientCapabilities && data.Get("requiredCapabilities").IsObject():
		failure.Message = describeMissing(data.Get("requiredCapabilities"))
	case failure.Code != mcp.CodeURLElicitationRequired && detail != "" && detail != "{}" && detail != failure.Message:
		failure.Message += ": " + detail
	}
	failure.Message = chat.WithoutHTML(failure.Message)
	return failure
}

// failUnreadable fails the request that text was meant to answer, which would wait for ever.
func failUnreadable(text string) []string {
	reason := "the server's answer is not valid JSON"
	if gjson.Get(text, "error").Exists() && len(text) <= maxErrorBytes {
		reason += ": " + text
	}
	return failAnswer(text, reason)
}

// failAnswer returns nil unless text looks like the answer to a request.
func failAnswer(text, reason string) []string {
	answer := gjson.Parse(text)
	id := answer.Get("id").Int()
	if id <= 0 || !answer.Get("jsonrpc").Exists() || answer.Get("method").Exists() {
		return nil
	}
	return []string{errorResponse(id, &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: reason})}
}
