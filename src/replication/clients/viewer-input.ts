/** How long a new connection's input waits for the rest of an older one's, which a failed relay may never bring. */
const MAX_WAIT_MS = 1000;

/** The input of one connection. */
export interface InputStream {
  /** False once nothing more of it will be passed on. */
  isOpen: boolean;
  hasEnded: boolean;
  waiting: Uint8Array[];
}

/**
 * Keeps a viewer's input in order while its client moves. The end of the old connection's input may come
 * by a slower way than the start of the new one's, which therefore waits for it.
 */
export class InputOrder {
  readonly #deliver: (bytes: Uint8Array) => void;
  /** Oldest first. Only the first is passed on at once. */
  readonly #streams: InputStream[] = [];
  #waitingSinceMs: number | undefined;

  constructor(deliver: (bytes: Uint8Array) => void) {
    this.#deliver = deliver;
  }

  get isWaiting(): boolean {
    return this.#streams.length > 1;
  }

  open(): InputStream {
    const stream = { isOpen: true, hasEnded: false, waiting: [] };
    this.#streams.push(stream);
    return stream;
  }

  add(stream: InputStream, bytes: Uint8Array): void {
    if (!stream.isOpen) return;
    if (stream === this.#streams[0] && stream.waiting.length === 0) this.#deliver(bytes);
    else stream.waiting.push(bytes);
  }

  end(stream: InputStream): void {
    stream.hasEnded = true;
    for (let [first] = this.#streams; first?.hasEnded; [first] = this.#streams) {
      first.isOpen = false;
      this.#streams.shift();
      this.#waitingSinceMs = undefined;
      // The listener may close the viewer, or add more.
      const [next] = this.#streams;
      while (next?.isOpen && next.waiting.length > 0)
        this.#deliver(next.waiting.shift() as Uint8Array);
    }
  }

  /** To be called in each tick while it `isWaiting`. It gives up on the oldest connection in the end. */
  expire(elapsedMs: number): void {
    const hasInput = this.#streams.some(({ waiting }) => waiting.length > 0);
    if (!hasInput && this.#streams.length <= 2) return;
    this.#waitingSinceMs ??= elapsedMs;
    if (elapsedMs - this.#waitingSinceMs < MAX_WAIT_MS) return;
    for (const stream of this.#streams.slice(0, -1)) this.end(stream);
  }

  /** For a viewer that is removed. */
  close(): void {
    for (const stream of this.#streams.splice(0)) stream.isOpen = false;
  }
}
