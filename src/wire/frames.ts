// Frames, which carry a tick to one client. docs/wire-format.md specifies them.
import { WIRE_VERSION } from './limits.js';
import { Reader } from './reader.js';
import { varintSize, type Writer } from './writer.js';

/** A record begins with the varint `4 * subject + kind`. Handles start at 1, so 0 can end the frame. */
const UPDATE = 0;
const ENTER = 1;
const LEAVE = 2;
const EVENT = 3;
const END = 0;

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

export interface FrameHeader {
  readonly tick: number;
  /** The ticks since the connection's last frame; 0 for a snapshot. */
  readonly gap: number;
  /** Of a snapshot. */
  readonly history: EventHistory | undefined;
}

export interface Frame extends FrameHeader {
  readonly enters: { handle: number; id: string; state: Uint8Array }[];
  readonly updates: { handle: number; state: Uint8Array }[];
  readonly leaves: number[];
  readonly events: { tick: number; bytes: Uint8Array }[];
}

interface EntityState {
  readonly handle: number;
  readonly state: Uint8Array;
}

export function writeHeader(writer: Writer, { tick, gap, history }: FrameHeader): void {
  writer.varint(WIRE_VERSION);
  writer.varint(tick);
  writer.varint(gap);
  if (!history) return;
  writer.varint(history.epoch);
  writer.varint(history.firstTick);
  writer.varint(history.lostThrough);
  writer.varint(history.sentThrough);
}

export function writeEnter(writer: Writer, entity: EntityState & { idBytes: Uint8Array }): void {
  writer.varint(4 * entity.handle + ENTER);
  writer.sized(entity.idBytes);
  writer.sized(entity.state);
}

export function writeUpdate(writer: Writer, { handle, state }: EntityState): void {
  writer.varint(4 * handle + UPDATE);
  writer.sized(state);
}

export function updateSize({ handle, state }: EntityState): number {
  return varintSize(4 * handle) + varintSize(state.length) + state.length;
}

export function writeLeave(writer: Writer, handle: number): void {
  writer.varint(4 * handle + LEAVE);
}

export function writeEvent(writer: Writer, ticksAgo: number, bytes: Uint8Array): void {
  writer.varint(4 * ticksAgo + EVENT);
  writer.sized(bytes);
}

export function writeEnd(writer: Writer): void {
  writer.varint(END);
}

/** States and events are copies, so the caller may reuse its buffer. */
export function readFrame(data: Uint8Array | ArrayBuffer): Frame {
  const reader = new Reader(data, 'frame');
  reader.checkVersion(reader.varint());
  const tick = reader.varint();
  const gap = reader.varint();
  const history = gap === 0 ? readHistory(reader) : undefined;
  const frame: Frame = { tick, gap, history, enters: [], updates: [], leaves: [], events: [] };
  for (let head = reader.varint(); head !== END; head = reader.varint()) {
    const kind = head % 4;
    const subject = (head - kind) / 4;
    if (kind === UPDATE) frame.updates.push({ handle: subject, state: reader.sized().slice() });
    else if (kind === ENTER)
      frame.enters.push({ handle: subject, id: reader.text(), state: reader.sized().slice() });
    else if (kind === LEAVE) frame.leaves.push(subject);
    else frame.events.push({ tick: tick - subject, bytes: reader.sized().slice() });
  }
  reader.end();
  return frame;
}

function readHistory(reader: Reader): EventHistory {
  return {
    epoch: reader.varint(),
    firstTick: reader.varint(),
    lostThrough: reader.varint(),
    sentThrough: reader.varint(),
  };
}
