import { Columns, FLOAT_ZERO, NO_FLOATS, NO_INTS } from '../../network/graph/arrays.js';
import type { LiveTree } from './live-tree.js';
import type { Pairs } from './pairs.js';
import type { Sharing } from './sharing.js';
import type { Way, WorstPaths } from './worst-paths.js';

/** The prices by which a place for a piece is judged. An arc's weight, as `Nearby` has it, has the price 1. */
export interface Prices {
  /** The price of each unit of delay to the piece. */
  delayWeight: number;
  /** The prices of each unit of delay past a deadline, and of passing one at all. */
  lateness: number;
  late: number;
  /** The price of a neighbour beyond a node's degree limit, or of a connection beyond those that it has left. */
  overload: number;
  /** The price of each unit by which the worst delay, or the diameter, passes `target`. */
  overshoot: number;
  target: number;
  /** The chance of overlooking a place, without which some trees could never be reached. */
  skipChance: number;
  /** Whether parents beyond a node's list of nearby ones are looked at, even if some place is known. */
  looksFar: boolean;
  /** Once some place is known, the search ends after this many idle relays that have many links. */
  maxRelays: number;
}

/** What these parts of a place's price count for against a budget. */
const STEPS = { pairs: 8, tolls: 4 } as const;

const newWay = (length = FLOAT_ZERO): Way => ({ out: length, back: length });
const ONE_HOP = newWay(1);

/**
 * Prices what a place for a piece means, beyond the weights of its edges. In a **place**, the node `via` hangs from
 * `above`, and takes over the child `below` of that node unless that is −1. `via` is the piece's top, or an idle relay
 * with a way down to it.
 */
export class PlacePricer {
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
  /** For each `via`: the delay and the edges of its way down to the piece. */
  delay = NO_FLOATS;
  hops = NO_INTS;
  /** For each `via`: the delay of the way back from the piece, and whether its first edge opens a connection. */
  #delayBack = NO_FLOATS;
  #opens = NO_INTS;
  #tree!: LiveTree;
  #top = -1;
  readonly #toTop = newWay();
  readonly #toAbove = newWay();
  readonly #toBelow = newWay();

  grow(length: number): void {
    const columns = new Columns(length, 2, 2);
    this.delay = columns.floats(NO_FLOATS);
    this.#delayBack = columns.floats(NO_FLOATS);
    this.hops = columns.ints(NO_INTS);
    this.#opens = columns.ints(NO_INTS);
  }

  /** Prices places for this piece from now on. */
  begin(tree: LiveTree, top: number): void {
    this.#tree = tree;
    this.#top = top;
    this.delay[top] = this.#delayBack[top] = this.hops[top] = this.#opens[top] = 0;
  }

