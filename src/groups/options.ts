import { ID, type NodeId, toId } from '../ids.js';
import type { Network } from '../network/model/network.js';
import { LIST, oneOf, orFunction, type Rules, required } from '../options.js';
import { type ReducerName, reducers, TUNING_RULES, type Tuning } from '../reducers/reduce.js';
import { type AlgorithmName, algorithms, DEFAULT_ALGORITHM } from '../trees/algorithms/registry.js';
import { CONSTRAINT_RULES, type Constraints, type Objective } from '../trees/problem/options.js';
import { searchTermsOf } from '../trees/problem/problem.js';
import { leafServerError } from '../trees/problem/request.js';
import { SAVED, type SavedGroups } from './saved/format.js';
import { Stretch } from './stretch.js';

export const STRATEGIES = ['repair', 'rebuild'] as const;
export type Strategy = (typeof STRATEGIES)[number];

export interface GroupOptions extends Constraints, Tuning {
  /** An id, or a function of the group and its members, the longest-standing first. */
  readonly root: NodeId | ((group: string, members: readonly string[]) => NodeId);
  /** The non-members that may relay. Default: none. */
  readonly pool?: Iterable<NodeId> | undefined;
  /** Default: `none`, which offers the whole pool. */
  readonly reducer?: ReducerName | 'none' | undefined;
  /** Default: `repair` for `auto`, and `rebuild` for any other algorithm. */
  readonly strategy?: Strategy | undefined;
  readonly algorithm?: AlgorithmName | undefined;
  /** What `save` returned. The manager goes on from there. */
  readonly saved?: SavedGroups | undefined;
}

export const GROUP_RULES: Rules<GroupOptions> = {
  root: required(orFunction(ID)),
  pool: LIST,
  reducer: oneOf(['none', ...reducers]),
  strategy: oneOf(STRATEGIES),
  algorithm: oneOf(algorithms),
  saved: SAVED,
  ...CONSTRAINT_RULES,
  ...TUNING_RULES,
};

/** A manager's options, checked and with their defaults. The pool may name nodes that have failed. */
export interface Settings
  extends Tuning,
    Pick<Constraints, 'maxDelay' | 'maxDegree' | 'rent' | 'hopDelay'> {
  readonly root: string | Exclude<GroupOptions['root'], NodeId>;
  readonly pool: Set<string>;
  /** The pool without the nodes that `addNode` has put into it. */
  readonly givenPool: ReadonlySet<string>;
  readonly reducer: ReducerName | 'none';
  readonly strategy: Strategy;
  readonly algorithm: AlgorithmName;
  readonly leaves: (id: string) => boolean;
  readonly server: string | undefined;
  readonly stretch: Stretch;
  readonly maxHops: number;
  readonly minimize: Objective;
  readonly effort: number;
  readonly seed: number;
}

/** The options must have been checked. The nodes that they name must be in the network, or among `failed`. */
export function settingsOf(
  network: Network,
  options: GroupOptions,
  failed: readonly string[] = [],
): Settings {
  const { root, pool = [], leaves = [], server, algorithm = DEFAULT_ALGORITHM } = options;
  const known = (id: NodeId, role: string): string =>
    failed.includes(toId(id)) ? toId(id) : network.idOf(network.indexOf(id, role));
  // A leaf may be listed before it arrives.
  const listed = new Set(typeof leaves === 'function' ? [] : Array.from(leaves, toId));
  const hub = server === undefined ? undefined : known(server, 'server');
  const isLeaf = typeof leaves === 'function' ? leaves : (id: string) => listed.has(id);
  if (algorithm === 'sspt' && hub !== undefined && hub !== String(root) && isLeaf(hub))
    throw leafServerError(hub);
  const { maxHops, minimize, effort, seed } = searchTermsOf(options);
  const givenPool = new Set(Array.from(pool, (id) => known(id, 'pool node')));
  return {
    maxDelay: options.maxDelay,
    maxDegree: options.maxDegree,
    rent: options.rent,
    hopDelay: options.hopDelay,
    k: options.k,
    poolShare: options.poolShare,
    root: typeof root === 'function' ? root : known(root, 'root'),
    pool: new Set(givenPool),
    givenPool,
    maxHops,
    minimize,
    effort,
    seed,
    reducer: options.reducer ?? 'none',
    // A repair would soon leave nothing of another algorithm's tree.
    strategy: options.strategy ?? (algorithm === 'auto' ? 'repair' : 'rebuild'),
    algorithm,
    leaves: isLeaf,
    server: algorithm === 'sspt' ? hub : undefined,
    // `exact` takes no bound, and so gets none.
    stretch: new Stretch(
      options.maxStretch ??
        (options.maxDelay !== undefined || algorithm === 'exact' ? Infinity : undefined),
    ),
  };
}
