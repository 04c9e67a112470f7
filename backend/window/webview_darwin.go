//go:build production || dev

package window

/*
#cgo CFLAGS: -x objective-c
// Wails' file dialogs use UniformTypeIdentifiers, and leave linking it to the program.
#cgo LDFLAGS: -framework Foundation -framework AppKit -framework WebKit -framework UniformTypeIdentifiers
#import <AppKit/AppKit.h>
#import <WebKit/WebKit.h>
#import <objc/runtime.h>

typedef void (*Receiver)(id, SEL, WKUserContentController *, WKScriptMessage *);

static Receiver wails_receiver;

static void receive_from_page_only(id context, SEL selector, WKUserContentController *controller, WKScriptMessage *message) {
	if ([[message frameInfo] isMainFrame] && [[message body] isKindOfClass:[NSString class]]) {
		wails_receiver(context, selector, controller, message);
	}
}

static int guard_messages(void) {
	SEL selector = sel_registerName("userContentController:didReceiveScriptMessage:");
	Method method = class_getInstanceMethod(objc_getClass("WailsContext"), selector);
	if (!method) return 0;
	wails_receiver = (Receiver)method_setImplementation(method, (IMP)receive_from_page_only);
	return 1;
}

static void schedule_zoom(double level) {
	dispatch_async(dispatch_get_main_queue(), ^{
		for (NSWindow *window in [NSApp windows]) {
			for (NSView *view in [[window contentView] subviews]) {
				if (![view isKindOfClass:[WKWebView class]]) continue;
				[(WKWebView *)view setPageZoom:level];
			}
		}
	});
}
*/
import "C"

import "context"

func setZoom(_ context.Context, level float64) error {
	C.schedule_zoom(C.double(level))
	return nil
}

// prepareWebview keeps MCP Apps away from Wails' message handler. It treats any
// message as a string, and can be told to drag the window, before it checks
// which frame sent it: a number from an App would end the program.
func prepareWebview() {
	if C.guard_messages() == 0 {
		panic("this version of Wails has no WailsContext to guard")
	}
}

// canRestartPage is false: Wails gives no way to end this web view's process.
const canRestartPage = false

func restartPage() {}
