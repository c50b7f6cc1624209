import { FLOAT_ZERO } from '../../network/graph/arrays.js';
import { lenient } from '../../network/kernels/tolerance.js';
import type { Stretch } from '../stretch.js';

/** A homed leaf's home, and its delays, as the tree of homes gives them. */
export interface Homing {
  /** The index of its home, or `NO_NODE` if it has found none. */
  home: number;
  /** The delay from its home, hop delay included. */
  delay: number;
  /** The delay of its fastest route through any home; infinite if it has none. */
  fastest: number;
  /** If even the fastest route through its home is late, the delay of that route; else 0. No group can do better for it. */
  unavoidableDelay: number;
}

/** A leaf that holds one connection, to its home, for all its groups. */
export interface HomedLeaf extends Homing {
  readonly node: number;
  readonly maxDelay: number;
  /** The names of its groups. */
  readonly groups: string[];
}

/** What the set must know of its group's tree. */
interface Owner {
  readonly slotCount: number;
  readonly stretch: Stretch;
  maxDelayOf(leaf: HomedLeaf): number;
  /** The slot of a leaf's home, which that keeps until the next change even if it fails. It is −1 for a leaf that has no home, or is the group's root. */
  homeSlotOf(leaf: HomedLeaf): number;
  /** The delay of a leaf's fastest route in this group. */
  routeOf(leaf: HomedLeaf): number;
}

/** The numbers that make up the demand of one home. */
const COUNT = 0;
const DEADLINE = 1;
const LONGEST = 2;
const WAS_HOME = 3;
const FIELDS = 4;

/** After changes to this share of the leaves, the demands count as outdated. */
const OUTDATED_SHARE = 1 / 4;
/** Among up to this many leaves, any one can move the reference route far. */
const FEW_LEAVES = 32;

/**
 * A group's homed leaves. They hang from their homes outside the live tree, which sees only each home's **demand**: room
 * and time for its leaves. Between two recounts a demand may be stricter than need be, so that most joins and leaves only
 * count up or down.
 */
export class LeafSet {
  /** Each leaf, with the parent that the last change gave it, or `NO_NODE`. One that has left stays until the next change. */
  readonly parents = new Map<HomedLeaf, number>();
  readonly leaving = new Set<HomedLeaf>();
  /** The reference route that the deadlines rest on. */
  reference = FLOAT_ZERO;
  /** The demands, by slot. */
  #demands = new Float64Array(0);
  /** The changes since the last recount; infinite if the deadlines cannot be trusted. */
  #changes = Infinity;
  /** The leaves that have a route, and those whose route is no shorter than the reference. */
  #routeCount = 0;
  #longRouteCount = 0;
  readonly #owner: Owner;

  constructor(owner: Owner) {
    this.#owner = owner;
  }

  get size(): number {
    return this.parents.size - this.leaving.size;
  }

  get isExact(): boolean {
    return this.#changes === 0;
  }

  get isOutdated(): boolean {
    return this.#changes > OUTDATED_SHARE * this.parents.size;
  }

  /** Whether the reference route may be much longer than it was at the last recount. */
  get mayHaveOtherReference(): boolean {
    return this.parents.size <= FEW_LEAVES ? !this.isExact : this.isOutdated;
  }

  /** Whether the deadlines may be too loose, as when the reference route has got shorter. */
  get needsRecount(): boolean {
    return (
      this.#changes === Infinity ||
      this.#longRouteCount < this.#owner.stretch.countFromReference(this.#routeCount)
    );
  }

  has(leaf: HomedLeaf): boolean {
    return this.parents.has(leaf) && !this.leaving.has(leaf);
  }

  /** The leaves that have not left. */
  present(): Iterable<HomedLeaf> {
    const { parents, leaving } = this;
    return leaving.size === 0
      ? parents.keys()
      : [...parents.keys()].filter((leaf) => !leaving.has(leaf));
  }

  /** How many leaves have their home in a slot. */
  countAt(slot: number): number {
    return FIELDS * slot < this.#demands.length ? this.#demands[FIELDS * slot + COUNT] : 0;
  }

