import type { Interest } from '../interest/viewpoints.js';
import type { Connection } from './connection.js';
import type { Entity } from './entity.js';
import { EventBacklog } from './event-backlog.js';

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
  /** As of the last tick. */
  interestBefore: Interest<Entity> | undefined;
  isPaused = false;
  /** Its latest connection, which may have ended. */
  connection: Connection | undefined;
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
    connection.lastFrameTick = 0;
    connection.earlierSentThrough = this.sentThrough;
    return older && older !== connection ? older.end('replaced') : () => {};
  }

  /** The connection that takes a frame in this tick. One that cannot will need a snapshot. */
  receiver(): Connection | undefined {
    const { connection } = this;
    if (!connection?.isOpen) return undefined;
    if (!this.isPaused && !connection.isStalled) return connection;
    connection.lastFrameTick = 0;
    return undefined;
  }

  /** Sends the tick's frame, if there is one. If that throws, the next frame is a snapshot. */
  sendFrame(tick: number): void {
    const { connection } = this;
    const frame = connection?.outgoing;
    if (connection === undefined || frame === undefined) return;
    connection.outgoing = undefined;
    connection.lastFrameTick = 0;
    this.sentThrough = tick;
    const { send } = connection;
    send(frame);
    connection.lastFrameTick = connection.deliveredThrough = tick;
  }

  /**
   * Drops the events that are too many or, unless the viewer is waiting for them, too old.
   * Says whether some that were never sent had to go for lack of room.
   */
  trimBacklog(elapsedMs: number, maxQueuedBytes: number): boolean {
    const { backlog } = this;
    const connection = this.connection?.isOpen ? this.connection : undefined;
    const isWaiting = this.isPaused || connection?.lastFrameTick === 0;
    if (!isWaiting) backlog.dropOlderThan(elapsedMs - this.replayMs);
    const sentThrough = connection
      ? Math.max(connection.deliveredThrough, connection.earlierSentThrough)
      : this.sentThrough;
    return backlog.dropBeyond(maxQueuedBytes) > sentThrough;
  }
}
