import type { Network } from 'arborcast';
import { Bench } from 'tinybench';
import { formatTable } from '../src/cli/text.js';

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The median time of `run`, over at least `time` ms and three runs. `beforeEach` is not timed. */
export function medianMs(run: () => unknown, time = 50, beforeEach?: () => void): number {
  const bench = new Bench({
    time,
    iterations: 3,
    warmupTime: time,
    warmupIterations: 1,
    throws: true,
  });
  bench.add('', () => void run(), { async: false, beforeEach });
  const [{ result }] = bench.runSync();
  if (result.state !== 'completed') throw new Error(`A measurement ended as ${result.state}.`);
  return result.latency.p50;
}

export function onceMs(run: () => unknown): number {
  const start = performance.now();
  run();
  return performance.now() - start;
}

/** A game loop. `tick` is timed; `prepare` runs before each tick and is not. */
export interface Ticker {
  tick(): void;
  prepare?(): void;
}

/**
 * The median time of a tick of each, after a third of `ticks` to warm up. They take turns of ten ticks,
 * so that the machine's noise falls on all alike.
 */
export function alternatingMs(tickers: readonly Ticker[], ticks: number): number[] {
  const times = tickers.map((): number[] => []);
  while (times[0].length < ticks) {
    for (const [i, ticker] of tickers.entries()) {
      for (let turn = 0; turn < 10; turn++) {
        ticker.prepare?.();
        times[i].push(onceMs(ticker.tick));
      }
    }
  }
  return times.map((all) => median(all.slice(ticks / 3)));
}

/** The same for games that are each started twice, in mirrored order: where the heap puts a game sways its speed. */
export function mirroredMs(starts: readonly (() => Ticker)[], ticks: number): number[] {
  const times = alternatingMs(
    [...starts, ...starts.toReversed()].map((start) => start()),
    ticks,
  );
  return starts.map((_, i) => (times[i] + times[times.length - 1 - i]) / 2);
}

const SWEEPS_PER_SAMPLE = 200;

/** A yardstick for the machine: one Dijkstra over a complete network, written as tightly as we know how. */
export function sweepMs(network: Network): number {
  const ids = network.nodes();
  const size = ids.length;
  const delays = Float64Array.from(
    ids.flatMap((a) => ids.map((b) => network.link(a, b)?.delay ?? Infinity)),
  );
  const distance = new Float64Array(size);
  const unvisited = new Int32Array(size);
  return median(Array.from({ length: 41 }, () => timeSweeps(delays, distance, unvisited)));
}

/** It holds its own loop and clock. A sweep that was a function of its own took up to twice as long, as V8 inlined it or not. */
function timeSweeps(delays: Float64Array, distance: Float64Array, unvisited: Int32Array): number {
  const size = distance.length;
  const start = performance.now();
  for (let run = 0; run < SWEEPS_PER_SAMPLE; run++) {
    distance.fill(Infinity);
    for (let v = 0; v < size; v++) unvisited[v] = v;
    distance[0] = 0;
    for (let count = size - 1, nearest = 0; count > 0; count--) {
      const u = unvisited[nearest];
      unvisited[nearest] = unvisited[count];
      const base = distance[u];
      const row = u * size;
      let least = Infinity;
      for (let i = 0; i < count; i++) {
        const v = unvisited[i];
        const through = base + delays[row + v];
        let known = distance[v];
        if (through < known) known = distance[v] = through;
        if (known < least) {
          least = known;
          nearest = i;
        }
      }
    }
  }
  return (performance.now() - start) / SWEEPS_PER_SAMPLE;
}

/** The bytes in use after a collection, on the heap and in array buffers. */
export function usedBytes(): number {
  // Buffers are released only by the collection after the one that finds them dead.
  globalThis.gc?.();
  globalThis.gc?.();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

export function gapPercent(cost: number, best: number): number {
  return 100 * (cost / best - 1);
}

export function report(title: string, rows: readonly (readonly (string | number)[])[]): void {
  const show = (value: number): string =>
    Number.isNaN(value)
      ? '-'
      : value
          .toFixed(Math.abs(value) >= 100 ? 0 : Math.abs(value) >= 10 ? 1 : 2)
          .replace('-0.00', '0.00');
  const cells = rows.map((row) =>
    row.map((cell) => (typeof cell === 'number' ? show(cell) : cell)),
  );
  console.log(`\n${title}\n\n${formatTable(cells)}`);
}
