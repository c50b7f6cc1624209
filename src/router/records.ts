// What routers send each other: one record in each message of a link. docs/wire-format.md specifies them.

/** A record begins with a varint that is eight times a number, plus its kind. */
export const KINDS = 8;
export const MESSAGE = 0;
export const STATE = 1;
export const MARK = 2;
export const HELLO = 3;
export const TIER = 4;
export const PING = 5;
export const PONG = 6;

/** The number of a `HELLO`. */
export const PROTOCOL_VERSION = 1;
/** The tier of a state that is due everywhere, and of a branch without members. */
export const FARTHEST = 127;

/** No record is longer, and a longer one closes its link. */
export const MAX_RECORD_BYTES = 262_144;
/** The greatest length of an id, a group's name or a key, in UTF-16 units. */
export const MAX_NAME_LENGTH = 256;
/** In each group: the streams and the keys that a router keeps, and the bytes of its history and of its states. */
export const MAX_STREAMS = 16_384;
export const MAX_KEYS = 16_384;
export const MAX_HISTORY_BYTES = 2 ** 20;
export const MAX_STATE_BYTES = 2 ** 22;
/** What a link may have been sent without acknowledging it: once, and again for each of its groups, whose replays must fit. */
export const BACKLOG_BYTES = 2 ** 23;

/** Numbers become varints, and texts their length and UTF-8. It does without `Writer`, which would be a tenth of a router's size. */
export function encode(
  kind: number,
  number: number,
  fields: readonly (number | string)[] = [],
  payload: ArrayLike<number> = [],
): Uint8Array {
  const head: number[] = [];
  for (const field of [KINDS * number + kind, ...fields]) {
    const text = typeof field === 'string' ? new TextEncoder().encode(field) : undefined;
    let rest = text ? text.length : (field as number);
    for (; rest > 127; rest = Math.floor(rest / 128)) head.push((rest & 127) | 128);
    head.push(rest, ...(text ?? []));
  }
  const record = new Uint8Array(head.length + payload.length);
  record.set(head);
  record.set(payload, head.length);
  return record;
}
