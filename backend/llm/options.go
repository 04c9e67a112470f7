package llm

import (
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// API is a wire format.
type API string

// The APIs. The first two are also the values of the api setting.
const (
	APIChat      API = "chat"
	APIResponses API = "responses"
	apiMessages  API = "messages"
	apiOllama    API = "ollama"
)

// The providers that are treated apart from the rest, by their IDs in the settings.
const (
	providerAnthropic  = "anthropic"
	providerAzure      = "azure"
	providerGemini     = "gemini"
	providerOllama     = "ollama"
	providerOpenAI     = "openai"
	providerOpenRouter = "openrouter"
)

// Options says which model to use.
type Options struct {
	// Provider is the provider setting. One that is not known here speaks OpenAI's APIs.
	Provider string
	// API fixes the choice between OpenAI's two APIs. Empty leaves it to the
	// provider's habit and to its refusals. Anthropic ignores it.
	API     API
	BaseURL string
	Model   string
	// Effort is one of EffortLevels, or empty for the model's own default.
	Effort string
	// APIKey may be empty, as it is for local servers.
	APIKey string
	// Headers go with every request, and replace any of the same name.
	Headers map[string]string
	Client  *http.Client
	// Memos keeps what is learned of the model. Without it, that lasts as long as the Model.
	Memos Memos
	// Redact, if set, masks secrets in the provider's words before they are cut or shown.
	Redact func(text string) string

	// silence replaces maxSilence in tests.
	silence time.Duration
}

// origin names whose Replay a model can read.
func (o Options) origin() string { return o.BaseURL + " " + o.Model }

// address returns BaseURL, less the endpoint that is often pasted with it.
func (o Options) address() url.URL {
	address, err := url.Parse(o.BaseURL)
	if err != nil {
		return url.URL{} // The settings hold no such address, and a request to it fails.
	}
	address.Path = strings.TrimRight(address.Path, "/")
	for _, endpoint := range []string{"/chat/completions", "/responses", "/messages", "/api/chat"} {
		address.Path = strings.TrimSuffix(address.Path, endpoint)
	}
	return *address
}

// withHeader returns options with one more header, unless the user has set it.
func (o Options) withHeader(name, value string) Options {
	headers := map[string]string{name: value}
	maps.Copy(headers, o.Headers)
	o.Headers = headers
	return o
}

// is reports whether the provider is the given one, by the setting or by its host.
func (o Options) is(provider, host string) bool {
	return o.Provider == provider || strings.EqualFold(o.address().Host, host)
}

func (o Options) isOpenRouter() bool { return o.is(providerOpenRouter, "openrouter.ai") }

func (o Options) isGemini() bool { return o.is(providerGemini, "generativelanguage.googleapis.com") }

// isNamed reports whether the model's name holds one of parts.
func (o Options) isNamed(parts ...string) bool {
	return containsAny(strings.ToLower(o.Model), parts...)
}

// firstAPI is the API to use until a refusal says otherwise.
func (o Options) firstAPI() API {
	switch {
	case o.Provider == providerAnthropic:
		return apiMessages
	case o.API != "":
		return o.API
	case o.Provider == providerOllama:
		return apiOllama
	case o.Provider == providerOpenAI && o.BaseURL == "https://api.openai.com/v1":
		return APIResponses
	}
	return APIChat
}

// root returns the address to which the paths of api are added. Its query goes with each request.
func (o Options) root(api API) url.URL {
	address := o.address()
	switch {
	case api == apiMessages:
		address.Path = strings.TrimSuffix(address.Path, "/v1")
	case api == apiOllama:
		address.Path = strings.TrimSuffix(strings.TrimSuffix(address.Path, "/v1"), "/api")
	case o.Provider == providerOllama && address.Path == "":
		address.Path = "/v1"
	case o.Provider == providerAzure:
		return azureRoot(address, api, o.Model)
	}
	return address
}

// azureRoot takes a resource's endpoint or a deployment's target URI. A dated
// api-version selects the older routes, where Chat Completions has a path for each deployment.
func azureRoot(address url.URL, api API, deployment string) url.URL {
	version := address.Query().Get("api-version")
	isDated := strings.HasPrefix(version, "20")
	prefix, rest := address.Path, ""
	if at := strings.LastIndex(address.Path+"/", "/openai/"); at >= 0 {
		prefix, rest = address.Path[:at], address.Path[at+len("/openai"):]
	}
	switch {
	case isDated && api == APIChat && rest != "/v1":
		address.Path = prefix + "/openai/deployments/" + deployment
	case isDated && rest == "":
		address.Path = prefix + "/openai"
	default:
		address.Path = prefix + "/openai/v1"
		if isDated {
			query := address.Query()
			query.Del("api-version")
			address.RawQuery = query.Encode()
		}
	}
	return address
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
