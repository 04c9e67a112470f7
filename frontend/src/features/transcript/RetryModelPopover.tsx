import { type ComponentType, type ReactElement, useState } from "react";
import type { Model } from "@/shared/api";
import { Popover } from "@/shared/ui/Popover";
import type { ModelPickerProps } from "./modelPicker";

interface RetryModelPopoverProps {
  trigger: ReactElement;
  Picker: ComponentType<ModelPickerProps>;
  chosen: Model | undefined;
  onPick: (model: Model) => void;
}

/** The choice of a model for one Retry. It is open when first mounted. */
export default function RetryModelPopover({ trigger, Picker, chosen, onPick }: RetryModelPopoverProps) {
  const [open, setOpen] = useState(true);
  return (
    <Popover
      trigger={trigger}
      open={open}
      onOpenChange={setOpen}
      aria-label="Retry with another model"
      data-testid="retry-models"
      className="max-h-(--radix-popover-content-available-height) w-88"
    >
      <p className="px-3 pt-2.5 text-xs text-faint">Retry with another model, for this reply only</p>
      <Picker
        chosen={chosen}
        onPick={(model) => {
          setOpen(false);
          onPick(model);
        }}
      />
    </Popover>
  );
}
