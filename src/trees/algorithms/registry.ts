import { OBJECTIVES, type Objective } from '../problem/options.js';
import type { Parents, Problem, Solved } from '../problem/problem.js';
import { adh } from './adh.js';
import { auto, autoWithBound } from './auto.js';
import { dcsp } from './dcsp.js';
import { dcsph } from './dcsph.js';
import { dnh } from './dnh.js';
import { exact } from './exact.js';
import { mddbst } from './mddbst.js';
import { mst } from './mst.js';
import { sph } from './sph.js';
import { spt } from './spt.js';
import { sspt } from './sspt.js';

/**
 * A promise that an algorithm makes beyond a valid tree. The property tests hold it to each.
 * The promises on cost hold for symmetric costs without rent, but for `the optimum`, which always does.
 */
export type Guarantee =
  | 'fastest routes'
  | 'direct links to the server'
  | 'cheapest without relays'
  | 'the optimum'
  | 'twice the optimum'
  | 'delay bound'
  | 'degree limits';

export interface Algorithm {
  /** May leave branches that lead to no member, and may miss members that cannot be reached. */
  readonly build: (problem: Problem) => Parents;
  /** Builds the tree and also returns a lower bound on its cost, for an algorithm that knows one. */
  readonly solve?: (problem: Problem) => Solved;
  /** Whether it chooses by the direction from parent to child, or by the mean of a link's two directions. */
  readonly choosesBy: 'direction' | 'mean';
  /** The values of `minimize` that it serves. */
  readonly aims: readonly Objective[];
  readonly guarantees: readonly Guarantee[];
}

export const REGISTRY = {
  auto: {
    build: auto,
    solve: autoWithBound,
    choosesBy: 'direction',
    aims: OBJECTIVES,
    guarantees: ['twice the optimum', 'delay bound', 'degree limits'],
  },
  exact: {
    build: exact,
    solve: (problem) => ({ parents: exact(problem), lowerBound: () => Infinity }),
    choosesBy: 'direction',
    aims: ['cost'],
    guarantees: ['the optimum'],
  },
  spt: {
    build: spt,
    choosesBy: 'direction',
    aims: ['delay'],
    guarantees: ['fastest routes', 'delay bound'],
  },
  sspt: {
    build: sspt,
    choosesBy: 'direction',
    aims: [],
    guarantees: ['direct links to the server'],
  },
  mst: { build: mst, choosesBy: 'mean', aims: ['cost'], guarantees: ['cheapest without relays'] },
  dcsp: { build: dcsp, choosesBy: 'direction', aims: ['cost'], guarantees: ['delay bound'] },
  sph: { build: sph, choosesBy: 'direction', aims: ['cost'], guarantees: ['twice the optimum'] },
  dcsph: { build: dcsph, choosesBy: 'direction', aims: ['cost'], guarantees: ['delay bound'] },
  dnh: { build: dnh, choosesBy: 'mean', aims: ['cost'], guarantees: ['twice the optimum'] },
  adh: { build: adh, choosesBy: 'mean', aims: ['cost'], guarantees: ['twice the optimum'] },
  mddbst: { build: mddbst, choosesBy: 'mean', aims: ['diameter'], guarantees: ['degree limits'] },
} as const satisfies Record<string, Algorithm>;

export type AlgorithmName = keyof typeof REGISTRY;

/** The name of every algorithm. */
export const algorithms: readonly AlgorithmName[] = Object.freeze(
  Object.keys(REGISTRY) as AlgorithmName[],
);

export const DEFAULT_ALGORITHM: AlgorithmName = 'auto';
