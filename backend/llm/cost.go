package llm

import "github.com/tidwall/gjson"

const (
	// ticksPerDollar is xAI's unit.
	ticksPerDollar = 1e10
	// maxCost is above the cost of any request, and keeps a sum of costs finite.
	maxCost = 1e6
)

// reportedCost returns the US dollars that a reply's usage names, or 0.
func reportedCost(usage gjson.Result) float64 {
	cost := usage.Get("cost_in_usd_ticks").Float() / ticksPerDollar
	// These are Perplexity's, OpenRouter's and DeepInfra's.
	for _, path := range []string{"cost.total_cost", "cost", "estimated_cost"} {
		if cost == 0 {
			cost = usage.Get(path).Float()
		}
	}
	// With the person's own key at OpenRouter, cost is only its fee. Otherwise it includes the upstream cost.
	if usage.Get("is_byok").Bool() {
		cost += usage.Get("cost_details.upstream_inference_cost").Float()
	}
	if cost > 0 && cost < maxCost {
		return cost
	}
	return 0
}
