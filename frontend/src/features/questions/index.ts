export { Approvals } from "./Approvals";
export { ConfinementButton } from "./ConfinementButton";
