import { toId } from '../../ids.js';
import { range } from '../graph/arrays.js';
import { Adjacency } from './adjacency.js';
import { checkSize, isWeight, type Link, meanOf, weightError } from './values.js';

/** How a record runs between the lower-numbered and the higher-numbered of its nodes. */
const BOTH_WAYS = 0;
const UP = 1;
const DOWN = 2;

/** Collects nodes and links from any source, checks them, and merges the links of each pair. */
export class NetworkDraft {
  readonly indices = new Map<string, number>();
  readonly #low: number[] = [];
  readonly #high: number[] = [];
  readonly #way: number[] = [];
  readonly #delay: number[] = [];
  readonly #cost: number[] = [];

  addNode(node: unknown): number {
    const id = toId(node);
    let index = this.indices.get(id);
    if (index === undefined) {
      index = this.indices.size;
      checkSize(index + 1, 0);
      this.indices.set(id, index);
    }
    return index;
  }

  /** `place` says, for an error, where the link was read. */
  addLink(
    source: unknown,
    target: unknown,
    weights: { delay: unknown; cost: unknown },
    directed: boolean,
    place?: () => string,
  ): void {
    const u = this.addNode(source);
    const v = this.addNode(target);
    if (u === v) return;
    const { delay, cost } = weights;
    if (!isWeight(delay) || !isWeight(cost)) {
      throw weightError(toId(source), toId(target), weights, place?.());
    }
    // A link may be listed once in each direction.
    checkSize(0, this.#low.length >> 1);
    this.#low.push(Math.min(u, v));
    this.#high.push(Math.max(u, v));
    this.#way.push(directed ? (u < v ? UP : DOWN) : BOTH_WAYS);
    this.#delay.push(delay);
    this.#cost.push(cost);
  }

  toAdjacency(symmetric: boolean): Adjacency {
    const low = this.#low;
    const high = this.#high;
    const nodes = this.indices.size;
    const order = sortByNode(sortByNode(range(low.length), high, nodes), low, nodes);

    const pairStarts: number[] = [];
    const degree = new Int32Array(nodes);
    order.forEach((record, i) => {
      if (i > 0 && low[record] === low[order[i - 1]] && high[record] === high[order[i - 1]]) return;
      pairStarts.push(i);
      degree[low[record]]++;
      degree[high[record]]++;
    });
    checkSize(nodes, pairStarts.length);

    const adjacency = new Adjacency(degree);
    pairStarts.forEach((first, i) => {
      const [up, down] = this.#merge(order, first, pairStarts[i + 1] ?? order.length, symmetric);
      adjacency.append(
        low[order[first]],
        high[order[first]],
        up.delay,
        up.cost,
        down.delay,
        down.cost,
      );
    });
    return adjacency;
  }

  /** A link's two directions. Of parallel records the best stays, and one direction alone stands for both. */
  #merge(
    order: Int32Array,
    from: number,
    until: number,
    symmetric: boolean,
  ): [up: Link, down: Link] {
    const best: (Link | undefined)[] = [undefined, undefined, undefined];
    for (let i = from; i < until; i++) {
      const record = order[i];
      const way = this.#way[record];
      best[way] = better(best[way], { delay: this.#delay[record], cost: this.#cost[record] });
    }
    const up = better(best[BOTH_WAYS], best[UP]) ?? (best[DOWN] as Link);
    const down = better(best[BOTH_WAYS], best[DOWN]) ?? up;
    return symmetric ? [meanOf(up, down), meanOf(up, down)] : [up, down];
  }
}

/** The faster link, then the cheaper. */
function better(a: Link | undefined, b: Link | undefined): Link | undefined {
  if (!a || !b) return a ?? b;
  return b.delay < a.delay || (b.delay === a.delay && b.cost < a.cost) ? b : a;
}

/** A stable counting sort of records by one of their nodes. */
function sortByNode(records: Int32Array, node: readonly number[], nodes: number): Int32Array {
  const next = new Int32Array(nodes + 1);
  for (const record of records) next[node[record] + 1]++;
  for (let u = 0; u < nodes; u++) next[u + 1] += next[u];
  const sorted = new Int32Array(records.length);
  for (const record of records) sorted[next[node[record]]++] = record;
  return sorted;
}
