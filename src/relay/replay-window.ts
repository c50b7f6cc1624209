/** Turns the game's clock into the span of ticks whose events are kept. */
export class ReplayWindow {
  /** The time since the first tick. It stands still while the game's clock steps back. */
  timeMs = 0;
  readonly #spanMs: number;
  readonly #ticks: { tick: number; timeMs: number }[] = [];
  #clock = Infinity;

  constructor(spanMs: number) {
    this.#spanMs = spanMs;
  }

  /** Returns the oldest tick that is still within the span. */
  advance(tick: number, nowMs: number): number {
    const ticks = this.#ticks;
    this.timeMs += Math.max(0, nowMs - this.#clock);
    this.#clock = nowMs;
    if (ticks.at(-1)?.timeMs !== this.timeMs) ticks.push({ tick, timeMs: this.timeMs });
    while (this.timeMs - ticks[0].timeMs > this.#spanMs) ticks.shift();
    return ticks[0].tick;
  }
}
