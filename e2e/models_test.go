//go:build e2e && linux

package e2e

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/dowser-app/dowser/e2e/webdriver"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

func TestFromFirstLaunchToASwitchOfModel(t *testing.T) {
	t.Parallel()
	var limited atomic.Bool
	model := scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
		switch {
		case request.Header.Get("X-Api-Key") != apiKey:
			return scriptedmodel.Reply{Status: 401, Text: "invalid x-api-key"}
		case request.Last().Content == "Again" && !limited.Swap(true):
			return scriptedmodel.Reply{Status: 429, Text: "Too many requests", RetryAfter: "1"}
		}
		return scriptedmodel.Reply{Thought: "A greeting.", Text: "Hello from " + request.Model, Input: 1200, Cached: 1000, Output: 40}
	})
	w := open(t)
	w.Click("@set-up-model")
	w.Wait("@setting-provider")
	w.keepPicture("models-first")
	w.Eval(nil, `const list = document.querySelector("[data-testid=setting-provider]")
		list.value = "anthropic"; list.dispatchEvent(new Event("change", {bubbles: true}))`)
	w.Fill("@setting-base_url", model.URL)
	w.Fill("@setting-api_key", "sk-wrong")
	w.Click("@setting-model")
	w.Click("@model-option")
	w.auditAsItIs("model list")
	w.Click("@test-model")
	w.WaitText("@settings", "check the API key")
	w.keepPicture("models-refused")
	w.Fill("@setting-api_key", apiKey)
	w.Click("@test-model")
	w.WaitText("@settings", "scripted answered")
	w.Click("@save-model")
	w.WaitText("@settings", "Saved")
	w.Click("@close-settings")

	w.Send("Hello")
	w.WaitText("@item[data-kind=assistant]", "Hello from scripted")
	w.Wait("@item[data-kind=thought]")
	w.WaitText("@token-use", "1.2K tokens in context")

	w.Click("@open-models")
	w.Type("@find-model", "large")
	w.Wait("@model-option")
	w.Type("@find-model", webdriver.Enter)
	w.WaitText("@open-models", "scripted-large")
	w.Send("Again")
	w.WaitText("@item[data-kind=notice]", "Too many requests")
	w.WaitText("@item[data-kind=assistant]", "Hello from scripted-large")
	w.SetTheme("dark")
	w.Click("@open-models")
	w.Wait("@model-option")
	w.auditAsItIs("model switcher")
	w.keepPicture("models-switcher")
}

func TestCustomHeadersAndTheAPIAreSetInTheWindow(t *testing.T) {
	t.Parallel()
	model := scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
		return scriptedmodel.Reply{Text: request.Path + " for team [" + request.Header.Get("X-Team") + "]"}
	})
	w := open(t)
	choose := func(testID, value string) {
		w.Eval(nil, `const list = document.querySelector("[data-testid=`+testID+`]")
			list.value = "`+value+`"; list.dispatchEvent(new Event("change", {bubbles: true}))`)
	}
	w.Click("@set-up-model")
	w.Wait("@setting-provider")
	choose("setting-provider", "azure")
	w.keepPicture("models-azure")
	choose("setting-provider", "compatible")
	w.Fill("@setting-base_url", model.URL)
	w.Fill("@setting-model", "scripted")
	w.Click("@model-advanced")
	w.Wait("@setting-api")
	choose("setting-api", "responses")
	w.Click("@add-header")
	w.Fill("@header-name", "x-team")
	w.Click("@save-model")
	w.WaitText("@settings", "needs a value")
	w.Fill("@header-value", "blue")
	w.Click("@save-model")
	w.Wait("@header-name:disabled")
	w.auditAsItIs("custom headers")
	w.keepPicture("models-headers")
	w.Click("@close-settings")
	w.Send("Hello")
	w.WaitText("@item[data-kind=assistant]", "/v1/responses for team [blue]")

	w.SetTheme("dark")
	w.Click("@open-settings")
	w.WaitText("@model-advanced", "2 set")
	w.Click("@model-advanced")
	w.Wait("@header-name:disabled")
	w.keepPicture("models-headers-dark")
	w.Click("@remove-header")
	w.Click("@save-model")
	w.WaitText("@settings", "Saved")
	w.Click("@close-settings")
	w.Send("Again")
	w.WaitText("@item[data-kind=assistant]", "for team []")
}

func TestChatsKeepTheirOwnModelsFromTwoProviders(t *testing.T) {
	t.Parallel()
	serve := func(name string) string {
		return scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Reply {
			effort := gjson.Get(request.Body, "reasoning_effort").Str
			return scriptedmodel.Reply{Text: fmt.Sprintf("%s (%s) [%s]", name, request.Header.Get("Authorization"), effort), Input: 900, Cost: 0.0125}
		}).URL
	}
	w := open(t)
	choose := func(testID, value string) {
		w.Wait("@" + testID)
		w.Eval(nil, `const list = document.querySelector("[data-testid=`+testID+`]")
			list.value = "`+value+`"; list.dispatchEvent(new Event("change", {bubbles: true}))`)
	}
	fill := func(name, model string) {
		choose("setting-provider", "compatible")
		w.Fill("@setting-base_url", serve(name))
		w.Fill("@setting-api_key", name+"-key")
		w.Fill("@setting-model", model)
		w.Click("@save-model")
	}
	w.Click("@set-up-model")
	fill("home", "scripted")
	w.Click("@add-provider")
	w.WaitText("@settings", "Add a provider")
	fill("work", "gpt-5.4")
	w.WaitText("@settings", "Give this provider a name")
	w.Fill("@provider-name", "Work")
	w.Click("@close-settings")
	w.Click("@open-settings")
	w.Click("@add-provider") // All that was typed is back, the key too.
	w.Wait("@provider-name")
	w.keepPicture("providers-add")
	w.Click("@save-model")
	w.Wait("@provider[data-provider='compatible:work']")
	w.auditAsItIs("providers")
	w.keepPicture("providers")
	w.Click("@close-settings")

	w.Click("@open-models")
	w.Type("@find-model", "gpt-5.4"+webdriver.Enter)
	w.WaitText("@open-models", "gpt-5.4")
	w.Click("@open-models")
	choose("model-effort", "high")
	w.WaitText("@open-models", "High")
	w.keepPicture("providers-switcher")
	w.Click("@open-models")
	w.Send("Hello")
	w.WaitText("@item[data-kind=assistant]", "work (Bearer work-key) [high]")
	w.WaitText("@reply-model", "$0.0125")
	w.WaitText("@token-use", "$0.0125")

	w.SetTheme("dark")
	w.InSettings("model", func() {
		w.Click("@provider[data-provider='compatible:work'] @remove-provider")
		w.Click("@confirm")
		w.WaitGone("@provider[data-provider='compatible:work']")
	})
	w.WaitText("@model-problem", "no longer set up")
	w.resize(720, 520)
	w.keepPicture("providers-removed")
	w.Click("@open-models")
	w.Wait("@model-option")
	w.keepPicture("providers-switcher-small")
	w.Click("@model-option")
	w.WaitGone("@model-problem")
	w.Send("Again")
	w.WaitText("@item[data-kind=assistant]", "home (Bearer home-key) []")
}
