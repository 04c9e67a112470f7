//go:build e2e && linux

package e2e

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dowser-app/dowser/backend/demo"
	"github.com/dowser-app/dowser/e2e/webdriver"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
)

var images = flag.String("images", "", "folder for TestScreenshots to write to")

// recording collects screenshots of a window as the frames of a GIF.
type recording struct {
	w *window
	// frames holds ImageMagick's arguments for each frame.
	frames [][]string
}

func (r *recording) show(duration time.Duration) {
	r.w.t.Helper()
	path := filepath.Join(r.w.dir, fmt.Sprintf("frame-%d.png", len(r.frames)))
	r.w.waitPainted()
	r.w.Screenshot(path)
	r.frames = append(r.frames, []string{"-delay", strconv.Itoa(int(duration.Milliseconds() / 10)), path})
}

func (r *recording) save(path string) {
	r.w.t.Helper()
	// The loop starts at its last frame, since some viewers show only the first.
	last := len(r.frames) - 1
	arguments := slices.Concat(r.frames[last], slices.Concat(r.frames[:last]...))
	arguments = append(arguments, "-loop", "0", "+dither", "-layers", "OptimizePlus", path)
	if output, err := exec.Command("convert", arguments...).CombinedOutput(); err != nil {
		r.w.t.Fatalf("writing %s: %v: %s", path, err, output)
	}
}

// planningModel reads the site, and uses its planner once that is installed.
func planningModel(siteURL string) func(scriptedmodel.Request) scriptedmodel.Reply {
	return func(request scriptedmodel.Request) scriptedmodel.Reply {
		hasPlanner := strings.Contains(request.Body, "__plan_budget")
		switch hasResult := request.Last().Role == "tool"; {
		case len(request.Tools) == 0:
			return scriptedmodel.Reply{Text: "Monthly budget"}
		case hasPlanner && hasResult:
			return scriptedmodel.Reply{Text: "Here is a balanced split. Move a slider to try another."}
		case hasPlanner:
			return call("plan_budget", `{"monthly_budget": 50000, "goal": "balanced"}`)
		case hasResult:
			return scriptedmodel.Reply{Text: "This site has a budget planner. Install it below, and I will make the split."}
		}
		return call("fetch", `{"url": "`+siteURL+`"}`)
	}
}

// TestScreenshots records the README's tour: a plain request, a nudge and an App.
func TestScreenshots(t *testing.T) {
	if *images == "" {
		t.Skip("run by build/task screenshots")
	}
	site, err := demo.Start(0)
	must(t, err)
	t.Cleanup(func() { must(t, site.Close()) })
	model := scriptedmodel.Start(t, planningModel(site.URL()))
	for _, theme := range []string{"light", "dark"} {
		w := open(t, "DOWSER_THEME="+theme, "DOWSER_PROVIDER=openai", "DOWSER_MODEL=scripted", "DOWSER_BASE_URL="+model.URL,
			"DOWSER_APPROVAL_MODE=auto", "DOWSER_DISCOVERY_ALLOW_HOSTS="+site.Host())
		w.Click("@welcome @discovery-light")
		w.Wait("@welcome @discovery-light input:checked")
		tour := recording{w: w}
		w.Fill("@composer", "Split $50,000 a month between our five teams, with the planner at "+site.URL())
		tour.show(2500 * time.Millisecond)

		w.Type("@composer", webdriver.Enter)
		w.WaitText("@item[data-status=done]", "Install it below")
		for _, other := range []string{calculator, "Exchange Rates"} {
			w.Dismiss(w.Having("@nudge", other))
			w.Click("@undo-bar button[aria-label]")
		}
		offered := w.Having("@nudge", planner)
		w.Wait(offered + " @nudge-continue")
		tour.show(3500 * time.Millisecond)

		w.Click(offered + " @nudge-continue")
		w.WaitText("@item[data-status=done]", "Here is a balanced split")
		w.InApp(func() { w.WaitText("#total", "$50,000") })
		w.Click("@composer")
		w.WaitAtEnd()
		tour.show(2500 * time.Millisecond)
		for range 6 {
			w.InApp(func() {
				w.Eval(nil, `const slider = document.getElementById("share-marketing");
					slider.stepUp(3);
					slider.dispatchEvent(new Event("input", {bubbles: true}))`)
			})
			tour.show(120 * time.Millisecond)
		}
		tour.show(3 * time.Second)
		tour.save(filepath.Join(*images, "tour-"+theme+".gif"))
		w.Quit()
	}
}
