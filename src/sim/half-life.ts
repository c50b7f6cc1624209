// The traffic model of Lang, Armitage, Branch and Choo, "A Synthetic Traffic Model for Half-Life".
import { randomNormal } from 'd3-random';
import { checkValue, INTEGER, oneOf } from '../options.js';
import { Random } from '../random.js';

/** Sizes include 28 bytes of IP and UDP headers. A server's are lognormal, a client's normal. */
const SOURCES = {
  childm: { median: 202.91875, sigma: 0.3102072, gapsMs: [60] },
  odyssey: { median: 154.15274, sigma: 0.25086516, gapsMs: [60] },
  rats3: { median: 129.63025, sigma: 0.3723556, gapsMs: [50, 70] },
  xflight: { median: 109.76946, sigma: 0.2415373, gapsMs: [60] },
  // One timer that is set to either gap. The two timers of the paper's listing would double its measured rate.
  opengl: { mean: 72.291433, deviation: 6.9742849, gapsMs: [33, 50] },
  software: { mean: 72.291433, deviation: 6.9742849, gapsMs: [41] },
} as const;

/** The server on one of four maps, or a client with one of two renderers. */
export type HalfLifeSource = keyof typeof SOURCES;

export const HALF_LIFE_SOURCES = Object.keys(SOURCES) as HalfLifeSource[];

export interface Packet {
  /** The time since the packet before. */
  readonly gapMs: number;
  readonly bytes: number;
}

/** Returns a function that gives the next packet of one flow. */
export function halfLifeTraffic(source: HalfLifeSource, seed = 1): () => Packet {
  checkValue('The source', source, oneOf(HALF_LIFE_SOURCES));
  checkValue('seed', seed, INTEGER);
  const model = SOURCES[source];
  const random = new Random(seed);
  const normal = randomNormal.source(() => random.float())();
  return () => ({
    gapMs: model.gapsMs[random.below(model.gapsMs.length)],
    bytes: Math.round(
      'mean' in model
        ? model.mean + model.deviation * normal()
        : model.median * Math.exp(model.sigma * normal()),
    ),
  });
}
