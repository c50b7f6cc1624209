import { ViewerSession } from '../../replication/clients/viewer-session.js';
import type { Replicator } from '../../replication/replicator.js';
import type { Entity } from '../../replication/store/entity.js';
import type { GameEvent, Grant, Revocation, ViewerState } from '../../wire/record-types.js';
import type { CompleteTick } from './inbox.js';
import type { RelayClients } from './relay-clients.js';

const NO_CHANNELS: ReadonlySet<string> = new Set();

/** Keeps a relay's viewer sessions as the origin's records say. */
export class RelaySessions {
  readonly #replicator: Replicator;
  readonly #clients: RelayClients;
  /** The relay's entities, by handle. */
  readonly #entities: ReadonlyMap<number, Entity>;
  /** By session: the handle of the entity that it follows. */
  readonly #followed = new Map<ViewerSession, number>();
  #lastTick = 0;

  constructor(
    replicator: Replicator,
    clients: RelayClients,
    entities: ReadonlyMap<number, Entity>,
  ) {
    this.#entities = entities;
    this.#replicator = replicator;
    this.#clients = clients;
  }

  /** What the game must be told goes into `notices`. */
  apply(
    { tick, isKeyframe, records }: CompleteTick,
    elapsedMs: number,
    notices: (() => void)[],
  ): void {
    const pastEvents: GameEvent[] = [];
    /** The sessions that this tick grants, each with the events to be replayed and the last tick that it has. */
    const granted = new Map<ViewerSession, { replay: GameEvent[]; hadThrough: number }>();
    let replay: GameEvent[] = [];
    const lastEvents: Uint8Array[] = [];
    for (const record of records) {
      if (record.kind === 'grant') {
        replay = [];
        const older = this.#clients.grants.get(record.viewer)?.session;
        const session = this.#grant(record);
        granted.set(session, { replay, hadThrough: session === older ? this.#lastTick : 0 });
      } else if (record.kind === 'past event') pastEvents.push(record.event);
      else if (record.kind === 'replay') {
        for (const index of record.indices)
          if (index < pastEvents.length) replay.push(pastEvents[index]);
      } else if (record.kind === 'viewer') this.#update(record);
      else if (record.kind === 'redirect') {
        const connection = this.#clients.grants.get(record.viewer)?.session.connection;
        notices.push(() => connection?.redirect(record.address));
      } else if (record.kind === 'ack')
        notices.push(() => this.#clients.acknowledge(record.grantId, record));
      else if (record.kind === 'last event') lastEvents.push(record.bytes);
      else if (record.kind === 'revoke')
        notices.push(this.#revoke(record, tick, lastEvents.splice(0)));
    }
    for (const [session, { replay, hadThrough }] of granted)
      session.backlog.addEvents(
        replay.filter((event) => event.tick > hadThrough),
        elapsedMs,
      );
    if (isKeyframe)
      for (const [id, { session }] of this.#clients.grants)
        if (!granted.has(session)) this.#remove(id);
    for (const [session, handle] of this.#followed) session.followed = this.#entities.get(handle);
    this.#replicator.subscriptions.settle();
    this.#lastTick = tick;
  }

  /** A keyframe grants the connections that it had granted before, and they keep their sessions. */
  #grant({
    viewer,
    connectionId,
    grantId,
    firstTick,
    lostThrough,
    sentThrough,
  }: Grant): ViewerSession {
    const older = this.#clients.grants.get(viewer);
    if (older?.connectionId === connectionId) {
      const { session } = older;
      session.connection?.requireSnapshot();
      session.interestBefore = undefined;
      this.#clients.setGrant(viewer, { session, connectionId, grantId });
      // What the session has had from this relay is not lost, even if the origin has dropped it.
      if (lostThrough > this.#lastTick) session.backlog.lostThrough = lostThrough;
      return session;
    }
    this.#remove(viewer);
    const session = new ViewerSession(viewer, firstTick, 0);
    session.backlog.lostThrough = lostThrough;
    session.sentThrough = sentThrough;
    const connection = this.#clients.find(viewer, connectionId);
    if (connection) session.bind(connection);
    this.#replicator.add(session);
    this.#replicator.setSight(session, {
      viewer,
      place: undefined,
      mask: 0,
      channels: NO_CHANNELS,
    });
    this.#clients.setGrant(viewer, { session, connectionId, grantId });
    return session;
  }

  #update({
    viewer,
    place,
    mask,
    channels,
    isPaused,
    isSuperseded,
    bytesPerSecond,
    followed,
    cell,
  }: ViewerState): void {
    const session = this.#clients.grants.get(viewer)?.session;
    if (!session) return;
    Object.assign(session, { isPaused, bytesPerSecond, cell });
    if (session.connection) session.connection.isSuperseded = isSuperseded;
    this.#followed.set(session, followed);
    const channelSet = channels ? new Set(channels) : (session.interest?.channels ?? NO_CHANNELS);
    this.#replicator.setSight(session, { viewer, place, mask, channels: channelSet });
  }

  /** Returns the call that tells the game. */
  #revoke(
    { viewer, connectionId, reason }: Revocation,
    tick: number,
    lastEvents: readonly Uint8Array[],
  ): () => void {
    const cause = reason === 'flood' ? reason : 'refused';
    const grant = this.#clients.grants.get(viewer);
    if (grant?.connectionId !== connectionId)
      return this.#clients.find(viewer, connectionId)?.end(cause) ?? (() => {});
    this.#remove(viewer);
    grant.session.lastEvents = lastEvents;
    return this.#replicator.dismiss(grant.session, tick, cause);
  }

  #remove(viewer: string): void {
    const grant = this.#clients.grants.get(viewer);
    if (!grant) return;
    this.#replicator.remove(grant.session);
    this.#followed.delete(grant.session);
    this.#clients.setGrant(viewer, undefined);
  }
}
