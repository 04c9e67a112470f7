export { Nudges } from "./Nudges";
