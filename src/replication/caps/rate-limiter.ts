const WINDOW_MS = 1000;
/** By how much a stated cap may be passed within a window. The difference keeps room for the next urgent bytes. */
const SLACK = { urgent: 1.1, other: 1.06 } as const;
/** The bucket holds what comes in between two ticks, and this much more. */
const BURST_MS = 50;
/** A frame with no urgent record waits until the bucket has this many times its overhead, or this long. */
const WORTHWHILE = { overheads: 4, ms: 250 } as const;
/** The most of the rate that events take while entities are waiting. */
const EVENT_SHARE = 0.75;
/** Events that have waited go this much at a time, so that the entities which they come from are not sent for each. */
const EVENT_BATCH_MS = 250;

/**
 * Says how much one connection may be sent. A token bucket spreads its bytes evenly. A sliding window
 * keeps every second within a stated cap, which the bucket alone would not: urgent bytes may overdraw it.
 * A second bucket keeps events to their share.
 */
export class RateLimiter {
  /** The bytes in the bucket; negative while it is overdrawn. */
  tokens = Number.NaN;
  /** The tokens for which a frame without urgent records is worth its overhead. */
  worthwhileTokens = 0;
  elapsedMs = 0;
  #cap = Infinity;
  #perMs = 0;
  #eventTokens = 0;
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
    const eventCapacity = WINDOW_MS * EVENT_SHARE * perMs;
    this.#eventTokens =
      isFirst || perMs === Infinity
        ? eventCapacity
        : Math.min(eventCapacity, this.#eventTokens + stepMs * EVENT_SHARE * perMs);
    this.#perMs = perMs;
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

  /** The bytes of events after which no further tick's may go into this frame. */
  get eventRoom(): number {
    return this.#eventTokens > 0 ? this.#eventTokens + EVENT_BATCH_MS * this.#perMs : 0;
  }

  /** Lets events have what is left, when no entity is waiting. */
  yieldToEvents(): void {
    this.#eventTokens = Math.max(this.#eventTokens, this.tokens);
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

  /** `urgentBytes` are a part of `bytes`, and `eventBytes` a part of those. */
  spend(bytes: number, urgentBytes = 0, eventBytes = 0): void {
    this.tokens -= bytes;
    this.#eventTokens -= eventBytes;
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
