import type { Sight } from '../interest/relevance.js';
import { Subscriptions } from '../interest/subscriptions.js';
import type { Topics } from '../interest/topics.js';
import { type Interest, Viewpoints } from '../interest/viewpoints.js';
import type { Moment } from '../wire/frames.js';
import type { CloseReason } from '../wire/reasons.js';
import type { Traffic } from '../wire/status.js';
import type { ViewerSession } from './clients/viewer-session.js';
import { EncodedUpdates } from './frames/encoded-updates.js';
import { Framer } from './frames/framer.js';
import { TopicEvents } from './frames/topic-events.js';
import { ViewDiff } from './frames/view-diff.js';
import { ViewerGroups } from './frames/viewer-groups.js';
import type { Settings } from './settings.js';
import type { Entity } from './store/entity.js';
import type { TickChanges } from './store/entity-store.js';
import { noTraffic } from './traffic.js';

/** Consumes a tick's changes. All senders encode before any sends, so all that is sent shows one moment. */
export interface Sender {
  /** Runs none of the game's code. Returns what is to be charged to the budget. */
  encode(changes: TickChanges): Traffic;
  /** Sends what was encoded. What the game must be told goes into `notices`, which run when all has been sent. */
  send(notices: (() => void)[]): void;
}

/** Serves viewers: turns a tick's changes into their frames. A `World` and a `Relay` each have one. */
export class Replicator implements Sender {
  readonly settings: Settings;
  readonly topics: Topics<Entity>;
  readonly epoch: number;
  readonly sessions = new Map<string, ViewerSession>();
  /** The subscriptions of all the replicator's viewers. */
  readonly subscriptions: Subscriptions<Entity>;
  readonly #viewpoints: Viewpoints<Entity>;
  readonly #updates: EncodedUpdates;
  readonly #framer: Framer;
  readonly #events: TopicEvents;
  readonly #groups: ViewerGroups;
  #now: Moment = { tick: 0, timeMs: 0 };
  /** The sessions that have a frame in this tick. */
  #outgoing: ViewerSession[] = [];
  #elapsedMs = 0;
  /** False while every backlog is known to be empty, which spares a visit to each. */
  #hasBacklog = false;

  constructor(settings: Settings, topics: Topics<Entity>, epoch: number) {
    this.settings = settings;
    this.topics = topics;
    this.epoch = epoch;
    this.#viewpoints = new Viewpoints(topics, settings.tiling, settings.tiers, settings.relevance);
    this.subscriptions = this.createSubscriptions();
    this.#updates = new EncodedUpdates(settings, topics, this.subscriptions);
    this.#framer = new Framer(
      settings,
      epoch,
      this.#updates,
      new ViewDiff(settings, topics, this.#updates),
    );
    this.#events = new TopicEvents(settings, topics);
    this.#groups = new ViewerGroups(this.#updates, this.#events);
  }

  /** Creates a count of subscriptions for some of the viewers. */
  createSubscriptions(): Subscriptions<Entity> {
    return new Subscriptions(this.topics, this.#viewpoints, this.settings.tiers);
  }

  add(session: ViewerSession): void {
    this.sessions.set(session.id, session);
  }

  remove(session: ViewerSession): void {
    this.sessions.delete(session.id);
    this.subscriptions.replace(session.interest, undefined);
  }

  /** Ends the connection of a session that is removed in `tick`. Returns the call that sends its last events and tells the game. */
  dismiss(session: ViewerSession, tick: number, reason: CloseReason): () => void {
    const { connection, lastEvents } = session;
    if (!connection) return () => {};
    const now = { tick, timeMs: this.#now.timeMs };
    const { isOpen, isSuperseded, queue, deliveredThrough } = connection;
    const hasWaiting = queue && session.backlog.batchesAfter(deliveredThrough).length > 0;
    const isOwed = (lastEvents.length > 0 || hasWaiting) && isOpen && !isSuperseded;
    return connection.end(
      reason,
      isOwed ? this.#framer.lastFrameFor(session, connection, now, lastEvents) : undefined,
    );
  }

  /** Each session needs a sight before its first tick is encoded. */
  setSight(session: ViewerSession, sight: Sight): void {
    const interest = this.#viewpoints.interestOf(sight, session.interest);
    this.subscriptions.replace(session.interest, interest);
    session.interest = interest;
  }

  encode(changes: TickChanges): Traffic {
    const { tick, timeMs, elapsedMs, updates, transitions, slowed, events } = changes;
    this.#now = { tick, timeMs };
    this.#elapsedMs = elapsedMs;
    // An origin whose viewers are all at relays needs only to keep their events.
    this.#updates.encode(this.#hasConnections() ? changes : { ...changes, updates: [] });
    this.#events.sort(changes);
    this.#groups.clear(this.#viewpoints.indexCount);
    this.#framer.beginTick(this.#now, elapsedMs);
    const hasEvents = events.length > 0;
    this.#hasBacklog ||= hasEvents;
    const isQuiet = !hasEvents && updates.length + transitions.length + slowed.length === 0;

    const traffic = noTraffic();
    for (const session of this.sessions.values()) {
      const interest = session.interest as Interest<Entity>;
      const before = session.interestBefore;
      if (interest !== before) session.interestBefore = interest;
      const connection = session.receiver();
      const needsSnapshot = connection !== undefined && connection.lastFrame === undefined;
      if (
        connection === undefined
          ? !hasEvents
          : isQuiet && interest === before && !needsSnapshot && !connection.queue
      )
        continue;
      const isSlowed =
        slowed.length > 0 && connection !== undefined && session.followed?.isFamilySlowedIn(tick);
      const group = this.#groups.of(
        interest,
        before,
        needsSnapshot,
        isSlowed ? session.followed : undefined,
      );
      if (group.events !== undefined) session.backlog.add(group.events);
      if (connection === undefined) continue;

      if (interest !== before) connection.buffer?.renew();
      const { bytes, updateBytes, changesView } = this.#framer.frameFor(group, session, connection);
      if (bytes === undefined) continue;
      if (changesView) connection.buffer?.renew();
      // A relay's replays come into the backlog with the grant.
      this.#hasBacklog ||= needsSnapshot;
      connection.outgoing = bytes;
      this.#outgoing.push(session);
      const size = bytes.length + this.settings.overhead;
      session.sentBytes += size;
      traffic.bytes += size;
      traffic.updateBytes += updateBytes;
      traffic.frames++;
    }
    return traffic;
  }

  /** To be called when every sender has encoded the tick. */
  endTick(): void {
    this.subscriptions.tiersBefore.clear();
    this.#viewpoints.sweep();
  }

  send(notices: (() => void)[]): void {
    const outgoing = this.#outgoing;
    this.#outgoing = [];
    for (let i = 0; i < outgoing.length; i++) outgoing[i].sendFrame(this.#now, notices);
    if (this.#hasBacklog) this.#trimBacklogs(notices);
  }

  #trimBacklogs(notices: (() => void)[]): void {
    this.#hasBacklog = false;
    for (const session of this.sessions.values()) {
      if (session.backlog.isEmpty) continue;
      this.#hasBacklog = true;
      if (!session.trimBacklog(this.#now, this.#elapsedMs, this.settings.maxQueuedBytes)) continue;
      if (session.onOverflow) notices.push(session.onOverflow);
      // A viewer that the game has paused is not to blame, and would only come back to the same.
      else if (session.connection && !session.isPaused)
        notices.push(session.connection.end('overflow'));
    }
  }

  #hasConnections(): boolean {
    for (const { connection } of this.sessions.values()) if (connection?.isOpen) return true;
    return false;
  }
}
