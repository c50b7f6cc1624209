import { ID, type NodeId, toId } from '../ids.js';
import type { Network } from '../network/model/network.js';
import { checkOptions, LIST, oneOf, orFunction, type Rules, required } from '../options.js';
import { type ReducerName, reducers, TUNING_RULES, type Tuning } from '../reducers/reduce.js';
import { type AlgorithmName, algorithms, DEFAULT_ALGORITHM } from '../trees/algorithms/registry.js';
import { CONSTRAINT_RULES, type Constraints } from '../trees/problem/options.js';
import { leafServerError } from '../trees/problem/request.js';

export const STRATEGIES = ['repair', 'rebuild'] as const;
export type Strategy = (typeof STRATEGIES)[number];

export interface GroupOptions extends Constraints, Tuning {
  /** An id, or a function of the group and its members, the longest-standing first. */
  readonly root: NodeId | ((group: string, members: readonly string[]) => NodeId);
  /** The non-members that may relay. Default: none. */
  readonly pool?: Iterable<NodeId> | undefined;
  /** Default: `none`, which offers the whole pool. */
  readonly reducer?: ReducerName | 'none' | undefined;
  /** Default: `repair`. */
  readonly strategy?: Strategy | undefined;
  readonly algorithm?: AlgorithmName | undefined;
}

const RULES: Rules<GroupOptions> = {
  root: required(orFunction(ID)),
  pool: LIST,
  reducer: oneOf(['none', ...reducers]),
  strategy: oneOf(STRATEGIES),
  algorithm: oneOf(algorithms),
  ...CONSTRAINT_RULES,
  ...TUNING_RULES,
};

/** With no delay bound given, a member's limit is this multiple of a fastest route. */
export const DEFAULT_STRETCH = 1.3;

/** A manager's options, checked and with their defaults. The pool may name nodes that have failed. */
export interface Settings extends GroupOptions {
  readonly root: string | Exclude<GroupOptions['root'], NodeId>;
  readonly pool: Set<string>;
  readonly reducer: ReducerName | 'none';
  readonly strategy: Strategy;
  readonly algorithm: AlgorithmName;
  readonly leaves: (id: string) => boolean;
  readonly server: string | undefined;
  readonly hasDefaultBound: boolean;
}

export function settingsOf(network: Network, options: GroupOptions): Settings {
  checkOptions('GroupManager', options, RULES);
  const { root, pool = [], leaves = [], server, algorithm = DEFAULT_ALGORITHM } = options;
  const known = (id: NodeId, role: string): string => network.idOf(network.indexOf(id, role));
  // A leaf may be listed before it arrives.
  const listed = new Set(typeof leaves === 'function' ? [] : Array.from(leaves, toId));
  const hub = server === undefined ? undefined : known(server, 'server');
  const isLeaf = typeof leaves === 'function' ? leaves : (id: string) => listed.has(id);
  if (algorithm === 'sspt' && hub !== undefined && hub !== String(root) && isLeaf(hub))
    throw leafServerError(hub);
  return {
    ...options,
    root: typeof root === 'function' ? root : known(root, 'root'),
    pool: new Set(Array.from(pool, (id) => known(id, 'pool node'))),
    reducer: options.reducer ?? 'none',
    strategy: options.strategy ?? 'repair',
    algorithm,
    leaves: isLeaf,
    server: algorithm === 'sspt' ? hub : undefined,
    // `exact` takes no bound, and so gets none.
    hasDefaultBound:
      options.maxDelay === undefined && options.maxStretch === undefined && algorithm !== 'exact',
  };
}
