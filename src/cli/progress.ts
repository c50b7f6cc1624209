/** How often progress is shown, in ms: on a terminal, where each line replaces the last, and in a log. */
const INTERVAL_MS = { terminal: 200, log: 1000 } as const;

/** Runs `work`, and says on stderr how far it is if it takes a while. `task` names it there. */
export async function withProgress<Result>(
  work: (onProgress: (done: number, total: number) => void) => Result | Promise<Result>,
  task: string,
): Promise<Result> {
  const { stderr } = process;
  const intervalMs = stderr.isTTY ? INTERVAL_MS.terminal : INTERVAL_MS.log;
  let nextMs = performance.now() + intervalMs;
  try {
    return await work((done, total) => {
      if (performance.now() < nextMs) return;
      nextMs = performance.now() + intervalMs;
      stderr.write(`${task}: ${Math.floor((100 * done) / total)}%${stderr.isTTY ? '\r' : '\n'}`);
    });
  } finally {
    if (stderr.isTTY) stderr.clearLine(0);
  }
}
