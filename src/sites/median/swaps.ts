import type { DelayTable } from './delay-table.js';

/**
 * A choice of sites that knows what every swap of an open site for a closed one would save, by the method of
 * Resende and Werneck, "A fast swap-based local search procedure for location problems". A swap updates only the
 * members whose nearest or second-nearest site it changes.
 *
 * A member costs its weight times its delay; or its penalty, if its delay is `radius` or more.
 */
export class Swaps {
  /** The open sites. A site keeps its slot for as long as it is open. */
  readonly open: Int32Array;
  /** By member: the delay from its nearest open site. */
  readonly nearestDelay: Float64Array;
  /** Cells looked at, for a budget. */
  steps = 0;
  readonly #table: DelayTable;
  readonly #weights: Float64Array;
  readonly #penalty: Float64Array;
  /** More than all members can cost within the radius. */
  readonly #basePenalty: number;
  #radius = Infinity;
  /** By site: its slot, or −1. */
  readonly #slotOf: Int32Array;
  /** By member: the slot of its nearest open site, and the delay from its second nearest. */
  readonly #nearestSlot: Int32Array;
  readonly #secondDelay: Float64Array;
  /** What opening a site would save, and what closing a slot's would add; and at `slot * sites + site`, what doing both saves beyond that. */
  readonly #gain: Float64Array;
  readonly #loss: Float64Array;
  readonly #extra: Float64Array;

  constructor(table: DelayTable, weights: Float64Array, open: readonly number[]) {
    const { members, sites, delay } = table;
    this.#table = table;
    this.#weights = weights;
    const slowest = delay.reduce(
      (most, value) => (value > most && value < Infinity ? value : most),
      0,
    );
    this.#basePenalty = 2 * slowest * weights.reduce((sum, weight) => sum + weight) || 1;
    this.#penalty = new Float64Array(members);
    this.open = Int32Array.from(open);
    this.#slotOf = new Int32Array(sites);
    this.nearestDelay = new Float64Array(members);
    this.#nearestSlot = new Int32Array(members);
    this.#secondDelay = new Float64Array(members);
    this.#gain = new Float64Array(sites);
    this.#loss = new Float64Array(open.length);
    this.#extra = new Float64Array(open.length * sites);
    this.reset(open, Infinity);
  }

  isOpen(site: number): boolean {
    return this.#slotOf[site] >= 0;
  }

  /** Starts afresh, which also sheds the rounding errors that updates gather. */
  reset(open: ArrayLike<number>, radius: number): void {
    this.open.set(open);
    this.#radius = radius;
    this.#penalty.fill(this.#basePenalty);
    this.#slotOf.fill(-1);
    for (const [slot, site] of this.open.entries()) this.#slotOf[site] = slot;
    for (const sums of [this.#gain, this.#loss, this.#extra]) sums.fill(0);
    for (let member = 0; member < this.#table.members; member++) this.#enter(member);
  }

  /** Makes the best swap until none saves anything. */
  descend(): void {
    const { sites } = this.#table;
    const [gain, extra, slotOf] = [this.#gain, this.#extra, this.#slotOf];
    for (;;) {
      let [best, bestSlot, bestSite] = [1e-11 * this.#basePenalty, -1, -1];
      for (let slot = 0; slot < this.open.length; slot++) {
        const loss = this.#loss[slot];
        for (let site = 0, row = slot * sites; site < sites; site++) {
          const saving = gain[site] - loss + extra[row + site];
          if (saving <= best || slotOf[site] >= 0) continue;
          best = saving;
          bestSlot = slot;
          bestSite = site;
        }
      }
      this.steps += extra.length >> 1;
      if (bestSlot < 0) return;
      this.swap(bestSlot, bestSite);
    }
  }

  /** Closes the site in a slot, and opens a closed one there. */
  swap(slot: number, site: number): void {
    const { members, sites, delay } = this.#table;
    const closing = this.open[slot];
    const affected: number[] = [];
    for (let member = 0, row = 0; member < members; member++, row += sites) {
      const second = this.#secondDelay[member];
      if (delay[row + site] < second || delay[row + closing] <= second) affected.push(member);
    }
    this.steps += 4 * members;
    for (const member of affected) this.#count(member, -1);
    this.#slotOf[closing] = -1;
    this.#slotOf[site] = slot;
    this.open[slot] = site;
    for (const member of affected) this.#enter(member);
  }

  /** Makes the members outside the radius weigh more, which leads the search elsewhere. Returns their number. */
  penaliseOutsiders(): number {
    let outsiders = 0;
    for (let member = 0; member < this.#table.members; member++) {
      if (this.nearestDelay[member] < this.#radius) continue;
      this.#count(member, -1);
      this.#penalty[member] += this.#basePenalty;
      this.#count(member, 1);
      outsiders++;
    }
    return outsiders;
  }

  /** Finds a member's two nearest open sites, and adds its share to the sums. */
  #enter(member: number): void {
    const { sites, delay, ranked } = this.#table;
    const row = member * sites;
    let rank = row;
    while (this.#slotOf[ranked[rank]] < 0) rank++;
    this.#nearestSlot[member] = this.#slotOf[ranked[rank]];
    this.nearestDelay[member] = delay[row + ranked[rank]];
    for (rank++; rank < row + sites && this.#slotOf[ranked[rank]] < 0; ) rank++;
    this.#secondDelay[member] = rank < row + sites ? delay[row + ranked[rank]] : Infinity;
    this.steps += rank - row;
    this.#count(member, 1);
  }

  #count(member: number, sign: 1 | -1): void {
    const { sites, delay, ranked } = this.#table;
    const [gain, extra] = [this.#gain, this.#extra];
    const weight = this.#weights[member];
    const first = this.#costAt(member, this.nearestDelay[member]);
    const second = this.#costAt(member, this.#secondDelay[member]);
    const limit = Math.min(this.#radius, this.#secondDelay[member]);
    const slot = this.#nearestSlot[member];
    const row = member * sites;
    this.#loss[slot] += sign * (second - first);
    let rank = row;
    for (; rank < row + sites && delay[row + ranked[rank]] < limit; rank++) {
      const site = ranked[rank];
      const cost = weight * delay[row + site];
      if (cost < first) gain[site] += sign * (first - cost);
      extra[slot * sites + site] += sign * (second - Math.max(cost, first));
    }
    this.steps += 10 + 2 * (rank - row);
  }

  #costAt(member: number, delay: number): number {
    return delay < this.#radius ? this.#weights[member] * delay : this.#penalty[member];
  }
}
