import type { Subscriptions } from '../../interest/subscriptions.js';
import type { Interest } from '../../interest/viewpoints.js';
import type { GameInput } from '../../replication/game/game-input.js';
import type { Pipeline } from '../../replication/pipeline.js';
import type { Entity } from '../../replication/store/entity.js';
import type { RecordWriter } from '../../wire/records.js';
import type { ConnectionRelease, ConnectionRequest } from '../../wire/status.js';
import { CatchUp } from './catch-up.js';
import { RelayedClients } from './relayed-clients.js';
import type { RemoteViewer, RemoteViewers } from './remote-viewers.js';
import { ReplayWriter } from './replay-writer.js';

/** A client's request for a viewer. It is kept until the relay has completed the tick with the answer. */
interface Request {
  readonly connectionId: number;
  /** The viewer that it meant when it first arrived; undefined if it is to be refused. */
  readonly viewer: RemoteViewer | undefined;
  answeredTick: number | undefined;
  /** Set when it is first granted. */
  granted: Pick<Grant, 'grantId' | 'sentThrough' | 'arrivals'> | undefined;
}

/** A connection that the relay may serve, with what the relay has been told of its viewer. */
interface Grant {
  readonly viewer: RemoteViewer;
  readonly connectionId: number;
  readonly grantId: number;
  readonly tick: number;
  /** The viewer's, as of this grant. */
  readonly sentThrough: number;
  readonly arrivals: number;
  interest: Interest<Entity> | undefined;
  isPaused: boolean;
  bytesPerSecond: number;
  followed: Entity | undefined;
  cell: number;
  isSuperseded: boolean;
  /** Set when the relay has released it, or its input has passed the viewer's limit. */
  ending: 'released' | 'flood' | undefined;
}

/** Decides which connections one relay may serve, and tells it what their viewers see. Nothing else lets a client see anything. */
export class Grants {
  /** The subscriptions of the viewers with a grant. */
  readonly subscriptions: Subscriptions<Entity>;
  readonly clients = new RelayedClients();
  readonly #relay: string;
  readonly #epoch: number;
  readonly #input: GameInput;
  /** By the viewer's id: the address to be passed on to its client. */
  readonly #redirects = new Map<string, string>();
  readonly #lastTier: number;
  readonly #viewers: RemoteViewers;
  readonly #records: RecordWriter;
  readonly #replays: ReplayWriter;
  readonly #catchUp: CatchUp;
  /** The requests and the grants, both by the viewer's id. */
  readonly #requests = new Map<string, Request>();
  readonly #grants = new Map<string, Grant>();

  constructor(relay: string, viewers: RemoteViewers, pipeline: Pipeline, records: RecordWriter) {
    const { replicator } = pipeline;
    this.#epoch = replicator.epoch;
    this.#input = pipeline.viewers.input;
    this.subscriptions = replicator.createSubscriptions();
    this.#relay = relay;
    this.#lastTier = replicator.settings.tiers.last;
    this.#viewers = viewers;
    this.#records = records;
    this.#replays = new ReplayWriter(records);
    this.#catchUp = new CatchUp(replicator, this.subscriptions);
  }

  onRequest({ viewer: id, connectionId, epoch, removals }: ConnectionRequest): void {
    if (this.#requests.get(id)?.connectionId === connectionId) return;
    const named = this.#viewers.byId.get(id);
    const viewer =
      named && removals >= named.minRemovals && (epoch === 0 || epoch === this.#epoch)
        ? named
        : undefined;
    this.#requests.set(id, {
      connectionId,
      viewer,
      answeredTick: undefined,
      granted: undefined,
    });
  }

