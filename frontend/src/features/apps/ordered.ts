interface Step {
  kind: string | undefined;
  call: () => Promise<void>;
  started: boolean;
  done: Promise<void>;
}

const lastSteps = new Map<number, Step>();

/**
 * Makes a bound call after the earlier ones for that App, from any of its loads, since bound calls may
 * overtake each other. A call of some `kind` takes the place of one of that kind that waits just before it.
 */
export function inOrder(appId: number, call: () => Promise<void>, kind?: string): Promise<void> {
  const last = lastSteps.get(appId);
  if (kind && last?.kind === kind && !last.started) {
    last.call = call;
    return last.done;
  }
  const run = async () => {
    step.started = true;
    try {
      await step.call();
    } finally {
      if (lastSteps.get(appId) === step) lastSteps.delete(appId);
    }
  };
  const step: Step = { kind, call, started: false, done: (last?.done ?? Promise.resolve()).then(run, run) };
  lastSteps.set(appId, step);
  return step.done;
}