  /** The toll for hanging `via` from an idle relay. */
  tollOfRelay(sharing: Sharing, relay: number, via: number): number {
    const toll = sharing.tolls.priceOf(relay, via);
    const fits =
      !sharing.tolls.opens ||
      (sharing.hasRoom(relay, 1) && sharing.hasRoom(via, 1 + this.#opens[via]));
    return fits ? toll : toll + this.prices.overload;
  }

  /** Lets an idle relay's way down lead through `via`, over an arc of this delay. `tollOfRelay` must just have priced it. */
  extendWay(relay: number, via: number, delay: number): void {
    const { pairs, sharing } = this.#tree;
    this.delay[relay] = this.delay[via] + delay;
    this.hops[relay] = this.hops[via] + 1;
    if (sharing) this.#opens[relay] = sharing.tolls.opens ? 1 : 0;
    if (pairs) this.#delayBack[relay] = this.#delayBack[via] + pairs.upDelayOf(via, relay, delay);
  }

  /** Adds to `price` what a place's delays, moves and tolls cost. It may stop once the sum is at `best`. */
  total(
    price: number,
    best: number,
    via: number,
    above: number,
    below: number,
    delayIn: number,
    delayOut: number,
  ): number {
    const { goal, pairs, sharing } = this.#tree;
    let total = price;
    if (goal.movePrice > 0) total += goal.movePrice * this.#moves(via, above, below);
    if (sharing) total += this.#tolls(sharing, via, above, below);
    if (!goal.senders) total += this.#fromRoot(via, above, below, delayIn, delayOut);
    if (!pairs || total >= best) return total;
    this.#toAbove.back = delayIn;
    this.#toBelow.out = delayOut;
    return total + this.#betweenPairs(pairs, via, above, below);
  }

  /** The price of the paths from the root. `delayIn` is that of the arc into `via`, and `delayOut` of its arc to `below`. */
  #fromRoot(via: number, above: number, below: number, delayIn: number, delayOut: number): number {
    const { depth, due, height, goal } = this.#tree;
    const { prices } = this;
    const top = this.#top;
    const arrival = depth[above] + delayIn;
    let total = prices.delayWeight * depth[above];
    const excess = arrival + this.delay[via] - due[top];
    if (excess > 0) total += prices.late + prices.lateness * excess;
    if (below >= 0) {
      const added = arrival + delayOut - Math.max(due[below], depth[below]);
      if (added > 0) total += prices.late + prices.lateness * added;
    }
    if (goal.limitsHops) total += this.#hopPenalty(via, above, below);
    if (goal.minimize !== 'delay') return total;
    const other = below >= 0 ? delayOut + height[below] : 0;
    return total + this.#overshoot(arrival + Math.max(this.delay[via] + height[top], other));
  }

  #hopPenalty(via: number, above: number, below: number): number {
    const { level, dueLevel, goal } = this.#tree;
    const { late, lateness } = this.prices;
    const excess = level[above] + 1 + this.hops[via] - dueLevel[this.#top];
    const penalty = excess > 0 ? late + lateness * goal.latenessPerHop * excess : 0;
    const pushesPast = below >= 0 && level[below] >= dueLevel[below];
    return pushesPast ? penalty + late + lateness * goal.latenessPerHop : penalty;
  }

  /** The price of the paths that would run between any two nodes through the place. */
  #betweenPairs(pairs: Pairs, via: number, above: number, below: number): number {
    const { goal } = this.#tree;
    const { prices } = this;
    const { span, lateness, extraHops } = pairs;
    const toTop = this.#toTop;
    const toAbove = this.#toAbove;
    const toBelow = this.#toBelow;
    toTop.out = this.delay[via];
    toTop.back = this.#delayBack[via];
    toAbove.out = pairs.upDelayOf(via, above, toAbove.back);
    if (below >= 0) toBelow.back = pairs.upDelayOf(below, via, toBelow.out);
    const isByCost = goal.minimize === 'cost';
    // The piece's senders pay for its new edge in the other direction.
    const senders = isByCost ? pairs.sendersBelow[this.#top] : 0;
    let total = senders > 0 ? (pairs.extraUpCostOf(via, above) * senders) / pairs.senderCount : 0;
    this.#tree.steps += STEPS.pairs;
    if (!isByCost) total += this.#overshoot(this.#worst(span, above, below, toAbove, toBelow));
    if (!lateness) return total;

    if (prices.delayWeight > 0)
      total += prices.delayWeight * Math.max(0, lateness.longestInto(above));
    total += this.#latePrice(this.#worst(lateness, above, below, toAbove, toBelow), 1);
    if (!extraHops) return total;
    toTop.out = toTop.back = this.hops[via];
    const excess = this.#worst(extraHops, above, below, ONE_HOP, ONE_HOP);
    return total + this.#latePrice(excess, goal.latenessPerHop);
  }

  #worst(paths: WorstPaths, above: number, below: number, toAbove: Way, toBelow: Way): number {
    return below < 0
      ? paths.worstIfHung(this.#top, above, this.#toTop, toAbove)
      : paths.worstIfSpliced(this.#top, below, this.#toTop, toAbove, toBelow);
  }

  #latePrice(excess: number, scale: number): number {
    return excess > 0 ? this.prices.late + this.prices.lateness * scale * excess : 0;
  }

  #overshoot(span: number): number {
    const { overshoot, target } = this.prices;
    return span > target ? overshoot * (span - target) : 0;
  }

  #tolls(sharing: Sharing, via: number, above: number, below: number): number {
    const { tolls } = sharing;
    this.#tree.steps += STEPS.tolls;
    let toll = tolls.priceOf(above, via);
    const opensAbove = +tolls.opens;
    let opensBelow = 0;
    let closed = 0;
    if (below >= 0) {
      toll += tolls.priceOf(via, below) - sharing.edgeToll[below];
      opensBelow = +tolls.opens;
      closed = sharing.edgeOpens[below];
    }
    const fits =
      opensAbove + opensBelow === 0 ||
      (sharing.hasRoom(via, this.#opens[via] + opensAbove + opensBelow) &&
        (opensAbove <= closed || sharing.hasRoom(above, 1)) &&
        (opensBelow <= closed || sharing.hasRoom(below, 1)));
    return fits ? toll : toll + this.prices.overload;
  }

  /** How many more nodes a place takes from the parents that they had before a repair. */
  #moves(via: number, above: number, below: number): number {
    const tree = this.#tree;
    const displaced = below < 0 ? 0 : +tree.wouldMove(below, via) - +tree.wouldMove(below, above);
    return +tree.wouldMove(this.#top, via === this.#top ? above : -1) + displaced;
  }
}
