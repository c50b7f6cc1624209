import { ArborcastError, show } from '../errors.js';
import { END, ENTER, LEAVE, WIRE_VERSION } from './wire.js';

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
  readonly records: readonly FrameRecord[];
}

const NOTHING = new Uint8Array(0);
const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

export function frameError(reason: string): ArborcastError {
  return new ArborcastError('INVALID_FRAME', `The frame cannot be read: ${reason}.`);
}

/** Payloads are copies, so the caller may reuse its buffer. */
export function readFrame(data: Uint8Array | ArrayBuffer): Frame {
  if (!ArrayBuffer.isView(data) && !(data instanceof ArrayBuffer)) {
    throw frameError(
      `it is ${show(data)}, not bytes. In a browser, set the socket's binaryType to "arraybuffer"`,
    );
  }
  // A plain view, because the `slice` of a Node buffer does not copy.
  const bytes = ArrayBuffer.isView(data)
    ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
    : new Uint8Array(data);
  let at = 0;
  const number = (): number => {
    let value = 0;
    for (let scale = 1; scale < 2 ** 49 && at < bytes.length; scale *= 128) {
      const byte = bytes[at++];
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw frameError(at < bytes.length ? 'a number is too long' : 'it is cut short');
  };
  const sized = (): Uint8Array => {
    const length = number();
    if (length > bytes.length - at) throw frameError('it is cut short');
    at += length;
    return bytes.slice(at - length, at);
  };

  const version = number();
  if (version !== WIRE_VERSION)
    throw frameError(`it has the version ${version}, not ${WIRE_VERSION}`);
  const tick = number();
  const gap = number();
  const records: FrameRecord[] = [];
  for (let head = number(); head !== END; head = number()) {
    const kind = head % 4;
    const id = kind === ENTER ? utf8.decode(sized()) : '';
    records.push({
      kind,
      subject: (head - kind) / 4,
      id,
      payload: kind === LEAVE ? NOTHING : sized(),
    });
  }
  if (at < bytes.length) throw frameError('it goes on past its end');
  return { tick, gap, records };
}
