import type { Subscriptions } from '../../interest/subscriptions.js';
import type { Interest } from '../../interest/viewpoints.js';
import type { InputStream } from '../../replication/clients/input-order.js';
import type { ViewerSession } from '../../replication/clients/viewer-session.js';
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
  /** Set when it is first granted: the grant's id, and the viewer's `sentThrough` until then. */
  granted: { readonly grantId: number; readonly sentThrough: number } | undefined;
}

/** A connection that the relay may serve, with what the relay has been told of its viewer. */
interface Grant {
  readonly viewer: RemoteViewer;
  readonly connectionId: number;
  readonly grantId: number;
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
  readonly clients = new RelayedClients();
  readonly #relay: string;
  readonly #epoch: number;
  readonly #openInput: (session: ViewerSession) => InputStream;
  /** By the viewer's id: the address to be passed on to its client. */
  readonly #redirects = new Map<string, string>();
  readonly #lastTier: number;
  readonly #viewers: RemoteViewers;
  readonly #records: RecordWriter;
  readonly #replays: ReplayWriter;
  readonly #catchUp: CatchUp;
  /** Both by the viewer's id. */
  readonly #requests = new Map<string, Request>();
  readonly #grants = new Map<string, Grant>();

  constructor(relay: string, viewers: RemoteViewers, pipeline: Pipeline, records: RecordWriter) {
    const { replicator } = pipeline;
    this.#epoch = replicator.epoch;
    this.#openInput = (session) => pipeline.viewers.openInput(session);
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

  onRelease({ viewer: id, connectionId, sentThrough }: ConnectionRelease): void {
    const grant = this.#grants.get(id);
    if (grant?.connectionId !== connectionId || grant.isReleased) return;
    grant.isReleased = true;
    // Until now, every tick that went to the relay had to count as sent to the client.
    if (grant.viewer.home === this.#relay) grant.viewer.session.sentThrough = sentThrough;
  }

  serves(viewer: RemoteViewer): boolean {
    const grant = this.#grants.get(viewer.session.id);
    return grant?.viewer === viewer && !grant.isReleased;
  }

  redirect(viewer: RemoteViewer, address: string): void {
    if (this.serves(viewer)) this.#redirects.set(viewer.session.id, address);
  }

  /** Writes the tick's records. A keyframe names every grant anew. */
  write(tick: number, completedTick: number, isKeyframe: boolean): void {
    this.#replays.beginTick(isKeyframe ? tick : completedTick);
    for (const [id, grant] of this.#grants) {
      if (!this.#mayServe(grant.viewer) || grant.isReleased) this.#revoke(id, grant);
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
      if (followed?.isSlowedIn(tick))
        this.#records.update(followed, followed.heldTick(this.#lastTier));
    }
    for (const [id, address] of this.#redirects) this.#records.redirect(id, address);
    this.#redirects.clear();
    this.subscriptions.settle();
    this.#catchUp.write(this.#records, isKeyframe);
  }

  /** For a relay that is forgotten. */
  clear(): void {
    for (const [id, grant] of this.#grants) this.#forget(id, grant);
    this.subscriptions.settle();
  }

  #mayServe({ home, formerHome }: RemoteViewer): boolean {
    return home === this.#relay || formerHome === this.#relay;
  }

  #answer(id: string, request: Request, tick: number): void {
    const { viewer, connectionId } = request;
    const older = this.#grants.get(id);
    request.answeredTick = tick;
    if (older?.connectionId === connectionId) return;
    if (!viewer || !this.#mayServe(viewer)) {
      this.#records.revoke(id, connectionId);
      return;
    }
    if (older) this.#revoke(id, older);
    if (!this.#replays.hasRoom) {
      request.answeredTick = undefined;
      return;
    }
    const { session } = viewer;
    if (!request.granted) {
      request.granted = { grantId: ++this.#viewers.grantCount, sentThrough: session.sentThrough };
      this.clients.add(request.granted.grantId, session, this.#openInput(session));
    }
    viewer.hasArrived ||= viewer.home === this.#relay;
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
      isReleased: false,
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
    this.#redirects.delete(id);
  }
}
