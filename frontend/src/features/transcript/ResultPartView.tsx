import { FileText } from "lucide-react";
import { CodeBlock } from "@/shared/ui";
import { ResultMedia } from "./ResultMedia";
import type { ResultPart } from "./result";

/** One piece of a tool's result. */
export function ResultPartView({ itemId, part }: { itemId: number; part: ResultPart }) {
  if (part.kind === "text") return <CodeBlock label="Result" text={part.text} fileName="result.txt" />;
  if (part.kind !== "resource") return <ResultMedia itemId={itemId} part={part} />;
  return (
    <div data-testid="result-resource" className="flex flex-col gap-1.5">
      <p className="flex gap-1.5 text-xs text-soft">
        <FileText className="mt-px size-3.5" />
        <span className="line-clamp-3 wrap-anywhere">{part.about}</span>
      </p>
      {part.text && <CodeBlock label="Resource" text={part.text} fileName="resource.txt" />}
    </div>
  );
}
