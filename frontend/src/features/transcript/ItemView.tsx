import { CircleCheck, Undo2 } from "lucide-react";
import { type ComponentType, lazy, memo, Suspense } from "react";
import { Attachments } from "@/shared/Attachments";
import type { Item } from "@/shared/api";
import { isFinal, useChats } from "@/shared/chats";
import { errorText } from "@/shared/errors";
import { useServerTitle } from "@/shared/serverTitles";
import { Boundary, Callout, Spinner } from "@/shared/ui";
import { TurnActions } from "./MessageActions";
import { Pause } from "./Pause";
import { Plan } from "./Plan";
import type { ShownStatus } from "./status";
import { Thought } from "./Thought";
import { ToolCard } from "./ToolCard";
import { UserMessage } from "./UserMessage";

const ChangedFiles = lazy(() => import("./ChangedFiles"));
const Markdown = lazy(() => import("./Markdown"));

interface ItemViewProps {
  item: Item;
  expanded: boolean;
  onToggle: (id: number) => void;
  endsTurn: boolean;
  canEdit: boolean;
  canRetry: boolean;
  AppView: ComponentType<{ item: Item }>;
}

function Reply({ item, status }: { item: Item; status: ShownStatus }) {
  const plain = <p className="whitespace-pre-wrap text-md wrap-anywhere">{item.text}</p>;
  return (
    <div className="py-1">
      {status === "running" && !item.text && <Spinner className="my-1 text-faint" />}
      <Boundary fallback={() => plain}>
        <Suspense fallback={plain}>
          <Markdown text={item.text} streaming={!isFinal(item)} />
        </Suspense>
      </Boundary>
      {status === "cancelled" && <p className="mt-1 text-xs text-faint">Stopped</p>}
      {status === "unsaved" && <p className="mt-1 text-xs text-faint">The end is not saved yet</p>}
    </div>
  );
}

function Body({
  item,
  status,
  expanded,
  onToggle,
  canEdit,
  AppView,
}: ItemViewProps & { status: ShownStatus }) {
  const titleOf = useServerTitle();
  if (item.call) {
    return (
      <div className="flex flex-col gap-2">
        <ToolCard
          itemId={item.id}
          call={item.call}
          abridged={item.abridged}
          status={status}
          expanded={expanded}
          onToggle={() => onToggle(item.id)}
        />
        {item.attachments && <Attachments attachments={item.attachments} itemId={item.id} />}
        {item.call.app && <AppView item={item} />}
      </div>
    );
  }
  switch (item.kind) {
    case "user":
      return <UserMessage item={item} canEdit={canEdit} />;
    case "assistant":
      return <Reply item={item} status={status} />;
    case "thought":
      return (
        <Thought
          item={item}
          thinking={status === "running"}
          expanded={expanded}
          onToggle={() => onToggle(item.id)}
        />
      );
    case "undone":
      return (
        <p className="flex gap-1.5 text-xs text-soft wrap-anywhere">
          <Undo2 className="mt-px size-3.5" />
          {item.text} The agent is told with your next message.
        </p>
      );
    case "plan":
      return <Plan steps={item.plan ?? []} />;
    case "paused":
      return <Pause item={item} />;
    case "installed":
      return (
        <p className="flex gap-1.5 text-xs text-soft wrap-anywhere">
          <CircleCheck className="mt-px size-3.5 text-success" />
          {/* The text quotes the server's name, which the model needs. */}
          {item.text.replace(/"([^"]+)"/, (_, name: string) => `“${titleOf(name)}”`)} Going on with your
          request.
        </p>
      );
    default:
      if (item.status === "cancelled") return <p className="py-1 text-xs text-faint">{item.text}</p>;
      return <Callout tone={item.status === "failed" ? "danger" : "info"}>{errorText(item.text)}</Callout>;
  }
}

/** One entry of the transcript. */
export const ItemView = memo(function ItemView(props: ItemViewProps) {
  const { kind, call } = props.item;
  const unsaved = useChats(({ snapshot }) => Boolean(snapshot?.chat.unsaved) && !isFinal(props.item));
  const status = unsaved ? "unsaved" : props.item.status;
  return (
    <div
      data-testid="item"
      data-kind={kind}
      data-status={status}
      data-tool={call?.catalogName}
      className="group/item py-1.5"
    >
      <Boundary
        fallback={(problem) => <Callout tone="danger">This entry cannot be shown. {problem}</Callout>}
      >
        <Body {...props} status={status} />
        {props.item.changes?.files && (
          <Suspense>
            <ChangedFiles itemId={props.item.id} changes={props.item.changes} />
          </Suspense>
        )}
        {props.endsTurn && <TurnActions item={props.item} canRetry={props.canRetry} />}
      </Boundary>
    </div>
  );
});
