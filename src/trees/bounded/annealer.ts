import { lenient } from '../../network/kernels/tolerance.js';
import { Random } from '../../random.js';
import { type Goal, isBetter, isEqualButForDelay, type Score } from '../live/goal.js';
import { LiveTree } from '../live/live-tree.js';
import { Placer } from '../live/placer.js';
import { Ruin } from '../live/ruin.js';
import type { Parents } from '../problem/problem.js';

// Temperatures and penalties are in units of one member's share of the tree.
const FIRST_HEAT = 0.2;
const LAST_HEAT = 0.02;
/** A tree that is only being touched up gets this share of the heat. */
const POLISH_WARMTH = 0.1;
/** Among trees of equal cost, a move typically may add this share of the delay at first. */
const HASTEN_HEAT = 0.03;
/** What breaking a bound adds to a tree's energy, and to the price of a place. */
const PENALTY = { overload: 8, late: 0.2, lateness: 1.2 } as const;
const PRICE = { overload: 15, late: 0.3, lateness: 2, overshoot: 5 } as const;
/** Penalties are scaled by a pressure that rises while a bound is broken, and falls while none is. */
const PRESSURE = { least: 0.12, most: 50, change: 1.06 } as const;
/** Some moves also pay for delay, which makes room below the bound for later ones. */
const HASTE = { chance: 0.3, perPressure: 0.4, most: 2 } as const;
/** In this share of the moves, this share of the places is overlooked. */
const BLINK = { moves: 0.15, places: 0.35 } as const;
/** When the worst delay or the diameter is minimised, this much of the cost counts as well. */
const COST_SHARE = 0.02;

/** One cooling takes this many steps for each member; past the cap, it is shorter and starts cooler. */
const STEPS_PER_MEMBER = 16_000;
const CAP = { steps: 3_000_000, perMember: 200 } as const;
/** Small groups have few good trees that lie far apart, so they get up to this factor more. */
const SMALL = { members: 28, factor: 4 } as const;
/** And this factor more if they have prices: a cheap link is then often a slow one, and good trees are rarer still. */
const PRICED_FACTOR = 2.2;
/** Each relay on offer adds steps, the more the more links nodes have. */
const RELAY_STEPS = { each: 500, perLink: 20, most: 5500 } as const;
/** While a bound that might be met is not, the search goes on up to this many times as long. */
const OVERTIME = 4;

/**
 * Simulated annealing over ruin and repair: cut a few pieces loose, give each its best place, and keep
 * the result if it is not much worse. It may pass through trees that break a bound, at a penalty.
 */
export class Annealer {
  readonly tree: LiveTree;
  readonly #placer: Placer;
  readonly #ruin: Ruin;
  readonly #random: Random;
  #best: { readonly parents: Parents; readonly score: Score } | undefined;
  /** One member's share of the tree's weight, and the weight of a unit of delay. */
  #unit = 1;
  #rate = 1;
  #costWeight = 0;
  #pressure = 1;

  constructor(goal: Goal, seed: number) {
    this.tree = new LiveTree(goal);
    this.#random = new Random(seed);
    this.#placer = new Placer(this.tree, this.#random);
    this.#ruin = new Ruin(this.tree, this.#placer.nearby, this.#random);
  }

  /** The best tree that was offered or found. */
  get best(): { readonly parents: Parents; readonly score: Score } {
    return this.#best as { parents: Parents; score: Score };
  }

  /** Takes note of a tree that was found elsewhere. */
  offer(parents: Parents): Score {
    const score = this.tree.load(parents).score();
    this.#note(score);
    return score;
  }

