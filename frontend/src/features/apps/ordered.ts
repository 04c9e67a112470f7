interface Step {
  kind: string | undefined;
  call: () => Promise<void>;
  started: boolean;
  done: Promise<void>;
}

/** Names one line of calls: an App's id, for all of its loads, or any other value that has a line to itself. */
type Line = number | object;

const lastSteps = new Map<Line, Step>();

/**
 * Makes a call after the earlier ones of its line, since bound calls may overtake each other.
 * A call of some `kind` takes the place of one of that kind that waits just before it.
 */
export function inOrder(line: Line, call: () => Promise<void>, kind?: string): Promise<void> {
  const last = lastSteps.get(line);
  if (kind && last?.kind === kind && !last.started) {
    last.call = call;
    return last.done;
  }
  const run = async () => {
    step.started = true;
    try {
      await step.call();
    } finally {
      if (lastSteps.get(line) === step) lastSteps.delete(line);
    }
  };
  const step: Step = { kind, call, started: false, done: (last?.done ?? Promise.resolve()).then(run, run) };
  lastSteps.set(line, step);
  return step.done;
}

/** Resolves once a line's calls so far have ended, well or not. */
export async function whenIdle(line: Line): Promise<void> {
  await Promise.allSettled([lastSteps.get(line)?.done]);
}
