import {
  Columns,
  FLOAT_ZERO,
  grownLength,
  NO_FLOATS,
  NO_INTS,
} from '../../network/graph/arrays.js';
import { NodeHeap } from '../../network/kernels/heap.js';
import { ENTRY } from '../../network/views/nearby.js';
import type { Random } from '../../random.js';
import { HEAP_STEPS } from '../budget.js';
import type { LiveTree } from './live-tree.js';

/** A piece is tried in the edges of its nearest few tree nodes, and of the first few children of each. */
const SPLICE_LINKS = 2;
const SPLICE_CHILDREN = 4;
/** Once some place is known, the search goes on for this many steps, and thrice those it took so far. */
const PATIENCE = 300;
/** Among nodes with this many links, a way through several relays is seldom the best. */
const MANY_LINKS = 8;

/** The prices by which a place for a piece is judged. An arc's weight, as `Nearby` has it, has the price 1. */
export interface Prices {
  /** For each unit of delay to the piece. */
  delayWeight: number;
  /** For each unit of delay past a deadline, and for passing one at all. */
  lateness: number;
  late: number;
  /** For a neighbour beyond a node's degree limit. */
  overload: number;
  /** For each unit by which the worst delay, or the diameter, passes `target`. */
  overshoot: number;
  target: number;
  /** The chance of overlooking a place, without which some trees could never be reached. */
  skipChance: number;
  /** Whether parents beyond a node's list of nearby ones are looked at, even if some place is known. */
  looksFar: boolean;
  /** Once some place is known, the search ends after this many idle relays that have many links. */
  maxRelays: number;
}

/**
 * Finds the best place in a tree for a loose piece: below a node, or spliced into an edge; either
 * directly or at the end of a path of idle relays.
 */
export class Placer {
  readonly prices: Prices = {
    delayWeight: FLOAT_ZERO,
    lateness: FLOAT_ZERO,
    late: FLOAT_ZERO,
    overload: FLOAT_ZERO,
    overshoot: FLOAT_ZERO,
    target: Infinity,
    skipChance: FLOAT_ZERO,
    looksFar: true,
    maxRelays: Infinity,
  };
  readonly #random: Random;
  #tree!: LiveTree;
  #open = new NodeHeap(0);
  /** For the piece's top and the idle relays around it: the price, delay, edges and next node of the way down to it. */
  #price = NO_FLOATS;
  #delay = NO_FLOATS;
  #hops = NO_INTS;
  #next = NO_INTS;
  /** For each of those relays: its price with the lateness that is certain. Infinite until it is queued, and −∞ once it is settled. */
  #key = NO_FLOATS;
  #touched = NO_INTS;
  /** For each node: the longest delay from its parent to what lies outside its own subtree. */
  #beyond = NO_FLOATS;
  #touchedCount = 0;
  /** The best place so far: `#via` hangs from `#above`, and takes over `#displaced` unless that is −1. */
  #best = Infinity;
  #via = -1;
  #above = -1;
  #displaced = -1;

  constructor(random: Random) {
    this.#random = random;
  }

