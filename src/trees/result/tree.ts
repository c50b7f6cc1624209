import { DirectedGraph } from 'graphology';
import { ArborcastError, show } from '../../errors.js';
import { type NodeId, toId } from '../../ids.js';
import { lenient } from '../../network/kernels/tolerance.js';
import { checkGraphologyId } from '../../network/model/graphology.js';
import {
  type Limits,
  type Metrics,
  measure,
  type TreeNode,
  type Unattainable,
  type Violation,
} from './measure.js';

export type Edge = readonly [parent: string, child: string];

const NONE: readonly Unattainable[] = [];

/** A multicast tree: an immutable value that does not refer to its network. */
export class Tree {
  readonly root: string;
  /** Parents come before their children. */
  readonly edges: readonly Edge[];
  readonly metrics: Metrics;
  /** The bounds that this tree misses. */
  readonly violations: readonly Violation[];
  /** No tree for the same request costs less. It is the tree's own cost if that is optimal, and undefined if the algorithm knows no bound. */
  readonly lowerBound: number | undefined;
  readonly #nodes: readonly TreeNode[];
  readonly #unattainable: readonly Unattainable[];
  #index: Map<string, Entry> | undefined;

  /** @internal Every leaf must be the root or a member. `unattainable` is called only if a bound is missed. */
  constructor(
    nodes: readonly TreeNode[],
    limits: Limits | undefined,
    lowerBound: number | undefined,
    unattainable: () => Unattainable[],
  ) {
    const edges: Edge[] = [];
    for (let i = 1; i < nodes.length; i++) {
      edges.push(Object.freeze([nodes[nodes[i].parent].id, nodes[i].id] as const));
    }
    const { metrics, violations } = measure(nodes, limits);
    this.root = nodes[0].id;
    this.edges = Object.freeze(edges);
    this.metrics = Object.freeze(metrics);
    this.violations = Object.freeze(violations);
    // A bound that differs from the cost by rounding alone proves the tree optimal.
    this.lowerBound =
      lowerBound !== undefined && lenient(lowerBound) >= metrics.cost ? metrics.cost : lowerBound;
    this.#nodes = nodes;
    this.#unattainable = violations.length > 0 ? unattainable() : NONE;
    Object.freeze(this);
  }

  /** Those of the missed bounds that no tree can meet, with the least limit that the member's best route allows. */
  get unattainable(): Unattainable[] {
    return this.#unattainable.map((bound) => ({ ...bound }));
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

  /** The delay from the root to `id`, along the tree, hop delays included. */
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
        entries.push({
          id,
          parent: above?.id,
          children: [],
          delay: above ? above.delay + (this.#nodes[parent].hopDelay + delay) : 0,
        });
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
