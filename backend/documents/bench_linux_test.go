package documents

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkTenTimesThePages fails if they cost more than twelve times the CPU time. It leaves out the start of
// a child, which would flatter the ratio.
func BenchmarkTenTimesThePages(b *testing.B) {
	const line = "The trees on the lower slope gave more fruit than in any year before."
	engine, err := startPDFEngine(b.TempDir())
	require.NoError(b, err)
	for name, build := range map[string]func(pages int) []byte{
		"PDF": func(pages int) []byte {
			return pdfOf("", slices.Repeat([]string{repeat(40, func(i int) string { return textAt(50, 750-14*i, line) })}, pages)...)
		},
		"DOCX": func(pages int) []byte { return WordOf(b, strings.Repeat(Paragraph(line), 40*pages)) },
		"XLSX": func(pages int) []byte {
			return sheetOf(b, strings.Repeat("<row>"+strings.Repeat("<c><v>12.5</v></c>", 8)+"</row>", 40*pages))
		},
		"PPTX": func(pages int) []byte {
			slide := [2]string{"slide", "<sld><cSld><spTree><sp><txBody>" + strings.Repeat(Paragraph(line), 10) + "</txBody></sp></spTree></cSld></sld>"}
			list := repeat(pages, func(i int) string { return fmt.Sprintf(`<sldId r:id="p%d"/>`, i-1) })
			return officeOf(b, "<presentation><sldIdLst>"+list+"</sldIdLst></presentation>", slices.Repeat([][2]string{slide}, pages)...)
		},
	} {
		b.Run(name, func(b *testing.B) {
			measure := func(data []byte, times int) float64 {
				read := readOffice
				if isPDF(data) {
					read = engine.read
				}
				start := cpuTime(b)
				for range times {
					_, err := read(data)
					require.NoError(b, err)
				}
				return (cpuTime(b) - start).Seconds() * 1000 / float64(times)
			}
			short, long := build(10), build(100)
			var ratios, times []float64
			for range 3 {
				base, took := measure(short, 10), measure(long, 1)
				ratios, times = append(ratios, took/base), append(times, took)
			}
			slices.Sort(ratios)
			b.ReportMetric(ratios[len(ratios)/2], "x")
			b.ReportMetric(slices.Min(times), "ms/100pages")
			assert.LessOrEqual(b, ratios[len(ratios)/2], 12.0)
		})
	}
}
