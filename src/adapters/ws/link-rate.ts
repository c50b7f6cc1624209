/** All rates are in bytes a second. */
const START_RATE = 64_000;
const LEAST_RATE = 2000;
/** The rate doubles with each of this many answers that show no queue, and is then lifted. */
const START_ANSWERS = 4;
/** A limit that has caused no queue for this long is lifted too. */
const LIFT_MS = 30_000;

/** How long messages may wait in the link: while the rate may rise, while it is limited, and before it is. */
const QUEUE_MS = { empty: 30, limited: 60, unlimited: 200 } as const;
/** While an answer is this much later than the shortest round trip, nearly nothing is sent, so that the queue drains. */
const OVERDUE_MS = 400;
/** A queue is drained within about this long. */
const DRAIN_MS = 800;
/** The shortest round trip is that of the last one or two such spans, since routes change. */
const ROUND_TRIP_SPAN_MS = 5000;
/** A delivery rate is measured over at least this long, and remembered for five times that. */
const SAMPLE_MS = 400;
/** Each further answer without a queue raises the rate by this share more than the last. */
const GAIN = 0.005;
const MAX_GAIN = 0.25;

/** A ping: when it was sent, and how many bytes had been sent before it. */
export interface Mark {
  readonly atMs: number;
  readonly sentBytes: number;
}

/**
 * Finds what a link carries by delay-based congestion control. A round trip longer than the shortest shows a queue. While
 * there is one, the link is full, so what it delivers is its capacity. Without one, the rate rises ever faster.
 */
export class LinkRate {
  #rate = START_RATE;
  #startAnswersLeft = START_ANSWERS;
  /** The shortest round trips of the last span and the present one. */
  #shortestMs = [Infinity, Infinity];
  #spanStartMs = -Infinity;
  #lastRoundTripMs = Infinity;
  /** Recent answers, oldest first, with the rate at which the link was delivering if it was full. */
  readonly #answers: { mark: Mark; atMs: number; capacity: number }[] = [];
  #risesInARow = 0;
  #lastQueueMs = -Infinity;
  #isRateReached = false;

  /** Infinite until the first answer. */
  get roundTripMs(): number {
    return Math.min(...this.#shortestMs);
  }

  /** Whether the rate is being searched for, which takes frequent pings. */
  get isSearching(): boolean {
    return this.#startAnswersLeft > 0 || this.#isRateReached;
  }

  /** `waitedMs` is the age of the oldest unanswered ping. */
  rateAfter(waitedMs: number): number {
    return waitedMs > this.roundTripMs + OVERDUE_MS ? Math.min(this.#rate, LEAST_RATE) : this.#rate;
  }

  onAnswer(mark: Mark, nowMs: number): void {
    const roundTripMs = nowMs - mark.atMs;
    if (nowMs - this.#spanStartMs > ROUND_TRIP_SPAN_MS) {
      this.#shortestMs = [this.#shortestMs[1], Infinity];
      this.#spanStartMs = nowMs;
    }
    this.#shortestMs[1] = Math.min(this.#shortestMs[1], roundTripMs);
    // One slow answer may be jitter.
    const queueMs = Math.min(roundTripMs, this.#lastRoundTripMs) - this.roundTripMs;
    this.#lastRoundTripMs = roundTripMs;
    const isLimited = this.#rate < Infinity && this.#startAnswersLeft === 0;
    const isFull = queueMs > (isLimited ? QUEUE_MS.limited : QUEUE_MS.unlimited);

    const answers = this.#answers;
    while (answers.length > 1 && nowMs - answers[0].atMs > 5 * SAMPLE_MS) answers.shift();
    const earlier = answers.findLast(({ atMs }) => nowMs - atMs >= SAMPLE_MS) ?? answers.at(0);
    const bytes = mark.sentBytes - (earlier?.mark.sentBytes ?? 0);
    const perSecond = (ms: number): number => (1000 * bytes) / Math.max(1, ms);
    answers.push({
      mark,
      atMs: nowMs,
      capacity: isFull && earlier ? perSecond(nowMs - earlier.atMs) : 0,
    });
    this.#isRateReached =
      isFull || (!!earlier && perSecond(mark.atMs - earlier.mark.atMs) > 0.6 * this.#rate);

    if (isFull) this.#fall(queueMs, nowMs);
    else if (
      roundTripMs - this.roundTripMs < (isLimited ? QUEUE_MS.empty : QUEUE_MS.limited) &&
      mark.sentBytes > 0
    )
      this.#rise(nowMs);
  }

  #fall(queueMs: number, nowMs: number): void {
    const capacity = Math.max(...this.#answers.map((answer) => answer.capacity));
    this.#rate = Math.max(LEAST_RATE, capacity * Math.max(0.5, 1 - queueMs / DRAIN_MS));
    this.#startAnswersLeft = this.#risesInARow = 0;
    this.#lastQueueMs = nowMs;
  }

  #rise(nowMs: number): void {
    if (this.#startAnswersLeft > 0) this.#rate *= --this.#startAnswersLeft > 0 ? 2 : Infinity;
    else if (this.#isRateReached) this.#rate *= 1 + Math.min(MAX_GAIN, GAIN * ++this.#risesInARow);
    else if (nowMs - this.#lastQueueMs > LIFT_MS) this.#rate = Infinity;
  }
}
