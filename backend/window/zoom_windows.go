//go:build production || dev

package window

import (
	"context"
	"errors"
	"reflect"
)

// setZoom reaches into Wails, which takes a zoom factor only at the start and keeps the web view to itself.
func setZoom(window context.Context, level float64) error {
	frontend := window.Value("frontend")
	thread, hasThread := pointerField(frontend, "mainWindow").(interface{ Invoke(func()) bool })
	view, hasView := pointerField(pointerField(frontend, "chromium"), "controller").(interface{ PutZoomFactor(float64) error })
	if !hasThread || !hasView {
		return errors.New("this build of Dowser cannot zoom")
	}
	// A failure leaves the page at the size that it had, which the person sees.
	thread.Invoke(func() { _ = view.PutZoomFactor(level) })
	return nil
}

// pointerField returns an unexported pointer in the struct that owner points to, or nil if there is none.
func pointerField(owner any, name string) any {
	fields := reflect.Indirect(reflect.ValueOf(owner))
	if fields.Kind() != reflect.Struct {
		return nil
	}
	field := fields.FieldByName(name)
	if field.Kind() != reflect.Pointer || field.IsNil() {
		return nil
	}
	return reflect.NewAt(field.Type().Elem(), field.UnsafePointer()).Interface()
}
