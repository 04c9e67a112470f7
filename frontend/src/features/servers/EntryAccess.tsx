import { ShieldCheck, ShieldOff } from "lucide-react";
import { useState } from "react";
import type { ConfinementPlan, ServerConfinement } from "@/shared/api";
import { reveal } from "@/shared/reveal";
import { Disclosure } from "@/shared/ui";
import { ConfinementFields, ConfinementWarnings } from "./ConfinementFields";
import { accessSummary } from "./words";

interface EntryAccessProps {
  plan: ConfinementPlan;
  value: ServerConfinement;
  /** Whether it has a form, in which a path may be entered. */
  hasForm: boolean;
  onChange: (value: ServerConfinement) => void;
}

/** What a local server that is about to be added will be able to touch. */
export function EntryAccess({ plan, value, hasForm, onChange }: EntryAccessProps) {
  const [open, setOpen] = useState(false);
  const Icon = value.on ? ShieldCheck : ShieldOff;
  return (
    <>
      <p data-testid="import-access" className="flex gap-1.5 text-soft">
        <Icon className="mt-px size-3.5" />
        {reveal(accessSummary(value, hasForm))}
      </p>
      {!open && <ConfinementWarnings plan={plan} value={value} />}
      {!plan.unavailable && (
        <Disclosure data-testid="import-show-access" open={open} onClick={() => setOpen(!open)}>
          Change its access
        </Disclosure>
      )}
      {open && <ConfinementFields plan={plan} value={value} onChange={onChange} />}
    </>
  );
}
