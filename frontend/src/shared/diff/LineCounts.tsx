/** How many lines a change adds and removes. */
export function LineCounts({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="flex shrink-0 gap-2 text-xs tabular-nums">
      <span className="text-success">+{added.toLocaleString()}</span>
      <span className="text-danger">−{removed.toLocaleString()}</span>
    </span>
  );
}
