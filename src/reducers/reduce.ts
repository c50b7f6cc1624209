import { flags } from '../network/graph/arrays.js';
import { LinkChoice } from '../network/graph/link-choice.js';
import { lenient } from '../network/kernels/tolerance.js';
import { NOT_NEGATIVE, POSITIVE_COUNT, type Rules } from '../options.js';
import { fastestRoutes } from '../trees/problem/errors.js';
import type { Parents, Problem } from '../trees/problem/problem.js';

/** The reducers of Vik, Griwodz and Halvorsen: which pool nodes each takes, and which links. */
const REDUCERS = {
  cm: { pool: 'none', links: 'all' },
  'rr-cm': { pool: 'in turn', links: 'all' },
  'f-cm': { pool: 'kept', links: 'all' },
  kbl: { pool: 'none', links: 'best' },
  'rr-kbl': { pool: 'in turn', links: 'best' },
  'f-kbl': { pool: 'kept', links: 'best' },
} as const;

export type ReducerName = keyof typeof REDUCERS;

/** The name of every reducer. */
export const reducers: readonly ReducerName[] = Object.freeze(
  Object.keys(REDUCERS) as ReducerName[],
);

export interface Tuning {
  /** For kBL: the links that each member adds. Default: 2. */
  readonly k?: number | undefined;
  /** The pool nodes on offer, as a share of the members. Default: 0.25. */
  readonly poolShare?: number | undefined;
}

export const TUNING_RULES: Rules<Tuning> = {
  k: POSITIVE_COUNT,
  poolShare: NOT_NEGATIVE,
};

/** What a reducer knows of earlier builds. */
export interface History {
  /** How many pool nodes have had their turn. */
  readonly turn: number;
  /** The group's previous tree. */
  readonly previous: Parents;
}

/**
 * The problem on fewer links, and the turn after it. Its pool is every node that is not a terminal.
 * A member that can be reached, or reached in time, still can: it gets its fastest route back.
 */
export function reduce(
  problem: Problem,
  name: ReducerName,
  tuning: Tuning,
  history: History,
): { reduced: Problem; turn: number } {
  const { graph, root, server, terminals, members, isTerminal } = problem;
  const { k = 2 } = tuning;
  const { links } = REDUCERS[name];
  const pool: number[] = [];
  for (let v = 0; v < graph.forwarders; v++) if (!isTerminal[v] && v !== server) pool.push(v);
  const { relays, turn } = takeRelays(name, tuning, pool, members.length, history);
  if (!isTerminal[server] && !relays.includes(server)) relays.push(server);

  const choice = new LinkChoice(graph);
  if (links === 'all') {
    const isOffered = flags(graph.size);
    isOffered.set(isTerminal);
    for (const v of relays) isOffered[v] = 1;
    for (const v of [...terminals, ...relays]) choice.addAll(v, isOffered);
  } else {
    for (const v of terminals) for (let i = 0; i < k && choice.addCheapest(v, isTerminal); i++);
    for (const v of relays) choice.addAll(v, isTerminal);
  }

  const reduced = problem.with({ graph: choice.toGraph() });
  const { distance: delay, previous } = fastestRoutes(problem);
  const slower = reduced.paths.fastest.distance;
  const harmed = members.filter((v) => {
    const limit = lenient(problem.maxDelayOf(v));
    return slower[v] === Infinity || (slower[v] > limit && delay[v] <= limit);
  });
  for (const member of harmed) {
    for (let v = member; v !== root; v = previous[v]) choice.add(previous[v], v);
  }
  return { reduced: harmed.length > 0 ? problem.with({ graph: choice.toGraph() }) : reduced, turn };
}

/** The pool nodes that a reducer offers to a group, and the turn after them. */
export function takeRelays(
  name: ReducerName,
  { poolShare = 0.25 }: Tuning,
  pool: readonly number[],
  memberCount: number,
  history: History,
): { relays: number[]; turn: number } {
  const rule = REDUCERS[name].pool;
  const wanted = rule === 'none' ? 0 : Math.floor(poolShare * memberCount);
  const relays =
    rule === 'kept' ? pool.filter((v) => history.previous[v] >= 0).slice(0, wanted) : [];
  // Taking from the front of a queue and putting back at its end is the same as taking turns.
  let { turn } = history;
  while (relays.length < Math.min(wanted, pool.length)) {
    const next = pool[turn++ % pool.length];
    if (!relays.includes(next)) relays.push(next);
  }
  return { relays, turn };
}