  onRelease({ viewer: id, connectionId, sentThrough, reason }: ConnectionRelease): void {
    const grant = this.#grants.get(id);
    if (grant?.connectionId !== connectionId || grant.ending) return;
    grant.ending = 'released';
    const { session, home, arrivals } = grant.viewer;
    if (grant.arrivals < arrivals) return;
    session.endReason = reason;
    // Until now, every tick that went to the relay had to count as sent to the client.
    if (home === this.#relay) session.sentThrough = sentThrough;
  }

  serves(viewer: RemoteViewer): boolean {
    const grant = this.#grants.get(viewer.session.id);
    return grant?.viewer === viewer && !grant.ending;
  }

  redirect(viewer: RemoteViewer, address: string): void {
    if (this.serves(viewer)) this.#redirects.set(viewer.session.id, address);
  }

  /** Writes the tick's records. A keyframe names every grant anew. */
  write(tick: number, completedTick: number, isKeyframe: boolean): void {
    this.#replays.beginTick(isKeyframe ? tick : completedTick);
    for (const [id, grant] of this.#grants) {
      if (!this.#mayGoOn(grant)) this.#revoke(id, grant);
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
      viewer.session.sentThrough = viewer.session.relayedTick = tick;
      // No topic carries this change. The relay may hold the entity in any tier, so the delta covers the last.
      if (!followed?.isFamilySlowedIn(tick)) continue;
      for (const member of followed.family?.members ?? [followed])
        if (member.sentTier < 0) this.#records.update(member, member.heldTick(this.#lastTier));
    }
    for (const [id, address] of this.#redirects) this.#records.redirect(id, address);
    this.#redirects.clear();
    this.subscriptions.settle();
    this.#catchUp.write(this.#records, isKeyframe);
  }

  /** Drops all grants and requests, when the relay is forgotten. */
  clear(): void {
    for (const [id, grant] of this.#grants) this.#forget(id, grant);
    this.subscriptions.settle();
  }

  /** A connection that a later one has superseded is kept only for the rest of the move, for its input. */
  #mayGoOn({ viewer, arrivals, ending }: Grant): boolean {
    const isCurrent = viewer.home === this.#relay && arrivals === viewer.arrivals;
    return !ending && (isCurrent || viewer.formerHome === this.#relay);
  }

  #mayConnect({ home, formerHome, hasArrived }: RemoteViewer): boolean {
    return home === this.#relay || (formerHome === this.#relay && !hasArrived);
  }

  #onFlood(id: string, grantId: number): void {
    const grant = this.#grants.get(id);
    if (grant?.grantId === grantId) grant.ending = grant.viewer.session.endReason = 'flood';
  }

  #answer(id: string, request: Request, tick: number): void {
    const { viewer, connectionId } = request;
    const older = this.#grants.get(id);
    request.answeredTick = tick;
    if (older?.connectionId === connectionId) return;
    if (!viewer || !this.#mayConnect(viewer)) {
      this.#records.revoke(id, connectionId, 'refused');
      return;
    }
    if (older) this.#revoke(id, older);
    if (!this.#replays.hasRoom) {
      request.answeredTick = undefined;
      return;
    }
    const { session } = viewer;
    if (!request.granted) {
      const grantId = ++this.#viewers.grantCount;
      if (viewer.home === this.#relay) this.#viewers.onArrival(viewer);
      request.granted = { grantId, sentThrough: session.sentThrough, arrivals: viewer.arrivals };
      this.clients.add(grantId, session, this.#input.of(session), () => this.#onFlood(id, grantId));
      session.endReason = undefined;
    }
    const grant = {
      viewer,
      connectionId,
      tick,
      ...request.granted,
      interest: undefined,
      isPaused: false,
      bytesPerSecond: Infinity,
      followed: undefined,
      cell: 0,
      isSuperseded: false,
      ending: undefined,
    };
    this.#grants.set(id, grant);
    this.#writeGrant(grant, 0, tick);
  }

  #writeGrant(grant: Grant, replayAfter: number, tick: number): void {
    const { connectionId, grantId, sentThrough } = grant;
    const { id, firstTick, backlog } = grant.viewer.session;
    this.#records.grant({
      viewer: id,
      connectionId,
      grantId,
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
    const isSuperseded = grant.arrivals < grant.viewer.arrivals;
    const hasSamePacing =
      isSuperseded === grant.isSuperseded &&
      bytesPerSecond === grant.bytesPerSecond &&
      followed === grant.followed &&
      cell === grant.cell;
    if (interest === known && isPaused === grant.isPaused && hasSamePacing) return;
    const { viewer, place, mask } = interest;
    const channels = interest.channels === known?.channels ? undefined : [...interest.channels];
    this.#records.viewer({
      viewer,
      place,
      mask,
      channels,
      isPaused,
      isSuperseded,
      bytesPerSecond,
      followed: followed?.handle ?? 0,
      cell,
    });
    this.#catchUp.note(interest, isPaused === grant.isPaused ? known : undefined);
    this.subscriptions.replace(grant.interest, interest);
    Object.assign(grant, { interest, isPaused, isSuperseded, bytesPerSecond, followed, cell });
  }

  #revoke(id: string, grant: Grant): void {
    const { viewer, connectionId, arrivals, ending } = grant;
    this.#forget(id, grant);
    if (arrivals === viewer.arrivals && !ending) {
      viewer.session.endReason ??= 'refused';
      for (const bytes of viewer.session.lastEvents) this.#records.lastEvent(bytes);
    }
    this.#records.revoke(id, connectionId, ending === 'flood' ? ending : 'refused');
  }

  #forget(id: string, grant: Grant): void {
    this.subscriptions.replace(grant.interest, undefined);
    this.#grants.delete(id);
    this.#redirects.delete(id);
  }
}
