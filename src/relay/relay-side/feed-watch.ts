/** Times how long a relay has been without its origin, by a clock that it is given now and then. */
export class FeedWatch {
  /** After this long, the origin has given its viewers other homes. Until the origin has said, that of its defaults. */
  maxUnfedMs = 4000;
  /** Whether the ticks that come are meant for another process with its id, as they may be on a broker. */
  isForAnother = false;
  #hasHadTick = false;
  #fedMs: number | undefined;

  onTick(): void {
    this.#hasHadTick ||= !this.isForAnother;
  }

  /** Returns the time since it was last seen to have had a tick. */
  check(nowMs: number): number {
    if (this.#hasHadTick || this.#fedMs === undefined) this.#fedMs = nowMs;
    this.#hasHadTick = false;
    return nowMs - this.#fedMs;
  }
}
