/** A step between two ticks counts for at most twice the one before, or this much. More is a pause of the origin. */
const MIN_STEP_LIMIT_MS = 250;
/** When several relays fall silent together, the origin suspects itself for this long. */
const MAX_SELF_DOUBT_MS = 10_000;

/**
 * Says how much of the game's time counts against relays whose links have no clock. The game's time also passes
 * while the origin is paused, and when it then runs its ticks back to back without reading its sockets.
 */
export class SilenceTimer {
  #elapsedMs = 0;
  #lastStepMs = Infinity;
  /** How long no relay has been heard. */
  #silenceMs = 0;
  #hasHeard = false;

  onStatus(): void {
    this.#hasHeard = true;
  }

  /** The time since the last tick that counts. */
  step(elapsedMs: number, fedRelays: number): number {
    const fullStepMs = elapsedMs - this.#elapsedMs;
    const stepMs = Math.min(fullStepMs, Math.max(MIN_STEP_LIMIT_MS, 2 * this.#lastStepMs));
    this.#elapsedMs = elapsedMs;
    this.#lastStepMs = fullStepMs;
    this.#silenceMs = this.#hasHeard ? 0 : this.#silenceMs + stepMs;
    this.#hasHeard = false;
    const suspectsItself =
      fedRelays > 1 && this.#silenceMs > 0 && this.#silenceMs < MAX_SELF_DOUBT_MS;
    return suspectsItself ? 0 : stepMs;
  }
}
