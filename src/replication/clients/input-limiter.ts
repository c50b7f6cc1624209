import type { Settings } from '../settings.js';

/** A client may send this many seconds' worth at once, as it does when the server or its link has been paused. */
export const BURST_SECONDS = 5;
/** Inputs that are sent again may also use up to this many seconds' worth that the client has left unused. */
const RESERVE_SECONDS = 25;
/** An input counts once more for each this many bytes. */
const BYTES_PER_INPUT = 256;

export type InputLimits = Pick<Settings, 'maxInputBytes' | 'maxInputsPerSecond'>;

/**
 * A token bucket for the input of one viewer or one connection. It fills with the game's time. What spills over is
 * kept as a reserve for inputs that are sent again, of which an outage may leave more than a burst.
 */
export class InputLimiter {
  #tokens = 0;
  #reserve: number;
  #elapsedMs: number | undefined;

  /** A connection's limiter begins with a full reserve, since it knows nothing of the time before it. */
  constructor(hasReserve: boolean) {
    this.#reserve = hasReserve ? Infinity : 0;
  }

  admits(bytes: number, isResent: boolean, limits: InputLimits, elapsedMs: number): boolean {
    this.#refill(limits, elapsedMs);
    const cost = costOf(bytes);
    if (bytes > limits.maxInputBytes) return false;
    if (isResent && this.#reserve >= cost) this.#reserve -= cost;
    else if (this.#tokens >= cost) this.#tokens -= cost;
    else return false;
    return true;
  }

  #refill({ maxInputBytes, maxInputsPerSecond }: InputLimits, elapsedMs: number): void {
    const capacity = Math.max(BURST_SECONDS * maxInputsPerSecond, costOf(maxInputBytes));
    const tokens =
      this.#elapsedMs === undefined
        ? capacity
        : this.#tokens + (maxInputsPerSecond * Math.max(0, elapsedMs - this.#elapsedMs)) / 1000;
    this.#tokens = Math.min(capacity, tokens);
    this.#reserve = Math.min(
      RESERVE_SECONDS * maxInputsPerSecond,
      this.#reserve + tokens - this.#tokens,
    );
    this.#elapsedMs = elapsedMs;
  }
}

function costOf(bytes: number): number {
  return 1 + Math.floor(bytes / BYTES_PER_INPUT);
}
