const WINDOW_MS = 1000;
/** By how much a stated cap may be passed within a window. The difference keeps room for the next urgent bytes. */
const SLACK = { urgent: 1.1, other: 1.06 } as const;
/** The bucket holds what comes in between two ticks, and this much more. */
const BURST_MS = 50;
/** A frame with no urgent record waits until the bucket has this many times its overhead, or this long. */
const WORTHWHILE = { overheads: 4, ms: 250 } as const;

/**
 * Says how much one connection may be sent. A token bucket spreads its bytes evenly. A sliding window
 * keeps every second within a stated cap, which the bucket alone would not: urgent bytes may overdraw it.
 */
export class RateLimiter {
  /** Negative while it is overdrawn. */
  tokens = Number.NaN;
  /** The tokens for which a frame without urgent records is worth its overhead. */
  worthwhileTokens = 0;
  elapsedMs = 0;
  #cap = Infinity;
  /** The frames of the last second, and their sums. */
  readonly #window: { elapsedMs: number; bytes: number; urgentBytes: number }[] = [];
  #windowBytes = 0;
  #windowUrgentBytes = 0;

  /** `cap` is the viewer's stated cap and `linkRate` what its link is thought to carry, in bytes a second. */
  beginTick(elapsedMs: number, cap: number, linkRate: number, overhead: number): void {
    const perMs = Math.min(cap, linkRate) / 1000;
    const isFirst = !Number.isFinite(this.tokens);
    const stepMs = isFirst ? BURST_MS : Math.min(WINDOW_MS, elapsedMs - this.elapsedMs);
    this.worthwhileTokens = Math.min(WORTHWHILE.overheads * overhead, WORTHWHILE.ms * perMs);
    const capacity = Math.max(this.worthwhileTokens, (stepMs + BURST_MS) * perMs);
    const overdraft = -WINDOW_MS * perMs;
    this.tokens =
      isFirst || perMs === Infinity
        ? capacity
        : Math.min(capacity, Math.max(overdraft, this.tokens) + stepMs * perMs);
    this.elapsedMs = elapsedMs;
    this.#cap = cap;
    for (
      let oldest = this.#window[0];
      oldest?.elapsedMs < elapsedMs - WINDOW_MS;
      oldest = this.#window[0]
    ) {
      this.#windowBytes -= oldest.bytes;
      this.#windowUrgentBytes -= oldest.urgentBytes;
      this.#window.shift();
    }
  }

  /** The most that a frame may have under the stated cap, unless it is all urgent. */
  get room(): number {
    return SLACK.other * this.#cap - this.#windowBytes;
  }

  /** Whether a frame that has found no room since some time never will: alone, or beside the steady urgent bytes. */
  canNeverFit(bytes: number, sinceMs: number): boolean {
    return this.#isDrained && (bytes > this.#cap || this.elapsedMs - sinceMs > 3 * WINDOW_MS);
  }

  /** Urgent bytes wait only where other bytes have taken their room, and they alone would keep to the cap. */
  admitsUrgent(bytes: number): boolean {
    return (
      this.#windowBytes + bytes <= SLACK.urgent * this.#cap ||
      this.#isDrained ||
      this.#windowUrgentBytes + bytes > this.#cap
    );
  }

  spend(bytes: number, urgentBytes: number): void {
    this.tokens -= bytes;
    if (this.#cap === Infinity) return;
    this.#window.push({ elapsedMs: this.elapsedMs, bytes, urgentBytes });
    this.#windowBytes += bytes;
    this.#windowUrgentBytes += urgentBytes;
  }

  /** Whether the window holds only urgent bytes. */
  get #isDrained(): boolean {
    return this.#windowBytes === this.#windowUrgentBytes;
  }
}
