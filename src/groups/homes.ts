import type { Network } from '../network/model/network.js';
import { optionFor } from '../trees/problem/options.js';
import { HomeRoutes } from './home-routes.js';
import type { Settings } from './options.js';
import type { Transaction } from './transaction.js';

/** The root or a pool node; undefined for a leaf that has found no room. */
export type Home = string | undefined;

/** A leaf moves only to a home that brings its delay down to this share, so jitter moves nobody. */
const WORTH_A_MOVE = 0.8;

/**
 * Gives a home to each leaf that holds one connection for all its groups. What `update` does stands once it
 * is committed, and can be rolled back until then.
 */
export class Homes {
  /** Rises whenever some home's deadline gets tighter. */
  deadlineVersion = 0;
  /** Whether groups may also have members that are not homed, for which the root then keeps a neighbour. */
  hasOtherMembers = false;
  readonly #network: Network;
  readonly #settings: Settings;
  readonly #homeOf = new Map<string, Home>();
  readonly #leavesAt = new Map<Home, Set<string>>();
  #deadlines = new Map<string, number>();
  /** For homes that have been full: their leaves, by the other homes to which they could move. */
  readonly #movable = new Map<string, Map<string, Set<string>>>();
  /** Since the last commit: the leaves that are new, and the homes that the others had before they moved or went. */
  readonly #arrived = new Set<string>();
  readonly #formerHomes = new Map<string, Home>();
  #formerDeadlines = new Map<string, number>();
  #routes: HomeRoutes | undefined;

  constructor(network: Network, settings: Settings) {
    this.#network = network;
    this.#settings = settings;
  }

  has(leaf: string): boolean {
    return this.#homeOf.has(leaf);
  }

  of(leaf: string): Home {
    return this.#homeOf.get(leaf);
  }

  /** The most delay from the root to a home that suits every leaf it has had since it was last empty. */
  deadlineOf(home: string): number {
    return this.#deadlines.get(home) ?? Infinity;
  }

