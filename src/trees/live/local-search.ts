import { FLOAT_ZERO } from '../../network/graph/arrays.js';
import { ratioOf } from '../../network/kernels/tolerance.js';
import type { Random } from '../../random.js';
import type { LiveTree } from './live-tree.js';
import { trimBottom } from './pieces.js';
import { Placer } from './placer.js';
import type { Score } from './ranking.js';
import { type Extent, Ruin } from './ruin.js';
import { scoreOf, surchargeOf } from './score.js';

// Temperatures and penalties are in units of one member's share of the tree.
/** What breaking a bound adds to a tree's energy. */
const PENALTY = { overload: 8, late: 0.2, lateness: 1.2 } as const;
/** What breaking a bound adds to the price of a place. */
const PRICE = {
  overload: 15,
  late: 0.3,
  lateness: 2,
  overshoot: 5,
  overshootBesideEdges: 0.7,
} as const;
/** What a late place costs where bounds must hold. */
const STRICT_LATE_PRICE = 100;
/** Penalties are scaled by a pressure that rises while a bound is broken, and falls while none is. */
const PRESSURE = { least: 0.12, most: 50, change: 1.06 } as const;
/** Some moves also pay for delay, which makes room below the bound for later ones. */
const DELAY_WEIGHT = { chance: 0.2, perPressure: 0.4, most: 2 } as const;
/** In this share of the moves, this share of the places is overlooked. */
const SKIP = { moves: 0.07, places: 0.35 } as const;
/** While the bounds hold, this share of the moves is made at the dearest of a few edges. */
const DEAR_EDGE = { chance: 0.7, draws: 3 } as const;
/** When the worst delay or the diameter is minimised, this much of the cost counts as well. */
const COST_SHARE = 0.02;

/** With senders, a move is expected to gain at most what this many edges cost more in one direction than in the other. */
const ASYMMETRIC_EDGES = 4;

/** What every move counts for, beside the nodes and the links that it looks at. */
const STEPS_PER_MOVE = 10;
/** The good trees of a small group lie far apart, so it takes wider ruins to get from one to another. */
const RUIN = {
  small: { mostCuts: 4, relayChance: 0.2 },
  large: { mostCuts: 3, relayChance: 0.2 },
} as const;
const SMALL_GROUP = 16;
/** The idle relays that a placement tries once it knows some place: in a quick move, and in any other that has no bound to mend. */
const MAX_RELAYS = { quick: 1, other: 3 } as const;

/**
 * Ruin and recreate: a move cuts a few pieces loose, and gives each its best place. Builds and repairs differ only in
 * which moves they make and keep. It owns the scratch memory, and works on one tree at a time.
 */
export class LocalSearch {
  readonly placer: Placer;
  readonly ruin: Ruin;
  readonly random: Random;
  /** One member's share of the tree's weight, and the weight of a unit of delay. */
  unit = FLOAT_ZERO;
  rate = FLOAT_ZERO;
  pressure = FLOAT_ZERO;
  #tree!: LiveTree;
  #costWeight = FLOAT_ZERO;
  /** The journal's length and the tree's cost before the last move. */
  #mark = 0;
  #costBefore = FLOAT_ZERO;
  /** By how much the edges' costs from parent to child may pass a move's ceiling, since senders also pay the other way. */
  #costMargin = FLOAT_ZERO;

  constructor(random: Random) {
    this.random = random;
    this.placer = new Placer(random);
    this.ruin = new Ruin(random);
  }

  /** Works on this tree from now on, and takes the scale of all prices from it as it stands. */
  use(tree: LiveTree): void {
    const { totalDelay, cost, goal } = tree;
    this.#tree = tree;
    this.placer.use(tree);
    this.ruin.use(tree);
    const delayShare = totalDelay / goal.members.length || 1;
    this.unit = goal.nearby.isByDelay ? delayShare : cost / goal.members.length || 1;
    this.rate = ratioOf(this.unit, delayShare);
    this.#costWeight =
      goal.minimize !== 'cost' && cost > 0 ? ratioOf(COST_SHARE * totalDelay, cost) : 0;
    this.pressure = 1;
  }

