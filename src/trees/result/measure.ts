import { ints } from '../../network/graph/arrays.js';
import { lenient } from '../../network/kernels/tolerance.js';
import { PairRoutes, type PairTerms } from '../problem/pair-routes.js';
import { pathsFromRoot, pathsFromSenders, type TreeNode } from './tree-paths.js';

/** Every figure takes each edge in the direction of the messages on it. Sums are those of one message, averaged over the senders. */
export interface Metrics {
  /** The sum of the edges' costs and of the rent. */
  readonly cost: number;
  /** The sum of the edges' delays. */
  readonly totalDelay: number;
  /** The worst delay from a sender to a member, hop delays included. */
  readonly delay: number;
  /** The worst delay between any two nodes that are no relays, with the hop delays of the nodes between. */
  readonly diameter: number;
  /** The most neighbours of any node. */
  readonly degree: number;
  /** The number of nodes used that are neither members nor senders, the root aside. */
  readonly relays: number;
  /** The part of the cost that is their rent. */
  readonly rent: number;
  /** The most edges from a sender to a member. */
  readonly hops: number;
}

export interface Violation {
  readonly node: string;
  readonly bound: 'delay' | 'degree' | 'hops';
  readonly value: number;
  readonly limit: number;
}

/** A member's bound that no tree can meet. */
export interface Unattainable {
  readonly node: string;
  readonly bound: 'delay' | 'hops';
  readonly limit: number;
  /** What its best route takes: no lower limit can be met. */
  readonly least: number;
}

/** The limits of each node, by its place in the list. */
export interface Limits {
  maxDelay(place: number): number;
  maxDegree(place: number): number;
  maxHops(place: number): number;
}

/** Measures a tree, of which no leaf may be a relay. */
export function measure(
  nodes: readonly TreeNode[],
  limits: Limits | undefined,
): { metrics: Metrics; violations: Violation[] } {
  const degrees = ints(nodes.length);
  const sendersBelow = ints(nodes.length);
  for (let i = nodes.length - 1; i >= 0; i--) {
    const { parent, sends } = nodes[i];
    if (sends) sendersBelow[i]++;
    if (i === 0) break;
    sendersBelow[parent] += sendersBelow[i];
    degrees[parent]++;
    degrees[i]++;
  }
  const senderCount = sendersBelow[0];
  const { arrivals, levels, diameter } =
    senderCount === 1 && nodes[0].sends ? pathsFromRoot(nodes) : pathsFromSenders(nodes);

  let cost = 0;
  let totalDelay = 0;
  let delay = 0;
  let degree = 0;
  let relays = 0;
  let rent = 0;
  let hops = 0;
  for (let i = 0; i < nodes.length; i++) {
    const node = nodes[i];
    // The way up may not exist, if nothing takes it.
    const upShare = sendersBelow[i] && sendersBelow[i] / senderCount;
    cost += node.cost + (upShare && upShare * (node.upCost - node.cost)) + node.rent;
    totalDelay += node.delay + (upShare && upShare * (node.upDelay - node.delay));
    rent += node.rent;
    degree = Math.max(degree, degrees[i]);
    if (node.relay) relays++;
    if (!node.receives) continue;
    delay = Math.max(delay, arrivals[i]);
    hops = Math.max(hops, levels[i]);
  }

  const violations: Violation[] = [];
  const check = (i: number, bound: Violation['bound'], value: number, limit: number): void => {
    if (value > lenient(limit))
      violations.push(Object.freeze({ node: nodes[i].id, bound, value, limit }));
  };
  for (let i = 0; limits && i < nodes.length; i++) {
    if (nodes[i].receives) {
      check(i, 'delay', arrivals[i], limits.maxDelay(i));
      check(i, 'hops', levels[i], limits.maxHops(i));
    }
    check(i, 'degree', degrees[i], limits.maxDegree(i));
  }
  return { metrics: { cost, totalDelay, delay, diameter, degree, relays, rent, hops }, violations };
}

/** The limits that a member misses even by its best route. */
export function unattainableFor(
  node: string,
  { maxDelay, maxHops }: { maxDelay: number; maxHops: number },
  { fastest, fewestHops }: { fastest: number; fewestHops: number },
): Unattainable[] {
  const bounds: Unattainable[] = [];
  if (fastest > lenient(maxDelay))
    bounds.push({ node, bound: 'delay', limit: maxDelay, least: fastest });
  if (fewestHops > maxHops) bounds.push({ node, bound: 'hops', limit: maxHops, least: fewestHops });
  return bounds;
}

/** The limits that members miss even by their best routes from some sender. */
export function unattainableAmong(
  pairs: PairTerms,
  maxDelayOf: (member: number) => number,
  maxHops: number,
): Unattainable[] {
  const delays = new PairRoutes(pairs).longestBeyond(maxDelayOf);
  const hops = new PairRoutes(pairs, 'hops').longestBeyond(() => maxHops);
  return pairs.members.flatMap((v) =>
    unattainableFor(
      pairs.links.ids[v],
      { maxDelay: maxDelayOf(v), maxHops },
      { fastest: delays.get(v) ?? 0, fewestHops: hops.get(v) ?? 0 },
    ),
  );
}
