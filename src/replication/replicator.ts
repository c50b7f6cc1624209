import type { Sight } from '../interest/relevance.js';
import { Subscriptions } from '../interest/subscriptions.js';
import type { Topics } from '../interest/topics.js';
import { type Interest, Viewpoints } from '../interest/viewpoints.js';
import type { Traffic } from '../wire/status.js';
import type { Connection } from './connection.js';
import type { Entity } from './entity.js';
import type { TickChanges } from './entity-store.js';
import { FrameAssembler } from './frame-assembler.js';
import { privateFrameBuffer } from './frame-buffers.js';
import type { Settings } from './settings.js';
import { TopicEvents } from './topic-events.js';
import { noTraffic } from './traffic.js';
import { type AssembledFrame, type ViewerGroup, ViewerGroups } from './viewer-groups.js';
import type { ViewerSession } from './viewer-session.js';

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
  /** Of all its viewers. */
  readonly subscriptions: Subscriptions<Entity>;
  readonly #viewpoints: Viewpoints<Entity>;
  readonly #assembler: FrameAssembler;
  readonly #events: TopicEvents;
  readonly #groups: ViewerGroups;
  #tick = 0;
  #elapsedMs = 0;
  /** False while every backlog is known to be empty, which spares a visit to each. */
  #hasBacklog = false;

  constructor(settings: Settings, topics: Topics<Entity>, epoch: number) {
    this.settings = settings;
    this.topics = topics;
    this.epoch = epoch;
    this.#viewpoints = new Viewpoints(topics, settings.tiling, settings.tiers, settings.relevance);
    this.subscriptions = this.createSubscriptions();
    this.#assembler = new FrameAssembler(settings, topics);
    this.#events = new TopicEvents(settings, topics);
    this.#groups = new ViewerGroups(this.#assembler.updates, this.#events);
  }

  /** A count for some of its viewers. */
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

  /** Each session needs a sight before its first tick is encoded. */
  setSight(session: ViewerSession, sight: Sight): void {
    const interest = this.#viewpoints.interestOf(sight, session.interest);
    this.subscriptions.replace(session.interest, interest);
    session.interest = interest;
  }

  encode(changes: TickChanges): Traffic {
    this.#tick = changes.tick;
    this.#elapsedMs = changes.elapsedMs;
    // An origin whose viewers are all at relays needs only to keep their events.
    this.#assembler.beginTick(this.#hasReceivers() ? changes : { ...changes, updates: [] });
    this.#events.sort(changes);
    this.#groups.clear(this.#viewpoints.indexCount);
    const hasEvents = changes.events.length > 0;
    this.#hasBacklog ||= hasEvents;
    const isQuiet = !hasEvents && changes.updates.length + changes.transitions.length === 0;

    const traffic = noTraffic();
    for (const session of this.sessions.values()) {
      const interest = session.interest as Interest<Entity>;
      const before = session.interestBefore;
      session.interestBefore = interest;
      const connection = session.receiver();
      const needsSnapshot = connection?.lastFrameTick === 0;
      if (connection ? isQuiet && interest === before && !needsSnapshot : !hasEvents) continue;
      const group = this.#groups.of(interest, before, needsSnapshot);
      if (group.events) session.backlog.add(group.events);
      if (!connection) continue;
      if (interest !== before) connection.buffer?.renew();
      const { bytes, updateBytes, changesView } = needsSnapshot
        ? this.#snapshot(group, session, connection)
        : this.#changes(group, connection);
      if (bytes === undefined) continue;
      if (changesView) connection.buffer?.renew();
      connection.outgoing = bytes;
      traffic.bytes += bytes.length + this.settings.overhead;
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
    for (const session of this.sessions.values()) {
      const { connection } = session;
      try {
        session.sendFrame(this.#tick);
      } catch (error) {
        notices.push(() => connection?.onError(error));
      }
    }
    if (this.#hasBacklog) this.#trimBacklogs(notices);
  }

  #trimBacklogs(notices: (() => void)[]): void {
    this.#hasBacklog = false;
    for (const session of this.sessions.values()) {
      if (session.backlog.isEmpty) continue;
      this.#hasBacklog = true;
      if (!session.trimBacklog(this.#elapsedMs, this.settings.maxQueuedBytes)) continue;
      if (session.onOverflow) notices.push(session.onOverflow);
      // A viewer that the game has paused is not to blame, and would only come back to the same.
      else if (session.connection && !session.isPaused)
        notices.push(session.connection.end('overflow'));
    }
  }

  #hasReceivers(): boolean {
    for (const { connection } of this.sessions.values()) if (connection?.isOpen) return true;
    return false;
  }

  #changes(group: ViewerGroup, connection: Connection): AssembledFrame {
    const gap = this.#tick - connection.lastFrameTick;
    if (group.isSingle) {
      connection.buffer ??= privateFrameBuffer();
      return this.#assembler.changes(group, gap, connection.buffer);
    }
    if (gap > 1)
      return (
        group.otherFrames?.get(gap) ?? keepFrame(group, gap, this.#assembler.changes(group, gap))
      );
    group.nextFrame ??= this.#assembler.changes(group, gap);
    return group.nextFrame;
  }

  #snapshot(group: ViewerGroup, session: ViewerSession, connection: Connection): AssembledFrame {
    const { firstTick, backlog, interest } = session;
    const { events, lostThrough } = backlog.replay(connection.deliveredThrough, interest as Sight);
    this.#hasBacklog ||= !backlog.isEmpty;
    const sentThrough = connection.earlierSentThrough;
    const history = { epoch: this.epoch, firstTick, lostThrough, sentThrough };
    const key = `${firstTick} ${lostThrough} ${sentThrough} ${events.map(({ tick, order }) => `${tick}:${order}`)}`;
    return (
      group.otherFrames?.get(key) ??
      keepFrame(group, key, this.#assembler.snapshot(group, history, events))
    );
  }
}

function keepFrame(
  group: ViewerGroup,
  key: number | string,
  frame: AssembledFrame,
): AssembledFrame {
  group.otherFrames = (group.otherFrames ?? new Map()).set(key, frame);
  return frame;
}
