package llm

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"
)

// What refusals teach of the form of a request.
const (
	useResponses topic = "use_responses"
	useChat      topic = "use_chat"
	noStream     topic = "no_stream"
	noUsage      topic = "no_usage"
	noCache      topic = "no_cache"
	noSystem     topic = "no_system"
	shortIDs     topic = "short_ids"
	needsContent topic = "needs_content"
	singleCalls  topic = "single_calls"
	// bearerKey is for gateways in front of Anthropic that look for the key where OpenAI has it.
	bearerKey topic = "bearer_key"
	// oldLimitField is for servers that know max_tokens and not max_completion_tokens.
	oldLimitField topic = "old_limit_field"
	noLimitField  topic = "no_limit_field"
	// replyLimit's value is the most tokens that a reply may be given.
	replyLimit topic = "reply_limit"
)

// What refusals teach of reasoning.
const (
	noReplay         topic = "no_replay"
	needsReasoning   topic = "needs_reasoning"
	needsSomeThought topic = "needs_some_thought"
	needsSignature   topic = "needs_signature"
	noSummary        topic = "no_summary"
	noEncrypted      topic = "no_encrypted"
	noBinding        topic = "no_binding"
	// thinkingStyle's value is thinkAdaptively or thinkWithBudget.
	thinkingStyle topic = "thinking_style"
	noThinking    topic = "no_thinking"
	// thinkingPaused holds for one turn.
	thinkingPaused topic = "thinking_paused"
)

const noThinkingNotice = "The provider refused to let this model think, so it answers without thinking."

// replayTopic marks refused reasoning, and with it all that came before in its chat.
func replayTopic(replay string) topic { return topic("replay/" + digest(replay)) }

// How providers say that they do not know a thing, and that they lack one.
const (
	unknownWords = `unsupported|not (?:be )?(?:currently )?(?:support|permitted|allowed|enabled|available|recognized|valid)|n't support|extra|unknown|unrecognized|unexpected|additional propert|forbidden`
	missingWords = `missing|required|must (?:be (?:passed|provided|included|present|sent)|contain|have|include)|be empty`
)

// refusesField reports whether the provider does not know a field that the request held.
func (f *failure) refusesField(name string) bool {
	return f.had(name) && f.mentions(name) && f.matches(unknownWords)
}

// wantsContent reports a server that refuses, or skips, a message with calls and no content.
func (f *failure) wantsContent() bool {
	return f.mentions("no previous assistant message") || f.matches(`\bcontent\b`) && f.matches(missingWords+`|null|nil`) && !f.mentions("image")
}

// minReply is the shortest limit that leaves a reply of any use.
const minReply = 128

// remedies returns the lessons that answer a refusal, or none. Each is for one
// thing that the request held or lacked, and that the complaint names.
func (a *attempt) remedies(refusal *failure) []lesson {
	if a.wantsBearer(refusal) {
		return learn(bearerKey, "")
	}
	if !refusal.isRefusal() || refusal.botchedCall() {
		return nil
	}
	finders := []func(*failure) []lesson{a.routeRemedy, a.contextRemedy, replyRoomRemedy}
	if !refusal.noTools() && !refusal.contextFull() {
		finders = append(finders, a.lengthRemedy, a.effortRemedy, a.reasoningRemedy, a.thinkingRemedy, a.fieldRemedy, a.toolRemedy, a.imageRemedy)
	}
	for _, find := range finders {
		lessons := find(refusal)
		if slices.ContainsFunc(lessons, func(found lesson) bool { return a.memory.value(found.topic) != found.value }) {
			return lessons
		}
	}
	return nil
}

func (a *attempt) wantsBearer(refusal *failure) bool {
	mayTry := a.api == apiMessages && a.options.APIKey != "" && !a.memory.has(bearerKey)
	return mayTry && refusal.status == http.StatusUnauthorized && refusal.mentions("authorization", "bearer")
}

