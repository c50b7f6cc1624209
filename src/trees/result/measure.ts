import { floats, ints } from '../../network/graph/arrays.js';
import { lenient } from '../../network/kernels/tolerance.js';

/** Every figure takes each edge in the direction from parent to child. */
export interface Metrics {
  /** The sum of the edges' costs and of the rent. */
  readonly cost: number;
  /** The sum of the edges' delays. */
  readonly totalDelay: number;
  /** The worst delay from the root to a member, hop delays included. */
  readonly delay: number;
  /** The worst delay between any two of the root and the members, with the hop delays of the nodes between. */
  readonly diameter: number;
  /** The most neighbours of any node. */
  readonly degree: number;
  /** The number of non-members used, the root aside. */
  readonly relays: number;
  /** The part of the cost that is their rent. */
  readonly rent: number;
  /** The most edges from the root to a member. */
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

/** A node as a tree is made from it. In a list of them the root comes first, and parents before children. */
export interface TreeNode {
  readonly id: string;
  /** The parent's place in the list; −1 for the root. */
  readonly parent: number;
  /** Of the edge from the parent. */
  readonly delay: number;
  readonly cost: number;
  readonly relay: boolean;
  readonly rent: number;
  /** What it adds to the delay if it forwards. */
  readonly hopDelay: number;
}

/** The limits of each node, by its place in the list. */
export interface Limits {
  maxDelay(place: number): number;
  maxDegree(place: number): number;
  maxHops(place: number): number;
}

/** Every leaf must be the root or a member. */
export function measure(
  nodes: readonly TreeNode[],
  limits: Limits | undefined,
): { metrics: Metrics; violations: Violation[] } {
  // Upwards: the longest way down from each node, without its own hop delay. It ends at a member.
  const heights = floats(nodes.length);
  const degrees = ints(nodes.length);
  let diameter = 0;
  for (let i = nodes.length - 1; i > 0; i--) {
    const { parent, delay, hopDelay } = nodes[i];
    const height = degrees[i] > 0 ? heights[i] + hopDelay + delay : delay;
    const across = degrees[parent] > 0 ? heights[parent] + nodes[parent].hopDelay + height : height;
    diameter = Math.max(diameter, across);
    heights[parent] = Math.max(heights[parent], height);
    degrees[parent]++;
    degrees[i]++;
  }

  // Downwards: the delay and the hops from the root, and the sums.
  const depths = heights;
  const levels = ints(nodes.length);
  let cost = 0;
  let totalDelay = 0;
  let delay = 0;
  let degree = 0;
  let relays = 0;
  let rent = 0;
  let hops = 0;
  for (let i = 0; i < nodes.length; i++) {
    const node = nodes[i];
    depths[i] = i > 0 ? depths[node.parent] + (nodes[node.parent].hopDelay + node.delay) : 0;
    if (i > 0) levels[i] = levels[node.parent] + 1;
    cost += node.cost + node.rent;
    rent += node.rent;
    totalDelay += node.delay;
    delay = Math.max(delay, depths[i]);
    hops = Math.max(hops, levels[i]);
    degree = Math.max(degree, degrees[i]);
    if (node.relay) relays++;
  }

  const violations: Violation[] = [];
  const check = (i: number, bound: Violation['bound'], value: number, limit: number): void => {
    if (value > lenient(limit))
      violations.push(Object.freeze({ node: nodes[i].id, bound, value, limit }));
  };
  for (let i = 0; limits && i < nodes.length; i++) {
    if (i > 0 && !nodes[i].relay) {
      check(i, 'delay', depths[i], limits.maxDelay(i));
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
