import { Reader } from './reader.js';
import { END, ENTER, HISTORY, type History, LEAVE, WIRE_VERSION } from './wire.js';

export interface FrameRecord {
  readonly kind: number;
  /** An entity's handle; for an event, how many ticks ago it happened. */
  readonly subject: number;
  /** Empty except on entering. */
  readonly id: string;
  readonly payload: Uint8Array;
}

export interface Frame {
  readonly tick: number;
  /** The ticks since the viewer's last frame; 0 for a snapshot. */
  readonly gap: number;
  readonly history: History | undefined;
  readonly records: readonly FrameRecord[];
}

const NOTHING = new Uint8Array(0);

/** Payloads are copies, so the caller may reuse its buffer. */
export function readFrame(data: Uint8Array | ArrayBuffer): Frame {
  const reader = new Reader(data, 'frame');
  reader.version(WIRE_VERSION);
  const tick = reader.number();
  const gap = reader.number();
  const records: FrameRecord[] = [];
  let head = reader.number();
  let history: History | undefined;
  if (head === HISTORY && gap === 0) {
    history = { epoch: reader.number(), lostThrough: reader.number() };
    head = reader.number();
  }
  for (; head !== END; head = reader.number()) {
    const kind = head % 4;
    const id = kind === ENTER ? reader.text() : '';
    const payload = kind === LEAVE ? NOTHING : reader.sized().slice();
    records.push({ kind, subject: (head - kind) / 4, id, payload });
  }
  reader.end();
  return { tick, gap, history, records };
}
