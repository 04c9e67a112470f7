import { create } from "zustand";
import { api, type Frame } from "@/shared/api";
import { errorText } from "@/shared/errors";
import { asRecord } from "@/shared/json";
import { inOrder, whenIdle } from "./ordered";

type Change = [key: string, value: string | null];

/** Why the last write to a storage failed, by its id. */
export const useStorageProblems = create<Record<number, string | undefined>>(() => ({}));

/** Saves the changes to one server's localStorage, one write at a time. */
class StorageWriter {
  private unsaved = new Map<string, string | null>();

  constructor(private readonly id: number) {}

  add(changes: Change[]): void {
    for (const [key, value] of changes) this.unsaved.set(key, value);
    void inOrder(this, () => this.save(), "save");
  }

  private async save(): Promise<void> {
    const changes = this.unsaved;
    this.unsaved = new Map();
    let problem: string | undefined;
    try {
      await api.ChangeAppStorage(this.id, JSON.stringify([...changes]));
    } catch (error) {
      problem = errorText(error);
      // They go with the next change, so that the database never has a later one without them.
      this.unsaved = new Map([...changes, ...this.unsaved]);
    }
    if (useStorageProblems.getState()[this.id] !== problem)
      useStorageProblems.setState({ [this.id]: problem });
  }
}

const writersByOrigin = new Map<string, StorageWriter>();

function isChange(value: unknown): value is Change {
  if (!Array.isArray(value)) return false;
  return typeof value[0] === "string" && (typeof value[1] === "string" || value[1] === null);
}

// The sender's origin names the storage. Its frame may be gone by now, and what it says cannot name another.
function receive({ origin, data }: MessageEvent): void {
  const { method, changes } = asRecord(data);
  if (method !== "dowser/storage" || !Array.isArray(changes)) return;
  writersByOrigin.get(origin)?.add(changes.filter(isChange));
}

/** Saves from now on what a frame's origin changes. Resolves once a page that loads there would have all changes so far. */
export async function prepareStorage({ storage }: Frame): Promise<void> {
  if (!storage) return;
  addEventListener("message", receive);
  const writer = writersByOrigin.get(storage.origin) ?? new StorageWriter(storage.id);
  writersByOrigin.set(storage.origin, writer);
  await whenIdle(writer);
}
