/** Draws entities a little in the past, between the two states around that time, so that they move smoothly. */
export class Interpolation {
  /** By id: its recent positions with the server's times, oldest first. */
  #tracks = new Map();
  #changed = new Map();
  /** The least that this clock has been ahead of the server's, which is the fastest frame's delay. */
  #offsetMs = Infinity;
  #delayMs;

  /** `positionOf` reads `[x, y]` from a state. `delayMs` should cover the time between two updates. */
  constructor(view, positionOf, delayMs) {
    this.#delayMs = delayMs;
    for (const name of ['enter', 'update'])
      view.on(name, (id, state) => this.#changed.set(id, positionOf(state)));
    view.on('leave', (id) => {
      this.#tracks.delete(id);
      this.#changed.delete(id);
    });
    view.on('frame', ({ timeMs, isRestart }) => {
      // A server that has restarted has another clock.
      if (isRestart) {
        this.#offsetMs = Infinity;
        for (const [id, track] of this.#tracks) this.#tracks.set(id, [{ ...track.at(-1), timeMs }]);
      }
      this.#offsetMs = Math.min(this.#offsetMs, performance.now() - timeMs);
      for (const [id, position] of this.#changed) this.#add(id, timeMs, position);
      this.#changed.clear();
    });
  }

  /** Each entity's id and position, for the present moment. */
  *positions() {
    const timeMs = performance.now() - this.#offsetMs - this.#delayMs;
    for (const [id, track] of this.#tracks) {
      while (track[1]?.timeMs <= timeMs) track.shift();
      const [from, to = from] = track;
      const share =
        to === from ? 0 : Math.max(0, (timeMs - from.timeMs) / (to.timeMs - from.timeMs));
      yield [id, from.position.map((start, axis) => start + share * (to.position[axis] - start))];
    }
  }

  #add(id, timeMs, position) {
    const track = this.#tracks.get(id) ?? [];
    // After a gap longer than the delay, it sets off from where it is drawn, and does not jump.
    if (track.length === 1) track[0].timeMs = Math.max(track[0].timeMs, timeMs - this.#delayMs);
    this.#tracks.set(id, [...track.slice(-50), { timeMs, position }]);
  }
}
