import { adh } from './adh.js';
import { auto } from './auto.js';
import { dcsp } from './dcsp.js';
import { dcsph } from './dcsph.js';
import { dnh } from './dnh.js';
import { exact } from './exact.js';
import { mddbst } from './mddbst.js';
import { mst } from './mst.js';
import type { Parents, Problem } from './problem.js';
import { sph } from './sph.js';
import { spt } from './spt.js';
import { sspt } from './sspt.js';

/** A promise that an algorithm makes beyond a valid tree. The property tests hold it to each. */
export type Guarantee =
  | 'fastest routes'
  | 'direct links to the server'
  | 'cheapest without relays'
  | 'the optimum'
  | 'twice the optimum'
  | 'delay bound'
  | 'degree limits';

interface Algorithm {
  /** May leave branches that lead to no member, and may miss members that cannot be reached. */
  readonly build: (problem: Problem) => Parents;
  readonly guarantees: readonly Guarantee[];
}

export const REGISTRY = {
  auto: { build: auto, guarantees: ['twice the optimum', 'delay bound', 'degree limits'] },
  exact: { build: exact, guarantees: ['the optimum'] },
  spt: { build: spt, guarantees: ['fastest routes', 'delay bound'] },
  sspt: { build: sspt, guarantees: ['direct links to the server'] },
  mst: { build: mst, guarantees: ['cheapest without relays'] },
  dcsp: { build: dcsp, guarantees: ['delay bound'] },
  sph: { build: sph, guarantees: ['twice the optimum'] },
  dcsph: { build: dcsph, guarantees: ['delay bound'] },
  dnh: { build: dnh, guarantees: ['twice the optimum'] },
  adh: { build: adh, guarantees: ['twice the optimum'] },
  mddbst: { build: mddbst, guarantees: ['degree limits'] },
} as const satisfies Record<string, Algorithm>;

export type AlgorithmName = keyof typeof REGISTRY;

/** The name of every algorithm. */
export const algorithms: readonly AlgorithmName[] = Object.freeze(
  Object.keys(REGISTRY) as AlgorithmName[],
);

export const DEFAULT_ALGORITHM: AlgorithmName = 'auto';
