import { toId } from '../../ids.js';
import { range } from '../graph/arrays.js';
import { Adjacency } from './adjacency.js';
import { checkSize, isWeight, type Link, meanOf, symmetricError, weightError } from './values.js';

/** How a record runs between the lower-numbered and the higher-numbered of its nodes. */
const BOTH_WAYS = 0;
const UP = 1;
const DOWN = 2;

/**
 * Which way a record runs: between its nodes alike; from its source, and back too unless that way has a record of its
 * own; or from its source only.
 */
export type Reach = 'between' | 'from' | 'only from';

interface Direction extends Link {
  readonly isCostGiven: boolean;
}

const MISSING: Direction = { delay: Infinity, cost: Infinity, isCostGiven: false };

/** Collects nodes and links from any source, checks them, and merges the links of each pair. */
export class NetworkDraft {
  readonly indices = new Map<string, number>();
  readonly #low: number[] = [];
  readonly #high: number[] = [];
  readonly #way: number[] = [];
  readonly #delay: number[] = [];
  readonly #cost: number[] = [];
  readonly #isCostGiven: boolean[] = [];
  /** The records that say nothing of the way back. */
  readonly #onlyFrom = new Set<number>();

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

  /** Without `isCostGiven`, the cost must be the delay, and goes on following it. `place` says, for an error, where the link was read. */
  addLink(
    source: unknown,
    target: unknown,
    weights: { delay: unknown; cost: unknown; isCostGiven: boolean },
    reach: Reach,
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
    if (reach === 'only from') this.#onlyFrom.add(this.#low.length);
    this.#low.push(Math.min(u, v));
    this.#high.push(Math.max(u, v));
    this.#way.push(reach === 'between' ? BOTH_WAYS : u < v ? UP : DOWN);
    this.#delay.push(delay);
    this.#cost.push(cost);
    this.#isCostGiven.push(weights.isCostGiven);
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

    // A copy of a network without prices, as from `links()`, has every delay for a cost. It has no prices either.
    const isUnpricedCopy =
      pairStarts.length > 1 &&
      this.#cost.every((cost, record) => this.#isCostGiven[record] && cost === this.#delay[record]);
    const givenCost = ({ cost, isCostGiven }: Direction): number | undefined =>
      isCostGiven && !isUnpricedCopy ? cost : undefined;
    const adjacency = new Adjacency(degree);
    pairStarts.forEach((first, i) => {
      const [up, down] = this.#merge(order, first, pairStarts[i + 1] ?? order.length, symmetric);
      adjacency.append(
        low[order[first]],
        high[order[first]],
        up.delay,
        givenCost(up),
        down.delay,
        givenCost(down),
      );
    });
    return adjacency;
  }

  /** A link's two directions. Of parallel records the best stays. */
  #merge(
    order: Int32Array,
    from: number,
    until: number,
    symmetric: boolean,
  ): [up: Direction, down: Direction] {
    const best: (Direction | undefined)[] = [undefined, undefined, undefined];
    let standsForBoth = false;
    for (let i = from; i < until; i++) {
      const record = order[i];
      standsForBoth ||= !this.#onlyFrom.has(record);
      const way = this.#way[record];
      best[way] = better(best[way], {
        delay: this.#delay[record],
        cost: this.#cost[record],
        isCostGiven: this.#isCostGiven[record],
      });
    }
    const given = [better(best[BOTH_WAYS], best[UP]), better(best[BOTH_WAYS], best[DOWN])];
    const otherwise = standsForBoth ? ((given[0] ?? given[1]) as Direction) : MISSING;
    const [up = otherwise, down = otherwise] = given;
    if (!symmetric) return [up, down];
    if (up === MISSING || down === MISSING) throw symmetricError();
    const { delay, cost } = meanOf(up, down);
    const mean = { delay, cost, isCostGiven: up.isCostGiven || down.isCostGiven };
    return [mean, mean];
  }
}

/** The faster link, then the cheaper. */
function better(a: Direction | undefined, b: Direction | undefined): Direction | undefined {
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
