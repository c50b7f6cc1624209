// The tree that carries updates from the root to the open sites.
import { floats, ints } from '../../network/graph/arrays.js';
import { lenient, TIE } from '../../network/kernels/tolerance.js';
import type { SiteProblem } from '../problem.js';

/** Some open sites, and who feeds each. A site's slot is its place in `open`; the root's is 0. */
export interface Feeds {
  /** The open sites, ascending. */
  readonly open: readonly number[];
  /** By slot: the slot that feeds it, or −1. */
  readonly parent: Int32Array;
  /** By slot: the delay from the root. It is infinite where no feed leads, and 0 for all if there is no root. */
  readonly depth: Float64Array;
  /** The bill for all feeds. */
  readonly cost: number;
}

/** The links among some open sites, from which their feeds are chosen. */
export class FeedLinks {
  readonly open: readonly number[];
  readonly #hasRoot: boolean;
  /** At `from * slots + to`, infinite without a link. A delay includes the sender's hop delay, and a cost is for all the traffic. */
  readonly #delay: Float64Array;
  readonly #cost: Float64Array;

  constructor(
    { graph, nodeOf, hopDelay, perRelay, hasRoot }: SiteProblem,
    open: readonly number[],
  ) {
    const slots = hasRoot ? open.length : 0;
    this.open = open;
    this.#hasRoot = hasRoot;
    this.#delay = floats(slots * slots);
    this.#cost = floats(slots * slots);
    for (let from = 0, cell = 0; from < slots; from++) {
      for (let to = 0; to < slots; to++, cell++) {
        const arc = from === to ? -1 : graph.arc(nodeOf[open[from]], nodeOf[open[to]]);
        this.#delay[cell] = arc < 0 ? Infinity : hopDelay[open[from]] + graph.delay[arc];
        this.#cost[cell] = arc < 0 ? Infinity : perRelay * graph.cost[arc];
      }
    }
  }

  costOf(from: number, to: number): number {
    return from < 0 ? 0 : this.#cost[from * this.open.length + to];
  }

  /** No feeds cost less than the cheapest link into each site. */
  leastCost(): number {
    let total = 0;
    for (let to = 1; this.#hasRoot && to < this.open.length; to++) {
      let least = Infinity;
      for (let from = 0; from < this.open.length; from++)
        least = Math.min(least, this.costOf(from, to));
      if (least < Infinity) total += least;
    }
    return total;
  }

  /**
   * Feeds each site by its fastest route through the others, and of equally fast ones by the cheapest. `settled` may give, by slot,
   * a parent that is to stay, or −1.
   */
  fastest(settled?: Int32Array): Feeds {
    const slots = this.open.length;
    const parent = ints(slots).fill(-1);
    const depth = floats(slots);
    if (!this.#hasRoot) return { open: this.open, parent, depth, cost: 0 };
    depth.fill(Infinity, 1);
    const waiting = Array.from({ length: slots - 1 }, (_, i) => i + 1);
    let cost = 0;
    for (let from = 0; ; ) {
      let nearest = -1;
      for (let i = 0; i < waiting.length; i++) {
        const to = waiting[i];
        const through = depth[from] + this.#delay[from * slots + to];
        const isBetter =
          through * TIE < depth[to] ||
          (through <= depth[to] * TIE && this.costOf(from, to) < this.costOf(parent[to], to));
        if (isBetter && !(settled && settled[to] >= 0 && settled[to] !== from)) {
          depth[to] = through;
          parent[to] = from;
        }
        if (depth[to] < (nearest < 0 ? Infinity : depth[waiting[nearest]])) nearest = i;
      }
      if (nearest < 0) return { open: this.open, parent, depth, cost };
      [from] = waiting.splice(nearest, 1);
      cost += this.costOf(parent[from], from);
    }
  }

  /** The feeds that these parents form; undefined if they hold a cycle or a missing link. */
  withParents(parent: Int32Array): Feeds | undefined {
    const slots = this.open.length;
    const depth = floats(slots).fill(Infinity, 1);
    let cost = 0;
    for (let left = slots - 1; left > 0; ) {
      const before = left;
      for (let to = 1; to < slots; to++) {
        if (depth[to] < Infinity) continue;
        depth[to] = depth[parent[to]] + this.#delay[parent[to] * slots + to];
        if (depth[to] === Infinity) continue;
        cost += this.costOf(parent[to], to);
        left--;
      }
      if (left === before) return undefined;
    }
    return { open: this.open, parent: parent.slice(), depth, cost };
  }

  /** Every tree that no other beats in its cost and in all its depths at once, the cheapest first. It tries them all. */
  undominated(): Feeds[] {
    const slots = this.open.length;
    const parent = ints(slots).fill(-1, 0, 1);
    const all: Feeds[] = [];
    const chooseFrom = (to: number): void => {
      const feeds = to === slots && this.withParents(parent);
      if (feeds) all.push(feeds);
      for (let from = 0; to < slots && from < slots; from++) {
        parent[to] = from;
        if (this.costOf(from, to) < Infinity) chooseFrom(to + 1);
      }
    };
    chooseFrom(1);
    let front: Feeds[] = [];
    for (const feeds of all)
      if (!front.some((other) => dominates(other, feeds)))
        front = [...front.filter((other) => !dominates(feeds, other)), feeds];
    return front.sort((a, b) => a.cost - b.cost);
  }

  /** The trees in which one site has another parent, which is cheaper, or faster for its price. */
  *neighboursOf(feeds: Feeds): Generator<Feeds> {
    const slots = this.open.length;
    for (let to = 1; to < slots; to++) {
      for (let from = 0; from < slots; from++) {
        const isFaster = feeds.depth[from] + this.#delay[from * slots + to] < feeds.depth[to];
        if (!isFaster && this.costOf(from, to) >= this.costOf(feeds.parent[to], to)) continue;
        const other = this.withParents(feeds.parent.with(to, from));
        if (other) yield other;
      }
    }
  }
}

function dominates(a: Feeds, b: Feeds): boolean {
  return a.cost <= lenient(b.cost) && a.depth.every((depth, slot) => depth <= b.depth[slot]);
}
