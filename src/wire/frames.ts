// Frames, which carry a tick to one client. docs/wire-format.md specifies them.
import { type Delta, readDelta, type VersionedBytes, writeDelta } from './deltas.js';
import { FRAME_VERSION } from './limits.js';
import { Reader } from './reader.js';
import type { Writer } from './writer.js';

/** A record begins with the varint `4 * subject + kind`. Handles start at 1, so 0 can end the frame. */
const DELTA = 0;
const STATE = 1;
const ENTER = 2;
/** Its subject is twice a handle for a leave, or twice an age in ticks plus 1 for an event. */
const OTHER = 3;
const END = 0;
/** Stands where a leave's handle would: a partial snapshot has now named all that is in view. */
const SNAPSHOT_COMPLETE = 0;

/** A snapshot begins with the version. Any other frame begins with a varint from this one on. */
const FIRST_SEQUENCE = 128;
/** Such a frame names the tick of the one before it modulo this, which keeps that varint to two bytes. */
const SEQUENCE_MODULUS = 4000;
const HAS_GAP = 2;
const HAS_FULL_TIME = 1;

/** What a snapshot says about the events before it. From this a client knows which it has had, and if any are lost. */
export interface EventHistory {
  /** Differs from one start of the server to the next. */
  readonly epoch: number;
  /** The viewer's first tick. A later viewer with the same id has another. */
  readonly firstTick: number;
  /** The last tick with an event for the viewer that cannot be replayed; 0 if there is none. */
  readonly lostThrough: number;
  /** The last tick that the viewer's earlier connections may have been sent; 0 if there were none. */
  readonly sentThrough: number;
}

/** A tick, and the time that was given to its `flush`. */
export interface Moment {
  readonly tick: number;
  readonly timeMs: number;
}

export interface Frame extends Moment {
  /** The history of the viewer's events, which only a snapshot has. */
  readonly history: EventHistory | undefined;
  /** Whether it is the frame after the moment that the reader was given. A snapshot needs none before it. */
  readonly follows: boolean;
  /** Whether all that the last snapshot has not named by now has left. */
  isSnapshotComplete: boolean;
  /** `at` is where each stands in the frame. */
  readonly enters: { at: number; handle: number; id: string; state: Uint8Array }[];
  readonly updates: { at: number; handle: number; change: Uint8Array | Delta }[];
  readonly leaves: number[];
  readonly events: { tick: number; bytes: Uint8Array }[];
}

/** A partial snapshot leaves some of what is in view to the frames after it. */
export function writeSnapshotHeader(
  writer: Writer,
  now: Moment,
  history: EventHistory,
  isPartial: boolean,
): void {
  writer.varint(FRAME_VERSION);
  writer.varint(now.tick);
  writer.float64(now.timeMs);
  writer.varint(Number(isPartial));
  writer.varint(history.epoch);
  writer.varint(history.firstTick);
  writer.varint(history.lostThrough);
  writer.varint(history.sentThrough);
}

/** `last` is the moment of the connection's last frame. */
export function writeHeader(writer: Writer, now: Moment, last: Moment): void {
  const gap = now.tick - last.tick;
  const stepMs = now.timeMs - last.timeMs;
  const isWholeStep = stepMs >>> 0 === stepMs && last.timeMs + stepMs === now.timeMs;
  const flags = (gap > 1 ? HAS_GAP : 0) + (isWholeStep ? 0 : HAS_FULL_TIME);
  writer.varint(FIRST_SEQUENCE + 4 * (last.tick % SEQUENCE_MODULUS) + flags);
  if (gap > 1) writer.varint(gap);
  if (isWholeStep) writer.varint(stepMs);
  else writer.float64(now.timeMs);
}

export function writeEnter(
  writer: Writer,
  entity: { handle: number; idBytes: Uint8Array; state: Uint8Array },
): void {
  writer.varint(4 * entity.handle + ENTER);
  writer.sized(entity.idBytes);
  writer.sized(entity.state);
}

/** For a client whose state is from `sinceTick` or later: a delta, or the whole state if that is no longer. */
export function writeUpdate(
  writer: Writer,
  entity: VersionedBytes & { handle: number },
  sinceTick: number,
): void {
  const start = writer.length;
  writer.varint(4 * entity.handle + DELTA);
  if (writeDelta(writer, entity, sinceTick)) return;
  writer.bytes[start] += STATE - DELTA;
  writer.sized(entity.state);
}

export function writeLeave(writer: Writer, handle: number): void {
  writer.varint(8 * handle + OTHER);
}

export function writeSnapshotComplete(writer: Writer): void {
  writeLeave(writer, SNAPSHOT_COMPLETE);
}

export function writeEvent(writer: Writer, ticksAgo: number, bytes: Uint8Array): void {
  writer.varint(8 * ticksAgo + 4 + OTHER);
  writer.sized(bytes);
}

export function writeEnd(writer: Writer): void {
  writer.varint(END);
}

/** `last` is the moment of the frame before. Whole states and events are copies, but deltas are views of the data. */
export function readFrame(data: Uint8Array | ArrayBuffer, last: Moment): Frame {
  const reader = new Reader(data, 'frame');
  const frame: Frame = {
    ...readHeader(reader, last),
    enters: [],
    updates: [],
    leaves: [],
    events: [],
  };
  for (let head = reader.varint(); head !== END; head = reader.varint()) {
    const at = reader.offset;
    const kind = head % 4;
    const subject = (head - kind) / 4;
    if (kind === DELTA) frame.updates.push({ at, handle: subject, change: readDelta(reader) });
    else if (kind === STATE)
      frame.updates.push({ at, handle: subject, change: reader.sized().slice() });
    else if (kind === ENTER)
      frame.enters.push({ at, handle: subject, id: reader.text(), state: reader.sized().slice() });
    else if (subject % 2 === 1)
      frame.events.push({ tick: frame.tick - (subject - 1) / 2, bytes: reader.sized().slice() });
    else if (subject === SNAPSHOT_COMPLETE) frame.isSnapshotComplete = true;
    else frame.leaves.push(subject / 2);
  }
  reader.end();
  return frame;
}

function readHeader(
  reader: Reader,
  last: Moment,
): Omit<Frame, 'enters' | 'updates' | 'leaves' | 'events'> {
  const first = reader.varint();
  if (first >= FIRST_SEQUENCE) {
    return {
      follows: Math.floor((first - FIRST_SEQUENCE) / 4) === last.tick % SEQUENCE_MODULUS,
      tick: last.tick + (first & HAS_GAP ? reader.varint() : 1),
      timeMs: first & HAS_FULL_TIME ? reader.float64() : last.timeMs + reader.varint(),
      history: undefined,
      isSnapshotComplete: false,
    };
  }
  reader.checkVersion(first, FRAME_VERSION);
  return {
    follows: true,
    tick: reader.varint(),
    timeMs: reader.float64(),
    isSnapshotComplete: reader.varint() === 0,
    history: {
      epoch: reader.varint(),
      firstTick: reader.varint(),
      lostThrough: reader.varint(),
      sentThrough: reader.varint(),
    },
  };
}
