package demo

import (
	"context"
	_ "embed" // for the planner's files
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dowser-app/dowser/backend/mcpapps"
)

const plannerURI = "ui://budget-planner/planner.html"

var (
	//go:embed planner/planner.html
	plannerHTML string
	//go:embed planner/planner.css
	plannerCSS string
	//go:embed planner/planner.js
	plannerJS string
)

const (
	budgetProperties = `
		"monthly_budget": {"type": "integer", "title": "Monthly budget", "description": "In US dollars.", "minimum": 100, "maximum": 100000000, "default": 50000},
		"goal": {"type": "string", "title": "Goal", "description": "What the split should favour.", "enum": ["growth", "balanced", "efficiency"], "default": "balanced"}`
	planSchema     = `{"type": "object", "additionalProperties": false, "properties": {` + budgetProperties + `}}`
	forecastSchema = `{"type": "object", "additionalProperties": false, "required": ["shares"], "properties": {` + budgetProperties + `,
		"shares": {"type": "object", "description": "Percent of the budget, by category.", "additionalProperties": {"type": "number", "minimum": 0, "maximum": 100}}}}`
)

type budget struct {
	Monthly int    `json:"monthly_budget"`
	Goal    string `json:"goal"`
}

type plan struct {
	budget
	Categories []category `json:"categories"`
}

type category struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Share is a percentage.
	Share float64 `json:"share"`
}

type split struct {
	budget
	Shares map[string]float64 `json:"shares"`
}

type forecast struct {
	YearlyReturn float64 `json:"yearly_return"`
	// Score is the return as a percentage of the best split's.
	Score float64 `json:"score"`
}

func budgetPlanner() service {
	return service{
		slug:        "budget-planner",
		title:       "Budget Planner (demo)",
		description: "Split a monthly budget between teams with sliders, and forecast the return.",
		register:    registerPlanner,
	}
}

func registerPlanner(server *mcp.Server) {
	mcp.AddTool(server, &mcp.Tool{
		Name:        "plan_budget",
		Title:       "Plan a budget",
		Description: "Suggests how to split a monthly budget between five teams, and shows a planner in which to adjust it.",
		InputSchema: json.RawMessage(planSchema),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		Meta:        mcp.Meta{"ui": object{"resourceUri": plannerURI}},
	}, planBudget)
	mcp.AddTool(server, &mcp.Tool{
		Name:        "forecast_budget",
		Title:       "Forecast a budget",
		Description: "Projects a year's return on a split, with a toy model of diminishing returns.",
		InputSchema: json.RawMessage(forecastSchema),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		Meta:        mcp.Meta{"ui": object{"visibility": []string{"app"}}},
	}, forecastBudget)

	// An App is one document, so its style and script go inline.
	page := strings.NewReplacer(
		"</head>", "<style>"+plannerCSS+"</style></head>",
		"</body>", `<script type="module">`+plannerJS+"</script></body>",
	).Replace(plannerHTML)
	server.AddResource(&mcp.Resource{URI: plannerURI, Name: "planner", MIMEType: mcpapps.MIMEType},
		func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{
				URI: plannerURI, MIMEType: mcpapps.MIMEType, Text: page,
				Meta: mcp.Meta{"ui": object{"prefersBorder": true}},
			}}}, nil
		})
}

// bestSplit returns the shares that the forecast rates highest for a goal.
func bestSplit(goal string) []category {
	shares := map[string][5]float64{
		"growth":     {34, 26, 24, 9, 7},
		"balanced":   {24, 32, 18, 14, 12},
		"efficiency": {12, 34, 12, 18, 24},
	}[goal]
	categories := make([]category, len(shares))
	for i, name := range [5]string{"Marketing", "Engineering", "Sales", "Support", "Operations"} {
		categories[i] = category{ID: strings.ToLower(name), Name: name, Share: shares[i]}
	}
	return categories
}

func planBudget(_ context.Context, _ *mcp.CallToolRequest, in budget) (*mcp.CallToolResult, plan, error) {
	categories := bestSplit(in.Goal)
	var text strings.Builder
	fmt.Fprintf(&text, "%s a month, with the goal %q:", dollars(float64(in.Monthly), 0), in.Goal)
	for _, c := range categories {
		fmt.Fprintf(&text, "\n- %s: %s (%.0f%%)", c.Name, dollars(float64(in.Monthly)*c.Share/100, 0), c.Share)
	}
	return textResult(text.String()), plan{in, categories}, nil
}

// forecastBudget lets each category return the geometric mean of what it gets
// and what it could best use. The sum peaks, at 100, on the best split.
func forecastBudget(_ context.Context, _ *mcp.CallToolRequest, in split) (*mcp.CallToolResult, forecast, error) {
	const (
		bestReturnPerDollar = 1.6
		roundingSlack       = 0.5
		notableGap          = 2
	)
	var total, score float64
	advice, widestGap := "No team is short of money.", float64(notableGap)
	for _, best := range bestSplit(in.Goal) {
		share := in.Shares[best.ID]
		total += share
		score += math.Sqrt(share * best.Share)
		if gap := best.Share - share; gap > widestGap {
			advice, widestGap = best.Name+" could use more.", gap
		}
	}
	if math.Abs(total-100) > roundingSlack {
		return nil, forecast{}, fmt.Errorf("the five categories' shares add up to %g%%, not 100%%", total)
	}
	out := forecast{YearlyReturn: math.Round(12 * float64(in.Monthly) * bestReturnPerDollar * score / 100), Score: score}
	return textResult(fmt.Sprintf("Projected return: %s a year. %s", dollars(out.YearlyReturn, 0), advice)), out, nil
}
