// A buffer of its own for each frame would cost more than all the rest, so frames share buffers. But a game may
// send `frame.buffer` by mistake, so they share one only with frames that hold nothing secret from their viewers.
import type { Place } from '../../interest/audience.js';

/** Hands out copies of frames from ever larger blocks. */
export class FrameBuffer {
  readonly #firstBlockFrames: number;
  readonly #maxBlockBytes: number;
  #block: Uint8Array | undefined;
  #used = 0;

  constructor(firstBlockFrames: number, maxBlockBytes: number) {
    this.#firstBlockFrames = firstBlockFrames;
    this.#maxBlockBytes = maxBlockBytes;
  }

  /** The frames to come share no block with those so far. */
  renew(): void {
    this.#block = undefined;
  }

  copy(frame: Uint8Array): Uint8Array {
    let block = this.#block;
    if (block === undefined || this.#used + frame.length > block.length) {
      const size = Math.min(
        this.#maxBlockBytes,
        block ? 8 * block.length : this.#firstBlockFrames * frame.length,
      );
      block = this.#block = new Uint8Array(Math.max(size, frame.length));
      this.#used = 0;
    }
    block.set(frame, this.#used);
    this.#used += frame.length;
    return block.subarray(this.#used - frame.length, this.#used);
  }
}

/** A buffer for one connection's frames with private records. It must be renewed whenever the set of entities in view changes. */
export function privateFrameBuffer(): FrameBuffer {
  return new FrameBuffer(10, 1 << 13);
}

/** For one tick's frames without private records: a buffer for each space and mask. */
export class SharedFrameBuffers {
  readonly #buffers = new Map<number | string, FrameBuffer>();

  clear(): void {
    this.#buffers.clear();
  }

  of(place: Place | undefined, mask: number): FrameBuffer {
    const key =
      place === undefined ? `${mask}` : place.space === undefined ? mask : `${mask} ${place.space}`;
    let buffer = this.#buffers.get(key);
    if (buffer === undefined) {
      // It starts small, since there may be as many masks as viewers.
      buffer = new FrameBuffer(1, 1 << 16);
      this.#buffers.set(key, buffer);
    }
    return buffer;
  }
}
