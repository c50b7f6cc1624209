import { show } from '../../errors.js';
import { DEFAULT_STRETCH } from '../../groups/options.js';
import { checkValue, NOT_NEGATIVE, numeric, rule } from '../../options.js';
import type { Fleet } from './fleet.js';
import type { Pings, RemoteViewer, RemoteViewers } from './remote-viewers.js';
import type { TopicTrees } from './topic-trees.js';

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

interface PlacementSettings {
  readonly origin: string;
  readonly capacity: number | ((relay: string) => number) | undefined;
  readonly graceMs: number;
}

/** Decides which node serves each viewer. A viewer that is served is never moved to make room for another. */
export class Placement {
  readonly #settings: PlacementSettings;
  readonly #viewers: RemoteViewers;
  readonly #fleet: Fleet;
  readonly #trees: TopicTrees | undefined;

  constructor(
    settings: PlacementSettings,
    viewers: RemoteViewers,
    fleet: Fleet,
    trees: TopicTrees | undefined,
  ) {
    this.#settings = settings;
    this.#viewers = viewers;
    this.#fleet = fleet;
    this.#trees = trees;
  }

  /** Its home, or another if that is down, is the origin, or there are new pings. */
  homeFor(viewer: RemoteViewer, pings: Pings | undefined): string {
    const home = viewer.home as string;
    const isServed = this.#fleet.feeds.get(home)?.progress.isUp;
    return isServed && !pings ? home : this.choose(pings ?? viewer.pings, home);
  }

  /**
   * The relay with room through which updates reach a player soonest, and of equals the emptiest. Going
   * straight is nearly always a little faster, so the origin wins only if no relay is within the default stretch.
   */
  choose(pings: Pings | undefined, current?: string): string {
    const { origin } = this.#settings;
    const pingTo = (id: string): number =>
      pings && Object.hasOwn(pings, id) ? pings[id] : Infinity;
    const [best] = [...this.#fleet.feeds.values()]
      .filter(({ progress }) => progress.isUp)
      .map(({ id }) => ({
        id,
        others: this.#viewers.at(id).size - Number(id === current),
        delay: pings ? (this.#trees?.delayTo(id) ?? 0) + pingTo(id) : 0,
      }))
      .filter(({ delay }) => delay < Infinity && delay <= DEFAULT_STRETCH * pingTo(origin))
      .filter(({ id, others }) => others < this.#capacityOf(id))
      .sort((a, b) => a.delay - b.delay || a.others - b.others);
    return best?.id ?? origin;
  }

  /** The viewers whose relay has been down for longer than the grace. */
  pastGrace(): RemoteViewer[] {
    return [...this.#fleet.feeds.values()]
      .filter(({ progress }) => progress.downMs > this.#settings.graceMs)
      .flatMap(({ id }) => [...this.#viewers.at(id)]);
  }

  #capacityOf(relay: string): number {
    const { capacity = Infinity } = this.#settings;
    if (typeof capacity !== 'function') return capacity;
    const room = capacity(relay);
    checkValue(`capacity(${show(relay)})`, room, CAPACITY);
    return room;
  }
}
