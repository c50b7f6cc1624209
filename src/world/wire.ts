// The frame format, which docs/wire-format.md specifies.

export const WIRE_VERSION = 1;

/** A record begins with the number `4 * subject + kind`. The number 0 ends the frame. */
export const UPDATE = 0;
export const ENTER = 1;
export const LEAVE = 2;
export const EVENT = 3;
export const END = 0;
/** May open a snapshot's records, followed by a history. */
export const HISTORY = 2;

export interface History {
  /** Tells one start of the origin from another. */
  readonly epoch: number;
  /** Events up to this tick can no longer be replayed. */
  readonly lostThrough: number;
}

/** For a state, for an event, and for an id in UTF-8. */
export const MAX_PAYLOAD_BYTES = 65_535;
