import { Columns, grownLength, NO_FLOATS, NO_INTS } from '../../network/graph/arrays.js';
import { NodeHeap } from '../../network/kernels/heap.js';
import { ENTRY } from '../../network/views/nearby.js';
import type { Random } from '../../random.js';
import { HEAP_STEPS } from '../budget.js';
import type { LiveTree } from './live-tree.js';
import { PlacePricer } from './place-pricer.js';

/** A piece is tried in the edges of its nearest few tree nodes, and of the first few children of each. */
const SPLICE_LINKS = 2;
const SPLICE_CHILDREN = 4;
/** Once some place is known, the search goes on for this many steps, and thrice those it took so far. */
const PATIENCE = 300;
/** Among nodes with this many links, a way through several relays is seldom the best. */
const MANY_LINKS = 8;

/**
 * Finds the best place in a tree for a loose piece: below a node, or spliced into an edge; either
 * directly or at the end of a path of idle relays.
 */
export class Placer {
  readonly #pricer = new PlacePricer();
  readonly prices = this.#pricer.prices;
  readonly #random: Random;
  #tree!: LiveTree;
  #open = new NodeHeap(0);
  /** For the piece's top and the idle relays around it: the price and the next node of the way down to it. */
  #price = NO_FLOATS;
  #next = NO_INTS;
  /** For each of those relays: its price with the lateness that is certain. Infinite until it is queued, and −∞ once it is settled. */
  #key = NO_FLOATS;
  #touched = NO_INTS;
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
    const columns = new Columns(length, 2, 2);
    this.#open = new NodeHeap(length);
    this.#key = columns.floats(NO_FLOATS, Infinity);
    this.#price = columns.floats(NO_FLOATS);
    this.#pricer.grow(length);
    this.#next = columns.ints(NO_INTS);
    this.#touched = columns.ints(NO_INTS);
  }

  /** Hangs the piece with this top from the root's part, and says whether it found a way that costs less than `maxPrice`. */
  place(top: number, maxPrice = Infinity): boolean {
    const tree = this.#tree;
    const open = this.#open;
    if (tree.degree[top] >= tree.goal.maxDegree[top] && this.prices.overload === Infinity)
      return false;
    this.#pricer.begin(tree, top);
    this.#best = maxPrice;
    this.#via = -1;
    this.#price[top] = 0;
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
    const { nearby, maxDegree, isTerminal, senders } = tree.goal;
    const { delayWeight, overload, late } = this.prices;
    const base = this.#price[via];
    // Only if the root alone sends does a node's depth tell what the delays will cost.
    const due = senders ? Infinity : tree.due[top] - this.#pricer.delay[via];
    const depthWeight = senders ? 0 : delayWeight;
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
        const least = fullPrice + depthWeight * depth[u] + (depth[u] + delay > due ? late : 0);
        if (least < this.#best) this.#judge(fullPrice, via, u, delay, -1, 0);
        if (splices-- > 0) this.#spliceAround(via, u, weight, delay);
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
        this.#judge(degree[u] >= maxDegree[u] ? price + overload : price, via, u, delay[i], -1, 0);
      else if (degree[u] === 0 && !isTerminal[u] && price < this.#key[u])
        this.#queueRelay(top, via, u, price, delay[i]);
    }
    tree.steps += count;
  }

  /** Lets the way down to the piece begin at an idle relay, unless even the relay's fastest route rules that out. */
  #queueRelay(top: number, via: number, relay: number, arcPrice: number, delay: number): void {
    const { due, dueLevel, goal, sharing } = this.#tree;
    const { prices } = this;
    const pricer = this.#pricer;
    const price = sharing ? arcPrice + pricer.tollOfRelay(sharing, relay, via) : arcPrice;
    const earliest = goal.fastest[relay] < Infinity && !goal.senders ? goal.fastest[relay] : 0;
    const excess = earliest + pricer.delay[via] + delay - due[top];
    let key = excess > 0 ? price + prices.late + prices.lateness * excess : price;
    if (goal.limitsHops && pricer.hops[via] + 2 > dueLevel[top]) key += prices.late;
    const isUseless =
      goal.maxDegree[relay] < 2 || key + prices.delayWeight * earliest >= this.#best;
    if (isUseless || key >= this.#key[relay]) return;
    if (this.#key[relay] === Infinity) this.#touched[this.#touchedCount++] = relay;
    this.#key[relay] = key;
    this.#price[relay] = price;
    pricer.extendWay(relay, via, delay);
    this.#next[relay] = via;
    this.#open.push(relay, key);
  }

  /** Judges `via` in the edges of the tree node `u`, from which it has an arc of this weight and delay. */
  #spliceAround(via: number, u: number, weight: number, delay: number): void {
    const tree = this.#tree;
    const { nextSibling } = tree;
    const { view, nearby } = tree.goal;
    const above = tree.parent[u];
    if (above >= 0 && view.read(above, via))
      this.#splice(via, above, nearby.isByDelay ? view.delay : view.cost, view.delay, u);
    let left = SPLICE_CHILDREN;
    for (let v = tree.firstChild[u]; v >= 0 && left > 0; v = nextSibling[v], left--)
      this.#splice(via, u, weight, delay, v);
    tree.steps += 8;
  }

  /** Judges `via` in the edge from `above` to `below`. Its arc from `above` has this weight and delay. */
  #splice(via: number, above: number, weight: number, up: number, below: number): void {
    const tree = this.#tree;
    const { view, nearby } = tree.goal;
    const saved = nearby.isByDelay ? tree.edgeDelay[below] : tree.edgeCost[below];
    const least = this.#price[via] + weight - saved;
    if (least >= this.#best || !view.read(via, below)) return;
    const down = view.delay;
    const price = least + (nearby.isByDelay ? down : view.cost);
    if (price >= this.#best) return;
    const detour = up + down - tree.edgeDelay[below];
    this.#judge(price + this.prices.delayWeight * (up + detour), via, above, up, below, down);
  }

  /** Keeps a place if it is the best so far. `price` is that of its edges. */
  #judge(price: number, via: number, above: number, up: number, below: number, down: number): void {
    const { goal } = this.#tree;
    const { prices } = this;
    if (below < 0 && goal.maxDegree[above] < 2 && above !== goal.root) return;
    const total = this.#pricer.total(price, this.#best, via, above, below, up, down);
    if (total >= this.#best || (prices.skipChance > 0 && this.#random.float() < prices.skipChance))
      return;
    this.#best = total;
    this.#via = via;
    this.#above = above;
    this.#displaced = below;
  }
}
