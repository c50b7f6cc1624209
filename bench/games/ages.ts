import { View } from 'arborcast/client';
import { type Actor, GEAR_OFFSET, type Mmo } from './mmo.js';

const keyOf = (state: Uint8Array): string =>
  Buffer.from(state.subarray(0, GEAR_OFFSET)).toString('latin1');

/** Measures how far behind one player's view is. A state's age is the time since the server last had it. */
export class Ages {
  readonly view = new View();
  /** Of the player's own entity and its ten nearest, in each tick; and the most for anything in view. */
  nearMs: number[] = [];
  oldestMs = 0;
  readonly #game: Mmo;
  readonly #player: Actor;
  /** By actor and state: the last time at which the server had it. */
  readonly #lastHad = new Map<string, Map<string, number>>();

  constructor(game: Mmo, player: Actor) {
    this.#game = game;
    this.#player = player;
  }

  reset(): void {
    this.nearMs = [];
    this.oldestMs = 0;
  }

  /** To be called in each tick, after the game's step. */
  sample(nowMs: number): void {
    const distanceOf = ({ x, y }: Actor): number =>
      Math.hypot(x - this.#player.x, y - this.#player.y);
    const around = this.#game.actors
      .filter((actor) => distanceOf(actor) < 300)
      .sort((a, b) => distanceOf(a) - distanceOf(b));
    for (const [rank, { id, state }] of around.entries()) {
      const states = (this.#lastHad.get(id) ?? new Map<string, number>()).set(keyOf(state), nowMs);
      this.#lastHad.set(id, states);
      const held = this.view.entities.get(id);
      const ageMs = held ? nowMs - (states.get(keyOf(held)) ?? -Infinity) : Infinity;
      // One that stands still is never behind, and would flatter the median.
      if (rank <= 10 && ageMs > 0) this.nearMs.push(ageMs);
      if (held) this.oldestMs = Math.max(this.oldestMs, ageMs);
    }
  }
}
