//go:build e2e && linux

package e2e

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/host"
	"github.com/dowser-app/dowser/internal/scriptedmodel"
	"github.com/dowser-app/dowser/internal/testserver"
)

// built is a program as users get it, which `build/task bench` has written.
func built(b *testing.B, name string) string {
	path, err := filepath.Abs(filepath.Join("..", "build", "bin", name))
	must(b, err)
	return path
}

// uncache makes the next launch read a program from the disk, as after a restart of the computer.
// Linux maps a file that was just written in larger pieces, which would count as memory that the program uses.
func uncache(b *testing.B, program string) {
	file, err := os.Open(program)
	must(b, err)
	defer file.Close()
	must(b, file.Sync())
	must(b, unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED))
}

// usedHome returns the environment of a Dowser with this many chats and HTTP servers.
func usedHome(b *testing.B, model *scriptedmodel.Server, chats, servers int) []string {
	environ := []string{
		"HOME=" + b.TempDir(), "DOWSER_HOME=" + b.TempDir(), "DOWSER_DISABLE_KEYRING=1", "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8",
		"DOWSER_PROVIDER=openai", "DOWSER_MODEL=scripted", "DOWSER_BASE_URL=" + model.URL, "DOWSER_APPROVAL_MODE=auto",
	}
	h, err := host.Open(host.Options{Environ: environ})
	must(b, err)
	for i := range chats {
		created, err := h.Chats.Create()
		must(b, err)
		turn, err := h.Turns.Send(created.ID, fmt.Sprint("Chat number ", i))
		must(b, err)
		must(b, turn.Err())
	}
	for i := range servers {
		server := testserver.New()
		must(b, h.Servers.Add(fmt.Sprint("server", i), chat.Launch{URL: server.Listen(b, server.Handler("")).URL}))
	}
	must(b, h.Close())
	return environ
}

// launch starts a window and returns once it says that it is ready.
func launch(b *testing.B, program string, environ []string) (pid string, milliseconds float64, stop func()) {
	command := exec.Command(program)
	command.Env = environ
	output, err := command.StderrPipe()
	must(b, err)
	began := time.Now()
	stop = startGroup(b, command)
	b.Cleanup(stop)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if lines.Text() == "window ready" {
			return strconv.Itoa(command.Process.Pid), time.Since(began).Seconds() * 1000, stop
		}
	}
	b.Fatalf("%s ended before it was ready", program)
	return "", 0, nil
}

// An idle window is left to settle, then its CPU time is watched, and then its memory is read.
const settling, watching = 10 * time.Second, 5 * time.Second

// launchEnviron returns the environment of a Dowser with 1,000 chats, 10 servers and a display of its own.
func launchEnviron(b *testing.B) []string {
	w := &window{t: b}
	w.startDisplay()
	return append(usedHome(b, scriptedmodel.Start(b, scriptedmodel.ByPrompt(nil)), 1000, 10),
		"DISPLAY="+w.display, "DBUS_SESSION_BUS_ADDRESS=disabled:", "NO_AT_BRIDGE=1", "GSETTINGS_BACKEND=memory")
}

// BenchmarkLaunch compares Dowser, with 1,000 chats and 10 servers, with an empty
// window, in alternate launches: the time to "window ready", and idle memory and CPU.
func BenchmarkLaunch(b *testing.B) {
	environ := launchEnviron(b)
	programs := []string{built(b, "empty-window"), built(b, "dowser-desktop")}
	b.Run("Time", func(b *testing.B) {
		var start [2][]float64
		for range 21 {
			for i, program := range programs {
				_, milliseconds, stop := launch(b, program, environ)
				start[i] = append(start[i], milliseconds)
				stop()
			}
		}
		b.ReportMetric(0, "ns/op")
		reportRatio(b, "ms", start)
	})
	b.Run("Idle", func(b *testing.B) {
		var memory, cpu [2][]float64
		for range 3 {
			for i, program := range programs {
				uncache(b, program)
				pid, _, stop := launch(b, program, environ)
				time.Sleep(settling)
				before := treeCPU(pid)
				time.Sleep(watching)
				cpu[i] = append(cpu[i], 100*float64(treeCPU(pid)-before)/float64(watching))
				memory[i] = append(memory[i], treeMiB(pid))
				stop()
			}
		}
		b.ReportMetric(0, "ns/op")
		reportRatio(b, "MiB", memory)
		b.ReportMetric(median(cpu[1]), "idle-%CPU")
		b.ReportMetric(median(cpu[0]), "baseline-idle-%CPU")
	})
}

// reportRatio takes the baseline's readings first.
func reportRatio(b *testing.B, unit string, readings [2][]float64) {
	b.ReportMetric(median(readings[1]), unit)
	b.ReportMetric(median(readings[0]), "baseline-"+unit)
	b.ReportMetric(median(readings[1])/median(readings[0]), "x-"+unit)
}

// treeCPU is the time that a process and its descendants have run for, threads that have ended included.
func treeCPU(pid string) time.Duration {
	number, _ := strconv.Atoi(pid)
	var ran unix.Timespec
	_ = unix.ClockGettime(int32(^number<<3|2), &ran) // As clock_getcpuclockid names it. One that has just ended counts as nothing.
	total := time.Duration(ran.Nano())
	for _, child := range childrenOf(pid) {
		total += treeCPU(child)
	}
	return total
}

func childrenOf(pid string) (children []string) {
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		children = append(children, strings.Fields(string(text))...)
	}
	return children
}
