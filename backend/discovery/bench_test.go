package discovery

import (
	"fmt"
	"io"
	"net/http"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dowser-app/dowser/backend/netguard"
)

// BenchmarkTenCards times the tenth offer against two requests in a row, over
// TLS, to a site that takes 100 ms a request.
func BenchmarkTenCards(b *testing.B) {
	documents := map[string]string{}
	var members []string
	for i := range 10 {
		documents[fmt.Sprint("/", i)] = card(fmt.Sprint(i), fmt.Sprint("https://mcp.example/", i))
		members = append(members, fmt.Sprintf(`"url":"/%d"`, i))
	}
	documents[catalogPath] = catalog(members...)
	r := start(b, func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(100 * time.Millisecond)
		_, _ = io.WriteString(w, documents[r.URL.Path])
	})
	client := http.Client{Transport: r.options.Guard.Transport(netguard.Policy{})}
	var probing, baseline time.Duration
	for round := 0; b.Loop(); round++ {
		began := time.Now()
		r.Observe(fetchOf(fmt.Sprintf("https://s%d.example", round)))
		for range members {
			<-r.offers
		}
		probing += time.Since(began)
		<-r.reports
		began = time.Now()
		for range 2 {
			response, err := client.Get(fmt.Sprintf("https://b%d.example/", round))
			require.NoError(b, err)
			require.NoError(b, response.Body.Close())
		}
		baseline += time.Since(began)
	}
	b.ReportMetric(float64(probing)/float64(baseline), "offers/two-trips")
}

// BenchmarkMemoryAfterManyDomains compares the live heap after 10,000 domains
// with that after 2,000, with 20 domains to a chat.
func BenchmarkMemoryAfterManyDomains(b *testing.B) {
	for b.Loop() {
		r := start(b, http.NotFound)
		heapAfter := func(from, to int) float64 {
			for i := from; i < to; i++ {
				call := fetchOf(fmt.Sprintf("http://s%d.example", i))
				call.ChatID, call.Allow = fmt.Sprint(i/20), []string{fmt.Sprintf("s%d.example:80", i)}
				r.settle(b, call)
				<-r.reports
				r.Forget()
			}
			runtime.GC()
			runtime.GC()
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			return float64(stats.HeapAlloc)
		}
		early := heapAfter(0, 2000)
		b.ReportMetric(heapAfter(2000, 10_000)/early, "heap-10k/2k")
	}
}
