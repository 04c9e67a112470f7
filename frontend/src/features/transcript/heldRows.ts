import { useCallback, useState } from "react";
import type { Row } from "./rows";

/** The rows to mount: those in range and those of the held items. In order, so React never moves one. */
export function withHeldRows(inRange: number[], held: number[], rows: Row[]): number[] {
  const heldRows = held.map((id) => rows.findIndex((row) => row.id === id)).filter((index) => index >= 0);
  return [...new Set([...heldRows, ...inRange])].sort((a, b) => a - b);
}

/** The items whose rows stay mounted out of view, and the way to add one. */
export function useHeldRows() {
  const [held, setHeld] = useState<number[]>([]);
  const hold = useCallback((id: number) => {
    setHeld((ids) => [...ids, id]);
    return () => setHeld((ids) => ids.filter((other) => other !== id));
  }, []);
  return { held, hold };
}
