import type { ViewerSession } from '../../replication/clients/viewer-session.js';

/** A player's delay to each relay that it can reach, and perhaps to the origin. */
export type Pings = Readonly<Record<string, number>>;

/** A viewer that an origin gives a home. */
export interface RemoteViewer {
  readonly session: ViewerSession;
  /** The node that may serve it; undefined once it has been removed. */
  home: string | undefined;
  /** While it moves: the node that goes on serving it, whether its client has connected to the new one, and when the overlap ends. */
  formerHome?: string | undefined;
  hasArrived?: boolean;
  overlapEndMs?: number | undefined;
  /** How many connections have been made to it at its home. Each ends the frames of those before it. */
  arrivals: number;
  /** Whether its client has connected to the origin although its home was a relay. It then does not move by itself. */
  isPinned?: boolean;
  /** Whether it was among those whose views were too large for a broker. */
  avoidsBrokers?: boolean;
  pings: Pings | undefined;
  /** The node that the game wants as its home, whenever that can take it. */
  plannedHome?: string | undefined;
  /**
   * The count of removals just after the last viewer with this id was removed. A client that connected
   * to a relay which had not heard of that many may be that viewer's, and so is refused.
   */
  readonly minRemovals: number;
}

const MAX_REMEMBERED_IDS = 10_000;

/** An origin's viewers, by id and by home. */
export class RemoteViewers {
  readonly byId = new Map<string, RemoteViewer>();
  /** The viewers that still have a former home. */
  readonly moving = new Set<RemoteViewer>();
  /** The grants made so far, at all relays. */
  grantCount = 0;
  /** How many have been removed so far. */
  removals = 0;
  readonly #byHome = new Map<string, Set<RemoteViewer>>();
  /** The ids of removed viewers, oldest first, each with the count after its removal. */
  readonly #removedIds = new Map<string, number>();
  /** The count of removals after the last id that had to be forgotten. */
  #forgottenRemovals = 0;

  add(session: ViewerSession, home: string, pings: Pings | undefined): RemoteViewer {
    const minRemovals = this.#removedIds.get(session.id) ?? this.#forgottenRemovals;
    const viewer: RemoteViewer = { session, home: undefined, arrivals: 0, pings, minRemovals };
    this.#removedIds.delete(session.id);
    this.byId.set(session.id, viewer);
    this.setHome(viewer, home);
    return viewer;
  }

  remove(id: string): void {
    const viewer = this.byId.get(id);
    if (!viewer) return;
    this.setHome(viewer, undefined);
    this.byId.delete(id);
    this.#removedIds.set(id, ++this.removals);
    if (this.#removedIds.size <= 2 * MAX_REMEMBERED_IDS) return;
    for (const [oldId, removals] of [...this.#removedIds].slice(0, MAX_REMEMBERED_IDS)) {
      this.#removedIds.delete(oldId);
      this.#forgottenRemovals = removals;
    }
  }

  /** With `keepsFeed`, the node that serves it now goes on until its client has moved. */
  setHome(viewer: RemoteViewer, home: string | undefined, keepsFeed = false): void {
    const old = viewer.home;
    if (home === old) return;
    const serving = viewer.formerHome === undefined || viewer.hasArrived ? old : viewer.formerHome;
    this.endOverlap(viewer);
    viewer.isPinned = false;
    if (keepsFeed && serving !== home) {
      viewer.formerHome = serving;
      this.moving.add(viewer);
    }
    if (old !== undefined && this.#byHome.get(old)?.delete(viewer) && this.at(old).size === 0)
      this.#byHome.delete(old);
    if (home !== undefined)
      this.#byHome.set(home, (this.#byHome.get(home) ?? new Set()).add(viewer));
    viewer.home = home;
  }

  /**
   * A client has been granted a viewer at its home. The frames of the viewer's earlier connections stop with this tick:
   * a home that is nearer to the origin would stay ahead of the new one, and the client would go back in time.
   */
  onArrival(viewer: RemoteViewer, isAtOrigin = false): void {
    viewer.hasArrived = true;
    viewer.arrivals++;
    const { connection } = viewer.session;
    if (connection && !isAtOrigin) connection.isSuperseded = true;
  }

  endOverlap(viewer: RemoteViewer): void {
    Object.assign(viewer, { formerHome: undefined, hasArrived: false, overlapEndMs: undefined });
    this.moving.delete(viewer);
  }

  at(home: string): ReadonlySet<RemoteViewer> {
    return this.#byHome.get(home) ?? new Set();
  }
}