  /** What a search minimises: the objective, with penalties for the bounds that are broken. */
  energy({ overload, late, lateness, objective, cost }: Score): number {
    const { pressure } = this;
    // Under lasting pressure some bound cannot be met, and what ranks first must weigh most.
    const rank = Math.max(1, pressure);
    const counted = rank * (rank * PENALTY.overload * overload + PENALTY.late * late);
    const penalty = this.unit * counted + this.rate * PENALTY.lateness * lateness;
    return objective + this.#costWeight * cost + pressure * penalty;
  }

  /** The most energy that the next tree may have, by the Metropolis rule. */
  ceiling(current: Score, temperature: number): number {
    // Penalties under pressure would otherwise freeze the search.
    const scale = this.unit * Math.sqrt(Math.max(1, this.pressure));
    return this.energy(current) - scale * temperature * Math.log(1 - this.random.float());
  }

  /** Draws the prices for one move, or the same pieces would always go back to the same places. `target` is the objective to beat. */
  drawPrices(isBroken: boolean, target: number): void {
    const { random, unit, rate } = this;
    const { prices } = this.placer;
    const pressure = isBroken
      ? Math.min(PRESSURE.most, this.pressure * PRESSURE.change)
      : Math.max(PRESSURE.least, this.pressure / PRESSURE.change);
    this.pressure = pressure;
    prices.overload = pressure * PRICE.overload * unit;
    const strictness = pressure * this.#powerOfTwo(-2, 2);
    prices.late = strictness * PRICE.late * unit;
    prices.lateness = strictness * PRICE.lateness * rate;
    const most = Math.min(DELAY_WEIGHT.most, DELAY_WEIGHT.perPressure * pressure) * rate;
    const share = random.float() < DELAY_WEIGHT.chance ? random.float() : 0;
    prices.delayWeight = most * share * share;
    prices.skipChance = random.float() < SKIP.moves ? SKIP.places : 0;
    prices.looksFar = true;
    prices.maxRelays = isBroken ? Infinity : MAX_RELAYS.other;
    if (this.#tree.goal.minimize === 'cost') return;
    const { delayShare } = this.#tree.goal;
    prices.overshoot =
      delayShare > 0
        ? (this.#powerOfTwo(-1, 1) * PRICE.overshootBesideEdges) / delayShare
        : PRICE.overshoot * this.#powerOfTwo(-1.5, 4.5);
    prices.target = this.#worstDelayIn(target) * (1 - 0.03 * random.float());
  }

  /** Changes the prices so that no place passes a degree limit, and one is late only if all are. */
  holdBounds(): void {
    const { prices } = this.placer;
    prices.overload = Infinity;
    prices.late = STRICT_LATE_PRICE * this.unit;
  }

  /** Sets prices that hold the bounds, and leave nothing to chance. */
  setGreedyPrices(target: number): void {
    const { prices } = this.placer;
    this.holdBounds();
    prices.lateness = PRICE.lateness * this.rate;
    prices.delayWeight = prices.skipChance = 0;
    const { delayShare } = this.#tree.goal;
    prices.overshoot = delayShare > 0 ? PRICE.overshootBesideEdges / delayShare : PRICE.overshoot;
    prices.looksFar = true;
    prices.maxRelays = MAX_RELAYS.other;
    prices.target = this.#worstDelayIn(target);
  }

  /** The part of an objective that is the worst delay, if the tree's tolls and edges stay as they are. */
  #worstDelayIn(objective: number): number {
    const tree = this.#tree;
    return tree.sharing ? objective - surchargeOf(tree) : objective;
  }

  /** Draws the prices for a move that holds the bounds and looks only nearby, to lower the cost. */
  drawQuickPrices(): void {
    const { prices } = this.placer;
    this.setGreedyPrices(Infinity);
    const share = this.random.float() < DELAY_WEIGHT.chance ? this.random.float() : 0;
    prices.delayWeight = DELAY_WEIGHT.perPressure * this.rate * share * share;
    prices.looksFar = false;
    prices.maxRelays = MAX_RELAYS.quick;
  }

  /** A node for the next move of an annealing that stands at `current`. */
  pickCentre({ overload, lateness }: Score): number {
    const seeksSavings = overload + lateness === 0 && this.#tree.goal.minimize === 'cost';
    return seeksSavings && this.random.float() < DEAR_EDGE.chance
      ? this.ruin.pickDearEdge(DEAR_EDGE.draws)
      : this.ruin.pickCentre();
  }

  /** Ruins the tree around a node and recreates it. Gives up, and leaves it in pieces, once its cost is past `ceiling`. */
  move(centre: number, ceiling: number, extent?: Extent): Score | undefined {
    this.#begin();
    const usual = this.#tree.goal.members.length <= SMALL_GROUP ? RUIN.small : RUIN.large;
    const pieces = this.ruin.around(centre, extent ?? usual);
    this.#shuffle(pieces);
    return this.#recreate(pieces, ceiling);
  }

  /** A move that takes one node, with all below it, to its best place. */
  relocate(node: number): Score | undefined {
    const tree = this.#tree;
    const above = tree.parent[node];
    this.#begin();
    tree.cut(node);
    trimBottom(tree, above);
    return this.#recreate([node], Infinity);
  }

  /** Takes back the last move. */
  undo(): void {
    const tree = this.#tree;
    tree.journal.rollBack(this.#mark);
    // Adding and subtracting the same costs would leave rounding errors behind.
    tree.cost = this.#costBefore;
  }

  #begin(): void {
    this.#mark = this.#tree.journal.length;
    this.#costBefore = this.#tree.cost;
    this.#tree.steps += STEPS_PER_MOVE;
    const { pairs, goal } = this.#tree;
    this.#costMargin = pairs
      ? (ASYMMETRIC_EDGES * pairs.asymmetry) / goal.members.length - pairs.extraCost
      : 0;
  }

  #recreate(pieces: number[], ceiling: number): Score | undefined {
    const tree = this.#tree;
    const maxCost = tree.goal.minimize === 'cost' ? ceiling + this.#costMargin : Infinity;
    const isPriceCost = this.placer.prices.delayWeight === 0;
    // A piece that has no way to the tree yet waits for the others.
    for (let i = 0, stuck = 0; i < pieces.length; i++) {
      if (
        tree.depth[pieces[i]] < Infinity ||
        this.placer.place(pieces[i], isPriceCost ? maxCost - tree.cost - tree.toll : Infinity)
      )
        stuck = 0;
      else if (++stuck >= pieces.push(pieces[i]) - i - 1) return undefined;
      if (tree.cost + tree.toll > maxCost) return undefined;
    }
    for (let i = 0; i < pieces.length; i++) trimBottom(tree, pieces[i]);
    return scoreOf(tree);
  }

  /** Orders the pieces at random; or those nearest to the root first, or the most urgent. */
  #shuffle(pieces: number[]): void {
    const { height, goal } = this.#tree;
    const { fastest } = goal;
    const choice = this.random.float();
    if (choice < 0.6) this.random.shuffle(pieces);
    else if (choice < 0.8) pieces.sort((a, b) => fastest[a] - fastest[b]);
    else pieces.sort((a, b) => fastest[b] + height[b] - fastest[a] - height[a]);
  }

  /** Two to a power that is drawn evenly from a range. */
  #powerOfTwo(least: number, most: number): number {
    return Math.exp(Math.LN2 * (least + (most - least) * this.random.float()));
  }
}
