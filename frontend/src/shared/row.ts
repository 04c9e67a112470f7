import { createContext } from "react";
import type { Found } from "./found";

/** What a row of a virtual list tells its content. */
export interface Row {
  /** The row is on screen, or next to one that is. */
  inView: boolean;
  /** Keeps the row mounted out of view, until the returned function is called. */
  hold: () => () => void;
  /** Set on the row that a search led to, which must then show the words. */
  found?: Found;
}

/** The row that a component is drawn in. Outside a list, content is always in view. */
export const RowContext = createContext<Row>({ inView: true, hold: () => () => undefined });
