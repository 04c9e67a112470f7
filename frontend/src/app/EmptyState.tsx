import type { ReactNode } from "react";
import { Logo } from "./Logo";

interface EmptyStateProps {
  testId: string;
  title: string;
  text: string;
  children: ReactNode;
}

/** The layout of a chat that has no messages yet. */
export function EmptyState({ testId, title, text, children }: EmptyStateProps) {
  return (
    <div data-testid={testId} className="flex h-full overflow-y-auto p-5">
      <div className="m-auto flex w-full max-w-136 flex-col gap-5">
        <div className="[@media(height<600px)]:hidden">
          <Logo />
        </div>
        <div>
          <h2 className="text-xl font-semibold tracking-tight">{title}</h2>
          <p className="mt-1.5 text-md text-soft">{text}</p>
        </div>
        {children}
      </div>
    </div>
  );
}
