import { floats, ints } from '../../network/graph/arrays.js';
import type { Arcs } from '../../network/graph/graph.js';
import { NodeHeap } from '../../network/kernels/heap.js';
import { type Nearby, nearby } from '../../network/views/nearby.js';
import type { Random } from '../../random.js';
import { HEAP_STEPS } from '../budget.js';
import type { LiveTree } from './live-tree.js';

/** A piece is tried in the edges of its nearest few tree nodes, and of the first few children of each. */
const SPLICE_LINKS = 3;
const SPLICE_CHILDREN = 4;
/** Once some place is known, the search goes on for this many steps, and thrice those it took so far. */
const PATIENCE = 300;

/** The prices by which a place for a piece is judged. Cost has the price 1. */
export interface Prices {
  /** For each unit of delay to the piece. */
  haste: number;
  /** For each unit of delay past a deadline, and for passing one at all. */
  lateness: number;
  late: number;
  /** For a neighbour beyond a node's capacity. */
  overload: number;
  /** For each unit by which the worst delay, or the diameter, passes `target`. */
  overshoot: number;
  target: number;
  /** The chance of overlooking a place, without which some trees could never be reached. */
  blink: number;
}

/**
 * Finds the best place in a tree for a loose piece: below a node, or spliced into an edge; either
 * directly or at the end of a path of idle relays.
 */
export class Placer {
  readonly prices: Prices = {
    haste: 0,
    lateness: 0,
    late: 0,
    overload: 0,
    overshoot: 0,
    target: Infinity,
    blink: 0,
  };
  /** Each node's links, those by which it is cheapest to enter first. */
  readonly nearby: Nearby;
  /** By arc: what it takes to come in over it, and to go out. Where cost is not minimised, the delay stands for it. */
  readonly #inward: Pick<Arcs, 'delay' | 'cost'>;
  readonly #outward: Pick<Arcs, 'delay' | 'cost'>;
  readonly #tree: LiveTree;
  readonly #random: Random;
  readonly #open: NodeHeap;
  /** For the piece's top and the idle relays around it: the price, delay, edges and next node of the way down to it. */
  readonly #price: Float64Array;
  readonly #delay: Float64Array;
  readonly #hops: Int32Array;
  readonly #next: Int32Array;
  readonly #touched: Int32Array;
  /** For each node: the longest delay from its parent to what lies outside its own subtree. */
  readonly #beyond: Float64Array;
  #touchedCount = 0;
  /** The best place so far: `#via` hangs from `#above`, and takes over `#displaced` unless that is −1. */
  #best = Infinity;
  #via = -1;
  #above = -1;
  #displaced = -1;

  constructor(tree: LiveTree, random: Random) {
    const { graph, minimize } = tree.goal;
    const { reversed } = graph;
    this.#inward = {
      delay: reversed.delay,
      cost: minimize === 'cost' ? reversed.cost : reversed.delay,
    };
    this.#outward = { delay: graph.delay, cost: minimize === 'cost' ? graph.cost : graph.delay };
    this.nearby = nearby(reversed, this.#inward.cost);
    this.#tree = tree;
    this.#random = random;
    this.#open = new NodeHeap(graph.size);
    this.#price = floats(graph.size).fill(Infinity);
    this.#delay = floats(graph.size);
    this.#hops = ints(graph.size);
    this.#next = ints(graph.size);
    this.#touched = ints(graph.size);
    this.#beyond = floats(graph.size);
  }

