import { EventEmitter } from 'node:events';

const HEADER_BYTES = 56;

/**
 * The server's end of a WebSocket, on a link with a rate and a delay in each direction, and a queue without
 * a limit. It runs on the clock of `performance.now` and `setTimeout`, which may be fake.
 */
export class SlowLink extends EventEmitter {
  readyState = 1;
  /** When the link will have sent all that is queued. */
  #freeAtMs = 0;

  constructor(
    public bytesPerSecond: number,
    public delayMs: number,
    readonly onFrame: (frame: Uint8Array) => void,
  ) {
    super();
  }

  send(frame: Uint8Array): void {
    this.#carry(frame.length, this.delayMs, () => this.onFrame(frame));
  }

  ping(payload: Uint8Array): void {
    this.#carry(payload.length, 2 * this.delayMs, () => this.emit('pong', payload));
  }

  close(): void {
    this.readyState = 3;
    this.emit('close');
  }

  terminate(): void {
    this.close();
  }

  #carry(bytes: number, delayMs: number, arrive: () => void): void {
    const nowMs = performance.now();
    this.#freeAtMs =
      Math.max(this.#freeAtMs, nowMs) + (1000 * (bytes + HEADER_BYTES)) / this.bytesPerSecond;
    setTimeout(arrive, Math.ceil(this.#freeAtMs + delayMs) - nowMs);
  }
}
