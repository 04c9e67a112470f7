//go:build production || dev

package window

/*
#cgo pkg-config: gtk+-3.0
#cgo webkit2_41 pkg-config: webkit2gtk-4.1
#cgo !webkit2_41 pkg-config: webkit2gtk-4.0
#include <gtk/gtk.h>
#include <webkit2/webkit2.h>

static WebKitWebView *find_view(GList *widgets) {
	WebKitWebView *view = NULL;
	for (GList *item = widgets; item && !view; item = item->next) {
		if (WEBKIT_IS_WEB_VIEW(item->data)) view = item->data;
		else if (GTK_IS_CONTAINER(item->data)) view = find_view(gtk_container_get_children(item->data));
	}
	g_list_free(widgets);
	return view;
}

// wails:// documents may load in the main frame only.
static gboolean refuse_framed_page(WebKitWebView *view, WebKitPolicyDecision *decision, WebKitPolicyDecisionType type, gpointer unused) {
	if (type != WEBKIT_POLICY_DECISION_TYPE_RESPONSE) return FALSE;
	WebKitResponsePolicyDecision *response = WEBKIT_RESPONSE_POLICY_DECISION(decision);
	const char *uri = webkit_uri_response_get_uri(webkit_response_policy_decision_get_response(response));
	if (!g_str_has_prefix(uri, "wails:") || webkit_response_policy_decision_is_main_frame_main_resource(response)) return FALSE;
	webkit_policy_decision_ignore(decision);
	return TRUE;
}

static void add_script(WebKitUserContentManager *manager, WebKitUserScript *script) {
	webkit_user_content_manager_add_script(manager, script);
	webkit_user_script_unref(script);
}

// WebKit asks only for a frame whose allow attribute names the device, and the
// window writes that attribute only once the user has agreed.
static gboolean allow_agreed_device(WebKitWebView *view, WebKitPermissionRequest *request, gpointer unused) {
	gboolean capture = WEBKIT_IS_USER_MEDIA_PERMISSION_REQUEST(request) &&
		!webkit_user_media_permission_is_for_display_device(WEBKIT_USER_MEDIA_PERMISSION_REQUEST(request));
	if (capture || WEBKIT_IS_GEOLOCATION_PERMISSION_REQUEST(request)) webkit_permission_request_allow(request);
	else webkit_permission_request_deny(request);
	return TRUE;
}

// No Content Security Policy covers <link rel=preconnect> or rel=dns-prefetch,
// by which a frame with no network could still contact a host.
static void disable_link_hints(WebKitWebView *view) {
#if WEBKIT_CHECK_VERSION(2, 42, 0)
	WebKitFeatureList *features = webkit_settings_get_all_features();
	for (gsize i = 0; i < webkit_feature_list_get_length(features); i++) {
		WebKitFeature *feature = webkit_feature_list_get(features, i);
		const char *name = webkit_feature_get_identifier(feature);
		if (g_str_has_prefix(name, "LinkPreconnect") || g_str_has_prefix(name, "LinkDNSPrefetch"))
			webkit_settings_set_feature_enabled(webkit_web_view_get_settings(view), feature, FALSE);
	}
	webkit_feature_list_unref(features);
#endif
}

// Moves Wails' "external" handler out of the page's world into an isolated
// one, and relays to it from the top frame only. The handler keeps its name,
// so Wails' own callback still gets the messages.
static gboolean isolate_bridge(gpointer unused) {
	WebKitWebView *view = find_view(gtk_window_list_toplevels());
	if (!view) return G_SOURCE_CONTINUE;
	WebKitUserContentManager *manager = webkit_web_view_get_user_content_manager(view);
	webkit_user_content_manager_unregister_script_message_handler(manager, "external");
	webkit_user_content_manager_register_script_message_handler_in_world(manager, "external", "ipc");
	add_script(manager, webkit_user_script_new_for_world(
		"window.addEventListener('host-ipc', event => webkit.messageHandlers.external.postMessage(event.detail))",
		WEBKIT_USER_CONTENT_INJECT_TOP_FRAME, WEBKIT_USER_SCRIPT_INJECT_AT_DOCUMENT_START, "ipc", NULL, NULL));
	add_script(manager, webkit_user_script_new(
		"Object.defineProperty(window, 'webkit', {value: {messageHandlers: {external: {postMessage(message) {"
		"  window.dispatchEvent(new CustomEvent('host-ipc', {detail: String(message)}))"
		"}}}}})",
		WEBKIT_USER_CONTENT_INJECT_TOP_FRAME, WEBKIT_USER_SCRIPT_INJECT_AT_DOCUMENT_START, NULL, NULL));
	// WebKitGTK never stops blinking the caret, and repaints for it twice a second.
	// With blinking off it wakes for every frame instead, so the blink is made endless.
	g_object_set(gtk_settings_get_default(), "gtk-cursor-blink", TRUE, "gtk-cursor-blink-time", G_MAXINT, NULL);
	disable_link_hints(view);
	g_signal_connect(view, "decide-policy", G_CALLBACK(refuse_framed_page), NULL);
	g_signal_connect(view, "permission-request", G_CALLBACK(allow_agreed_device), NULL);
	return G_SOURCE_REMOVE;
}

static void schedule_isolation(void) { g_idle_add_full(G_PRIORITY_HIGH, isolate_bridge, NULL, NULL); }

static gboolean restart_page(gpointer unused) {
	WebKitWebView *view = find_view(gtk_window_list_toplevels());
	if (!view) return G_SOURCE_REMOVE;
	webkit_web_view_terminate_web_process(view);
	webkit_web_view_reload(view);
	return G_SOURCE_REMOVE;
}

static void schedule_restart(void) { g_idle_add(restart_page, NULL); }

static gboolean zoom_page(gpointer percent) {
	WebKitWebView *view = find_view(gtk_window_list_toplevels());
	if (view) webkit_web_view_set_zoom_level(view, GPOINTER_TO_INT(percent) / 100.0);
	return G_SOURCE_REMOVE;
}

static void schedule_zoom(double level) { g_idle_add(zoom_page, GINT_TO_POINTER((int)(level * 100 + 0.5))); }
*/
import "C"

import (
	"context"
	"os"
)

func setZoom(_ context.Context, level float64) error {
	C.schedule_zoom(C.double(level))
	return nil
}

// canRestartPage says whether restartPage does anything.
const canRestartPage = true

// restartPage ends the web process and loads the page in a new one. Wails'
// own reload is a script, which a page that hangs never runs.
func restartPage() { C.schedule_restart() }

// prepareWebview keeps MCP Apps away from the Go bindings. WebKitGTK gives
// Wails' message handler to every frame and does not say which one used it.
// The work runs first in GTK's main loop, so call this before wails.Run.
//
// This file has the tags under which Wails opens a window, so no Linux build
// has a window without it.
func prepareWebview() {
	limitHeapGrowth()
	C.schedule_isolation()
}

// limitHeapGrowth makes WebKit collect the pages of unloaded Apps once its script heap has
// grown by half. Left alone, it waits until the heap has doubled or, with 16 GiB of memory,
// quadrupled. The web process reads these options from its environment as it starts, and a
// value that the user has set stays.
func limitHeapGrowth() {
	// WebKit reads numbers by the user's locale. Where that has a decimal comma, "1.5" is read as 1.
	for name, value := range map[string]string{"JSC_smallHeapGrowthFactor": "15e-1", "JSC_heapGrowthMaxIncrease": "5e-1"} {
		if os.Getenv(name) == "" {
			_ = os.Setenv(name, value) // It fails only for a malformed name.
		}
	}
}
