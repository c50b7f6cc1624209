import { ArborcastError, type ErrorCode } from '../errors.js';
import { GroupManager, type GroupOptions } from '../groups/manager.js';
import { STRATEGIES, type Strategy } from '../groups/options.js';
import { Network } from '../network/model/network.js';
import {
  checkOptions,
  FUNCTION,
  INTEGER,
  listOf,
  NOT_NEGATIVE,
  oneOf,
  type Rules,
  rule,
  wholeBetween,
} from '../options.js';
import { Random } from '../random.js';
import { bestConnected } from '../reducers/pool.js';
import { type ReducerName, reducers } from '../reducers/reduce.js';
import {
  type Algorithm,
  algorithms,
  type Guarantee,
  REGISTRY,
} from '../trees/algorithms/registry.js';
import { ALGORITHM, type AlgorithmChoice } from '../trees/algorithms/solve.js';
import { CONSTRAINT_RULES, DEGREE } from '../trees/problem/options.js';
import { type Architecture, compareArchitectures } from './architectures.js';
import { overlayOf } from './overlay.js';
import { TRACE_MOVEMENTS, type Trace, type TraceMovement, traceOf } from './trace.js';
import { waxmanNetwork } from './waxman.js';

/** `spg` is the paper's unreduced graph, in which every node may relay; `none` offers the whole pool. */
export type Offer = ReducerName | 'none' | 'spg';

/** The experiment of Vik, Griwodz and Halvorsen. Each default is theirs, where they state one. */
export interface AoiScenario {
  /** Delays between clients; or, if most pairs have no link, routers. Default: Waxman routers. */
  readonly network?: Network | undefined;
  /** Default: 200, or all nodes of a smaller network. */
  readonly players?: number | undefined;
  /** For an overlay of routers: ms for each router passed. Default: 0. */
  readonly penalty?: number | undefined;
  /** Default: `hotspots`, the only one that forms large groups. */
  readonly movement?: TraceMovement | undefined;
  /** The joins and leaves that are measured. Default: 1,500. */
  readonly events?: number | undefined;
  /** Names or functions. A function is given both bounds, and its runs take its name. Default: all but `exact`. */
  readonly algorithms?: readonly AlgorithmChoice[] | undefined;
  readonly reducers?: readonly Offer[] | undefined;
  /** Default: `rebuild`, and for `auto` also `repair`. */
  readonly strategies?: readonly Strategy[] | undefined;
  /** For the algorithms that aim at them, and for repair. Default: 1.3 and 4. */
  readonly maxStretch?: number | undefined;
  readonly maxDegree?: number | undefined;
  /** For the architectures: the tiles each way to which a player subscribes, and its limit on connections. Default: 1 and 8. */
  readonly range?: number | undefined;
  readonly maxConnections?: number | undefined;
  readonly seed?: number | undefined;
  readonly onProgress?: ((done: number, total: number) => void) | undefined;
}

const FIGURES = ['totalDelay', 'diameter', 'degree', 'ms', 'relays', 'edgesChanged'] as const;
type Figures = Record<(typeof FIGURES)[number], number>;

/** The means over the events that left a group with `from` to `to` members. */
export interface SizeClass extends Figures {
  readonly from: number;
  readonly to: number;
  readonly events: number;
}

export interface AoiRun {
  readonly algorithm: string;
  readonly reducer: Offer;
  readonly strategy: Strategy;
  readonly bySize: readonly SizeClass[];
  /** Why the run could not be made. */
  readonly error?: { readonly code: ErrorCode; readonly message: string };
}

export interface AoiReport {
  readonly players: number;
  readonly events: number;
  readonly runs: readonly AoiRun[];
  readonly range: number;
  readonly maxConnections: number;
  /** What each way of carrying the game asks of a player, over all its tiles. */
  readonly architectures: readonly Architecture[];
}

const POOL_SIZE = 30;
const CLASS_WIDTH = 10;
const PAPER_REDUCERS: readonly Offer[] = ['spg', 'cm', 'rr-cm', 'f-cm', 'rr-kbl', 'f-kbl'];

export const AOI_RULES: Rules<AoiScenario> = {
  network: rule('a Network', (value) => value instanceof Network),
  players: wholeBetween(2, 2000),
  penalty: NOT_NEGATIVE,
  movement: oneOf(TRACE_MOVEMENTS),
  events: wholeBetween(1, 1_000_000),
  algorithms: rule(
    `a list of functions or of ${algorithms.join(', ')}`,
    (value) => Array.isArray(value) && value.length > 0 && value.every(ALGORITHM.accepts),
  ),
  reducers: listOf(['spg', 'none', ...reducers]),
  strategies: listOf(STRATEGIES),
  maxStretch: CONSTRAINT_RULES.maxStretch,
  maxDegree: DEGREE,
  range: wholeBetween(0, 3),
  maxConnections: DEGREE,
  seed: INTEGER,
  onProgress: FUNCTION,
};

