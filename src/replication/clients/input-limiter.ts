import type { Settings } from '../settings.js';

/** A client may send this many seconds' worth at once, as it does when the server or its link has been paused. */
export const BURST_SECONDS = 5;
/** An input counts once more for each this many bytes. */
const BYTES_PER_INPUT = 256;

export type InputLimits = Pick<Settings, 'maxInputBytes' | 'maxInputsPerSecond'>;

/** A token bucket for the input of one viewer or one connection. It fills with the game's time. */
export class InputLimiter {
  #tokens = Infinity;
  #elapsedMs = 0;

  admits(bytes: number, limits: InputLimits, elapsedMs: number): boolean {
    const { maxInputBytes, maxInputsPerSecond } = limits;
    const earned = (maxInputsPerSecond * Math.max(0, elapsedMs - this.#elapsedMs)) / 1000;
    const capacity = Math.max(BURST_SECONDS * maxInputsPerSecond, costOf(maxInputBytes));
    this.#tokens = Math.min(capacity, this.#tokens + earned);
    this.#elapsedMs = elapsedMs;
    const isAdmitted = bytes <= maxInputBytes && this.#tokens >= costOf(bytes);
    if (isAdmitted) this.#tokens -= costOf(bytes);
    return isAdmitted;
  }
}

function costOf(bytes: number): number {
  return 1 + Math.floor(bytes / BYTES_PER_INPUT);
}
