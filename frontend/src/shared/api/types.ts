import type { chat, config, host, mcpapps } from "../../../wailsjs/go/models";

// Generated from the Go types of the same names, which document them.
export type AppRef = chat.AppRef;
export type AppState = chat.AppState;
export type Approval = chat.Approval;
export type Catalog = chat.Catalog;
export type Chat = chat.Chat;
export type Field = chat.Field;
export type Frame = mcpapps.Frame;
export type Item = chat.Item;
export type Launch = chat.Launch;
export type Nudge = chat.Nudge;
export type Offer = chat.Offer;
export type ServerStatus = chat.ServerStatus;
export type Settings = config.Settings;
export type SettingsView = host.SettingsView;
export type Site = chat.Site;
export type Skill = chat.Skill;
export type SkillFile = chat.SkillFile;
export type SkillPreview = chat.SkillPreview;
export type Snapshot = chat.Snapshot;
export type Tool = chat.Tool;
export type ToolCall = chat.ToolCall;

/** The model's call of a tool that an App has registered. */
export interface AppCall {
  id: string;
  itemId: number;
  name: string;
  arguments: Record<string, unknown>;
}

/** An answer to an Approval. */
export type Decision = "once" | "always" | "deny";

/** One change in the backend, with the whole new value. `seq` counts up without gaps. */
export type HostEvent = { seq: number; chatId?: string } & (
  | { type: "chat"; chat: Chat }
  | { type: "item"; item: Item }
  | { type: "approval" | "approvalClosed"; approval: Approval }
  | { type: "nudge"; nudge: Nudge }
  | { type: "appState"; appState: AppState }
  | { type: "appCall"; appCall: AppCall }
  | { type: "queue"; queue?: Item[] }
  | { type: "chatDeleted" | "servers" | "settings" | "sites" | "skills" }
);