  /** Cools `effort` times, from the most promising of `starts`. The first of them sets the scale. `shares` scale the usual schedule. */
  run(starts: readonly Parents[], effort: number, shares = { warmth: 1, length: 1 }): void {
    const { tree } = this;
    tree.load(starts[0]);
    this.#calibrate();
    const energies = starts.map((parents) => this.#energy(this.offer(parents)));
    tree.load(starts[energies.indexOf(Math.min(...energies))]);

    const schedule = this.#schedule();
    const cooling = shares.length * schedule.cooling;
    const steps = (): number => cooling * effort * (this.#meetsWhatItCan ? 1 : OVERTIME);
    this.#cool(cooling, shares.warmth * schedule.warmth, steps, []);
  }

  /** Searches from `start` only until the degrees hold, and returns the best tree. */
  relieve(start: Parents): Parents {
    this.offer(start);
    this.#calibrate();
    const { cooling, warmth } = this.#schedule();
    this.#cool(cooling, warmth, () => (this.best.score.overload > 0 ? OVERTIME * cooling : 0), []);
    return this.best.parents;
  }

  /**
   * Goes on from the tree as it stands, first around `centres`, for `steps`; or, while a bound that
   * might be met is not, for up to `mostSteps`.
   */
  polish(centres: readonly number[], steps: number, mostSteps: number): void {
    this.#calibrate();
    this.#note(this.tree.score());
    this.#cool(mostSteps, POLISH_WARMTH, () => (this.#meetsWhatItCan ? steps : mostSteps), centres);
  }

  /** Goes on from the best tree for `steps`, through trees that are equal to it in all but delay, to make that less. */
  hasten(steps: number): void {
    const { tree } = this;
    const { members } = tree.goal;
    // The mean delay shows the way where a move leaves the worst as it is.
    const energy = ({ delay }: Score): number =>
      delay + members.reduce((sum, v) => sum + tree.depth[v], 0) / members.length;
    let current = energy(tree.load(this.best.parents).score());
    const firstHeat = HASTEN_HEAT * current;
    this.#calibrate();
    tree.save();
    for (tree.steps = 0; tree.steps < steps; tree.steps += members.length) {
      this.#setPrices(false, Infinity);
      // Delay decides only between places of the same cost.
      Object.assign(this.#placer.prices, {
        haste: 1e-9 * this.#rate,
        overload: Infinity,
        late: 100 * this.#unit,
      });
      const { score: best } = this.best;
      const score = this.#move(this.#ruin.pickCentre(), lenient(best.objective));
      const isTie = score !== undefined && isEqualButForDelay(score, best);
      if (isTie) this.#note(score);
      const ceiling =
        current - firstHeat * (1 - tree.steps / steps) * Math.log(1 - this.#random.float());
      if (isTie && energy(score) <= ceiling) {
        current = energy(score);
        tree.save();
      } else tree.restore();
    }
  }

  /**
   * Gives the loose pieces their best places within the capacities, taking apart those that have none
   * as a whole. Returns the members that are left over.
   */
  attachLoose(): number[] {
    const { tree } = this;
    this.#calibrate();
    this.#setPrices(false, Infinity);
    Object.assign(this.#placer.prices, {
      overload: Infinity,
      late: 100 * this.#unit,
      haste: 0,
      blink: 0,
    });
    for (let pieces = tree.looseTops(); ; ) {
      const tops = pieces.map((top) => tree.trimTop(top)).filter((top) => top >= 0);
      // Those that bring room go first.
      tops.sort((a, b) => +(tree.goal.capacity[b] > 1) - +(tree.goal.capacity[a] > 1));
      pieces = tops.filter(
        (top) => tree.degree[top] >= tree.goal.capacity[top] || !this.#placer.place(top),
      );
      if (pieces.length < tops.length) continue;
      const whole = pieces.filter((top) => tree.firstChild[top] >= 0);
      if (whole.length === 0) return pieces;
      for (const top of whole) tree.dissolve(top, pieces);
    }
  }

  #schedule(): { cooling: number; warmth: number } {
    const { graph, members, minimize } = this.tree.goal;
    const wanted =
      STEPS_PER_MEMBER *
      Math.max(members.length, Math.min(SMALL.members, SMALL.factor * members.length));
    const granted = Math.min(wanted, CAP.steps + CAP.perMember * members.length);
    const length =
      minimize === 'cost' && graph.cost !== graph.delay && members.length < SMALL.members
        ? PRICED_FACTOR
        : 1;
    const { each, perLink, most } = RELAY_STEPS;
    const perRelay = Math.min(most, each + (perLink * graph.to.length) / graph.size);
    return {
      cooling: length * granted + perRelay * (graph.size - members.length),
      warmth: (granted / wanted) * (minimize === 'cost' ? 1 : 0.3),
    };
  }

