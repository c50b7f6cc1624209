import { show } from '../../errors.js';
import { DEFAULT_STRETCH } from '../../groups/stretch.js';
import { checkValue, NOT_NEGATIVE, numeric, rule } from '../../options.js';
import type { Fleet } from './fleet.js';
import type { RelayFeed } from './relay-feed.js';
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

/** A home is nearly as good as the best if its delay is above that one's by no more than the larger of these. */
const NEARLY_AS_GOOD = { share: 0.1, ms: 5 } as const;
/** Another home is much better if the present one's delay passes this many times its own by the margin. */
const MUCH_FASTER = { factor: 1.3, ms: 20 } as const;
/** One that is nearly as good is too, if the present one's viewers pass this many times its own by the margin. */
const MUCH_EMPTIER = { factor: 1.1, viewers: 2 } as const;

type Wishes = Pick<RemoteViewer, 'pings' | 'home' | 'plannedHome' | 'avoidsBrokers'>;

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
  readonly #trees: TopicTrees;

  constructor(
    settings: PlacementSettings,
    viewers: RemoteViewers,
    fleet: Fleet,
    trees: TopicTrees,
  ) {
    this.#settings = settings;
    this.#viewers = viewers;
    this.#fleet = fleet;
    this.#trees = trees;
  }

  /** Its home, or another if that is down, is draining, is the origin, or there are new pings. */
  homeFor(viewer: RemoteViewer, pings: Pings | undefined): string {
    const feed = this.#fleet.feeds.get(viewer.home as string);
    return feed && isOpen(feed) && !pings
      ? feed.id
      : this.choose({ ...viewer, pings: pings ?? viewer.pings });
  }

  /**
   * The planned home if that can take the player. Else the emptiest of the relays with room through which updates reach a player soonest, or nearly. Going
   * straight is nearly always a little faster, so the origin wins only if no relay is within the default stretch.
   */
  choose(wishes: Wishes, steadyMs = 0): string {
    const { origin } = this.#settings;
    if (wishes.plannedHome === origin) return origin;
    const limit = this.#limitFor(wishes);
    const candidates: { id: string; delay: number; others: number }[] = [];
    for (const feed of this.#fleet.feeds.values()) {
      const { id } = feed;
      const isNew = feed.progress.msInState < steadyMs && id !== wishes.home;
      if (!isOpen(feed) || isNew || (feed.broker && wishes.avoidsBrokers)) continue;
      const delay = this.#delayThrough(feed, wishes);
      const others = this.#viewers.at(id).size - Number(id === wishes.home);
      const isPlanned = id === wishes.plannedHome;
      const isNear = delay < Infinity && delay <= limit;
      if (!(isPlanned || isNear) || others >= this.#capacityOf(id)) continue;
      if (isPlanned) return id;
      candidates.push({ id, delay, others });
    }
    const least = Math.min(...candidates.map(({ delay }) => delay));
    const most = least + Math.max(NEARLY_AS_GOOD.share * least, NEARLY_AS_GOOD.ms);
    const [best] = candidates
      .filter(({ delay }) => delay <= most)
      .sort((a, b) => a.others - b.others || a.delay - b.delay);
    return best?.id ?? origin;
  }

  /** A relay that is worth a move, and has been up for `steadyMs`. Any is, for a viewer that the origin serves for lack of one. */
  muchBetterHome(viewer: RemoteViewer, steadyMs: number): string | undefined {
    const { feeds } = this.#fleet;
    const present = feeds.get(viewer.home as string);
    const best = feeds.get(this.choose(viewer, steadyMs));
    if (!best || best === present || (present && !isOpen(present))) return undefined;
    if (best.id === viewer.plannedHome) return best.id;
    const delay = this.#delayThrough(best, viewer);
    if (!present) return delay <= pingTo(viewer, this.#settings.origin) ? best.id : undefined;
    const isFaster =
      this.#delayThrough(present, viewer) > MUCH_FASTER.factor * delay + MUCH_FASTER.ms;
    const [here, there] = [present, best].map(({ id }) => this.#viewers.at(id).size);
    return isFaster || here > MUCH_EMPTIER.factor * there + MUCH_EMPTIER.viewers
      ? best.id
      : undefined;
  }

  isPastGrace({ progress }: RelayFeed): boolean {
    return progress.downMs > this.#settings.graceMs;
  }

  /** The most delay through a relay at which it is taken before the origin. A plan gives the origin a capacity too, and no handicap. */
  #limitFor(wishes: Wishes): number {
    const { origin } = this.#settings;
    if (wishes.plannedHome === undefined) return DEFAULT_STRETCH * pingTo(wishes, origin);
    const others = this.#viewers.at(origin).size - Number(wishes.home === origin);
    return others < this.#capacityOf(origin) ? pingTo(wishes, origin) : Infinity;
  }

  #delayThrough(feed: RelayFeed, wishes: Wishes): number {
    return wishes.pings ? (this.#trees.delayTo(feed) ?? 0) + pingTo(wishes, feed.id) : 0;
  }

  #capacityOf(relay: string): number {
    const { capacity = Infinity } = this.#settings;
    if (typeof capacity !== 'function') return capacity;
    const room = capacity(relay);
    checkValue(`capacity(${show(relay)})`, room, CAPACITY);
    return room;
  }
}

function isOpen({ progress, isDraining }: RelayFeed): boolean {
  return progress.isUp && !isDraining;
}

function pingTo({ pings }: Wishes, id: string): number {
  return pings && Object.hasOwn(pings, id) ? pings[id] : Infinity;
}
