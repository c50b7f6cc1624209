import type { TreeFanout } from '../fanout/fanout.js';

/** What a publisher's message says, as far as the simulation cares. */
export interface Sighting {
  readonly player: number;
  readonly x: number;
  readonly y: number;
}

export interface Experience {
  /** Updates a second that a subscriber gets of a player on its own tile, and of one elsewhere. */
  readonly nearHz: number;
  readonly farHz: number;
  readonly longestGapMs: number;
  /** The mean distance in tiles between a far player and where it was last seen. */
  readonly meanError: number;
}

/** Follows what each tier of subscribers knows of each player. */
export class Audience {
  readonly #fanout: TreeFanout<Sighting>;
  readonly #tierCount: number;
  /** At `player * tierCount + tier`: the last sighting, and when it came. */
  readonly #seen: (Sighting | undefined)[] = [];
  readonly #seenAt: number[] = [];
  /** Near and far: updates received, and ticks watched, each summed over the subscribers. */
  readonly #received = [0, 0];
  readonly #watched = [0, 0];
  #error = 0;
  #longestGapMs = 0;

  constructor(fanout: TreeFanout<Sighting>, tierCount: number) {
    this.#fanout = fanout;
    this.#tierCount = tierCount;
  }

  /** Flushes the tick. `truth` and `tiles` say where the players are. */
  flush(nowMs: number, truth: readonly Sighting[], tiles: readonly string[]): void {
    const tiers = this.#tierCount;
    const seen = this.#seen;
    const seenAt = this.#seenAt;
    for (const { payload, tier: farthest } of this.#fanout.flush(nowMs)) {
      for (let cell = payload.player * tiers, tier = 0; tier <= farthest; tier++, cell++) {
        if (seen[cell] === payload) continue;
        seen[cell] = payload;
        seenAt[cell] = nowMs;
      }
    }
    for (const now of truth) {
      for (let cell = now.player * tiers, tier = 0; tier < tiers; tier++, cell++) {
        const subscribers = this.#fanout.audience(tiles[now.player], tier);
        const last = seen[cell];
        // With nobody to tell, no update is made and nobody waits.
        if (subscribers === 0) seen[cell] = undefined;
        if (subscribers === 0 || !last) continue;
        const ring = tier === 0 ? 0 : 1;
        this.#watched[ring] += subscribers;
        if (seenAt[cell] === nowMs) this.#received[ring] += subscribers;
        this.#longestGapMs = Math.max(this.#longestGapMs, nowMs - seenAt[cell]);
        this.#error +=
          ring * subscribers * Math.sqrt((now.x - last.x) ** 2 + (now.y - last.y) ** 2);
      }
    }
  }

  summary(tickMs: number): Experience {
    const [nearHz, farHz] = this.#received.map(
      (count, ring) => (1000 / tickMs) * (count / this.#watched[ring] || 0),
    );
    return {
      nearHz,
      farHz,
      longestGapMs: this.#longestGapMs + tickMs,
      meanError: this.#error / this.#watched[1] || 0,
    };
  }
}
