import { floats, ints } from './arrays.js';

/** Where a graph's arrays by arc come from. They need not be zeroed. */
export interface Allocator {
  floats(length: number): Float64Array;
  ints(length: number): Int32Array;
}

/** Arrays that are valid for as long as they are held. */
export const FRESH_MEMORY: Allocator = { floats, ints };

/** An arena grows up to this size; what does not fit is allocated as usual. */
const MAX_BYTES = 1 << 20;

/**
 * Memory for an owner that makes one short-lived graph after another. Using the same bytes again keeps
 * them in the processor's cache. `reset` ends the life of every array that was handed out.
 */
export class Arena implements Allocator {
  #buffer = new ArrayBuffer(0);
  /** The bytes asked for since the last reset, whether or not they fitted. */
  #wanted = 0;

  reset(): void {
    if (this.#wanted > this.#buffer.byteLength && this.#buffer.byteLength < MAX_BYTES)
      this.#buffer = new ArrayBuffer(Math.min(MAX_BYTES, 2 * this.#wanted));
    this.#wanted = 0;
  }

  floats(length: number): Float64Array {
    const offset = this.#reserve(8 * length);
    return offset < 0 ? floats(length) : new Float64Array(this.#buffer, offset, length);
  }

  ints(length: number): Int32Array {
    const offset = this.#reserve(4 * length);
    return offset < 0 ? ints(length) : new Int32Array(this.#buffer, offset, length);
  }

  /** The offset of `size` free bytes, or −1. */
  #reserve(size: number): number {
    const offset = this.#wanted;
    this.#wanted += size + (-size & 7);
    return this.#wanted <= this.#buffer.byteLength ? offset : -1;
  }
}