  /** Hangs the piece with this top from the root's part, and says whether it found a way. */
  place(top: number): boolean {
    const tree = this.#tree;
    const open = this.#open;
    if (tree.goal.minimize === 'diameter') this.#measureBeyond();
    this.#best = Infinity;
    this.#via = -1;
    this.#price[top] = 0;
    this.#delay[top] = 0;
    this.#hops[top] = 0;
    this.#touched[0] = top;
    this.#touchedCount = 1;
    const startSteps = tree.steps;
    let maxSteps = Infinity;
    for (let via = top; ; via = open.pop()) {
      this.#lookAround(via, top);
      if (this.#via >= 0 && maxSteps === Infinity)
        maxSteps = tree.steps + PATIENCE + 3 * (tree.steps - startSteps);
      if (open.size === 0 || open.least >= this.#best || tree.steps > maxSteps) break;
      tree.steps += HEAP_STEPS;
    }
    open.clear();
    for (let i = 0; i < this.#touchedCount; i++) this.#price[this.#touched[i]] = Infinity;
    if (this.#via < 0) return false;

    for (let v = this.#via; v !== top; v = this.#next[v]) tree.link(this.#next[v], v);
    if (this.#displaced >= 0) {
      tree.cut(this.#displaced);
      tree.link(this.#displaced, this.#via);
    }
    tree.link(this.#via, this.#above);
    return true;
  }

  #lookAround(via: number, top: number): void {
    const tree = this.#tree;
    const { depth, degree, parent, firstChild, nextSibling } = tree;
    const { graph, capacity, isTerminal } = tree.goal;
    const { to } = graph;
    const { cost: costs, delay: delays } = this.#inward;
    const { arcs } = this.nearby;
    const { haste } = this.prices;
    const base = this.#price[via];
    const down = this.#delay[via];
    const first = graph.start[via];
    const end = this.nearby.end(via);
    const canSplice = capacity[via] - (via === top ? degree[via] : 1) >= 2;
    let splices = canSplice ? SPLICE_LINKS : 0;
    let i = first;
    for (; i < end; i++) {
      const arc = arcs[i];
      const u = to[arc];
      const price = base + costs[arc] + haste * delays[arc];
      if (splices <= 0 && base + costs[arc] >= this.#best) break;
      if (depth[u] < Infinity) {
        if (price + haste * depth[u] < this.#best) {
          const full = degree[u] >= capacity[u] ? this.prices.overload : 0;
          if (capacity[u] > 1 || parent[u] < 0)
            this.#judge(price + full, top, via, u, delays[arc], -1, 0);
        }
        if (splices-- <= 0) continue;
        const above = parent[u];
        const other = above < 0 ? -1 : graph.arc(via, above);
        if (other >= 0) this.#splice(top, via, above, other, u, arc);
        for (
          let v = firstChild[u], left = SPLICE_CHILDREN;
          v >= 0 && left > 0;
          v = nextSibling[v], left--
        ) {
          const toChild = graph.arc(via, v);
          if (toChild >= 0) this.#splice(top, via, u, arc, v, toChild);
        }
        tree.steps += 8;
      } else if (
        price < this.#best &&
        price < this.#price[u] &&
        degree[u] === 0 &&
        !isTerminal[u] &&
        capacity[u] > 1
      ) {
        if (this.#price[u] === Infinity) this.#touched[this.#touchedCount++] = u;
        this.#price[u] = price;
        this.#delay[u] = down + delays[arc];
        this.#hops[u] = this.#hops[via] + 1;
        this.#next[u] = via;
        this.#open.push(u, price);
      }
    }
    tree.steps += 10 + 2 * (i - first);
  }

  /** Judges `via` in the edge from `above` to `below`, to which it has the arcs `up` and `down`. */
  #splice(top: number, via: number, above: number, up: number, below: number, down: number): void {
    const tree = this.#tree;
    const inward = this.#inward;
    const outward = this.#outward;
    const old = outward.cost === outward.delay ? tree.edgeDelay[below] : tree.edgeCost[below];
    const price = this.#price[via] + inward.cost[up] + outward.cost[down] - old;
    if (price >= this.#best) return;
    const detour = inward.delay[up] + outward.delay[down] - tree.edgeDelay[below];
    const haste = this.prices.haste * (inward.delay[up] + detour);
    this.#judge(price + haste, top, via, above, inward.delay[up], below, outward.delay[down]);
  }

  /** Adds what the delays cost to the price of a place, and keeps the place if it is the best so far. */
  #judge(
    price: number,
    top: number,
    via: number,
    above: number,
    up: number,
    below: number,
    down: number,
  ): void {
    const { depth, due, height, edgeDelay, goal } = this.#tree;
    const { prices } = this;
    const arrival = depth[above] + up;
    let total = price + prices.haste * depth[above];
    if (goal.movePrice > 0) total += goal.movePrice * this.#moves(top, via, above, below);
    const excess = arrival + this.#delay[via] - due[top];
    if (excess > 0) total += prices.late + prices.lateness * excess;
    if (below >= 0) {
      const added = arrival + down - Math.max(due[below], depth[below]);
      if (added > 0) total += prices.late + prices.lateness * added;
    }
    if (goal.hopLimit) total += this.#hopPenalty(top, via, above, below);
    if (goal.minimize !== 'cost') {
      const own = this.#delay[via] + height[top];
      const other = below >= 0 ? down + height[below] : 0;
      let span = arrival + Math.max(own, other);
      if (goal.minimize === 'diameter') {
        const far =
          below >= 0
            ? this.#beyond[below]
            : Math.max(
                height[above],
                above === goal.root ? 0 : this.#beyond[above] + edgeDelay[above],
              );
        span = Math.max(far + up + Math.max(own, other), own + other);
      }
      if (span > prices.target) total += prices.overshoot * (span - prices.target);
    }
    if (total >= this.#best || (prices.blink > 0 && this.#random.float() < prices.blink)) return;
    this.#best = total;
    this.#via = via;
    this.#above = above;
    this.#displaced = below;
  }

  #hopPenalty(top: number, via: number, above: number, below: number): number {
    const { level, dueLevel, goal } = this.#tree;
    const { late, lateness } = this.prices;
    const excess = level[above] + 1 + this.#hops[via] - dueLevel[top];
    const penalty = excess > 0 ? late + lateness * goal.latenessPerHop * excess : 0;
    const pushesPast = below >= 0 && level[below] >= dueLevel[below];
    return pushesPast ? penalty + late + lateness * goal.latenessPerHop : penalty;
  }

  /** How many more nodes a place takes from the parents that they had before a repair. */
  #moves(top: number, via: number, above: number, below: number): number {
    const tree = this.#tree;
    const displaced = below < 0 ? 0 : +tree.wouldMove(below, via) - +tree.wouldMove(below, above);
    return +tree.wouldMove(top, via === top ? above : -1) + displaced;
  }

  #measureBeyond(): void {
    const tree = this.#tree;
    const { height, edgeDelay, firstChild, nextSibling } = tree;
    const beyond = this.#beyond;
    const nodes = tree.subtree(tree.goal.root);
    for (let i = 0; i < nodes.length; i++) {
      const u = nodes[i];
      let longest = i > 0 ? beyond[u] + edgeDelay[u] : 0;
      let second = 0;
      for (let v = firstChild[u]; v >= 0; v = nextSibling[v]) {
        const reach = height[v] + edgeDelay[v];
        second = Math.max(second, Math.min(longest, reach));
        longest = Math.max(longest, reach);
      }
      for (let v = firstChild[u]; v >= 0; v = nextSibling[v]) {
        beyond[v] = height[v] + edgeDelay[v] === longest ? second : longest;
      }
    }
    tree.steps += 4 * nodes.length;
  }
}
