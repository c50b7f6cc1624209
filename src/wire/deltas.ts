// A delta gives the new values of the bytes that have changed. Unlike an XOR or a difference, it turns any
// state from the time that it covers into the present one, so viewers who hold different ones can share it.
//
// A state is cut into groups of seven bytes. For each group there is a mask byte, whose low bits say which of the
// group's bytes follow, and whose top bit says that another mask follows those. A zero byte and a varint skip groups.
import { Reader } from './reader.js';
import type { Writer } from './writer.js';

export const GROUP_BYTES = 7;
const MORE = 0x80;
const SKIP = 0;

/** A state that knows when each of its bytes last changed. */
export interface VersionedBytes {
  readonly state: Uint8Array;
  /** The tick in which the state got its length. No delta reaches back past that. */
  readonly resizedTick: number;
  /** For each group: the last tick in which any of its bytes changed, and then that of each. Undefined if none has. */
  readonly changeTicks: Int32Array | undefined;
  /** No byte from `recentEnd` on has changed after `recentSinceTick`, which spares most deltas a look at those. */
  readonly recentEnd: number;
  readonly recentSinceTick: number;
}

/** The index in `changeTicks` of a group's own entry. */
export function groupEntry(group: number): number {
  return group * (GROUP_BYTES + 1);
}

/**
 * Writes the bytes that have changed after a tick. If the whole state would be no longer, or no delta is
 * possible, it writes nothing and returns false.
 */
export function writeDelta(writer: Writer, versioned: VersionedBytes, sinceTick: number): boolean {
  const { state, changeTicks } = versioned;
  if (changeTicks === undefined || sinceTick < versioned.resizedTick) return false;
  const bytes = writer.reserve(changeTicks.length + 8);
  const start = writer.length;
  let at = start;
  let maskAt = -1;
  let skipped = 0;
  const end = sinceTick >= versioned.recentSinceTick ? versioned.recentEnd : state.length;
  for (let entry = 0, first = 0; first < end; entry += GROUP_BYTES + 1, first += GROUP_BYTES) {
    // Ticks are compared modulo 2³², so a byte that is very old is at worst sent again.
    if (((changeTicks[entry] - sinceTick) | 0) <= 0) {
      skipped++;
      continue;
    }
    if (skipped === 1) bytes[at++] = MORE;
    else if (skipped > 1) {
      bytes[at] = SKIP;
      writer.length = at + 1;
      writer.varint(skipped);
      at = writer.length;
    }
    skipped = 0;
    maskAt = at++;
    let mask = MORE;
    const count = Math.min(GROUP_BYTES, end - first);
    for (let i = 0; i < count; i++) {
      // Without a branch, since which bytes have changed cannot be predicted.
      const hasChanged = (sinceTick - changeTicks[entry + 1 + i]) >>> 31;
      bytes[at] = state[first + i];
      at += hasChanged;
      mask |= hasChanged << i;
    }
    bytes[maskAt] = mask;
  }
  const isWritten = maskAt >= 0 && bytes[maskAt] !== MORE && at - start <= state.length;
  if (isWritten) bytes[maskAt] ^= MORE;
  writer.length = isWritten ? at : start;
  return isWritten;
}

export interface Delta {
  /** A view of the data that it was read from. */
  readonly bytes: Uint8Array;
  /** It fits only a state of at least this length. */
  readonly minLength: number;
}

export function readDelta(reader: Reader): Delta {
  const start = reader.offset;
  const minLength = walk(reader, undefined);
  return { bytes: reader.bytes.subarray(start, reader.offset), minLength };
}

/** A new state. The delta must fit the old one. */
export function applyDelta(state: Uint8Array, { bytes }: Delta): Uint8Array {
  const changed = state.slice();
  walk(new Reader(bytes, 'delta'), changed);
  return changed;
}

/** Reads a delta, into a state if one is given. Returns one past the index of its last byte. */
function walk(reader: Reader, state: Uint8Array | undefined): number {
  let end = 0;
  for (let first = 0; ; ) {
    const mask = reader.byte();
    if (mask === SKIP) {
      first += GROUP_BYTES * reader.varint();
      continue;
    }
    for (let i = 0; i < GROUP_BYTES; i++) {
      if ((mask & (1 << i)) === 0) continue;
      const value = reader.byte();
      if (state) state[first + i] = value;
      end = first + i + 1;
    }
    if (mask < MORE) return end;
    first += GROUP_BYTES;
  }
}
