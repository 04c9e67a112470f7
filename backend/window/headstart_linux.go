//go:build production || dev

package window

/*
#cgo pkg-config: gtk+-3.0
#cgo webkit2_41 pkg-config: webkit2gtk-4.1
#cgo !webkit2_41 pkg-config: webkit2gtk-4.0
#include <webkit2/webkit2.h>

static void ignore_answer(GObject *source, GAsyncResult *result, gpointer unused) {}

// WebKit has no call that starts its network process, but only that process can answer this question.
static void start_network_process(void) {
	if (!gtk_init_check(NULL, NULL)) return;
	WebKitCookieManager *cookies = webkit_web_context_get_cookie_manager(webkit_web_context_get_default());
	webkit_cookie_manager_get_accept_policy(cookies, NULL, ignore_answer, NULL);
}
*/
import "C"

import (
	"os"
	"runtime"
	"slices"
)

// startNetworkProcess lets WebKit's network process load while Wails builds the window.
// It would otherwise start together with the web process, which then waits for it.
// Call it on the goroutine that calls wails.Run.
func startNetworkProcess() {
	// GTK starts here, before Wails chooses X11 for these sessions. It would take any Wayland desktop that it finds.
	if os.Getenv("GDK_BACKEND") == "" && slices.Contains([]string{"", "unspecified", "x11"}, os.Getenv("XDG_SESSION_TYPE")) {
		_ = os.Setenv("GDK_BACKEND", "x11") // It fails only for a malformed name.
	}
	runtime.LockOSThread() // GTK and WebKit stay on the thread that started them.
	C.start_network_process()
}
