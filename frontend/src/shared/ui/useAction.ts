import { useState } from "react";
import { errorText } from "../errors";

/** Runs what a control asks for, and tracks whether it is under way and why it failed. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState("");

  async function run(action: () => Promise<unknown>): Promise<void> {
    setBusy(true);
    setError("");
    try {
      await action();
    } catch (cause) {
      setError(errorText(cause));
    } finally {
      setBusy(false);
    }
  }

  return { busy, error, run, clearError: () => setError("") };
}
