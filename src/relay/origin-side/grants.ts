import type { Subscriptions } from '../../interest/subscriptions.js';
import type { Interest } from '../../interest/viewpoints.js';
import type { Entity } from '../../replication/entity.js';
import type { Replicator } from '../../replication/replicator.js';
import type { RecordWriter } from '../../wire/records.js';
import type { ConnectionRelease, ConnectionRequest } from '../../wire/status.js';
import { CatchUp } from './catch-up.js';
import type { RemoteViewer, RemoteViewers } from './remote-viewers.js';
import { ReplayWriter } from './replay-writer.js';

/** A client's request for a viewer. It is kept until the relay has completed the tick with the answer. */
interface Request {
  readonly connectionId: number;
  /** The viewer that it meant when it first arrived; undefined if it is to be refused. */
  readonly viewer: RemoteViewer | undefined;
  answeredTick: number | undefined;
  /** The viewer's `sentThrough` when it was first granted. */
  sentThrough: number | undefined;
}

/** A connection that the relay may serve, with what the relay has been told of its viewer. */
interface Grant {
  readonly viewer: RemoteViewer;
  readonly connectionId: number;
  readonly tick: number;
  readonly sentThrough: number;
  interest: Interest<Entity> | undefined;
  isPaused: boolean;
  bytesPerSecond: number;
  followed: Entity | undefined;
  cell: number;
  isReleased: boolean;
}

/** Decides which connections one relay may serve, and tells it what their viewers see. Nothing else lets a client see anything. */
export class Grants {
  /** Of the viewers with a grant. */
  readonly subscriptions: Subscriptions<Entity>;
  readonly #relay: string;
  readonly #lastTier: number;
  readonly #viewers: RemoteViewers;
  readonly #records: RecordWriter;
  readonly #replays: ReplayWriter;
  readonly #catchUp: CatchUp;
  /** Both by the viewer's id. */
  readonly #requests = new Map<string, Request>();
  readonly #grants = new Map<string, Grant>();

  constructor(
    relay: string,
    viewers: RemoteViewers,
    replicator: Replicator,
    records: RecordWriter,
  ) {
    this.subscriptions = replicator.createSubscriptions();
    this.#relay = relay;
    this.#lastTier = replicator.settings.tiers.last;
    this.#viewers = viewers;
    this.#records = records;
    this.#replays = new ReplayWriter(records);
    this.#catchUp = new CatchUp(replicator, this.subscriptions);
  }

  onRequest({ viewer: id, connectionId, removals }: ConnectionRequest): void {
    if (this.#requests.get(id)?.connectionId === connectionId) return;
    const named = this.#viewers.byId.get(id);
    const viewer = named && removals >= named.minRemovals ? named : undefined;
    this.#requests.set(id, {
      connectionId,
      viewer,
      answeredTick: undefined,
      sentThrough: undefined,
    });
  }

  onRelease({ viewer: id, connectionId, sentThrough }: ConnectionRelease): void {
    const grant = this.#grants.get(id);
    if (grant?.connectionId !== connectionId || grant.isReleased) return;
    grant.isReleased = true;
    // Until now, every tick that went to the relay had to count as sent to the client.
    if (grant.viewer.home === this.#relay) grant.viewer.session.sentThrough = sentThrough;
  }

  /** Writes the tick's records. A keyframe names every grant anew. */
  write(tick: number, completedTick: number, isKeyframe: boolean): void {
    this.#replays.beginTick(isKeyframe ? tick : completedTick);
    for (const [id, grant] of this.#grants) {
      if (grant.viewer.home !== this.#relay || grant.isReleased) this.#revoke(id, grant);
      else if (!isKeyframe) this.#writeViewer(grant, grant.interest);
      // The relay may never have had this grant. If its client is still there, the request is too.
      else if (grant.tick > completedTick) this.#forget(id, grant);
      else this.#writeGrant(grant, completedTick, tick);
    }
    for (const [id, request] of this.#requests) {
      if ((request.answeredTick ?? Infinity) <= completedTick) this.#requests.delete(id);
      else if (request.answeredTick === undefined || isKeyframe) this.#answer(id, request, tick);
    }
    for (const { viewer, followed } of this.#grants.values()) {
      viewer.session.sentThrough = tick;
      // No topic carries this change. The relay may hold the entity in any tier, so the delta covers the last.
      if (followed?.isSlowedIn(tick))
        this.#records.update(followed, followed.heldTick(this.#lastTier));
    }
    this.subscriptions.settle();
    this.#catchUp.write(this.#records, isKeyframe);
  }

  /** For a relay that is forgotten. */
  clear(): void {
    for (const [id, grant] of this.#grants) this.#forget(id, grant);
    this.subscriptions.settle();
  }

  #answer(id: string, request: Request, tick: number): void {
    const { viewer, connectionId } = request;
    const older = this.#grants.get(id);
    request.answeredTick = tick;
    if (older?.connectionId === connectionId) return;
    if (viewer?.home !== this.#relay) {
      this.#records.revoke(id, connectionId);
      return;
    }
    if (older) this.#revoke(id, older);
    if (!this.#replays.hasRoom) {
      request.answeredTick = undefined;
      return;
    }
    request.sentThrough ??= viewer.session.sentThrough;
    const { sentThrough } = request;
    const grant = {
      viewer,
      connectionId,
      tick,
      sentThrough,
      interest: undefined,
      isPaused: false,
      bytesPerSecond: Infinity,
      followed: undefined,
      cell: 0,
      isReleased: false,
    };
    this.#grants.set(id, grant);
    this.#writeGrant(grant, 0, tick);
  }

  #writeGrant(grant: Grant, replayAfter: number, tick: number): void {
    const { connectionId, sentThrough } = grant;
    const { id, firstTick, backlog } = grant.viewer.session;
    this.#records.grant({
      viewer: id,
      connectionId,
      firstTick,
      lostThrough: backlog.lostThrough,
      sentThrough,
    });
    this.#replays.write(backlog.eventsAfter(replayAfter), tick);
    this.#writeViewer(grant, undefined);
  }

  /** `known` is the interest that the relay has for the viewer. */
  #writeViewer(grant: Grant, known: Interest<Entity> | undefined): void {
    const { session } = grant.viewer;
    const { isPaused, bytesPerSecond, followed, cell } = session;
    const interest = session.interest as Interest<Entity>;
    const hasSamePacing =
      bytesPerSecond === grant.bytesPerSecond && followed === grant.followed && cell === grant.cell;
    if (interest === known && isPaused === grant.isPaused && hasSamePacing) return;
    const { viewer, place, mask } = interest;
    const channels = interest.channels === known?.channels ? undefined : [...interest.channels];
    this.#records.viewer({
      viewer,
      place,
      mask,
      channels,
      isPaused,
      bytesPerSecond,
      followed: followed?.handle ?? 0,
      cell,
    });
    this.#catchUp.note(interest, isPaused === grant.isPaused ? known : undefined);
    this.subscriptions.replace(grant.interest, interest);
    Object.assign(grant, { interest, isPaused, bytesPerSecond, followed, cell });
  }

  #revoke(id: string, grant: Grant): void {
    this.#forget(id, grant);
    this.#records.revoke(id, grant.connectionId);
  }

  #forget(id: string, grant: Grant): void {
    this.subscriptions.replace(grant.interest, undefined);
    this.#grants.delete(id);
  }
}
