import type { McpUiDisplayMode } from "@modelcontextprotocol/ext-apps/app-bridge";
import { Braces, Maximize2, Minimize2, PictureInPicture2 } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "@/shared/ui";

const modeButtons = {
  inline: { Icon: Minimize2, label: "Put back" },
  pip: { Icon: PictureInPicture2, label: "Float over the chat" },
  fullscreen: { Icon: Maximize2, label: "Fill the window" },
};

interface AppToolbarProps {
  /** The modes to offer. */
  modes: McpUiDisplayMode[];
  onMode: (mode: McpUiDisplayMode) => void;
  inspecting: boolean;
  onInspect: () => void;
  /** Buttons that only some Apps have. */
  children: ReactNode;
}

/** The buttons that Dowser gives every App. */
export function AppToolbar({ modes, onMode, inspecting, onInspect, children }: AppToolbarProps) {
  return (
    <div className="ml-auto flex shrink-0 [&_.lucide]:size-3.5">
      <IconButton
        label="Inspect this App"
        data-testid="app-inspect"
        aria-pressed={inspecting}
        className="aria-pressed:bg-fill"
        onClick={onInspect}
      >
        <Braces />
      </IconButton>
      {children}
      {modes.map((mode) => {
        const { Icon, label } = modeButtons[mode];
        return (
          <IconButton key={mode} label={label} data-testid={`app-mode-${mode}`} onClick={() => onMode(mode)}>
            <Icon />
          </IconButton>
        );
      })}
    </div>
  );
}
