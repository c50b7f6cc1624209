import type { Sight } from '../../interest/relevance.js';
import {
  type EventHistory,
  type Moment,
  writeEnd,
  writeEvent,
  writeSnapshotHeader,
} from '../../wire/frames.js';
import { Writer } from '../../wire/writer.js';
import { CappedAssembler } from '../caps/capped-assembler.js';
import { RateLimiter } from '../caps/rate-limiter.js';
import { SendQueue } from '../caps/send-queue.js';
import type { Connection } from '../clients/connection.js';
import type { EventBatch, Replay } from '../clients/event-backlog.js';
import type { ViewerSession } from '../clients/viewer-session.js';
import type { Settings } from '../settings.js';
import type { EncodedUpdates } from './encoded-updates.js';
import { FrameAssembler } from './frame-assembler.js';
import { privateFrameBuffer } from './frame-buffers.js';
import type { ViewDiff } from './view-diff.js';
import { type AssembledFrame, NO_FRAME, type ViewerGroup } from './viewer-groups.js';

/** Gets each connection its frame: its group's, or one of its own while that would not fit its rate. */
export class Framer {
  readonly #settings: Settings;
  readonly #epoch: number;
  readonly #updates: EncodedUpdates;
  readonly #diff: ViewDiff;
  readonly #assembler: FrameAssembler;
  readonly #cappedAssembler: CappedAssembler;
  /** A number for each batch of events in this tick's snapshots. */
  readonly #batchNumbers = new Map<EventBatch, number>();
  #now: Moment = { tick: 0, timeMs: 0 };
  #elapsedMs = 0;

  constructor(settings: Settings, epoch: number, updates: EncodedUpdates, diff: ViewDiff) {
    this.#settings = settings;
    this.#epoch = epoch;
    this.#updates = updates;
    this.#diff = diff;
    this.#assembler = new FrameAssembler(updates, diff);
    this.#cappedAssembler = new CappedAssembler(settings, updates.cache);
  }

  beginTick(now: Moment, elapsedMs: number): void {
    this.#now = now;
    this.#elapsedMs = elapsedMs;
    this.#assembler.beginTick(now);
    this.#batchNumbers.clear();
  }

  frameFor(group: ViewerGroup, session: ViewerSession, connection: Connection): AssembledFrame {
    if (session.isCapped(connection) || connection.queue !== undefined)
      return this.#cappedFrame(group, session, connection);
    return this.#wholeFrame(group, session, connection);
  }

