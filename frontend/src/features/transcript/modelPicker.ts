import { type ComponentType, createContext } from "react";
import type { Model } from "@/shared/api";

export interface ModelPickerProps {
  chosen?: Model;
  onPick: (model: Model) => void;
}

/** The list in which Retry finds another model. It may be lazy. */
export const ModelPickerContext = createContext<ComponentType<ModelPickerProps>>(() => null);