// learn returns the lesson that a topic holds, for a week.
func learn(about topic, notice string) []lesson {
	return []lesson{{topic: about, value: 1, lasts: forAWeek, notice: notice}}
}

func (a *attempt) routeRemedy(refusal *failure) []lesson {
	hasNoRoute := refusal.status == http.StatusMethodNotAllowed || refusal.status == http.StatusNotFound && !refusal.mentions("model")
	switch {
	case a.options.API != "":
	case a.api == APIChat && refusal.wantsResponses():
		return learn(useResponses, "")
	case a.api == apiOllama && hasNoRoute:
		const notice = "This server lacks Ollama's own API, so Dowser uses Chat Completions, where it cannot set the context or keep a long chat from being cut."
		return []lesson{{topic: useChat, value: 1, lasts: forAWhile, notice: notice}}
	}
	return nil
}

func (a *attempt) lengthRemedy(refusal *failure) []lesson {
	if affordable := refusal.number(`can only afford (\d+)`); affordable >= minReply {
		limit := affordable * 9 / 10 // The balance falls with each request.
		notice := fmt.Sprintf("The account's balance is low, so replies are limited to %d tokens. Add credit for longer ones.", limit)
		return []lesson{{topic: replyLimit, value: limit, lasts: forAWhile, notice: notice}}
	}
	if refusal.status == http.StatusPaymentRequired || !refusal.matches(`max_(?:completion_|output_)?tokens|maximum tokens`) {
		return nil
	}
	switch {
	case refusal.refusesField("max_completion_tokens"):
		return learn(oldLimitField, "")
	case refusal.refusesField("max_output_tokens"):
		return learn(noLimitField, "The provider takes no limit on the length of a reply, so none is set.")
	}
	asked, limit := refusal.askedLength(), int64(0)
	for _, digits := range regexp.MustCompile(`\d+`).FindAllString(refusal.words, -1) {
		if number, _ := strconv.ParseInt(digits, 10, 64); number < asked {
			limit = max(limit, number)
		}
	}
	if limit < minOutput && asked > shortReply {
		limit = shortReply
	} else if limit < minOutput {
		return nil
	}
	notice := fmt.Sprintf("The provider refused longer replies from this model, so they are limited to %d tokens.", limit)
	return []lesson{{topic: replyLimit, value: limit, lasts: forAWeek, notice: notice}}
}

// askedLength returns the limit that the request set on its reply, or 0.
func (f *failure) askedLength() (asked int64) {
	for _, field := range gjson.GetManyBytes(f.sent, "max_tokens", "max_completion_tokens", "max_output_tokens") {
		asked = max(asked, field.Int())
	}
	return asked
}

// replyRoomRemedy is for a context that overflows with the room kept for the reply. No summary would mend that.
func replyRoomRemedy(refusal *failure) []lesson {
	limit := refusal.contextLimit() / 4
	if !refusal.contextFull() || !refusal.matches(`max_\w*tokens|completion|output`) || limit < minReply || refusal.askedLength() <= limit {
		return nil
	}
	notice := fmt.Sprintf("The model's context has no room for longer replies, so they are limited to %d tokens.", limit)
	return []lesson{{topic: replyLimit, value: limit, lasts: forAWhile, notice: notice}}
}

