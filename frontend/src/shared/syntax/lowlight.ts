import { common, createLowlight } from "lowlight";
import "./syntax.css";

/** The grammars are large, so only lazy chunks may import this. */
export const lowlight = createLowlight(common);
