package demo

import (
	"encoding/json"
	"net/http"
)

const (
	version     = "1.0.0"
	catalogType = "application/ai-catalog+json"
	cardType    = "application/mcp-server-card+json"
	cardSchema  = "https://static.modelcontextprotocol.io/schemas/v1/server-card.schema.json"
)

type object = map[string]any

// catalog serves the AI Catalog that points at each service's card.
func catalog(services []service) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var entries []object
		for _, s := range services {
			entries = append(entries, object{
				"identifier":  "urn:air:demo.dowser.app:mcp:" + s.slug,
				"displayName": s.title,
				"type":        cardType,
				"url":         "http://" + r.Host + s.cardPath(),
			})
		}
		writeJSON(w, catalogType, object{"specVersion": "1.0", "host": object{"displayName": "Dowser demo"}, "entries": entries})
	}
}

func (s service) serveCard(w http.ResponseWriter, r *http.Request) {
	remote := object{"type": "streamable-http", "url": "http://" + r.Host + s.endpointPath()}
	if s.needsToken {
		remote["headers"] = []object{{
			"name":        "Authorization",
			"value":       "Bearer {token}",
			"description": "A real site would say here where to get a token. The demo's is: " + Token,
			"isRequired":  true,
			"variables":   object{"token": object{"isRequired": true, "isSecret": true}},
		}}
	}
	writeJSON(w, cardType, object{
		"$schema":     cardSchema,
		"name":        s.name(),
		"version":     version,
		"title":       s.title,
		"description": s.description,
		"websiteUrl":  "http://" + r.Host + "/",
		"remotes":     []object{remote},
	})
}

func writeJSON(w http.ResponseWriter, mediaType string, document object) {
	w.Header().Set("Content-Type", mediaType)
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}