// reasoningRemedy is for the reasoning that a request sends back, or fails to.
func (a *attempt) reasoningRemedy(refusal *failure) []lesson {
	isMissing := refusal.matches(missingWords)
	switch {
	case refusal.mentions("reasoning_content") && isMissing && refusal.had("reasoning_content") && a.sendsReasoningContent():
		return learn(needsSomeThought, "")
	case refusal.mentions("reasoning_content") && isMissing:
		return learn(needsReasoning, "")
	case refusal.matches(`thought.?signature`) && isMissing && !a.sendsSignatures():
		return learn(needsSignature, "")
	case refusal.had("include") && refusal.matches(`encrypted.content|\binclude\b`) && refusal.matches(unknownWords):
		return learn(noEncrypted, "The provider does not hand out this model's reasoning, so it is not carried from one tool call to the next.")
	case refusal.had("reasoning") && refusal.matches(`reasoning\.summary|reasoning summar|parameter\W+reasoning\b|\breasoning\W+(?:is )?(?:`+unknownWords+`)`):
		return learn(noSummary, "The provider does not give summaries of this model's reasoning, so its thoughts are not shown.")
	}
	if slices.ContainsFunc([]string{"reasoning_content", "reasoning_details", "extra_content"}, refusal.refusesField) ||
		a.lastReplay() != "" && refusal.mentions("both content and thinking") {
		return learn(noReplay, "The provider refuses to be sent this model's earlier reasoning, so requests go without it.")
	}
	const stale = "signature|encrypted.content|items are not persisted|required following item|required 'reasoning' item|thinking`? blocks?.*(?:modified|bound)"
	if last := a.lastReplay(); last != "" && refusal.matches(stale) {
		return learn(replayTopic(last), "The provider refused the model's earlier reasoning in this chat, so the chat goes on without it. The model still thinks.")
	}
	return nil
}

// thinkingRemedy is for the way in which an Anthropic request asks for thinking.
func (a *attempt) thinkingRemedy(refusal *failure) []lesson {
	if a.api != apiMessages || !refusal.had("thinking") {
		return nil
	}
	switch {
	case refusal.had("block_binding") && refusal.mentions("block_binding", "anthropic-beta", "beta flag") && !refusal.mentions("signature"):
		return learn(noBinding, "")
	case refusal.matches("expected `?thinking|must start with a thinking block|thinking mode must be passed back"):
		const notice = "The model answers this turn without thinking, because the chat has a tool call that it did not reason about."
		return []lesson{{topic: thinkingPaused, value: 1, lasts: forNow, notice: notice}}
	case !refusal.mentions("thinking", "adaptive") || !refusal.matches(unknownWords+`|input should be|does not match|invalid (?:value|type)`):
		return nil
	case a.memory.has(thinkingStyle):
		return learn(noThinking, noThinkingNotice)
	case a.thinkingStyle() == thinkAdaptively:
		return []lesson{{topic: thinkingStyle, value: thinkWithBudget, lasts: forAWeek}}
	}
	return []lesson{{topic: thinkingStyle, value: thinkAdaptively, lasts: forAWeek}}
}

func (a *attempt) fieldRemedy(refusal *failure) []lesson {
	isUnknown := refusal.matches(unknownWords)
	switch {
	case refusal.had("stream_options") && refusal.mentions("stream_options", "include_usage"):
		return learn(noUsage, "The provider refused to count tokens, so this model's use of them may not be shown.")
	case refusal.had("cache_control") && refusal.mentions("cache_control", "prompt caching") && isUnknown:
		return learn(noCache, "The provider refused prompt caching, so requests to this model go without it.")
	case a.api != apiMessages && refusal.matches(`verified to stream|\bstream(?:ing)?\W+(?:is |mode is |does )?(?:not|unsupported)|not support stream`):
		return learn(noStream, "The provider refused to stream this model, so each reply appears only when it is complete.")
	case refusal.matches(`tool.?call.?ids? .*(?:length of 9|length 9|9 char)`):
		return learn(shortIDs, "")
	case refusal.had("tool_calls") && refusal.matches(`(?:single|only one) tool.?call`):
		return learn(singleCalls, "")
	case a.request.System != "" && refusal.matches(`system\W+(?:role|message|prompt)|role\W.*\bsystem\b|developer instruction`) && isUnknown:
		return learn(noSystem, "")
	case a.api == APIChat && refusal.had("tool_calls") && refusal.wantsContent():
		return learn(needsContent, "")
	}
	return nil
}