  /** Returns the leaves that were there before and now have another home. */
  update({ departures, arrivals, relinked, isBackboneChanged, failing }: Transaction): string[] {
    this.#formerDeadlines = new Map(this.#deadlines);
    for (const leaf of departures) if (this.has(leaf)) this.#remove(leaf);
    const isRerouted = isBackboneChanged && this.#reroute(failing);
    for (const leaf of relinked) this.#forgetChoices(leaf);
    const reviewed = isRerouted ? [...this.#homeOf.keys()] : relinked;
    for (const leaf of reviewed) this.#review(leaf);

    const mayHaveRoom = departures.length + reviewed.length > 0;
    const waiting = mayHaveRoom ? [...(this.#leavesAt.get(undefined) ?? [])] : [];
    for (const leaf of arrivals) {
      this.#arrived.add(leaf);
      this.#setHome(leaf, undefined);
    }
    const saturated = new Set<string>();
    for (const leaf of waiting.concat(arrivals)) this.#findHome(leaf, saturated);
    return [...this.#formerHomes]
      .filter(([leaf, home]) => this.of(leaf) !== home)
      .map(([leaf]) => leaf);
  }

  commit(): void {
    this.#arrived.clear();
    this.#formerHomes.clear();
  }

  rollBack(): void {
    this.#routes = undefined;
    this.#movable.clear();
    for (const leaf of this.#arrived) this.#remove(leaf);
    for (const [leaf, home] of [...this.#formerHomes]) this.#setHome(leaf, home);
    this.#deadlines = this.#formerDeadlines;
    this.commit();
  }

  get #currentRoutes(): HomeRoutes {
    this.#routes ??= new HomeRoutes(this.#network, this.#settings, undefined);
    return this.#routes;
  }

  /** Says whether the routes to the homes have changed markedly. If not the old ones stay, so that slight changes add up. */
  #reroute(failing: string | undefined): boolean {
    if (this.#homeOf.size === 0) {
      this.#routes = undefined;
      return false;
    }
    const routes = new HomeRoutes(this.#network, this.#settings, failing);
    if (this.#routes?.isLike(routes, WORTH_A_MOVE)) return false;
    this.#routes = routes;
    this.#movable.clear();
    return true;
  }

  #forgetChoices(leaf: string): void {
    this.#unlistMoves(leaf);
    this.#routes?.forget(leaf);
  }

  /** Moves a leaf if its home is out of reach, or another with room is far better or brings it within its bound. */
  #review(leaf: string): void {
    const routes = this.#currentRoutes;
    const delay = routes.delayVia(this.of(leaf), leaf);
    const best = routes.choicesOf(leaf).find((home) => this.#hasRoom(home));
    const bestDelay = routes.delayVia(best, leaf);
    const limit = optionFor(this.#settings, 'maxDelay', leaf);
    const moves =
      delay === Infinity ||
      bestDelay < WORTH_A_MOVE * delay ||
      (delay > limit && bestDelay <= limit);
    this.#place(leaf, moves ? best : this.of(leaf));
  }

  /**
   * Takes the best home with room, or else the shortest chain of other leaves' moves that makes some: a
   * breadth-first search for an augmenting path. From the homes in `saturated` no such chain leads.
   */
  #findHome(newcomer: string, saturated: Set<string>): void {
    const choices = this.#currentRoutes.choicesOf(newcomer).filter((home) => !saturated.has(home));
    if (choices.length === 0) return;
    /** By home: the leaf that would move in. */
    const movers = new Map(choices.map((home) => [home, newcomer]));
    const free =
      choices.find((home) => this.#hasRoom(home)) ?? this.#extendToRoom(movers, saturated);
    if (free !== undefined) this.#moveAlong(movers, free);
    else if (choices.some((home) => this.#needsPlaceAtRoot(home)) && this.#freePlaceAtRoot())
      this.#findHome(newcomer, saturated);
    else for (const home of movers.keys()) saturated.add(home);
  }

  /** Moves one of the root's own leaves to a relay, if a chain of moves allows that. */
  #freePlaceAtRoot(): boolean {
    const root = this.#settings.root as string;
    const movers = new Map([[root, '']]);
    const free = this.#extendToRoom(movers, new Set());
    movers.delete(root);
    if (free !== undefined) this.#moveAlong(movers, free);
    return free !== undefined;
  }

  /** Adds to `movers` the homes to which the leaves of those in it could move, until one has room. */
  #extendToRoom(movers: Map<string, string>, saturated: ReadonlySet<string>): Home {
    for (const full of movers.keys()) {
      for (const [home, leaves] of this.#movableFrom(full)) {
        if (leaves.size === 0 || movers.has(home) || saturated.has(home)) continue;
        movers.set(home, leaves.values().next().value as string);
        if (this.#hasRoom(home)) return home;
      }
    }
    return undefined;
  }

  #moveAlong(movers: ReadonlyMap<string, string>, free: string): void {
    for (let home: Home = free; home !== undefined && movers.has(home); ) {
      const mover = movers.get(home) as string;
      const vacated = this.of(mover);
      this.#place(mover, home);
      home = vacated;
    }
  }

  /** A relay keeps one neighbour for its parent, and the root one for each relay in use, or for any other node. */
  #hasRoom(home: string): boolean {
    const settings = this.#settings;
    if (settings.maxDegree === undefined) return true;
    if (home === settings.root) return this.#placesAtRoot(Number(this.#rootHasOthers)) > 0;
    const leaves = this.#leavesAt.get(home)?.size ?? 0;
    return leaves + 1 < optionFor(settings, 'maxDegree', home) && !this.#needsPlaceAtRoot(home);
  }

  get #rootHasOthers(): boolean {
    const { root, pool, server } = this.#settings;
    return (
      this.hasOtherMembers || server !== undefined || pool.size > Number(pool.has(root as string))
    );
  }

  /** The neighbours that the root has to spare, beside its leaves and the relays in use, of which `least` are counted. */
  #placesAtRoot(least: number): number {
    const root = this.#settings.root as string;
    const relays = [...this.#leavesAt.keys()].filter(
      (home) => home !== root && home !== undefined,
    ).length;
    return (
      optionFor(this.#settings, 'maxDegree', root) -
      (this.#leavesAt.get(root)?.size ?? 0) -
      Math.max(least, relays)
    );
  }

  /** Whether a relay is not yet in use, and the root's own leaves hold the place that it would take. */
  #needsPlaceAtRoot(home: string): boolean {
    const { root } = this.#settings;
    return (
      home !== root &&
      !this.#leavesAt.has(home) &&
      this.#leavesAt.has(root as string) &&
      this.#placesAtRoot(0) <= 0
    );
  }

  #movableFrom(home: string): Map<string, Set<string>> {
    if (!this.#movable.has(home)) {
      this.#movable.set(home, new Map());
      for (const leaf of this.#leavesAt.get(home) ?? []) this.#listMoves(leaf, home);
    }
    return this.#movable.get(home) as Map<string, Set<string>>;
  }

  #listMoves(leaf: string, home: string): void {
    const movable = this.#movable.get(home);
    if (!movable) return;
    for (const other of this.#currentRoutes.choicesOf(leaf))
      if (other !== home) movable.set(other, (movable.get(other) ?? new Set<string>()).add(leaf));
  }

  #unlistMoves(leaf: string): void {
    for (const leaves of this.#movable.get(this.of(leaf) as string)?.values() ?? [])
      leaves.delete(leaf);
  }

  #setHome(leaf: string, home: Home): void {
    if (this.has(leaf) && this.of(leaf) !== home) this.#vacate(leaf);
    this.#homeOf.set(leaf, home);
    this.#leavesAt.set(home, (this.#leavesAt.get(home) ?? new Set<string>()).add(leaf));
  }

  #place(leaf: string, home: Home): void {
    this.#setHome(leaf, home);
    if (home === undefined) return;
    this.#listMoves(leaf, home);
    if (this.#settings.maxDelay === undefined) return;
    const deadline = this.#currentRoutes.deadlineFor(home, leaf);
    if (deadline >= this.deadlineOf(home)) return;
    this.#deadlines.set(home, deadline);
    this.deadlineVersion++;
  }

  #remove(leaf: string): void {
    this.#vacate(leaf);
    this.#homeOf.delete(leaf);
    this.#routes?.forget(leaf);
  }

  #vacate(leaf: string): void {
    const home = this.of(leaf);
    if (!this.#arrived.has(leaf) && !this.#formerHomes.has(leaf)) this.#formerHomes.set(leaf, home);
    this.#unlistMoves(leaf);
    const leaves = this.#leavesAt.get(home) as Set<string>;
    leaves.delete(leaf);
    if (leaves.size > 0) return;
    this.#leavesAt.delete(home);
    this.#deadlines.delete(home as string);
  }
}
