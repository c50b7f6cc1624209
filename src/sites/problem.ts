// From the options of `chooseRelays` to a problem in numbers.
import { ArborcastError, showAll } from '../errors.js';
import type { NodeId } from '../ids.js';
import type { Graph } from '../network/graph/graph.js';
import { lenient } from '../network/kernels/tolerance.js';
import type { Network } from '../network/model/network.js';
import { optionFor } from '../trees/problem/options.js';
import type { SiteObjective, SiteOptions } from './options.js';

const MAX_CELLS = 20_000_000;

/** Members and sites are numbered in the network's order. The root, if there is one, is site 0. */
export interface SiteProblem {
  readonly network: Network;
  readonly graph: Graph;
  readonly hasRoot: boolean;
  readonly minimize: SiteObjective;
  /** The sites that every plan has: the root and the existing ones, ascending. */
  readonly kept: readonly number[];
  /** The fewest and the most sites of a plan, the root included. */
  readonly fewest: number;
  readonly most: number;

  readonly siteIds: readonly string[];
  /** By site: its node in `graph`, and its number as a member or −1. */
  readonly nodeOf: Int32Array;
  readonly memberAt: Int32Array;
  readonly capacity: Float64Array;
  readonly rent: Float64Array;
  readonly hopDelay: Float64Array;
  readonly perRelay: number;

  readonly memberIds: readonly string[];
  readonly weight: Float64Array;
  readonly totalWeight: number;
  readonly maxDelay: Float64Array;
  /** The target's delay, and the weight that may have more. Both are infinite without a target. */
  readonly targetDelay: number;
  readonly offTargetAllowance: number;

  /** At `site * members + member`: the link's delay with the site's hop delay; infinite without a link. */
  readonly delay: Float64Array;
  /** In the same layout: the bill for one unit of the member's weight. Undefined if that traffic is free. */
  readonly price: Float64Array | undefined;
}

export function siteProblemOf(network: Network, options: SiteOptions): SiteProblem {
  const { target, traffic = {}, minimize = 'mean' } = options;
  const { root, siteIds, existing, memberIds } = rolesOf(network, options);
  const hasRoot = root !== undefined;
  const graph = network.wholeGraph();
  const memberNumbers = new Map(memberIds.map((id, member) => [id, member]));
  const byMember = (option: 'weight' | 'maxDelay'): Float64Array =>
    Float64Array.from(memberIds, (id) => optionFor(options, option, id));
  const charge = (option: 'rent' | 'hopDelay'): Float64Array =>
    Float64Array.from(siteIds, (id) => (id === root ? 0 : optionFor(options, option, id)));

  const weight = byMember('weight');
  const totalWeight = weight.reduce((sum, value) => sum + value, 0);
  if (totalWeight === 0)
    throw new ArborcastError('INVALID_OPTION', 'A plan needs a member with a weight above 0.');
  const kept = siteIds.flatMap((id, site) => (id === root || existing.has(id) ? site : []));
  const nodeOf = Int32Array.from(siteIds, (id) => network.placeOf(id));
  const memberNodes = Int32Array.from(memberIds, (id) => network.placeOf(id));
  const hopDelay = charge('hopDelay');
  return {
    network,
    graph,
    hasRoot,
    minimize,
    kept,
    fewest: Math.max(1, kept.length),
    most: Math.min(siteIds.length, (options.count ?? Infinity) + Number(hasRoot)),
    siteIds,
    nodeOf,
    memberAt: Int32Array.from(siteIds, (id) => memberNumbers.get(id) ?? -1),
    capacity: Float64Array.from(siteIds, (id) => optionFor(options, 'capacity', id)),
    rent: charge('rent'),
    hopDelay,
    perRelay: traffic.perRelay ?? 0,
    memberIds,
    weight,
    totalWeight,
    maxDelay: byMember('maxDelay'),
    targetDelay: target?.delay ?? Infinity,
    offTargetAllowance: target ? lenient(totalWeight) - target.share * totalWeight : Infinity,
    ...linkTables(graph, { nodeOf, memberNodes, hopDelay, perWeight: traffic.perWeight ?? 0 }),
  };
}

function rolesOf(network: Network, options: SiteOptions) {
  const inOrder = (ids: Iterable<NodeId>, role: string): string[] => {
    const indices = new Set(Array.from(ids, (id) => network.indexOf(id, role)));
    return Array.from(network.sortByArrival(Int32Array.from(indices)), (v) => network.idOf(v));
  };
  const rootIds = options.root === undefined ? [] : inOrder([options.root], 'root');
  const root = rootIds.at(0);
  const isNoRoot = (id: string): boolean => id !== root;
  const existing = inOrder(options.existing ?? [], 'existing site').filter(isNoRoot);
  const offered = [...existing, ...(options.candidates ?? network.nodes())];
  const siteIds = [...rootIds, ...inOrder(offered, 'candidate').filter(isNoRoot)];
  const memberIds = inOrder(options.members ?? network.nodes().filter(isNoRoot), 'member');
  if (siteIds.length === 0)
    throw new ArborcastError('INVALID_OPTION', 'A plan needs a candidate, or a `root`.');
  if (existing.length > (options.count ?? Infinity))
    throw new ArborcastError(
      'INVALID_OPTION',
      `\`count\` is ${options.count}, but it includes the existing sites, which are ${showAll(existing)}. Raise it.`,
    );
  const candidates = siteIds.length - rootIds.length;
  if (memberIds.length * candidates > MAX_CELLS)
    throw new ArborcastError(
      'TOO_LARGE',
      `chooseRelays is limited to ${MAX_CELLS} for members × candidates, not ${memberIds.length} × ${candidates}. Offer fewer candidates, or let one weighted member stand for many.`,
    );
  return { root, siteIds, existing: new Set(existing), memberIds };
}

interface Ends extends Pick<SiteProblem, 'nodeOf' | 'hopDelay'> {
  readonly memberNodes: Int32Array;
  readonly perWeight: number;
}

/** A site serves itself at no delay and for nothing. */
function linkTables(
  graph: Graph,
  { nodeOf, memberNodes, hopDelay, perWeight }: Ends,
): Pick<SiteProblem, 'delay' | 'price'> {
  const members = memberNodes.length;
  const delay = new Float64Array(nodeOf.length * members);
  const price = perWeight > 0 ? new Float64Array(delay.length) : undefined;
  for (let site = 0, cell = 0; site < nodeOf.length; site++) {
    for (let member = 0; member < members; member++, cell++) {
      if (nodeOf[site] === memberNodes[member]) continue;
      const arc = graph.arc(nodeOf[site], memberNodes[member]);
      delay[cell] = arc < 0 ? Infinity : hopDelay[site] + graph.delay[arc];
      if (price && arc >= 0) price[cell] = perWeight * graph.cost[arc];
    }
  }
  return { delay, price };
}
