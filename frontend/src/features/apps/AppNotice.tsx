import type { Item } from "@/shared/api";
import { asArray, asRecord, asString } from "@/shared/json";
import { Button, CodeBlock, cx, useAction } from "@/shared/ui";

interface AppNoticeProps {
  item: Item;
  state: "failed" | "paused" | "closed";
  title: string;
  detail?: string;
  action: string;
  onAction: () => unknown;
}

function resultText(item: Item): string {
  const texts = asArray(asRecord(item.call?.result).content).map((block) => asString(asRecord(block).text));
  return texts.filter(Boolean).join("\n");
}

/** Stands in for an App that is not running: why, the way back, and the result that it would have shown. */
export function AppNotice({ item, state, title, detail, action, onAction }: AppNoticeProps) {
  const { busy, error, run } = useAction();
  const failed = state === "failed";
  const text = state === "closed" ? "" : resultText(item);
  return (
    <div data-testid="app-view" data-state={state} className="flex flex-col gap-2">
      <div
        role={failed ? "alert" : "status"}
        className={cx(
          "flex items-center gap-4 rounded-lg border px-4 py-3",
          failed ? "border-danger-line bg-danger-tint" : "border-line bg-panel",
        )}
      >
        <div className="min-w-0 flex-1">
          <p className={cx("font-medium", failed && "text-danger")}>{title}</p>
          {detail && <p className="wrap-anywhere line-clamp-4 text-soft">{detail}</p>}
          {error && <p className="wrap-anywhere text-danger">{error}</p>}
        </div>
        <Button data-testid="app-restart" busy={busy} onClick={() => run(async () => onAction())}>
          {action}
        </Button>
      </div>
      {text && <CodeBlock label="Result" text={text} />}
    </div>
  );
}
