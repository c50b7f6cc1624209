import { DirectedGraph } from 'graphology';
import { ArborcastError, show } from '../errors.js';
import { type NodeId, toId } from '../ids.js';
import { floats, ints } from '../network/arrays.js';
import { checkGraphologyId } from '../network/graphology.js';
import { lenient } from '../network/tolerance.js';

export type Edge = readonly [parent: string, child: string];

export interface Metrics {
  /** The sum of the edges' costs. */
  readonly cost: number;
  /** The sum of the edges' delays. */
  readonly totalDelay: number;
  /** The worst delay from the root to a member. */
  readonly delay: number;
  /** The worst delay between any two of the root and the members. */
  readonly diameter: number;
  /** The most neighbours of any node. */
  readonly degree: number;
  /** The number of non-members used, the root aside. */
  readonly relays: number;
}

export interface Violation {
  readonly node: string;
  readonly bound: 'delay' | 'degree';
  readonly value: number;
  readonly limit: number;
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
  readonly maxDelay: number;
  readonly maxDegree: number;
}

/** A multicast tree: an immutable value that does not refer to its network. */
export class Tree {
  readonly root: string;
  /** Parents come before their children. */
  readonly edges: readonly Edge[];
  readonly metrics: Metrics;
  /** The bounds that this tree misses. */
  readonly violations: readonly Violation[];
  readonly #nodes: readonly TreeNode[];
  #index: Map<string, Entry> | undefined;

  /** @internal Every leaf must be the root or a member. */
  constructor(nodes: readonly TreeNode[]) {
    const edges: Edge[] = [];
    for (let i = 1; i < nodes.length; i++) {
      edges.push(Object.freeze([nodes[nodes[i].parent].id, nodes[i].id] as const));
    }
    const { metrics, violations } = measure(nodes);
    this.root = nodes[0].id;
    this.edges = Object.freeze(edges);
    this.metrics = Object.freeze(metrics);
    this.violations = Object.freeze(violations);
    this.#nodes = nodes;
    Object.freeze(this);
  }

  has(id: NodeId): boolean {
    return this.#entries().has(toId(id));
  }

  /** The node that sends to `id`; undefined for the root. */
  parent(id: NodeId): string | undefined {
    return this.#entry(id).parent;
  }

  /** The nodes that `id` sends to. */
  children(id: NodeId): readonly string[] {
    return this.#entry(id).children;
  }

  /** The delay from the root to `id`, along the tree. */
  delayTo(id: NodeId): number {
    return this.#entry(id).delay;
  }

  /** A graphology copy, whose edges have `delay`, `cost`, and the delay again as `weight`. */
  toGraph(): DirectedGraph {
    const graph = new DirectedGraph();
    for (const { id, parent, delay, cost } of this.#nodes) {
      checkGraphologyId(id);
      graph.addNode(id);
      if (parent >= 0) graph.addEdge(this.#nodes[parent].id, id, { weight: delay, delay, cost });
    }
    return graph;
  }

  #entry(id: NodeId): Entry {
    const entry = this.#entries().get(toId(id));
    if (entry) return entry;
    throw new ArborcastError(
      'UNKNOWN_NODE',
      `The node ${show(toId(id))} is not in this tree. Ask tree.has(id) first.`,
    );
  }

  #entries(): Map<string, Entry> {
    if (!this.#index) {
      const entries: Entry[] = [];
      for (const { id, parent, delay } of this.#nodes) {
        const above: Entry | undefined = entries[parent];
        above?.children.push(id);
        entries.push({ id, parent: above?.id, children: [], delay: (above?.delay ?? 0) + delay });
      }
      for (const { children } of entries) Object.freeze(children);
      this.#index = new Map(entries.map((entry) => [entry.id, entry]));
    }
    return this.#index;
  }
}

interface Entry {
  readonly id: string;
  readonly parent: string | undefined;
  readonly children: string[];
  readonly delay: number;
}

function measure(nodes: readonly TreeNode[]): { metrics: Metrics; violations: Violation[] } {
  // Upwards: the longest way down from each node. It ends at a leaf, and so at a member.
  const heights = floats(nodes.length);
  const degrees = ints(nodes.length);
  let diameter = 0;
  for (let i = nodes.length - 1; i > 0; i--) {
    const { parent, delay } = nodes[i];
    const height = heights[i] + delay;
    diameter = Math.max(diameter, heights[parent] + height);
    heights[parent] = Math.max(heights[parent], height);
    degrees[parent]++;
    degrees[i]++;
  }

  // Downwards: the delay from the root, the sums and the bounds.
  const depths = floats(nodes.length);
  const violations: Violation[] = [];
  let cost = 0;
  let totalDelay = 0;
  let delay = 0;
  let degree = 0;
  let relays = 0;
  for (let i = 0; i < nodes.length; i++) {
    const node = nodes[i];
    if (i > 0) depths[i] = depths[node.parent] + node.delay;
    cost += node.cost;
    totalDelay += node.delay;
    delay = Math.max(delay, depths[i]);
    degree = Math.max(degree, degrees[i]);
    if (node.relay) relays++;
    else if (depths[i] > lenient(node.maxDelay)) {
      violations.push(violation(node.id, 'delay', depths[i], node.maxDelay));
    }
    if (degrees[i] > node.maxDegree) {
      violations.push(violation(node.id, 'degree', degrees[i], node.maxDegree));
    }
  }
  return { metrics: { cost, totalDelay, delay, diameter, degree, relays }, violations };
}

function violation(
  node: string,
  bound: Violation['bound'],
  value: number,
  limit: number,
): Violation {
  return Object.freeze({ node, bound, value, limit });
}
