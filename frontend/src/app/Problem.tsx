import { Callout } from "@/shared/ui";
import { Logo } from "./Logo";

/** An error that leaves nothing else to show. */
export function Problem({ title, text, advice }: { title: string; text: string; advice: string }) {
  return (
    <main data-testid="problem" className="flex h-full overflow-y-auto p-8">
      <div className="m-auto flex w-full max-w-lg flex-col gap-3">
        <Logo />
        <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
        <Callout tone="danger">{text}</Callout>
        <p className="text-soft">{advice}</p>
      </div>
    </main>
  );
}
