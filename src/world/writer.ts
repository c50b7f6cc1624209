const utf8 = new TextEncoder();

/** A buffer that grows as bytes are appended. */
export class Writer {
  bytes = new Uint8Array(1024);
  length = 0;

  /** Seven bits to a byte, the lowest first; the top bit says that more follow. */
  number(value: number): void {
    this.#reserve(8);
    let rest = value;
    for (; rest >= 128; rest = Math.floor(rest / 128))
      this.bytes[this.length++] = (rest & 127) | 128;
    this.bytes[this.length++] = rest;
  }

  /** The length of `payload`, then its bytes. */
  sized(payload: Uint8Array): void {
    this.number(payload.length);
    this.append(payload);
  }

  text(text: string): void {
    this.sized(utf8.encode(text));
  }

  append(payload: Uint8Array): void {
    const { length } = payload;
    this.#reserve(length);
    const { bytes, length: at } = this;
    // A call costs as much as copying a few dozen bytes by hand.
    if (length > 24) bytes.set(payload, at);
    else for (let i = 0; i < length; i++) bytes[at + i] = payload[i];
    this.length += length;
  }

  /** Appends a copy of what was written earlier. */
  repeat(from: number, until: number): void {
    this.#reserve(until - from);
    this.bytes.copyWithin(this.length, from, until);
    this.length += until - from;
  }

  #reserve(count: number): void {
    if (this.length + count <= this.bytes.length) return;
    const larger = new Uint8Array(2 * (this.length + count));
    larger.set(this.bytes);
    this.bytes = larger;
  }
}

export function numberSize(value: number): number {
  return value < 128 ? 1 : 1 + numberSize(value / 128);
}
