import { ChevronDown, RotateCcw } from "lucide-react";
import { lazy, Suspense, startTransition, use, useRef, useState } from "react";
import { api, type Item, type Model } from "@/shared/api";
import { useCanAnswer } from "@/shared/chats";
import { focusComposer } from "@/shared/focusComposer";
import { Button, IconButton } from "@/shared/ui";
import { ModelPickerContext } from "./modelPicker";
import { useRewind } from "./useRewind";

const RetryModelPopover = lazy(() => import("./RetryModelPopover"));

/** Answers a chat's last message again, with the given model or else the chat's own. */
export function useRetry(chatId: string) {
  const model = useRef<Model>(undefined);
  const { start, ...state } = useRewind(
    "Retry anyway",
    (agreed) => (model.current ? api.RetryWith(chatId, model.current, agreed) : api.Retry(chatId, agreed)),
    focusComposer,
  );
  function retry(other?: Model) {
    if (state.busy) return;
    model.current = other;
    void start();
  }
  return { ...state, retry };
}

interface RetryButtonsProps {
  /** The chat's last. */
  item: Item;
  busy: boolean;
  onRetry: (model?: Model) => void;
}

function OtherModel({ item: { author }, onRetry }: RetryButtonsProps) {
  const Picker = use(ModelPickerContext);
  const [wanted, setWanted] = useState(false);
  const button = (
    <IconButton
      label="Retry with another model"
      data-testid="retry-with"
      aria-haspopup="dialog"
      className="w-6!"
      onClick={() => startTransition(() => setWanted(true))}
    >
      <ChevronDown className="size-3.5" />
    </IconButton>
  );
  if (!wanted) return button;
  const chosen = author && { provider: author.provider, name: author.model };
  return (
    <Suspense fallback={button}>
      <RetryModelPopover trigger={button} Picker={Picker} chosen={chosen} onPick={onRetry} />
    </Suspense>
  );
}

/** Retry, and beside it the choice of another model. */
export function RetryButtons(props: RetryButtonsProps) {
  const { item, busy, onRetry } = props;
  const canAnswer = useCanAnswer();
  return (
    <>
      <Button
        variant="ghost"
        data-testid="retry"
        className="px-2! font-normal"
        busy={busy}
        onClick={() => onRetry()}
      >
        {!busy && <RotateCcw className="size-3.5" />}
        Retry
      </Button>
      {canAnswer && item.call?.caller !== "user" && <OtherModel {...props} />}
    </>
  );
}
