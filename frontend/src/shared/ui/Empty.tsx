import type { ReactNode } from "react";

/** Stands in for a list with nothing in it, and says how to fill it. */
export function Empty({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div data-testid="empty" className="rounded-lg border border-dashed border-edge px-6 py-10 text-center">
      <p className="font-medium">{title}</p>
      <p className="text-soft">{children}</p>
    </div>
  );
}
