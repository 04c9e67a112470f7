package format

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/internal/lazyregexp"
)

const (
	maxInputs = 32
	// maxTemplate bounds a URL or a header value, in bytes.
	maxTemplate = 8 << 10
)

var notInName = lazyregexp.New(`[^\w.-]`)

// input is a card's description of a variable or a header.
type input struct {
	Description, Placeholder, Default, Value string
	Choices                                  []string
	IsRequired, IsSecret                     bool
}

type header struct {
	input
	Name      string
	Variables map[string]input
}

// form gathers what a remote asks of the user.
type form struct {
	fields       []chat.Field
	headers      map[string]string
	instructions []string
	auth         chat.Auth
	// err is set once a limit is passed.
	err error
}

// bind makes a field of each variable in template, and fills in those that the
// card fixes. owner is the header that the template belongs to, if any.
func (f *form) bind(template string, variables map[string]input, owner input) string {
	if len(template) > maxTemplate || len(Variables(template)) > maxInputs {
		f.err = fmt.Errorf("a URL or header has more than %d bytes or %d variables", maxTemplate, maxInputs)
		return ""
	}
	bound := Expand(template, func(name string) string {
		variable, declared := variables[name]
		if variable.Value != "" {
			return variable.Value
		}
		variable.IsRequired = variable.IsRequired || owner.IsRequired || !declared
		variable.IsSecret = variable.IsSecret || owner.IsSecret
		return "{" + f.addField(name, variable, owner.Description) + "}"
	})
	if len(bound) > maxTemplate {
		f.err = fmt.Errorf("a URL or header has more than %d bytes", maxTemplate)
		return ""
	}
	return bound
}

// addField returns the field's name, which is numbered if a different field has it.
func (f *form) addField(name string, variable input, instructions string) string {
	field := chat.Field{
		Name: name, Label: label(name), Description: Plain(variable.Description, maxProse),
		Placeholder: Plain(variable.Placeholder, maxTitle), Default: Plain(variable.Default, maxTemplate),
		Required: variable.IsRequired, Secret: variable.IsSecret,
	}
	for _, choice := range variable.Choices {
		field.Choices = append(field.Choices, Plain(choice, maxProse))
	}
	if field.Secret {
		f.noteSecret(&field, Plain(instructions, maxProse))
	}
	for n := 2; ; n++ {
		i := slices.IndexFunc(f.fields, func(other chat.Field) bool { return other.Name == field.Name })
		if i < 0 {
			break
		}
		if other := f.fields[i]; other.Secret == field.Secret && other.Description == field.Description && other.Default == field.Default {
			f.fields[i].Required = other.Required || field.Required
			return field.Name
		}
		field.Name, field.Label = fmt.Sprintf("%s_%d", name, n), fmt.Sprintf("%s (%d)", label(name), n)
	}
	if len(f.fields) == maxInputs {
		f.err = fmt.Errorf("it asks for more than %d values", maxInputs)
		return field.Name
	}
	f.fields = append(f.fields, field)
	return field.Name
}

// noteSecret records how to get a secret, without saying it twice in the form.
func (f *form) noteSecret(field *chat.Field, instructions string) {
	if field.Required {
		f.auth = chat.AuthHeader
	}
	instructions = cmp.Or(instructions, field.Description)
	if instructions == field.Description {
		field.Description = ""
	}
	if instructions != "" && !slices.Contains(f.instructions, instructions) {
		f.instructions = append(f.instructions, instructions)
	}
}

func (f *form) addHeader(header header, shared map[string]input) error {
	name := http.CanonicalHeaderKey(strings.TrimSpace(header.Name))
	if !httpguts.ValidHeaderFieldName(name) || len(name) > maxTitle {
		return fmt.Errorf("%.80q is not a header name", header.Name)
	}
	if _, repeated := f.headers[name]; repeated || belongsToTransport(name) {
		return nil
	}
	if len(f.headers) == maxInputs {
		return fmt.Errorf("it has more than %d headers", maxInputs)
	}
	header.IsSecret = header.IsSecret || name == "Authorization"
	variables := map[string]input{}
	maps.Copy(variables, shared)
	maps.Copy(variables, header.Variables)
	if header.Value == "" {
		variable := notInName().ReplaceAllString(strings.TrimSpace(header.Name), "_")
		variables[variable] = header.input
		header.Value = "{" + variable + "}"
	}
	f.headers[name] = f.bind(header.Value, variables, header.input)
	if !httpguts.ValidHeaderFieldValue(f.headers[name]) {
		return fmt.Errorf("the header %s has a control character", name)
	}
	return f.err
}

// belongsToTransport reports the headers that HTTP or MCP set, and a card may not.
func belongsToTransport(name string) bool {
	return strings.HasPrefix(name, "Proxy-") || slices.Contains([]string{
		"Host", "Connection", "Keep-Alive", "Upgrade", "Te", "Trailer", "Transfer-Encoding", "Expect",
		"Accept", "Accept-Encoding", "Content-Length", "Content-Type", "Content-Encoding",
		"Last-Event-Id", "Mcp-Session-Id", "Mcp-Protocol-Version", "Mcp-Method", "Mcp-Name",
	}, name)
}

// label turns api_key into "API key".
func label(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words {
		if slices.Contains([]string{"api", "id", "url"}, word) {
			words[i] = strings.ToUpper(word)
		}
	}
	text := strings.Join(words, " ")
	return Plain(strings.ToUpper(text[:1])+text[1:], maxTitle)
}
