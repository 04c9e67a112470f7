/** A number with its noun, as in "1 tool" and "2 tools". */
export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString()} ${noun}${amount === 1 ? "" : "s"}`;
}