  /** A delay from the root to a home at which its leaves are all on time. */
  deadlineAt(home: number): number {
    return this.#demands[FIELDS * home + DEADLINE];
  }

  /** No less than the longest delay from a home to one of its leaves. */
  longestAt(home: number): number {
    return this.#demands[FIELDS * home + LONGEST];
  }

  /** Counts a leaf in, as it is now. */
  count(leaf: HomedLeaf): void {
    this.#countRoute(leaf.fastest, 1);
    this.#addDemand(leaf, leaf.fastest, 1);
  }

  /** Counts a leaf out. The leaf must be as it was when it was counted in. */
  discount(leaf: HomedLeaf): void {
    this.#countRoute(leaf.fastest, -1);
    const home = this.#owner.homeSlotOf(leaf);
    if (home >= 0) this.#demands[FIELDS * home + COUNT]--;
  }

  /** The slots that have gained their first leaf or lost their last since this was last called. */
  takeChangedHomes(): number[] {
    const demands = this.#demands;
    const changed: number[] = [];
    for (let at = 0; at < demands.length; at += FIELDS) {
      const isHome = demands[at + COUNT] > 0 ? 1 : 0;
      if (isHome !== demands[at + WAS_HOME]) changed.push(at / FIELDS);
      demands[at + WAS_HOME] = isHome;
    }
    return changed;
  }

  /** The limit on a leaf's delay in this group, given its fastest route. */
  limitOf(leaf: HomedLeaf, route: number, leeway: number): number {
    return Math.min(
      this.#owner.maxDelayOf(leaf),
      leeway * this.#owner.stretch.limit(route, this.reference),
    );
  }

  /** Works out the demands from all leaves. `routes` has those of the group's other members, and gets those of the leaves. */
  recount(routes: number[], leeway: number): void {
    const owner = this.#owner;
    const leaves = [...this.present()];
    for (let i = 0; i < leaves.length; i++) {
      const route = owner.routeOf(leaves[i]);
      if (route < Infinity) routes.push(route);
    }
    this.reference = this.#owner.stretch.referenceOf(routes);
    this.#routeCount = this.#longRouteCount = 0;
    for (let at = 0; at < this.#demands.length; at += FIELDS) this.#demands[at + COUNT] = 0;
    for (let i = 0; i < leaves.length; i++) {
      this.#countRoute(leaves[i].fastest, 1);
      this.#addDemand(leaves[i], owner.routeOf(leaves[i]), leeway);
    }
    this.#changes = leeway === 1 ? 0 : Infinity;
  }

  /** Makes the next use recount. */
  invalidate(): void {
    this.#changes = Infinity;
  }

  #countRoute(route: number, step: number): void {
    this.#changes++;
    if (route === Infinity) return;
    this.#routeCount += step;
    if (route >= this.reference) this.#longRouteCount += step;
  }

  #addDemand(leaf: HomedLeaf, route: number, leeway: number): void {
    const at = FIELDS * this.#owner.homeSlotOf(leaf);
    if (at < 0) return;
    if (at >= this.#demands.length) this.#grow(at + FIELDS);
    const demands = this.#demands;
    const limit = lenient(this.limitOf(leaf, route, leeway));
    // A leaf that no route brings in time is held to its fastest.
    const least = Math.max(route, leaf.unavoidableDelay);
    const deadline = (least > limit ? lenient(leeway * least) : limit) - leaf.delay;
    const isFirst = demands[at + COUNT]++ === 0;
    if (isFirst || deadline < demands[at + DEADLINE]) demands[at + DEADLINE] = deadline;
    if (isFirst || leaf.delay > demands[at + LONGEST]) demands[at + LONGEST] = leaf.delay;
  }

  #grow(needed: number): void {
    const old = this.#demands;
    this.#demands = new Float64Array(Math.max(needed, FIELDS * this.#owner.slotCount));
    this.#demands.set(old);
  }
}