/** Plays one trace of joins and leaves through each algorithm, reducer and strategy, and compares architectures. Only times vary between runs. */
export function simulateAoi(scenario: AoiScenario = {}): AoiReport {
  checkOptions('simulateAoi', scenario, AOI_RULES);
  const {
    movement = 'hotspots',
    events = 1500,
    seed = 1,
    maxStretch = 1.3,
    maxDegree = 4,
    range = 1,
    maxConnections = 8,
  } = scenario;
  const { byDelay, byHops, players } = networksOf(scenario);
  const trace = traceOf(players, movement, events, seed);
  const pool = bestConnected(byDelay, POOL_SIZE);

  const choices = (scenario.algorithms ?? algorithms.filter((name) => name !== 'exact')).flatMap(
    (algorithm) =>
      (
        scenario.strategies ??
        (algorithm === 'auto' ? (['rebuild', 'repair'] as const) : (['rebuild'] as const))
      ).flatMap((strategy) =>
        (scenario.reducers ?? PAPER_REDUCERS).map((reducer) => ({ algorithm, reducer, strategy })),
      ),
  );
  const runs = choices.map((choice, done): AoiRun => {
    scenario.onProgress?.(done, choices.length + 1);
    const { algorithm, reducer, strategy } = choice;
    const isCustom = typeof algorithm === 'function';
    const named = {
      ...choice,
      algorithm: isCustom
        ? algorithm.name || `algorithm ${scenario.algorithms?.indexOf(algorithm)}`
        : algorithm,
    };
    const aimsAt = (bound: Guarantee): boolean =>
      isCustom ||
      strategy === 'repair' ||
      (REGISTRY[algorithm] as Algorithm).guarantees.includes(bound);
    const network = algorithm === 'dcsp' || algorithm === 'dcsph' ? byHops : byDelay;
    const options: GroupOptions = {
      // Only SSPT is centred on the server; rooted there, SPT would be the same tree.
      root: (_, members) => members[0],
      server: pool[0],
      pool: reducer === 'spg' ? network.nodes() : pool,
      reducer: reducer === 'spg' ? 'none' : reducer,
      algorithm,
      strategy,
      maxStretch: aimsAt('delay bound') && algorithm !== 'spt' ? maxStretch : Infinity,
      maxDegree: aimsAt('degree limits') ? maxDegree : undefined,
      seed,
    };
    try {
      return { ...named, bySize: replay(new GroupManager(network, options), trace) };
    } catch (error) {
      if (!(error instanceof ArborcastError)) throw error;
      return { ...named, bySize: [], error: { code: error.code, message: error.message } };
    }
  });
  scenario.onProgress?.(choices.length, choices.length + 1);
  const architectures = compareArchitectures({
    network: byDelay,
    players,
    pool,
    movement,
    range,
    maxDegree,
    maxConnections,
    seed,
  });
  scenario.onProgress?.(choices.length + 1, choices.length + 1);
  return { players: players.length, events, runs, range, maxConnections, architectures };
}

/** As in the paper, DCSP and DCSPH take router hops as their cost, and the others delay. */
function networksOf({ network, players: count = 200, penalty, seed = 1 }: AoiScenario) {
  const whole = network ?? waxmanNetwork({ routers: count, seed });
  const players = network ? new Random(seed).sample(whole.nodes(), count) : whole.nodes();
  if (network && 4 * network.linkCount >= network.nodeCount * (network.nodeCount - 1)) {
    const rows = players.map((a) => players.map((b) => network.link(a, b)?.delay ?? null));
    const measured = Network.fromMatrix(players, rows, { directed: true });
    return { byDelay: measured, byHops: measured, players };
  }
  const byHops = overlayOf(whole, { clients: players, penalty });
  return { byDelay: Network.fromGraph(byHops.toGraph(), { cost: 'delay' }), byHops, players };
}

function replay(groups: GroupManager, { opening, events }: Trace): SizeClass[] {
  groups.batch(() => {
    for (const { tile, player } of opening) groups.join(tile, player);
  });
  const samples: Figures[][] = [];
  for (const { tile, player, joins } of events) {
    const start = performance.now();
    const { added, removed } = joins ? groups.join(tile, player) : groups.leave(tile, player);
    const ms = performance.now() - start;
    const size = groups.members(tile).length;
    const tree = groups.tree(tile);
    if (!tree || size < 2) continue;
    const sizeClass = Math.floor(size / CLASS_WIDTH);
    samples[sizeClass] ??= [];
    samples[sizeClass].push({ ...tree.metrics, ms, edgesChanged: added.length + removed.length });
  }
  return samples.flatMap((figures, i) => {
    const means = FIGURES.map((name) => [
      name,
      figures.reduce((sum, one) => sum + one[name], 0) / figures.length,
    ]);
    const from = Math.max(2, i * CLASS_WIDTH);
    return {
      from,
      to: (i + 1) * CLASS_WIDTH - 1,
      events: figures.length,
      ...(Object.fromEntries(means) as Figures),
    };
  });
}