  /** Works on this tree from now on. */
  use(tree: LiveTree): void {
    this.#tree = tree;
    const { size } = tree.goal.view;
    if (size <= this.#price.length) return;
    const length = grownLength(this.#price.length, size);
    const columns = new Columns(length, 4, 3);
    this.#open = new NodeHeap(length);
    this.#key = columns.floats(NO_FLOATS, Infinity);
    this.#price = columns.floats(NO_FLOATS);
    this.#delay = columns.floats(NO_FLOATS);
    this.#beyond = columns.floats(NO_FLOATS);
    this.#hops = columns.ints(NO_INTS);
    this.#next = columns.ints(NO_INTS);
    this.#touched = columns.ints(NO_INTS);
  }

  /** Hangs the piece with this top from the root's part, and says whether it found a way that costs less than `maxPrice`. */
  place(top: number, maxPrice = Infinity): boolean {
    const tree = this.#tree;
    const open = this.#open;
    if (tree.goal.minimize === 'diameter') this.#measureBeyond();
    this.#best = maxPrice;
    this.#via = -1;
    this.#price[top] = 0;
    this.#delay[top] = 0;
    this.#hops[top] = 0;
    this.#touched[0] = top;
    this.#touchedCount = 1;
    const startSteps = tree.steps;
    let maxSteps = Infinity;
    for (let via = top, relays = 0; ; via = open.pop()) {
      this.#key[via] = -Infinity;
      this.#lookAround(via, top);
      if (this.#via >= 0 && maxSteps === Infinity)
        maxSteps = tree.steps + PATIENCE + 3 * (tree.steps - startSteps);
      if (open.size === 0 || open.least >= this.#best || tree.steps > maxSteps) break;
      const isWellLinked = tree.goal.nearby.lengthOf(via) >= MANY_LINKS;
      if (isWellLinked && relays++ >= this.prices.maxRelays && this.#best < Infinity) break;
      tree.steps += HEAP_STEPS;
    }
    open.clear();
    for (let i = 0; i < this.#touchedCount; i++) this.#key[this.#touched[i]] = Infinity;
    if (this.#via < 0) return false;

    for (let v = this.#via; v !== top; v = this.#next[v]) tree.link(this.#next[v], v);
    if (this.#displaced >= 0) {
      tree.cut(this.#displaced);
      tree.link(this.#displaced, this.#via);
    }
    tree.link(this.#via, this.#above);
    return true;
  }

  /** Judges the places in which `via` takes one of its arcs in, the lightest first, until none can be better. */
  #lookAround(via: number, top: number): void {
    const tree = this.#tree;
    const { depth, degree } = tree;
    const { nearby, maxDegree, isTerminal } = tree.goal;
    const { delayWeight, overload, late } = this.prices;
    const base = this.#price[via];
    const due = tree.due[top] - this.#delay[via];
    let splices = maxDegree[via] - (via === top ? degree[via] : 1) >= 2 ? SPLICE_LINKS : 0;
    const first = nearby.list(via);
    const { entries, end } = nearby;
    let at = first;
    for (; at < end; at += ENTRY) {
      const weight = entries[at + 1];
      if (splices <= 0 && base + weight >= this.#best) break;
      const u = entries[at] | 0;
      const delay = entries[at + 2];
      const price = base + weight + delayWeight * delay;
      if (depth[u] < Infinity) {
        const fullPrice = degree[u] >= maxDegree[u] ? price + overload : price;
        const least = fullPrice + delayWeight * depth[u] + (depth[u] + delay > due ? late : 0);
        if (least < this.#best) this.#judge(fullPrice, top, via, u, delay, -1, 0);
        if (splices-- > 0) this.#spliceAround(top, via, u, weight, delay);
      } else if (degree[u] === 0 && !isTerminal[u] && price < this.#best && price < this.#key[u])
        this.#queueRelay(top, via, u, price, delay);
    }
    tree.steps += 10 + (((2 * (at - first)) / ENTRY) | 0);
    if (at === end && nearby.hasMore(via) && (this.prices.looksFar || this.#best === Infinity))
      this.#lookFar(via, top, entries[end - ENTRY + 1]);
  }

  /** Judges the arcs into `via` that weigh at least `lightest`, which its list of nearby nodes leaves out. */
  #lookFar(via: number, top: number, lightest: number): void {
    const tree = this.#tree;
    const { depth, degree } = tree;
    const { view, nearby, maxDegree, isTerminal } = tree.goal;
    const { delayWeight, overload } = this.prices;
    const { count, nodes, delay, cost } = view.arcsInto(via);
    const weights = nearby.isByDelay ? delay : cost;
    const base = this.#price[via];
    for (let i = 0; i < count; i++) {
      const u = nodes[i];
      const price = base + weights[i] + delayWeight * delay[i];
      if (price >= this.#best || weights[i] < lightest) continue;
      if (depth[u] < Infinity)
        this.#judge(
          degree[u] >= maxDegree[u] ? price + overload : price,
          top,
          via,
          u,
          delay[i],
          -1,
          0,
        );
      else if (degree[u] === 0 && !isTerminal[u] && price < this.#key[u])
        this.#queueRelay(top, via, u, price, delay[i]);
    }
    tree.steps += count;
  }

  /** Lets the way down to the piece begin at an idle relay, unless even the relay's fastest route rules that out. */
  #queueRelay(top: number, via: number, relay: number, price: number, delay: number): void {
    const { due, dueLevel, goal } = this.#tree;
    const { prices } = this;
    const down = this.#delay[via] + delay;
    const earliest = goal.fastest[relay] < Infinity ? goal.fastest[relay] : 0;
    const excess = earliest + down - due[top];
    let key = excess > 0 ? price + prices.late + prices.lateness * excess : price;
    if (goal.limitsHops && this.#hops[via] + 2 > dueLevel[top]) key += prices.late;
    const isUseless =
      goal.maxDegree[relay] < 2 || key + prices.delayWeight * earliest >= this.#best;
    if (isUseless || key >= this.#key[relay]) return;
    if (this.#key[relay] === Infinity) this.#touched[this.#touchedCount++] = relay;
    this.#key[relay] = key;
    this.#price[relay] = price;
    this.#delay[relay] = down;
    this.#hops[relay] = this.#hops[via] + 1;
    this.#next[relay] = via;
    this.#open.push(relay, key);
  }

  /** Judges `via` in the edges of the tree node `u`, from which it has an arc of this weight and delay. */
  #spliceAround(top: number, via: number, u: number, weight: number, delay: number): void {
    const tree = this.#tree;
    const { nextSibling } = tree;
    const { view, nearby } = tree.goal;
    const above = tree.parent[u];
    if (above >= 0 && view.read(above, via))
      this.#splice(top, via, above, nearby.isByDelay ? view.delay : view.cost, view.delay, u);
    let left = SPLICE_CHILDREN;
    for (let v = tree.firstChild[u]; v >= 0 && left > 0; v = nextSibling[v], left--)
      this.#splice(top, via, u, weight, delay, v);
    tree.steps += 8;
  }

  /** Judges `via` in the edge from `above` to `below`. Its arc from `above` has this weight and delay. */
  #splice(
    top: number,
    via: number,
    above: number,
    weight: number,
    up: number,
    below: number,
  ): void {
    const tree = this.#tree;
    const { view, nearby } = tree.goal;
    const saved = nearby.isByDelay ? tree.edgeDelay[below] : tree.edgeCost[below];
    const least = this.#price[via] + weight - saved;
    if (least >= this.#best || !view.read(via, below)) return;
    const down = view.delay;
    const price = least + (nearby.isByDelay ? down : view.cost);
    if (price >= this.#best) return;
    const detour = up + down - tree.edgeDelay[below];
    this.#judge(price + this.prices.delayWeight * (up + detour), top, via, above, up, below, down);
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
    if (below < 0 && goal.maxDegree[above] < 2 && above !== goal.root) return;
    const arrival = depth[above] + up;
    let total = price + prices.delayWeight * depth[above];
    if (goal.movePrice > 0) total += goal.movePrice * this.#moves(top, via, above, below);
    const excess = arrival + this.#delay[via] - due[top];
    if (excess > 0) total += prices.late + prices.lateness * excess;
    if (below >= 0) {
      const added = arrival + down - Math.max(due[below], depth[below]);
      if (added > 0) total += prices.late + prices.lateness * added;
    }
    if (goal.limitsHops) total += this.#hopPenalty(top, via, above, below);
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
    if (total >= this.#best || (prices.skipChance > 0 && this.#random.float() < prices.skipChance))
      return;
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
      let longest = Math.max(tree.goal.leafDelay[u], i > 0 ? beyond[u] + edgeDelay[u] : 0);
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
