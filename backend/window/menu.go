package window

import (
	"github.com/wailsapp/wails/v2/pkg/runtime"

	"github.com/wailsapp/wails/v2/pkg/menu"
	"github.com/wailsapp/wails/v2/pkg/menu/keys"
)

// menuBar hands run the ids of frontend/src/app/commands.ts. Its shortcuts also
// work while an App's frame has the keyboard, where the page hears nothing.
func menuBar(goos string, run func(command string), quit func()) *menu.Menu {
	add := func(to *menu.Menu, label, key, command string) {
		var shortcut *keys.Accelerator
		if key != "" {
			shortcut = keys.CmdOrCtrl(key)
		}
		to.AddText(label, shortcut, func(*menu.CallbackData) { run(command) })
	}
	mac := goos == "darwin"
	bar := menu.NewMenu()
	if mac {
		bar.Append(menu.AppMenu())
	}

	file := bar.AddSubmenu("File")
	add(file, "New Chat", "n", "new-chat")
	add(file, "Export as Markdown…", "", "export-md")
	add(file, "Export as JSON…", "", "export-json")
	file.AddSeparator()
	add(file, "Settings…", ",", "settings")
	if mac {
		// On macOS, copy and paste work only through this menu.
		bar.Append(menu.EditMenu())
	} else {
		file.AddSeparator()
		file.AddText("Quit", keys.CmdOrCtrl("q"), func(*menu.CallbackData) { quit() })
	}

	view := bar.AddSubmenu("View")
	add(view, "Command Palette…", "k", "palette")
	add(view, "Show or Hide Sidebar", "b", "sidebar")
	view.AddSeparator()
	add(view, "Zoom In", "+", "zoom-in")
	add(view, "Zoom Out", "-", "zoom-out")
	add(view, "Actual Size", "0", "zoom-reset")

	chat := bar.AddSubmenu("Chat")
	add(chat, "Write a Message", "l", "compose")
	add(chat, "Stop", ".", "stop")
	chat.AddSeparator()
	add(chat, "Search Chats", "f", "search")
	add(chat, "Previous Chat", "[", "previous-chat")
	add(chat, "Next Chat", "]", "next-chat")
	if mac {
		bar.Append(menu.WindowMenu())
	}
	return bar
}

func (w *Window) runCommand(id string) { runtime.EventsEmit(w.runtimeContext(), "command", id) }

func (w *Window) quit() { runtime.Quit(w.runtimeContext()) }
