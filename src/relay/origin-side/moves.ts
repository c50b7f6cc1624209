import type { Fleet } from './fleet.js';
import type { Placement } from './placement.js';
import type { RemoteViewer, RemoteViewers } from './remote-viewers.js';

/** Viewers leave a draining relay at this many a tick, so that their snapshots do not hold up the others. */
const DRAINED_PER_TICK = 20;
/** In each round this many viewers are looked at, and at most this many of them move to a much better home. */
const ROUND = { ms: 100, checks: 50, moves: 4 } as const;
/** A relay must have been up for this long before viewers move to it by themselves. */
const STEADY_MS = 1000;
/** After a client has connected to its new home, its old one goes on for at most this long. */
const OVERLAP_MS = 5000;

/** Moves viewers from homes that are down, are draining or have become much worse than another. */
export class Moves {
  readonly #origin: string;
  readonly #viewers: RemoteViewers;
  readonly #fleet: Fleet;
  readonly #placement: Placement;
  /** Goes round all viewers, a few in each round. */
  #cursor: Iterator<RemoteViewer> | undefined;
  #nextRoundMs = 0;

  constructor(origin: string, viewers: RemoteViewers, fleet: Fleet, placement: Placement) {
    this.#origin = origin;
    this.#viewers = viewers;
    this.#fleet = fleet;
    this.#placement = placement;
  }

  /** Gives new homes to the viewers who must have them and, if `wantsOptional`, to a few who have a much better one. Returns them all. */
  onTick(elapsedMs: number, wantsOptional: boolean): RemoteViewer[] {
    const moved: RemoteViewer[] = [];
    const move = (
      viewer: RemoteViewer,
      keepsFeed: boolean,
      home = this.#placement.choose(viewer),
    ): void => {
      this.#viewers.setHome(viewer, home, keepsFeed);
      moved.push(viewer);
    };
    for (const feed of this.#fleet.feeds.values()) {
      const isGone = feed.isOverloaded || this.#placement.isPastGrace(feed);
      if (!isGone && !feed.isDraining) continue;
      for (const viewer of [...this.#viewers.at(feed.id)].slice(
        0,
        isGone ? Infinity : DRAINED_PER_TICK,
      )) {
        viewer.avoidsBrokers ||= feed.isOverloaded;
        move(viewer, !isGone);
      }
    }
    if (!wantsOptional || elapsedMs < this.#nextRoundMs) return moved;
    this.#nextRoundMs = elapsedMs + ROUND.ms;
    const most = moved.length + ROUND.moves;
    for (
      let checks = Math.min(ROUND.checks, this.#viewers.byId.size);
      checks > 0 && moved.length < most;
      checks--
    ) {
      const viewer = this.#nextViewer();
      const home = viewer.isPinned ? undefined : this.#placement.muchBetterHome(viewer, STEADY_MS);
      if (home !== undefined && viewer.formerHome === undefined) move(viewer, true, home);
    }
    return moved;
  }

  /** Moves every viewer that has a much better home, and returns them. */
  rebalance(): RemoteViewer[] {
    return [...this.#viewers.byId.values()].filter((viewer) => {
      const home = this.#placement.muchBetterHome(viewer, 0);
      if (home !== undefined) this.#viewers.setHome(viewer, home, true);
      return home !== undefined;
    });
  }

  /** Ends the overlaps that are over. Returns the calls that tell the origin's own connections. */
  endOverlaps(elapsedMs: number): (() => void)[] {
    const notices: (() => void)[] = [];
    for (const viewer of this.#viewers.moving) {
      const { connection } = viewer.session;
      if (viewer.hasArrived) viewer.overlapEndMs ??= elapsedMs + OVERLAP_MS;
      const isAtOrigin = viewer.formerHome === this.#origin;
      const isServed = isAtOrigin
        ? connection?.isOpen
        : this.#fleet.feeds.get(viewer.formerHome as string)?.serves(viewer);
      if (isServed && elapsedMs < (viewer.overlapEndMs ?? Infinity)) continue;
      this.#viewers.endOverlap(viewer);
      if (isAtOrigin && connection) notices.push(connection.end('refused'));
    }
    return notices;
  }

  #nextViewer(): RemoteViewer {
    const next = this.#cursor?.next();
    if (next && !next.done) return next.value;
    this.#cursor = this.#viewers.byId.values();
    return this.#cursor.next().value;
  }
}
