import { BookOpen, Bot, Cpu, Globe, Hand, Plug, Radar, ScrollText, SunMoon, X } from "lucide-react";
import { Tabs } from "radix-ui";
import { useEffect, useState } from "react";
import { AgentsPanel } from "@/features/agents/AgentsPanel";
import { SkillsPanel } from "@/features/discovery/SkillsPanel";
import { InstructionsPanel } from "@/features/instructions/InstructionsPanel";
import { ModelPanel } from "@/features/models/ModelPanel";
import { SearchPanel } from "@/features/search/SearchPanel";
import { AppDataSection } from "@/features/servers/AppDataSection";
import { GrantsSection } from "@/features/servers/GrantsSection";
import { ServersPanel } from "@/features/servers/ServersPanel";
import { AppearancePanel } from "@/features/settings/AppearancePanel";
import { ApprovalMode } from "@/features/settings/ApprovalMode";
import { DiscoveryPanel } from "@/features/settings/DiscoveryPanel";
import { api } from "@/shared/api";
import { useSettings } from "@/shared/settings";
import { IconButton } from "@/shared/ui";
import { Dialog, DialogTitle } from "@/shared/ui/Dialog";

function ServersAndData() {
  return (
    <>
      <ServersPanel />
      <AppDataSection />
    </>
  );
}

function ApprovalsPanel() {
  return (
    <>
      <ApprovalMode />
      <GrantsSection />
    </>
  );
}

const tabs = [
  { id: "model", label: "Model", Icon: Cpu, Panel: ModelPanel },
  { id: "agents", label: "Agents", Icon: Bot, Panel: AgentsPanel },
  { id: "instructions", label: "Instructions", Icon: ScrollText, Panel: InstructionsPanel },
  { id: "search", label: "Web search", Icon: Globe, Panel: SearchPanel },
  { id: "servers", label: "Servers", Icon: Plug, Panel: ServersAndData },
  { id: "discovery", label: "Discovery", Icon: Radar, Panel: DiscoveryPanel },
  { id: "approvals", label: "Approvals", Icon: Hand, Panel: ApprovalsPanel },
  { id: "skills", label: "Skills", Icon: BookOpen, Panel: SkillsPanel },
  { id: "appearance", label: "Appearance", Icon: SunMoon, Panel: AppearancePanel },
] as const;

/** A page of Settings. */
export type SettingsTab = (typeof tabs)[number]["id"];

/** Settings, over the chat, so that its Apps stay alive. */
export default function SettingsDialog({
  initialTab,
  onClose,
}: {
  initialTab: SettingsTab;
  onClose: () => void;
}) {
  const view = useSettings();
  const [tab, setTab] = useState<string>(initialTab);
  const [version, setVersion] = useState("");
  useEffect(() => void api.Version().then(setVersion), []);

  // Every page stays mounted, so that looking at another one loses nothing that was typed.
  return (
    <Dialog
      data-testid="settings"
      aria-describedby={undefined}
      className="h-140 max-w-3xl"
      onClose={onClose}
      onInteractOutside={(event) => event.preventDefault()}
    >
      <Tabs.Root value={tab} onValueChange={setTab} orientation="vertical" className="flex min-w-0 flex-1">
        <div className="flex w-40 shrink-0 flex-col overflow-y-auto border-r border-line bg-panel px-2">
          <DialogTitle className="flex h-11 items-center px-2 font-semibold">Settings</DialogTitle>
          <Tabs.List aria-label="Settings" className="flex flex-col gap-px">
            {tabs.map(({ id, label, Icon }) => (
              <Tabs.Trigger
                key={id}
                value={id}
                data-testid={`settings-tab-${id}`}
                className="flex h-7.5 items-center gap-2 rounded-md px-2 font-medium text-soft hover:bg-fill/60 focus-visible:-outline-offset-2 aria-selected:bg-fill aria-selected:text-ink"
              >
                <Icon />
                {label}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          <p className="mt-auto truncate px-2 py-3 text-xs text-faint">Dowser {version}</p>
        </div>
        <div className="flex min-w-0 flex-1 flex-col">
          <div className="flex h-11 shrink-0 items-center justify-between border-b border-line pr-2 pl-5">
            <p className="font-medium">{tabs.find(({ id }) => id === tab)?.label}</p>
            <IconButton label="Close settings" data-testid="close-settings" onClick={onClose}>
              <X />
            </IconButton>
          </div>
          {tabs.map(({ id, Panel }) => (
            <Tabs.Content
              key={id}
              value={id}
              forceMount
              hidden={id !== tab}
              tabIndex={-1}
              className="flex min-h-0 flex-1 flex-col gap-6 overflow-y-auto p-5 outline-none"
            >
              {view && <Panel view={view} />}
            </Tabs.Content>
          ))}
        </div>
      </Tabs.Root>
    </Dialog>
  );
}