  /**
   * For a viewer that is removed: the events that it is owed, and `lastEvents` as of `now`. As a partial snapshot
   * without entities, it needs no frame before it and takes nothing out of the view.
   */
  lastFrameFor(
    session: ViewerSession,
    connection: Connection,
    now: Moment,
    lastEvents: readonly Uint8Array[],
  ): Uint8Array {
    const writer = new Writer();
    const { events, lostThrough } = this.#replay(session, connection);
    writeSnapshotHeader(writer, now, this.#historyOf(session, connection, lostThrough), true);
    for (const { tick, bytes } of events) writeEvent(writer, now.tick - tick, bytes);
    for (const bytes of lastEvents) writeEvent(writer, 0, bytes);
    writeEnd(writer);
    return writer.finish();
  }

  #wholeFrame(group: ViewerGroup, session: ViewerSession, connection: Connection): AssembledFrame {
    const last = connection.lastFrame;
    if (last === undefined) return this.#snapshot(group, session, connection);
    if (group.isSingle) {
      connection.buffer ??= privateFrameBuffer();
      return this.#assembler.changes(group, last, connection.buffer);
    }
    if (last.tick < this.#now.tick - 1)
      return (
        group.otherFrames?.get(last.tick) ??
        keepFrame(group, last.tick, this.#assembler.changes(group, last))
      );
    group.nextFrame ??= this.#assembler.changes(group, last);
    return group.nextFrame;
  }

  /** A crowd that reconnects together has the same batches of events, which are quicker to compare than the events. */
  #snapshot(group: ViewerGroup, session: ViewerSession, connection: Connection): AssembledFrame {
    const { backlog, firstTick, interest } = session;
    const batches = backlog
      .batchesAfter(connection.deliveredThrough)
      .map((batch) => this.#numberOf(batch));
    const batchesKey = `batches ${batches} ${firstTick} ${backlog.lostThrough} ${connection.earlierSentThrough}`;
    const known = group.otherFrames?.get(batchesKey);
    if (known) return known;

    const { events, lostThrough } = this.#replay(session, connection);
    const history = this.#historyOf(session, connection, lostThrough);
    const key = `${Object.values(history)} ${events.map(({ tick, order }) => `${tick}:${order}`)}`;
    const frame =
      group.otherFrames?.get(key) ??
      keepFrame(group, key, this.#assembler.snapshot(group, history, events));
    // A group's viewers have the same mask and space, but not the same ids or channels.
    const isForAll = backlog.isPublic(connection.deliveredThrough, interest as Sight);
    return isForAll ? keepFrame(group, batchesKey, frame) : frame;
  }

  #numberOf(batch: EventBatch): number {
    if (!this.#batchNumbers.has(batch)) this.#batchNumbers.set(batch, this.#batchNumbers.size);
    return this.#batchNumbers.get(batch) as number;
  }

  #cappedFrame(group: ViewerGroup, session: ViewerSession, connection: Connection): AssembledFrame {
    const { overhead, tiers } = this.#settings;
    connection.limiter ??= new RateLimiter();
    const { limiter, lastFrame } = connection;
    limiter.beginTick(this.#elapsedMs, session.bytesPerSecond, connection.bytesPerSecond, overhead);
    if (connection.queue === undefined && !connection.isStalled) {
      const frame = this.#wholeFrame(group, session, connection);
      if (frame.bytes === undefined) return frame;
      if (frame.bytes.length + overhead <= Math.min(limiter.tokens, limiter.room)) {
        limiter.spend(frame.bytes.length + overhead);
        return frame;
      }
    }

    const now = this.#now;
    const queue =
      connection.queue ??
      new SendQueue(this.#updates, tiers.last + 1, lastFrame ? undefined : now.tick);
    queue.open();
    if (lastFrame) this.#diff.visitChanges(group, queue);
    else this.#diff.visitAll(group, queue);
    connection.queue = queue;
    return connection.isStalled
      ? NO_FRAME
      : this.#frameFromQueue(session, connection, queue, limiter);
  }

  #frameFromQueue(
    session: ViewerSession,
    connection: Connection,
    queue: SendQueue,
    limiter: RateLimiter,
  ): AssembledFrame {
    const { lastFrame, deliveredThrough, toldLostThrough } = connection;
    // A client learns from a snapshot's first event whether it has to skip any, so that must not wait.
    const replay = this.#replay(
      session,
      connection,
      Math.max(limiter.eventRoom, lastFrame ? 0 : 1),
    );
    const { events, throughTick } = replay;
    // Only a snapshot can tell the client that events which had to wait are lost.
    if (lastFrame && replay.lostThrough > Math.max(deliveredThrough, toldLostThrough)) {
      connection.requireSnapshot();
      return NO_FRAME;
    }
    const history = lastFrame
      ? undefined
      : this.#historyOf(session, connection, this.#replay(session, connection).lostThrough);
    if (history) connection.toldLostThrough = history.lostThrough;
    const now = this.#now;
    const last = lastFrame ?? now;
    const frame = this.#cappedAssembler.assemble({
      session,
      queue,
      limiter,
      now,
      last,
      history,
      events,
    });
    queue.eventsThrough = throughTick;
    if (queue.isEmpty) limiter.yieldToEvents();
    const isHeldBack = frame.bytes === undefined && (events.length > 0 || !lastFrame);
    const isUpToDate = queue.isEmpty && throughTick === undefined;
    if (isHeldBack ? !lastFrame : isUpToDate) connection.queue = undefined;
    return frame;
  }

  /** The events that a connection has not been sent. */
  #replay(session: ViewerSession, connection: Connection, enoughBytes?: number): Replay {
    const { backlog, interest } = session;
    return backlog.replay(connection.deliveredThrough, interest as Sight, this.#now, enoughBytes);
  }

  #historyOf(session: ViewerSession, connection: Connection, lostThrough: number): EventHistory {
    const sentThrough = connection.earlierSentThrough;
    return { epoch: this.#epoch, firstTick: session.firstTick, lostThrough, sentThrough };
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
