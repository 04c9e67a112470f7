export { Approvals, PinApprovals } from "./Approvals";
export { ConfinementButton } from "./ConfinementButton";
