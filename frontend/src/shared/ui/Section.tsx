import type { ReactNode } from "react";

interface SectionProps {
  title: string;
  description: string;
  action?: ReactNode;
  children: ReactNode;
}

/** A titled group of settings. */
export function Section({ title, description, action, children }: SectionProps) {
  return (
    <section className="flex flex-col gap-3">
      <div className="flex items-center gap-4">
        <div className="min-w-0 flex-1">
          <h3 className="text-md font-semibold">{title}</h3>
          <p className="text-pretty text-soft">{description}</p>
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}
