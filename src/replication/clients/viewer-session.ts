import { MIDDLE_CELL } from '../../interest/cells.js';
import type { Interest } from '../../interest/viewpoints.js';
import type { Moment } from '../../wire/frames.js';
import type { DisconnectReason } from '../../wire/reasons.js';
import type { Entity } from '../store/entity.js';
import type { Connection } from './connection.js';
import { EventBacklog } from './event-backlog.js';

const NO_EVENTS: readonly Uint8Array[] = [];

/** A viewer as it is replicated, in a world or at a relay. It outlives its connections. */
export class ViewerSession {
  readonly id: string;
  /** The first tick that the viewer was part of. */
  readonly firstTick: number;
  readonly backlog = new EventBacklog();
  /** How long its events are kept for a reconnect. */
  readonly replayMs: number;
  /** Undefined until its first tick. */
  interest: Interest<Entity> | undefined;
  /** The viewer's interest in the last tick. */
  interestBefore: Interest<Entity> | undefined;
  isPaused = false;
  /** Its stated cap. */
  bytesPerSecond = Infinity;
  /** The entity that it looks from; or else, where within its tile it stands. */
  followed: Entity | undefined;
  cell = MIDDLE_CELL;
  /** Its latest connection, which may have ended. */
  connection: Connection | undefined;
  /** The bytes sent to the viewer, overhead included. */
  sentBytes = 0;
  stalls = 0;
  /** At the origin: the rate of its link to a relay, as that has last reported it, and the last tick that a relay served. */
  relayedBytesPerSecond = Infinity;
  relayedTick = -1;
  isStalledAtRelay = false;
  /** At the origin: the round trip from the viewer's client through the relay to here, as last reported. */
  relayedRoundTripMs: number | undefined;
  /** In a world: whether the game was last told that it has a client, and why its latest connection has ended. */
  isAnnounced = false;
  endReason: DisconnectReason | undefined;
  /** Once it is removed: the events of that tick that are for it alone. */
  lastEvents: readonly Uint8Array[] = NO_EVENTS;
  /** The last tick that any of its connections may have been sent. */
  sentThrough = 0;
  /** Called when events are dropped that it was never sent. Without it, a stalled connection is ended instead. */
  onOverflow: (() => void) | undefined;

  constructor(id: string, firstTick: number, replayMs: number) {
    this.id = id;
    this.firstTick = firstTick;
    this.replayMs = replayMs;
  }

  /** Makes a connection the viewer's. Its first frame is a snapshot. Returns the call that tells an older one. */
  bind(connection: Connection): () => void {
    const older = this.connection;
    this.connection = connection;
    connection.requireSnapshot();
    connection.earlierSentThrough = this.sentThrough;
    const notifyOlder = older && older !== connection ? older.end('replaced') : () => {};
    this.endReason = undefined;
    return notifyOlder;
  }

  get linkBytesPerSecond(): number {
    return this.connection?.isOpen ? this.connection.bytesPerSecond : this.relayedBytesPerSecond;
  }

  isCapped(connection: Connection): boolean {
    return this.bytesPerSecond < Infinity || connection.bytesPerSecond < Infinity;
  }

  /** The connection that is kept up to date in this tick, by a frame or in its queue. Any other will need a snapshot. */
  receiver(): Connection | undefined {
    const { connection } = this;
    if (connection === undefined || !connection.isOpen) return undefined;
    if (connection.isStalled !== connection.wasStalled) {
      connection.wasStalled = connection.isStalled;
      this.stalls += Number(connection.isStalled);
    }
    // A snapshot would only congest a slow link again.
    const isKept =
      !connection.isStalled || (connection.lastFrame !== undefined && this.isCapped(connection));
    if (isKept && !this.isPaused && !connection.isSuperseded) return connection;
    connection.requireSnapshot();
    return undefined;
  }

  /** Sends the tick's frame, if there is one. If that throws, the next frame is a snapshot. */
  sendFrame(now: Moment, notices: (() => void)[]): void {
    const { connection } = this;
    const frame = connection?.outgoing;
    if (connection === undefined || frame === undefined) return;
    connection.outgoing = undefined;
    this.sentThrough = now.tick;
    const { send } = connection;
    try {
      send(frame);
      connection.lastFrame = now;
      connection.deliveredThrough = connection.queue?.eventsThrough ?? now.tick;
    } catch (error) {
      connection.requireSnapshot();
      notices.push(() => connection.onError(error));
    }
  }

  /**
   * Drops the events that are too many or, unless the viewer is waiting for them, too old.
   * Says whether some that were never sent had to go for lack of room.
   */
  trimBacklog(now: Moment, elapsedMs: number, maxQueuedBytes: number): boolean {
    const { backlog } = this;
    const isServed = this.connection?.isOpen && !this.connection.isSuperseded;
    const connection = isServed ? this.connection : undefined;
    const isWaiting =
      this.isPaused ||
      (this.isStalledAtRelay && this.relayedTick === now.tick) ||
      (connection && (connection.isStalled || !connection.lastFrame));
    if (!isWaiting)
      backlog.dropOlderThan(
        elapsedMs - this.replayMs,
        connection?.deliveredThrough ?? Infinity,
        now,
      );
    const sentThrough = connection
      ? Math.max(connection.deliveredThrough, connection.earlierSentThrough)
      : this.sentThrough;
    return backlog.dropBeyond(maxQueuedBytes, now) > sentThrough;
  }
}
