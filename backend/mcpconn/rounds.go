package mcpconn

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxRounds ends a server's questions, and maxBusyRounds its requests to just try again.
	maxRounds     = 100
	maxBusyRounds = 10
	busyPause     = 100 * time.Millisecond
)

// readResults unpacks each result into the SDK's type for it. Those of tools,
// prompts and tasks stay packed, since their callers want the server's own bytes.
func (c *Conn) readResults(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := c.sendRounds(ctx, next, method, request)
		if err != nil || result == nil || method == "tools/call" || method == "prompts/get" || strings.HasPrefix(method, "tasks/") {
			return result, err
		}
		sent := unpack(result)
		result.SetMeta(nil)
		if err := decodeLoosely(sent, result); err != nil {
			return nil, fmt.Errorf("reading the answer to %s: %w", method, err)
		}
		switch result := result.(type) {
		case *mcp.InitializeResult:
			result.ProtocolVersion = nearestVersion(result.ProtocolVersion)
		case *mcp.ListToolsResult:
			for _, tool := range sent.Get("tools").Array() {
				c.taskOnly.Store(tool.Get("name").String(), tool.Get("execution.taskSupport").Str == "required")
				c.noteFieldOrder(tool)
			}
		}
		return result, nil
	}
}

// sendRounds repeats a request with the answers to what the server asks in place of a result.
func (c *Conn) sendRounds(ctx context.Context, next mcp.MethodHandler, method string, request mcp.Request) (mcp.Result, error) {
	answers, state := retryFields(request.GetParams())
	busyRounds := 0
	for range maxRounds {
		result, err := c.parking.await(func() (mcp.Result, error) { return next(ctx, method, c.askingForTask(request)) })
		if err != nil || answers == nil {
			return result, err
		}
		sent := unpack(result)
		inputs := sent.Get("inputRequests").Map()
		if kind := sent.Get("resultType").Str; kind != "input_required" && (kind != "" || len(inputs) == 0) {
			return result, nil
		}
		if len(inputs) == 0 {
			busyRounds++
			if busyRounds > maxBusyRounds {
				return nil, &serverError{"the server is busy; try again later"}
			}
			_ = sleep(ctx, time.Duration(busyRounds)*busyPause) // answerInputs reports the end of ctx.
		}
		*state = sent.Get("requestState").Str
		if *answers, err = c.answerInputs(ctx, inputs); err != nil {
			return nil, err
		}
	}
	return nil, &serverError{fmt.Sprintf("the server was still asking questions after %d rounds", maxRounds)}
}

// retryFields returns nil for a request that cannot be answered with questions.
func retryFields(params mcp.Params) (answers *mcp.InputResponseMap, state *string) {
	switch params := params.(type) {
	case *mcp.CallToolParams:
		return &params.InputResponses, &params.RequestState
	case *mcp.GetPromptParams:
		return &params.InputResponses, &params.RequestState
	case *mcp.ReadResourceParams:
		return &params.InputResponses, &params.RequestState
	}
	return nil, nil
}
