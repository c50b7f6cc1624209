/** Runs `work` with a bar on stderr. Where that is no terminal, it gets a line every few seconds. */
export async function withProgress<Result>(
  work: (onProgress: (done: number, total: number) => void) => Result,
): Promise<Result> {
  const { SingleBar } = await import('cli-progress');
  const bar = new SingleBar({ format: '{bar} {percentage}%', clearOnComplete: true });
  let lastLine = performance.now();
  bar.start(1, 0);
  try {
    return work((done, total) => {
      bar.update(done / total);
      // The bar's own lines for a log come from a timer, which cannot fire while the work runs.
      if (process.stderr.isTTY || performance.now() - lastLine < 2000) return;
      lastLine = performance.now();
      console.error(`${Math.floor((100 * done) / total)}%`);
    });
  } finally {
    bar.stop();
  }
}
