import type { Network } from '../network/model/network.js';
import { percentile } from './links/statistics.js';
import type { Aggregate, TimeUnit } from './options.js';

/** What was taken from a file, and what was made of it. */
export interface Reading {
  /** The columns or attributes that were taken. A matrix has none, and without a cost each link costs its delay. */
  readonly columns: {
    readonly source?: readonly string[] | undefined;
    readonly target?: readonly string[] | undefined;
    readonly delay?: string | undefined;
    readonly cost?: string | undefined;
    readonly unused?: readonly string[] | undefined;
  };
  /** The unit of the network's delays, if the file states one; and the other units that were converted to it. */
  readonly unit: TimeUnit | undefined;
  readonly converted: readonly TimeUnit[];
  /** The file's rows, cells or edges that are between two nodes. */
  readonly rows: number;
  /** How many of the rows were failed probes. */
  readonly skipped: number;
  /** How many rows repeated another, and what the repeats became. A topology keeps the fastest of parallel links. */
  readonly merged: number;
  readonly aggregate: Aggregate | 'fastest';
  /** How the two directions of the links differ in the file, even if `symmetric` then takes their mean. */
  readonly directions: Directions;
  /** Sentences on whatever else was left out, or taken to be the same. */
  readonly notes: readonly string[];
}

export interface Directions {
  /** The links whose delay differs by direction, and those whose cost does. */
  readonly delays: number;
  readonly costs: number;
  /** The links that exist in one direction only. */
  readonly oneWay: number;
  /** Among the links whose delay differs, the median of the difference as a share of the lesser delay. */
  readonly medianDifference: number;
  /** The link with the greatest difference, in its slower direction. */
  readonly widest:
    | {
        readonly source: string;
        readonly target: string;
        readonly delay: number;
        readonly back: number;
      }
    | undefined;
}

export function directionsOf(network: Network): Directions {
  const differences: number[] = [];
  let [costs, lone] = [0, 0];
  let widest: Directions['widest'];
  for (const { source, target, delay, cost, oneWay, directed } of network.links()) {
    if (directed) lone++;
    const back = oneWay && network.link(target, source);
    if (!back) continue;
    if (cost > back.cost) costs++;
    if (delay <= back.delay) continue;
    differences.push(delay / back.delay - 1);
    if (!widest || delay - back.delay > widest.delay - widest.back)
      widest = { source, target, delay, back: back.delay };
  }
  return {
    delays: differences.length,
    costs,
    oneWay: lone,
    medianDifference: widest ? percentile(Float64Array.from(differences), 50) : 0,
    widest,
  };
}