  /** One cooling takes `cooling` steps; then the next begins, until `steps()` are spent. */
  #cool(cooling: number, warmth: number, steps: () => number, centres: readonly number[]): void {
    const { tree } = this;
    let current = tree.score();
    tree.save();
    tree.steps = 0;
    for (let move = 0; tree.steps < steps(); move++) {
      const phase = (tree.steps % cooling) / cooling;
      // Penalties under pressure would otherwise freeze the search.
      const scale = warmth * this.#unit * Math.sqrt(Math.max(1, this.#pressure));
      const heat = scale * FIRST_HEAT * (LAST_HEAT / FIRST_HEAT) ** phase;
      this.#setPrices(current.overload > 0 || current.lateness > 0, this.best.score.objective);
      const ceiling = this.#energy(current) - heat * Math.log(1 - this.#random.float());
      const score = this.#move(
        move < centres.length ? centres[move] : this.#ruin.pickCentre(),
        ceiling,
      );
      if (score) this.#note(score);
      if (score && this.#energy(score) <= ceiling) {
        current = score;
        tree.save();
      } else tree.restore();
    }
  }

  get #meetsWhatItCan(): boolean {
    const { overload, late } = this.best.score;
    return overload + late === 0;
  }

  #note(score: Score): boolean {
    if (this.#best && !isBetter(score, this.#best.score)) return false;
    this.#best = { parents: this.tree.toParents(), score };
    return true;
  }

  #calibrate(): void {
    const { edgeDelay, cost, goal } = this.tree;
    const delayShare = edgeDelay.reduce((sum, delay) => sum + delay) / goal.members.length || 1;
    this.#unit = goal.minimize === 'cost' ? cost / goal.members.length || 1 : delayShare;
    this.#rate = this.#unit / delayShare;
    if (goal.minimize !== 'cost' && cost > 0) {
      this.#costWeight = (COST_SHARE * delayShare * goal.members.length) / cost;
    }
  }

  #energy({ overload, late, lateness, objective, cost }: Score): number {
    const pressure = this.#pressure;
    // Under lasting pressure some bound cannot be met, and what ranks first must weigh most.
    const rank = Math.max(1, pressure);
    const counted = rank * (rank * PENALTY.overload * overload + PENALTY.late * late);
    const penalty = this.#unit * counted + this.#rate * PENALTY.lateness * lateness;
    return objective + this.#costWeight * cost + pressure * penalty;
  }

  #setPrices(isBroken: boolean, target: number): void {
    const random = this.#random;
    const { prices } = this.#placer;
    const pressure = isBroken
      ? Math.min(PRESSURE.most, this.#pressure * PRESSURE.change)
      : Math.max(PRESSURE.least, this.#pressure / PRESSURE.change);
    this.#pressure = pressure;
    prices.overload = pressure * PRICE.overload * this.#unit;
    // Prices vary from move to move, or the same pieces would always go back to the same places.
    const strictness = pressure * 4 ** (2 * random.float() - 1);
    prices.late = strictness * PRICE.late * this.#unit;
    prices.lateness = strictness * PRICE.lateness * this.#rate;
    const haste = Math.min(HASTE.most, HASTE.perPressure * pressure) * this.#rate;
    prices.haste = random.float() < HASTE.chance ? haste * random.float() ** 2 : 0;
    prices.blink = random.float() < BLINK.moves ? BLINK.places : 0;
    prices.overshoot = PRICE.overshoot * 8 ** (2 * random.float() - 0.5);
    prices.target = target * (1 - 0.03 * random.float());
  }

  /** Ruins and repairs the tree. Gives up, and leaves it in pieces, once its cost is past `ceiling`. */
  #move(centre: number, ceiling: number): Score | undefined {
    const { tree } = this;
    const pieces = this.#ruin.around(centre);
    this.#shuffle(pieces);
    const maxCost = tree.goal.minimize === 'cost' ? ceiling : Infinity;
    // A piece that has no way to the tree yet waits for the others.
    for (let i = 0, stuck = 0; i < pieces.length; i++) {
      if (tree.depth[pieces[i]] < Infinity || this.#placer.place(pieces[i])) stuck = 0;
      else if (++stuck >= pieces.push(pieces[i]) - i - 1) return undefined;
      if (tree.cost > maxCost) return undefined;
    }
    for (const top of pieces) tree.trimBottom(top);
    return tree.score();
  }

  /** At random; or the pieces nearest to the root first, or the most urgent. */
  #shuffle(pieces: number[]): void {
    const { height, goal } = this.tree;
    const { fastest } = goal;
    const choice = this.#random.float();
    if (choice < 0.6) this.#random.shuffle(pieces);
    else if (choice < 0.8) pieces.sort((a, b) => fastest[a] - fastest[b]);
    else pieces.sort((a, b) => fastest[b] + height[b] - fastest[a] - height[a]);
  }
}
