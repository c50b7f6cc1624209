import { ArborcastError, show } from '../errors.js';

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

/** Reads what a `Writer` wrote, and refuses anything else. */
export class Reader {
  readonly bytes: Uint8Array;
  readonly #noun: string;
  offset = 0;

  /** `noun` is what errors call the data. */
  constructor(data: Uint8Array | ArrayBuffer, noun: string) {
    this.#noun = noun;
    if (!ArrayBuffer.isView(data) && !(data instanceof ArrayBuffer)) {
      throw this.error(
        `it is ${show(data)}, not bytes. In a browser, set the socket's binaryType to "arraybuffer"`,
      );
    }
    // A plain view, because the `slice` of a Node buffer does not copy.
    this.bytes = ArrayBuffer.isView(data)
      ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
      : new Uint8Array(data);
  }

  get isAtEnd(): boolean {
    return this.offset === this.bytes.length;
  }

  varint(): number {
    const { bytes } = this;
    let value = 0;
    for (let scale = 1; scale < 2 ** 49 && this.offset < bytes.length; scale *= 128) {
      const byte = bytes[this.offset++];
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw this.error(this.isAtEnd ? 'it is cut short' : 'a number is too long');
  }

  byte(): number {
    if (this.isAtEnd) throw this.error('it is cut short');
    return this.bytes[this.offset++];
  }

  /** Reads a finite float, little-endian. */
  float64(): number {
    const { buffer, byteOffset } = this.#take(8);
    const value = new DataView(buffer).getFloat64(byteOffset, true);
    if (!Number.isFinite(value)) throw this.error('a number is not finite');
    return value;
  }

  zigzag(): number {
    const value = this.varint();
    return (value >>> 1) ^ -(value & 1);
  }

  /** A view of the data, not a copy. */
  sized(): Uint8Array {
    return this.#take(this.varint());
  }

  text(): string {
    return utf8.decode(this.sized());
  }

  /** A count, then that many items. */
  list<Item>(read: () => Item): Item[] {
    const items: Item[] = [];
    for (let count = this.varint(); count > 0; count--) items.push(read());
    return items;
  }

  /** Refuses a version other than this release's. */
  checkVersion(version: number, own: number): void {
    if (version === own) return;
    throw this.error(
      `it has version ${version} of the wire format, and this end has version ${own}. Run the same release of arborcast at both ends`,
    );
  }

  end(): void {
    if (!this.isAtEnd) throw this.error('it goes on past its end');
  }

  error(reason: string): ArborcastError {
    return unreadable(this.#noun, reason);
  }

  #take(length: number): Uint8Array {
    if (length > this.bytes.length - this.offset) throw this.error('it is cut short');
    this.offset += length;
    return this.bytes.subarray(this.offset - length, this.offset);
  }
}

export function unreadable(noun: string, reason: string): ArborcastError {
  return new ArborcastError('INVALID_FRAME', `The ${noun} cannot be read: ${reason}.`);
}
