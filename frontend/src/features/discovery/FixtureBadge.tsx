import { Badge } from "@/shared/ui";

/** Marks what came from a card bundled with Dowser. */
export function FixtureBadge() {
  return (
    <span className="flex shrink-0" title="Dowser brought this card along. The site did not publish it.">
      <Badge>demo fixture</Badge>
    </span>
  );
}
