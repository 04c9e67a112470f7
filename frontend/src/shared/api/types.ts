import type {
  chat,
  config,
  directory,
  folders,
  main,
  mcpapps,
  models,
  serverimport,
  settings,
} from "../../../wailsjs/go/models";

// Generated from the Go types of the same names, which document them.
export type AppContext = chat.AppContext;
export type AppState = chat.AppState;
export type Approval = chat.Approval;
export type Catalog = chat.Catalog;
export type Changes = chat.Changes;
export type FileChange = chat.FileChange;
export type Chat = chat.Chat;
export type Choices = chat.Choices;
export type Access = NonNullable<chat.ToolCall["access"]>;
export type Confinability = chat.Confinability;
export type Confinement = chat.Confinement;
export type ConfinementPlan = chat.ConfinementPlan;
export type Diff = chat.Diff;
export type DirectoryEntry = directory.Entry;
export type DirectoryStatus = directory.Status;
export type ExternalAgent = chat.ExternalAgent;
export type PlanStep = chat.PlanStep;
export type Setup = chat.Setup;
export type Field = chat.Field;
export type Findings = chat.Findings;
export type Match = chat.Match;
export type Completions = folders.Completions;
export type FileView = folders.FileView;
export type RecentFolder = folders.RecentFolder;
export type Frame = mcpapps.Frame;
export type Attachment = chat.Attachment;
export type Grant = chat.Grant;
export type LogLine = chat.LogLine;
export type Prompt = chat.Prompt;
export type Refusal = main.Refusal;
export type Resource = chat.Resource;
export type SearchEngine = chat.SearchEngine;
export type Server = chat.Server;
export type ServerConfinement = chat.ServerConfinement;
export type ImportEntry = serverimport.Entry;
export type ImportPreview = serverimport.Preview;
export type Instruction = chat.Instruction;
export type Item = chat.Item;
export type Launch = chat.Launch;
export type Pin = chat.Pin;
export type Page = chat.Page;
export type ModelChoice = models.Choice;
export type ProviderView = models.ProviderView;
export type SavedProvider = models.SavedProvider;
export type ChatModel = models.ChatModel;
export type Model = chat.Model;
export type Nudge = chat.Nudge;
export type Offer = chat.Offer;
export type ServerStatus = chat.ServerStatus;
export type Settings = config.Settings;
export type SettingsView = settings.View;
export type Shelf = NonNullable<Chat["shelf"]> | "";
export type Hint = chat.Hint;
export type Site = chat.Site;
export type SiteCheck = chat.SiteCheck;
export type Skill = chat.Skill;
export type SkillFile = chat.SkillFile;
export type SkillPreview = chat.SkillPreview;
export type SlashCommand = chat.SlashCommand;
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

/** A sign-in that waits for the browser, or with no `url` one that is over. */
export interface SignIn {
  server: string;
  title?: string;
  nudgeId?: number;
  url?: string;
}

/** An answer to an Approval. */
export type Decision = "once" | "always" | "chat" | "confine" | "reads" | "deny";

/** One change in the backend, with the whole new value. `seq` counts up without gaps. */
export type HostEvent = { seq: number; chatId?: string } & (
  | { type: "chat"; chat: Chat }
  | { type: "item" | "rewound" | "switched"; item: Item }
  | { type: "approval" | "approvalClosed"; approval: Approval }
  | { type: "nudge"; nudge: Nudge }
  | { type: "appState"; appState: AppState }
  | { type: "appContexts"; appContexts?: AppContext[] }
  | { type: "appStorageCleared"; appStorageId: number }
  | { type: "appCall"; appCall: AppCall }
  | { type: "signIn"; signIn: SignIn }
  | { type: "queue"; queue?: Item[] }
  | { type: "chatDeleted" | "directory" | "pins" | "servers" | "settings" | "sites" | "skills" }
);
