import { ChevronLeft, ChevronRight } from "lucide-react";
import { create } from "zustand";
import { api, type Item } from "@/shared/api";
import { useChats } from "@/shared/chats";
import { cx, IconButton, useAction } from "@/shared/ui";

/** What the user should know of the version that was last switched to. */
export const useVersionRemark = create(() => ({ id: 0, text: "" }));

/** Goes to another version of a message. */
export function useShowVersion() {
  const { busy, error, run } = useAction();
  const show = (id: number) =>
    run(async () => useVersionRemark.setState({ id, text: await api.ShowVersion(id) }));
  return { busy, error, show };
}

interface VersionSwitcherProps {
  message: Item;
  busy: boolean;
  onShow: (id: number) => void;
}

/** "2 of 3", between buttons for the message's previous and next version. They keep the focus when they cannot act. */
export function VersionSwitcher({ message: { id, versions = [] }, busy, onShow }: VersionSwitcherProps) {
  const running = useChats(({ snapshot }) => Boolean(snapshot?.chat.running)) && !busy;
  const hasAgent = useChats(({ snapshot }) => Boolean(snapshot?.chat.setup.agent));
  const at = versions.indexOf(id);
  let obstacle = "";
  if (running) obstacle = "Wait for the reply, or stop it";
  if (hasAgent) obstacle = "An external agent cannot go back in its chat";

  function step(label: string, testId: string, target: number | undefined, Icon: typeof ChevronLeft) {
    const isOff = target === undefined || obstacle !== "";
    return (
      <IconButton
        label={label}
        title={obstacle || label}
        data-testid={testId}
        aria-disabled={isOff || undefined}
        className={cx("size-6!", isOff && "opacity-45 hover:bg-transparent!")}
        onClick={() => !isOff && !busy && onShow(target)}
      >
        <Icon className="size-3.5" />
      </IconButton>
    );
  }

  return (
    <fieldset
      aria-label="Versions"
      data-testid="versions"
      className="ml-auto flex shrink-0 items-center gap-0.5"
    >
      {step("Previous version", "previous-version", versions[at - 1], ChevronLeft)}
      <span aria-live="polite" className="text-xs text-soft tabular-nums">
        {at + 1} of {versions.length}
      </span>
      {step("Next version", "next-version", versions[at + 1], ChevronRight)}
    </fieldset>
  );
}
