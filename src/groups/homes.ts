import type { Network } from '../network/network.js';
import { pathsFrom } from '../network/paths.js';
import { maxDegreeOf } from '../trees/options.js';
import { problemOf } from '../trees/request.js';
import type { Settings } from './options.js';

/** A guest moves only to a home that brings its delay down to this share, so jitter moves nobody. */
const WORTH_A_MOVE = 0.8;

/**
 * Gives each guest, a leaf that holds one connection for all its groups, a home: the root or a pool
 * node. Changes stand only once they are committed.
 */
export class Homes {
  /** Rises when some home's worst ping does. */
  epoch = 0;
  readonly #network: Network;
  readonly #settings: Settings;
  /** Undefined for a guest that has found no room. */
  readonly #homes = new Map<string, string | undefined>();
  readonly #guests = new Map<string | undefined, Set<string>>();
  readonly #worstPings = new Map<string, number>();
  /** What each guest that changed had before; null if it is new. */
  readonly #before = new Map<string, string | undefined | null>();
  /** The delay from the root to each node that can be a home. */
  #depths: Map<string, number> | undefined;
  #absent: string | undefined;
  #mayHaveRoom = false;
  #hasPeers = false;

  constructor(network: Network, settings: Settings) {
    this.#network = network;
    this.#settings = settings;
  }

  has(guest: string): boolean {
    return this.#homes.has(guest);
  }

  of(guest: string): string | undefined {
    return this.#homes.get(guest);
  }

  /** The longest ping of any guest that a home has had since it was last empty. */
  worstPing(home: string): number {
    return this.#worstPings.get(home) ?? 0;
  }

  /** `hasPeers` says that its groups may have members who are no guests. */
  admit(guest: string, hasPeers: boolean): void {
    this.#hasPeers = hasPeers;
    this.#set(guest, undefined);
    this.#house(guest);
  }

  release(guest: string): void {
    if (this.has(guest)) this.#set(guest, null);
  }

  /** After a change to a guest's links: it moves if its home is out of reach, or another is far better. */
  review(guest: string): void {
    const home = this.of(guest);
    const delay = this.#delayVia(guest, home);
    const best = this.#candidates(guest).find((other) => this.#hasRoom(other));
    const moves = delay === Infinity || this.#delayVia(guest, best) < WORTH_A_MOVE * delay;
    this.#set(guest, moves ? best : home);
    this.#mayHaveRoom = true;
  }

