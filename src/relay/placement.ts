import { show } from '../errors.js';
import { DEFAULT_STRETCH } from '../groups/options.js';
import { checkValue, NOT_NEGATIVE, numeric, rule } from '../options.js';
import type { Fleet } from './fleet.js';
import type { RemoteSeat } from './remote-seat.js';
import type { TileTrees } from './tile-trees.js';

/** A player's delay to each relay that it can reach, and perhaps to the origin. */
export type Pings = Readonly<Record<string, number>>;

export const PINGS = rule(
  'a plain object of delays of at least 0, by relay',
  (value) =>
    typeof value === 'object' &&
    value !== null &&
    !(Symbol.iterator in value) &&
    Object.values(value).every(NOT_NEGATIVE.accepts),
);

export const CAPACITY = numeric(
  'a whole number of at least 0 (or Infinity)',
  (n) => n >= 0 && Math.floor(n) === n,
);

interface Settings {
  readonly origin: string;
  readonly capacity: number | ((relay: string) => number) | undefined;
  readonly graceMs: number;
}

/** Decides which node serves each viewer. A viewer that is served is never moved to make room for another. */
export class Placement {
  readonly #settings: Settings;
  readonly #fleet: Fleet;
  readonly #trees: TileTrees | undefined;
  readonly #seats = new Map<string, Set<RemoteSeat>>();

  constructor(settings: Settings, fleet: Fleet, trees: TileTrees | undefined) {
    this.#settings = settings;
    this.#fleet = fleet;
    this.#trees = trees;
  }

  count(home: string): number {
    return this.#seats.get(home)?.size ?? 0;
  }

  *seats(): Iterable<RemoteSeat> {
    for (const seats of this.#seats.values()) yield* seats;
  }

  /** Without a home, the viewer has gone. */
  settle(seat: RemoteSeat, home: string | undefined): void {
    const { home: old } = seat;
    if (old !== undefined && this.#seats.get(old)?.delete(seat) && this.count(old) === 0)
      this.#seats.delete(old);
    if (home !== undefined) this.#seats.set(home, (this.#seats.get(home) ?? new Set()).add(seat));
    seat.home = home;
  }

  assign(seat: RemoteSeat, pings?: Pings): string {
    const { home } = seat;
    const isServed =
      home !== undefined && home !== this.#settings.origin && this.#fleet.outposts.get(home)?.isUp;
    if (isServed && !pings) return home;
    const chosen = this.choose(pings ?? seat.pings, home);
    if (pings) seat.pings = { ...pings };
    this.settle(seat, chosen);
    return chosen;
  }

  /**
   * The relay with room through which updates reach a player soonest, and of equals the emptiest. Going
   * straight is nearly always a little faster, so the origin wins only if no relay is within the default stretch.
   */
  choose(pings: Pings | undefined, current?: string): string {
    const { origin } = this.#settings;
    const pingTo = (id: string): number =>
      pings && Object.hasOwn(pings, id) ? pings[id] : Infinity;
    const [best] = [...this.#fleet.outposts.values()]
      .filter(({ id, isUp }) => isUp && id !== origin)
      .map(({ id }) => ({
        id,
        others: this.count(id) - Number(id === current),
        delay: pings ? (this.#trees?.delayTo(id) ?? 0) + pingTo(id) : 0,
      }))
      .filter(({ delay }) => delay < Infinity && delay <= DEFAULT_STRETCH * pingTo(origin))
      .filter(({ id, others }) => others < this.#capacityOf(id))
      .sort((a, b) => a.delay - b.delay || a.others - b.others);
    return best?.id ?? origin;
  }

  /** The viewers whose relay has been down for longer than the grace. */
  stranded(timeMs: number): RemoteSeat[] {
    const { origin, graceMs } = this.#settings;
    return [...this.#fleet.outposts.values()]
      .filter(({ id, failedMs = Infinity }) => id !== origin && timeMs - failedMs > graceMs)
      .flatMap(({ id }) => [...(this.#seats.get(id) ?? [])]);
  }

  #capacityOf(relay: string): number {
    const { capacity = Infinity } = this.#settings;
    if (typeof capacity !== 'function') return capacity;
    const room = capacity(relay);
    checkValue(`capacity(${show(relay)})`, room, CAPACITY);
    return room;
  }
}
