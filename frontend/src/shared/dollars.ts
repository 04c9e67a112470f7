/** A cost in US dollars, with more digits if it is small. */
export function dollars(cost: number): string {
  return cost < 0.0001 ? "under $0.0001" : `$${cost.toFixed(cost < 1 ? 4 : 2)}`;
}
