import { ArborcastError, show, showAll } from '../errors.js';
import { ID, type NodeId } from '../ids.js';
import { flagsAt } from '../network/graph/arrays.js';
import { checkNetwork, type Network } from '../network/model/network.js';
import {
  checkOptions,
  checkValue,
  LIST,
  oneOf,
  orFunction,
  POSITIVE_COUNT,
  type Rules,
  required,
} from '../options.js';
import { type ByNode, CHARGE, CONSTRAINT_RULES } from '../trees/problem/options.js';
import { DelayTable } from './delay-table.js';
import { bestSites, SITE_OBJECTIVES, type SiteObjective } from './search.js';

export interface SiteOptions {
  /** How many relays to choose. */
  readonly count: number;
  /** The nodes at which a relay could stand. Default: all. */
  readonly candidates?: Iterable<NodeId> | undefined;
  /** Who must be served. Default: every node but the root. */
  readonly members?: Iterable<NodeId> | undefined;
  /** How much a member counts in the mean, such as the players in its city. Default: 1. */
  readonly weight?: ByNode | undefined;
  /** The members' weighted mean delay, or their worst. Default: `mean`. */
  readonly minimize?: SiteObjective | undefined;
  /** Where updates come from. Its fastest route to a relay is added to the delay of that relay's members. */
  readonly root?: NodeId | undefined;
  /** How much work to do, as a multiple of the default. */
  readonly effort?: number | undefined;
  readonly seed?: number | undefined;
}

export interface Sites {
  /** In the network's order. */
  readonly relays: readonly string[];
  /** By member: the relay that reaches it soonest, and the delay that way. */
  readonly homes: ReadonlyMap<string, string>;
  readonly delays: ReadonlyMap<string, number>;
  /** The weighted mean of those delays, and the worst. */
  readonly mean: number;
  readonly worst: number;
}

const RULES: Rules<SiteOptions> = {
  count: required(POSITIVE_COUNT),
  candidates: LIST,
  members: LIST,
  weight: orFunction(CHARGE),
  minimize: oneOf(SITE_OBJECTIVES),
  root: ID,
  effort: CONSTRAINT_RULES.effort,
  seed: CONSTRAINT_RULES.seed,
};

/**
 * Chooses where to put `count` relays: the p-median problem, or with `minimize: 'worst'` the p-centre. A member's
 * delay is that of the link from its relay, or 0 if it is one. Throws `UNREACHABLE` if it finds no choice that serves all.
 */
export function chooseRelays(network: Network, options: SiteOptions): Sites {
  checkNetwork('chooseRelays', network);
  checkOptions('chooseRelays', options, RULES);
  const { count, weight = 1, minimize = 'mean', effort = 1, seed = 1 } = options;
  const inOrder = (ids: Iterable<NodeId>, role: string): string[] =>
    [
      ...network.sortByArrival(
        Int32Array.from(new Set(Array.from(ids, (id) => network.indexOf(id, role)))),
      ),
    ].map((index) => network.idOf(index));
  const [root] = options.root === undefined ? [] : inOrder([options.root], 'root');
  const candidates = inOrder(options.candidates ?? network.nodes(), 'candidate');
  const members = inOrder(options.members ?? network.nodes().filter((id) => id !== root), 'member');
  if (count > candidates.length)
    throw new ArborcastError(
      'INVALID_OPTION',
      `\`count\` is ${count}, but there are only ${candidates.length} candidates.`,
    );
  const weights = Float64Array.from(members, (id) => {
    const value = typeof weight === 'function' ? weight(id) : weight;
    checkValue(`weight(${show(id)})`, value, CHARGE);
    return value;
  });
  const totalWeight = weights.reduce((sum, value) => sum + value, 0);
  if (totalWeight === 0)
    throw new ArborcastError(
      'INVALID_OPTION',
      'chooseRelays needs a member with a weight above 0.',
    );

  const table = new DelayTable(network, members, candidates, root);
  const delayOf = (member: number, site: number): number =>
    table.delay[member * table.sites + site];
  const unlinked = members.filter(
    (_, member) => delayOf(member, table.ranked[member * table.sites]) === Infinity,
  );
  if (unlinked.length > 0) {
    const which = root === undefined ? 'candidate' : 'candidate that the root reaches';
    throw new ArborcastError(
      'UNREACHABLE',
      `No ${which} has a link to ${showAll(unlinked)}. Measure one, or leave them out of \`members\`.`,
    );
  }
  const isOpen = flagsAt(
    candidates.length,
    bestSites({ table, weights, count, minimize }, effort, seed),
  );
  const homes = members.map((_, member) => table.homeOf(member, isOpen));
  const delays = homes.map((site, member) => delayOf(member, site));
  if (delays.includes(Infinity)) {
    const unserved = members.filter((_, member) => delays[member] === Infinity);
    throw new ArborcastError(
      'UNREACHABLE',
      `No choice of ${count} was found with a link to every member; the best leaves out ${showAll(unserved)}. Raise \`count\`, or measure more links.`,
    );
  }
  return {
    relays: candidates.filter((_, site) => isOpen[site]),
    homes: new Map(members.map((id, member) => [id, candidates[homes[member]]])),
    delays: new Map(members.map((id, member) => [id, delays[member]])),
    mean: delays.reduce((sum, delay, member) => sum + weights[member] * delay, 0) / totalWeight,
    worst: delays.reduce((most, delay) => Math.max(most, delay), 0),
  };
}
