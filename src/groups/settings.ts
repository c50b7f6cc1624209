import { ArborcastError } from '../errors.js';
import { type NodeId, toId } from '../ids.js';
import type { Network } from '../network/model/network.js';
import { LIST } from '../options.js';
import type { ReducerName, Tuning } from '../reducers/reduce.js';
import { DEFAULT_ALGORITHM } from '../trees/algorithms/registry.js';
import { type AlgorithmChoice, checkObjective } from '../trees/algorithms/solve.js';
import type { Constraints, Objective } from '../trees/problem/options.js';
import { searchTermsOf } from '../trees/problem/problem.js';
import { leafServerError, leafTest } from '../trees/problem/request.js';
import type {
  Configuration,
  RootFunction,
  SharedOptions,
  Strategy,
  TreeChoices,
} from './options.js';
import { Stretch } from './stretch.js';

/** The options of a manager or of one group, checked and with their defaults. The pool may name nodes that have failed. */
export interface GroupSettings
  extends Tuning,
    Pick<Constraints, 'maxDelay' | 'maxDegree' | 'rent' | 'hopDelay'>,
    Omit<SharedOptions, 'pool'> {
  /** The options that these were made from. */
  readonly choices: Configuration;
  /** An id only for the manager's own root. Without any, a group with senders takes one of its members. */
  readonly root: string | RootFunction | undefined;
  /** Whether the homes are chosen for these very settings: from this root, which alone sends. */
  readonly guidesHomes: boolean;
  /** Undefined if the root alone sends. */
  readonly senders: 'all' | ReadonlySet<string> | undefined;
  readonly rate: number;
  readonly pool: Set<string>;
  /** The pool without the nodes that `addNode` has put into it. */
  readonly givenPool: ReadonlySet<string>;
  /** Whether a server may forward in a group of which it is no member. Undefined if all may. */
  readonly mayRelay: ((id: string) => boolean) | undefined;
  readonly reducer: ReducerName | 'none';
  readonly strategy: Strategy;
  readonly algorithm: AlgorithmChoice;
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
  options: TreeChoices & SharedOptions,
  failed: readonly string[] = [],
): GroupSettings {
  const { pool = [], capacity, maxConnections, estimate, ...given } = options;
  const known = (id: NodeId, role: string): string =>
    failed.includes(toId(id)) ? toId(id) : network.idOf(network.indexOf(id, role));
  const choices = withArrays(given);
  if (choices.server !== undefined) known(choices.server, 'server');
  const own = treeSettingsOf(choices);
  const givenPool = new Set(Array.from(pool, (id) => known(id, 'pool node')));
  const root = isId(choices.root) ? known(choices.root, 'root') : rootFunctionOf(choices);
  return {
    ...own,
    root,
    guidesHomes: typeof root === 'string' && !own.senders,
    pool: new Set(givenPool),
    givenPool,
    mayRelay: undefined,
    capacity,
    maxConnections,
    estimate,
  };
}

/** The settings of a group that has options of its own, whose lists are arrays. */
export function groupSettingsOf(
  manager: GroupSettings,
  configuration: Configuration,
): GroupSettings {
  const { relays } = configuration;
  const choices = { ...manager.choices, ...configuration };
  const own = treeSettingsOf(choices);
  const id = isId(choices.root) ? toId(choices.root) : undefined;
  const root = isId(choices.root)
    ? id === manager.root
      ? id
      : () => id as string
    : rootFunctionOf(choices);
  const listed = relays && new Set(Array.from(relays, toId));
  const hasOtherServers =
    listed !== undefined ||
    (typeof manager.root === 'string' && root !== manager.root) ||
    own.server !== manager.server;
  const mayRelay = (node: string): boolean =>
    node === own.server ||
    (own.senders !== 'all' && own.senders?.has(node)) ||
    (listed ?? manager.pool).has(node);
  return {
    ...manager,
    ...own,
    root,
    guidesHomes: manager.guidesHomes && Object.keys(configuration).every((name) => name === 'rate'),
    mayRelay: hasOtherServers ? mayRelay : undefined,
  };
}

/** A copy of some options with each list as an array of ids, since an iterator can be read only once. */
export function withArrays<Options extends object>(options: Options): Options {
  const entries = Object.entries(options).map(([name, value]) => [
    name,
    LIST.accepts(value) ? Array.from(value, toId) : value,
  ]);
  return Object.fromEntries(entries);
}

function isId(root: TreeChoices['root']): root is NodeId {
  return root !== undefined && typeof root !== 'function';
}

function treeSettingsOf(choices: TreeChoices) {
  const { root, algorithm = DEFAULT_ALGORITHM } = choices;
  // A leaf or a sender may be listed before it arrives.
  const leaves = leafTest(choices.leaves);
  const server =
    algorithm === 'sspt' && choices.server !== undefined ? toId(choices.server) : undefined;
  const senders = sendersOf(choices);
  if (server !== undefined && (senders || server !== String(root)) && leaves(server))
    throw leafServerError(server);
  // A repair would soon leave nothing of another algorithm's tree.
  const { strategy = algorithm === 'auto' ? 'repair' : 'rebuild' } = choices;
  if (strategy === 'rebuild')
    checkObjective(algorithm, choices.minimize, " or `strategy: 'repair'`");
  const { minimize } = searchTermsOf(choices);
  // `exact` takes no bound. With senders the default is one limit for all, which adds nothing to minimising the worst delay.
  const hasDefaultBound =
    choices.maxDelay === undefined && algorithm !== 'exact' && !(senders && minimize !== 'cost');
  return {
    choices,
    senders,
    rate: choices.rate ?? 1,
    maxDelay: choices.maxDelay,
    maxDegree: choices.maxDegree,
    rent: choices.rent,
    hopDelay: choices.hopDelay,
    k: choices.k,
    poolShare: choices.poolShare,
    ...searchTermsOf(choices),
    reducer: choices.reducer ?? 'none',
    strategy,
    algorithm,
    leaves,
    server,
    stretch: new Stretch(
      choices.maxStretch ?? (hasDefaultBound ? undefined : Infinity),
      senders !== undefined,
    ),
  };
}

function sendersOf({ senders, root }: TreeChoices): GroupSettings['senders'] {
  if (senders === undefined) return undefined;
  if (senders === 'all') return 'all';
  const listed = new Set(Array.from(senders, toId));
  if (listed.size === 0)
    throw new ArborcastError(
      'INVALID_OPTION',
      'senders must name somebody, but is empty. Leave it out if the root alone sends.',
    );
  const isRootAlone =
    listed.size === 1 && (root === undefined || (isId(root) && listed.has(toId(root))));
  return isRootAlone ? undefined : listed;
}

/** The function that chooses the root, where that is no id. A lone sender without a root is the root, as in `buildTree`. */
function rootFunctionOf(choices: TreeChoices): RootFunction | undefined {
  const { root, senders } = choices;
  if (typeof root === 'function') return root;
  if (senders === undefined || sendersOf(choices)) return undefined;
  const [sender] = senders;
  return () => sender;
}
