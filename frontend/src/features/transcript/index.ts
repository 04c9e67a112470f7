export { ModelPickerContext } from "./modelPicker";
export { Transcript } from "./Transcript";
export { UnsavedBanner } from "./UnsavedBanner";
