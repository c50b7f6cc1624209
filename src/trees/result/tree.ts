import { DirectedGraph } from 'graphology';
import { ArborcastError, show } from '../../errors.js';
import { type NodeId, toId } from '../../ids.js';
import { lenient } from '../../network/kernels/tolerance.js';
import { checkGraphologyId } from '../../network/model/graphology.js';
import {
  type Limits,
  type Metrics,
  measure,
  type Unattainable,
  type Violation,
} from './measure.js';
import type { TreeNode } from './tree-paths.js';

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
  /**
   * No tree within the bounds costs less; if this one misses a bound, no tree at all. It is the tree's own cost if that is
   * optimal, and undefined if the algorithm knows no bound.
   */
  readonly lowerBound: number | undefined;
  readonly #nodes: readonly TreeNode[];
  readonly #unattainable: readonly Unattainable[];
  #index: Map<string, Entry> | undefined;

  /** @internal No leaf may be a relay. `unattainable` is called only if a bound is missed. */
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

  /** The missed bounds that no tree can meet, each with the least limit that the member's best route allows. */
  get unattainable(): Unattainable[] {
    return this.#unattainable.map((bound) => ({ ...bound }));
  }

  /** The nodes whose messages the metrics and the bounds are for. */
  get senders(): string[] {
    return this.#nodes.filter(({ sends }) => sends).map(({ id }) => id);
  }

  has(id: NodeId): boolean {
    return this.#entries().has(toId(id));
  }

  /** The next node on the way to the root; undefined for the root. */
  parent(id: NodeId): string | undefined {
    return this.#entry(id).above?.node.id;
  }

  /** The nodes to which `id` passes the root's messages. */
  children(id: NodeId): readonly string[] {
    return this.#entry(id).children;
  }

  /** The nodes to which `node` passes a message: all its neighbours but the one that it `cameFrom`. A sender leaves that out. */
  nextHops(node: NodeId, cameFrom?: NodeId): readonly string[] {
    const { above, children } = this.#entry(node);
    const from = cameFrom === undefined ? undefined : toId(cameFrom);
    if (from === above?.node.id) return children;
    const neighbours = above ? [above.node.id, ...children] : children;
    const others = neighbours.filter((id) => id !== from);
    if (from === undefined || others.length < neighbours.length) return others;
    throw new ArborcastError(
      'UNKNOWN_NODE',
      `${show(from)} is no neighbour of ${show(toId(node))} in this tree, so no message comes from it.`,
    );
  }

  /** The delay of a message from one node to another along the tree, with the hop delays of the nodes between. */
  delayBetween(from: NodeId, to: NodeId): number {
    const [first, last] = [this.#entry(from), this.#entry(to)];
    let [up, down, delay] = [first, last, 0];
    while (up !== down) {
      if (up.level > down.level) {
        delay += (up === first ? 0 : up.node.hopDelay) + up.node.upDelay;
        up = up.above as Entry;
      } else {
        const above = down.above as Entry;
        delay += (above === first ? 0 : above.node.hopDelay) + down.node.delay;
        down = above;
      }
    }
    return delay;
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
      for (const node of this.#nodes) {
        const above: Entry | undefined = entries[node.parent];
        const hopDelay = node.parent > 0 ? above.node.hopDelay : 0;
        above?.children.push(node.id);
        entries.push({
          node,
          above,
          children: [],
          level: above ? above.level + 1 : 0,
          delay: above ? above.delay + (hopDelay + node.delay) : 0,
        });
      }
      for (const { children } of entries) Object.freeze(children);
      this.#index = new Map(entries.map((entry) => [entry.node.id, entry]));
    }
    return this.#index;
  }
}

interface Entry {
  readonly node: TreeNode;
  readonly above: Entry | undefined;
  readonly children: string[];
  /** The edges and the delay from the root. */
  readonly level: number;
  readonly delay: number;
}
