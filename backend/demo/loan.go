package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"math"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const loanSchema = `{"type": "object", "additionalProperties": false, "properties": {
	"amount": {"type": "number", "title": "Amount", "description": "In US dollars.", "minimum": 1, "maximum": 1000000000, "default": 250000},
	"annual_rate": {"type": "number", "title": "Interest rate", "description": "Percent a year.", "minimum": 0, "maximum": 100, "default": 6},
	"years": {"type": "integer", "title": "Years", "minimum": 1, "maximum": 100, "default": 30}}}`

type loan struct {
	Amount     float64 `json:"amount"`
	AnnualRate float64 `json:"annual_rate"`
	Years      int     `json:"years"`
}

type repayment struct {
	MonthlyPayment float64 `json:"monthly_payment"`
	TotalInterest  float64 `json:"total_interest"`
}

func loanCalculator() service {
	return service{
		slug:        "loan-calculator",
		title:       "Loan Calculator (demo)",
		description: "Work out the monthly payment and total interest on a loan.",
		needsToken:  true,
		register: func(server *mcp.Server) {
			mcp.AddTool(server, &mcp.Tool{
				Name:        "calculate_loan",
				Title:       "Calculate a loan",
				Description: "Works out the monthly payment and total interest on a fixed-rate loan.",
				InputSchema: json.RawMessage(loanSchema),
				Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
			}, calculateLoan)
		},
	}
}

func calculateLoan(_ context.Context, _ *mcp.CallToolRequest, in loan) (*mcp.CallToolResult, repayment, error) {
	months, rate := float64(12*in.Years), in.AnnualRate/100/12
	payment := in.Amount / months
	if rate > 0 {
		// Expm1 and Log1p keep 1-(1+rate)^-months from rounding to zero.
		payment = in.Amount * rate / -math.Expm1(-months*math.Log1p(rate))
	}
	out := repayment{MonthlyPayment: toCents(payment), TotalInterest: toCents(max(payment*months-in.Amount, 0))}
	text := fmt.Sprintf("%s a month for %.0f months, with %s of interest in all.", dollars(out.MonthlyPayment, 2), months, dollars(out.TotalInterest, 2))
	return textResult(text), out, nil
}

func toCents(amount float64) float64 { return math.Round(amount*100) / 100 }
