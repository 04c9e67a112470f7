const pauseMs = 200;

/** Stores drafts one at a time, since calls may finish out of order, and a few times a second at most. */
export function draftSaver<T>(save: (id: string, value: T) => Promise<void>) {
  const unsaved = new Map<string, T>();
  let saving = false;

  async function drain(): Promise<void> {
    saving = true;
    while (unsaved.size > 0) {
      const batch = [...unsaved];
      unsaved.clear();
      // After a failure the draft is still in the page, and the next key stores it again.
      await Promise.allSettled(batch.map(([id, value]) => save(id, value)));
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
    }
    saving = false;
  }

  return (id: string, value: T): void => {
    unsaved.set(id, value);
    if (!saving) void drain();
  };
}
