// A typed array with a buffer of its own takes microseconds to allocate, and a small tree needs a
// dozen. These zeroed views of a shared slab take a tenth of that. A slab is never used twice, so a view
// is valid for as long as it is held; but it keeps its whole slab alive, so long-lived state of which
// there are many copies belongs in arrays of its own.

const SLAB_BYTES = 1 << 18;

let slab = new ArrayBuffer(0);
let used = 0;

/** Reserves `size` bytes in the slab, which it may replace, and returns their offset. */
function reserve(size: number): number {
  if (used + size > slab.byteLength) {
    slab = new ArrayBuffer(SLAB_BYTES);
    used = 0;
  }
  const offset = used;
  used += (size + 7) & ~7;
  return offset;
}

export function floats(length: number): Float64Array {
  if (length * 8 > SLAB_BYTES / 4) return new Float64Array(length);
  const offset = reserve(length * 8);
  return new Float64Array(slab, offset, length);
}

export function ints(length: number): Int32Array {
  if (length * 4 > SLAB_BYTES / 4) return new Int32Array(length);
  const offset = reserve(length * 4);
  return new Int32Array(slab, offset, length);
}

export function flags(length: number): Uint8Array {
  if (length > SLAB_BYTES / 4) return new Uint8Array(length);
  const offset = reserve(length);
  return new Uint8Array(slab, offset, length);
}

/** The numbers from 0 to `length` − 1. */
export function range(length: number): Int32Array {
  const numbers = ints(length);
  for (let i = 0; i < length; i++) numbers[i] = i;
  return numbers;
}

/** Flags, `length` in all, that are set at `indices`. */
export function flagsAt(length: number, indices: ArrayLike<number>): Uint8Array {
  const set = flags(length);
  for (let i = 0; i < indices.length; i++) set[indices[i]] = 1;
  return set;
}

/** The first index in [low, high) of an ascending array that holds at least `value`, or `high`. */
export function firstAtLeast(sorted: Int32Array, value: number, low: number, high: number): number {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Long-lived arrays of one length, in a buffer of their own. Each begins with the values of the array that it replaces. */
export class Columns {
  readonly #length: number;
  readonly #buffer: ArrayBuffer;
  #used = 0;

  /** All arrays of floats must be taken before those of ints. */
  constructor(length: number, floatColumns: number, intColumns: number) {
    this.#length = length;
    this.#buffer = new ArrayBuffer(length * (8 * floatColumns + 4 * intColumns));
  }

  floats(old: Float64Array, fill = 0): Float64Array {
    return this.#take(new Float64Array(this.#buffer, this.#used, this.#length), old, fill);
  }

  ints(old: Int32Array, fill = 0): Int32Array {
    return this.#take(new Int32Array(this.#buffer, this.#used, this.#length), old, fill);
  }

  #take<Column extends Float64Array | Int32Array>(
    column: Column,
    old: Column,
    fill: number,
  ): Column {
    this.#used += column.byteLength;
    if (old.length > 0) column.set(old);
    if (fill !== 0) column.fill(fill, old.length);
    return column;
  }
}

export const NO_FLOATS: Float64Array = new Float64Array(0);
export const NO_INTS: Int32Array = new Int32Array(0);

/** The length to give an array that must now hold `needed` values, so that growing one by one stays cheap. */
export function grownLength(length: number, needed: number): number {
  return Math.max(needed, length + (length >> 1));
}

/**
 * The first value of a field that will hold fractions. With a plain 0, V8 lays the field out for integers, and throws
 * away the compiled code that uses its object when the first fraction comes.
 */
export const FLOAT_ZERO = -0;
