/** Runs `work` with a bar on stderr, which `task` labels. Where that is no terminal, it gets a line every few seconds. */
export async function withProgress<Result>(
  work: (onProgress: (done: number, total: number) => void) => Result | Promise<Result>,
  task = '',
): Promise<Result> {
  const { SingleBar } = await import('cli-progress');
  const label = task && `${task}: `;
  const bar = new SingleBar({ format: `${label}{bar} {percentage}%`, clearOnComplete: true });
  let lastLine = performance.now();
  bar.start(1, 0);
  try {
    return await work((done, total) => {
      bar.update(done / total);
      // The bar's own lines for a log come from a timer, which cannot fire while the work runs.
      if (process.stderr.isTTY || performance.now() - lastLine < 2000) return;
      lastLine = performance.now();
      console.error(`${label}${Math.floor((100 * done) / total)}%`);
    });
  } finally {
    bar.stop();
  }
}