  /** After a change among the root and the pool. `absent` is about to fail. */
  reviewAll(absent?: string): void {
    const before = this.#depths;
    this.#depths = undefined;
    this.#absent = absent;
    if (this.#homes.size === 0) return;
    const depths = this.#currentDepths();
    const isSlight = (home: string): boolean => {
      const [old, now] = [before?.get(home) ?? Infinity, depths.get(home) ?? Infinity];
      return Math.min(old, now) >= WORTH_A_MOVE * Math.max(old, now);
    };
    if (before && [...before.keys(), ...depths.keys()].every(isSlight)) {
      // The old depths stay, so that slight changes add up.
      this.#depths = before;
    } else for (const guest of [...this.#homes.keys()]) this.review(guest);
  }

  /** Houses whom it now can, and returns the guests whose home has changed. */
  settle(): string[] {
    const full = new Set<string>();
    if (this.#mayHaveRoom)
      for (const guest of [...(this.#guests.get(undefined) ?? [])]) this.#house(guest, full);
    this.#mayHaveRoom = false;
    return [...this.#before]
      .filter(([guest, home]) => this.of(guest) !== home)
      .map(([guest]) => guest);
  }

  commit(): void {
    this.#before.clear();
    this.#absent = undefined;
  }

  rollBack(): void {
    for (const [guest, home] of this.#before) this.#set(guest, home);
    this.#depths = undefined;
    this.commit();
  }

  /** Takes the best home with room, or else the shortest chain of other guests' moves that makes some. */
  #house(newcomer: string, full = new Set<string>()): void {
    const movers = new Map<string, string>();
    const queue = [newcomer];
    for (const guest of queue) {
      const homes = this.#candidates(guest).filter((home) => !movers.has(home) && !full.has(home));
      for (const home of homes) movers.set(home, guest);
      let home = homes.find((other) => this.#hasRoom(other));
      if (home === undefined) {
        for (const other of homes)
          for (const tenant of this.#guests.get(other) ?? []) queue.push(tenant);
        continue;
      }
      while (home !== undefined) {
        const mover = movers.get(home) as string;
        const vacated = this.of(mover);
        this.#set(mover, home);
        home = vacated;
      }
      return;
    }
    for (const home of movers.keys()) full.add(home);
  }

  /** The homes that a guest has a link to, fastest first. */
  #candidates(guest: string): string[] {
    return this.#network
      .neighbours(guest)
      .map((home) => ({ home, delay: this.#delayVia(guest, home) }))
      .filter(({ delay }) => delay < Infinity)
      .sort((a, b) => a.delay - b.delay)
      .map(({ home }) => home);
  }

  #delayVia(guest: string, home: string | undefined): number {
    const depth = home === undefined ? undefined : this.#currentDepths().get(home);
    if (home === undefined || depth === undefined) return Infinity;
    return depth + (this.#network.link(guest, home)?.delay ?? Infinity);
  }

  /** A relay keeps one neighbour for its parent, and the root one for each relay in use, or for any other node. */
  #hasRoom(home: string): boolean {
    const { root, pool, server } = this.#settings;
    const hasOthers = this.#hasPeers || server !== undefined || [...pool].some((id) => id !== root);
    const inUse = (relay: string): boolean => relay !== root && this.#guests.has(relay);
    const reserved = home === root ? Math.max([...pool].filter(inUse).length, +hasOthers) : 1;
    return (this.#guests.get(home)?.size ?? 0) + reserved < maxDegreeOf(this.#settings, home);
  }

  #currentDepths(): Map<string, number> {
    if (this.#depths) return this.#depths;
    const { root, pool, leaves } = this.#settings;
    const isUp = (id: string): boolean => id !== this.#absent && this.#network.hasNode(id);
    const relays = [...pool].filter((id) => isUp(id) && !leaves(id));
    // Where each group has a root of its own, only the ping can count.
    if (typeof root === 'function') this.#depths = new Map(relays.map((id) => [id, 0]));
    else if (!isUp(root)) this.#depths = new Map();
    else {
      const problem = problemOf(this.#network, { root, members: [], relays });
      const { distance } = pathsFrom(problem.graph, problem.graph.delay, problem.root);
      this.#depths = new Map(
        problem.graph.ids
          .map((id, v) => [id, distance[v]] as const)
          .filter(([, depth]) => depth < Infinity),
      );
    }
    return this.#depths;
  }

  #set(guest: string, home: string | undefined | null): void {
    const old = this.has(guest) ? this.of(guest) : null;
    if (!this.#before.has(guest)) this.#before.set(guest, old);
    if (old !== null && old !== home) {
      this.#mayHaveRoom = true;
      this.#guests.get(old)?.delete(guest);
      if (this.#guests.get(old)?.size === 0) {
        this.#guests.delete(old);
        if (old !== undefined) this.#worstPings.delete(old);
      }
    }
    if (home === null) {
      this.#homes.delete(guest);
      return;
    }
    this.#homes.set(guest, home);
    this.#guests.set(home, (this.#guests.get(home) ?? new Set<string>()).add(guest));
    const ping = home === undefined ? 0 : (this.#network.link(guest, home)?.delay ?? 0);
    if (home === undefined || ping <= this.worstPing(home)) return;
    this.#worstPings.set(home, ping);
    this.epoch++;
  }
}
