const utf8 = new TextEncoder();
const float64Bytes = new Uint8Array(8);
const float64View = new DataView(float64Bytes.buffer);

/** A buffer that grows as bytes are appended. */
export class Writer {
  bytes = new Uint8Array(1024);
  length = 0;

  /** An unsigned LEB128: seven bits to a byte, the lowest first; the top bit says that more follow. */
  varint(value: number): void {
    this.reserve(8);
    const { bytes } = this;
    let at = this.length;
    let rest = value;
    for (; rest >= 2 ** 30; rest = Math.floor(rest / 128)) bytes[at++] = (rest & 127) | 128;
    for (rest |= 0; rest >= 128; rest >>= 7) bytes[at++] = (rest & 127) | 128;
    bytes[at] = rest;
    this.length = at + 1;
  }

  /** Writes a float, little-endian. */
  float64(value: number): void {
    float64View.setFloat64(0, value, true);
    this.append(float64Bytes);
  }

  /** A signed varint in zigzag coding, where 0, −1, 1, −2, … are written 0, 1, 2, 3, … */
  zigzag(value: number): void {
    this.varint(value < 0 ? -2 * value - 1 : 2 * value);
  }

  /** The length of `payload`, then its bytes. */
  sized(payload: Uint8Array): void {
    this.varint(payload.length);
    this.append(payload);
  }

  text(text: string): void {
    this.sized(utf8.encode(text));
  }

  /** A count, then that many texts. */
  texts(texts: readonly string[]): void {
    this.varint(texts.length);
    for (const text of texts) this.text(text);
  }

  /** A copy of what has been written. */
  finish(): Uint8Array {
    return this.bytes.slice(0, this.length);
  }

  append(payload: Uint8Array): void {
    const { length } = payload;
    this.reserve(length);
    const { bytes, length: at } = this;
    // A call costs as much as copying a few dozen bytes by hand.
    if (length > 24) bytes.set(payload, at);
    else for (let i = 0; i < length; i++) bytes[at + i] = payload[i];
    this.length += length;
  }

  /** Appends a part of some bytes. */
  appendRange(source: Uint8Array, from: number, until: number): void {
    const bytes = this.reserve(until - from);
    // A view and a call cost as much as copying several dozen bytes by hand.
    if (until - from > 48) bytes.set(source.subarray(from, until), this.length);
    else for (let i = from, at = this.length; i < until; i++) bytes[at++] = source[i];
    this.length += until - from;
  }

  /** Appends a copy of what was written earlier. */
  repeat(from: number, until: number): void {
    this.reserve(until - from);
    this.bytes.copyWithin(this.length, from, until);
    this.length += until - from;
  }

  /** Makes room for more bytes, and returns the buffer. */
  reserve(count: number): Uint8Array {
    if (this.length + count > this.bytes.length) this.#grow(2 * (this.length + count));
    return this.bytes;
  }

  #grow(size: number): void {
    const larger = new Uint8Array(size);
    larger.set(this.bytes);
    this.bytes = larger;
  }
}
