import type { Sight } from '../interest/relevance.js';

const MAX_BUFFER_BYTES = 1 << 16;

interface SharedBuffer {
  readonly bytes: Uint8Array;
  used: number;
}

/**
 * Allocates one tick's frames. A buffer of its own for each would cost more than all the rest, so frames share
 * buffers. They do so only within a space and a mask, so that not even `frame.buffer` holds what those hide.
 */
export class FrameBuffers {
  readonly #buffers = new Map<number | string, SharedBuffer>();

  clear(): void {
    this.#buffers.clear();
  }

  /** A copy of a frame that holds nothing but what its viewer's space and mask admit. */
  copy(frame: Uint8Array, { place, mask }: Sight): Uint8Array {
    // A viewer without a place sees nothing of the default space.
    if (place === undefined) return frame.slice();
    const key = place.space === undefined ? mask : `${mask} ${place.space}`;
    let buffer = this.#buffers.get(key);
    if (!buffer || buffer.used + frame.length > buffer.bytes.length) {
      // They start small, since there may be as many masks as viewers.
      const size = Math.min(MAX_BUFFER_BYTES, 8 * (buffer?.bytes.length ?? 0));
      buffer = { bytes: new Uint8Array(Math.max(size, frame.length)), used: 0 };
      this.#buffers.set(key, buffer);
    }
    buffer.bytes.set(frame, buffer.used);
    buffer.used += frame.length;
    return buffer.bytes.subarray(buffer.used - frame.length, buffer.used);
  }
}
