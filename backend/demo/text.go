package demo

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"
)

func textResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func dollars(amount float64, decimals int) string {
	return message.NewPrinter(language.AmericanEnglish).Sprintf("$%v", number.Decimal(amount, number.Scale(decimals)))
}
