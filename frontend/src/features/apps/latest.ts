/** Writes one value at a time, since bound calls may overtake each other. Of those that wait, the last wins. */
export class LatestWriter<T> {
  private running: Promise<unknown> = Promise.resolve();
  private waiting?: { value: T; written: Promise<void> };

  constructor(private readonly send: (value: T) => Promise<void>) {}

  /** Settles once `value`, or a later one, has been written. */
  write(value: T): Promise<void> {
    if (this.waiting) {
      this.waiting.value = value;
      return this.waiting.written;
    }
    const written: Promise<void> = this.running.then(() => {
      this.waiting = undefined;
      return this.send(next.value);
    });
    const next = { value, written };
    this.waiting = next;
    this.running = written.catch(() => undefined);
    return written;
  }

  /** Resolves when no write so far is under way. */
  async idle(): Promise<void> {
    await this.running;
  }
}
