import type { DynFilter, SavedSpending } from '../filter/dynfilter.js';
import type { Cells } from './cells.js';
import { isShown, type Mask, PUBLIC } from './entity.js';
import { updateSize } from './news.js';
import type { Scene } from './scene.js';
import type { Traffic } from './stage.js';

/** How much of an estimate is left after a tick. */
const MEMORY = 0.9;
/** The filter's tile for what belongs to none. */
const FRAMES = 'frames';

/**
 * Tells the filter what a tick will cost before its frames exist. Updates are counted from the
 * audiences and from the share of viewers that a mask admits. The error in that, the headers and the
 * entries into view are estimated from the ticks before.
 */
export class Meter {
  readonly filter: DynFilter;
  /** Gives earlier spending in terms of the game's clock, which the next tick is first to show. */
  resume: ((nowMs: number) => SavedSpending) | undefined;
  readonly #cells: Cells;
  /** Fading sums of the bytes of updates as counted and as sent, and a fading mean of all other bytes. */
  #counted = 1;
  #sent = 1;
  #others = 0;
  #eventBytes = 0;
  /** This tick's viewers, and the share of them that each mask so far admits. */
  #seats: readonly { readonly mask: number }[] = [];
  readonly #shares = new Map<number, number>();

  constructor(filter: DynFilter, cells: Cells) {
    this.filter = filter;
    this.#cells = cells;
  }

  decide(
    { due, events, tick }: Scene,
    seats: readonly { readonly mask: number }[],
    nowMs: number,
  ): void {
    this.#seats = seats;
    this.#shares.clear();
    const { filter } = this;
    const saved = this.resume?.(nowMs);
    if (saved && saved.usedBytes >= filter.used) filter.restore(saved);
    this.resume = undefined;
    const { shares, last } = this.#cells.tiers;
    const scale = this.#sent / this.#counted;
    for (const entity of due) {
      const { cell, had, cadence } = entity;
      if (!cell || !cadence.hasTurn(tick)) continue;
      let thinnable = 0;
      for (let tier = Math.max(1, had + 1); tier <= last; tier++)
        thinnable += shares[tier] * this.#cells.audienceOf(cell, tier);
      const bytes = scale * updateSize(entity) * this.#shareOf(entity.mask);
      filter.offer(
        cell.key,
        had < 0 ? bytes * cell.audience[0] : 0,
        bytes * thinnable,
        this.#cells.viewersOf(cell),
      );
    }
    this.#eventBytes = events.reduce(
      (sum, [cell, { bytes, mask }]) =>
        sum + this.#shareOf(mask) * scale * (2 + bytes.length) * this.#cells.viewersOf(cell),
      0,
    );
    filter.offer(FRAMES, Math.max(0, this.#others + this.#eventBytes), 0, 0);
    filter.decide(nowMs);
  }

  charge({ due }: Scene, { bytes, updateBytes }: Traffic): void {
    let counted = 0;
    for (const entity of due) {
      const { cell, had, cadence } = entity;
      if (cell && entity.wasCell)
        counted +=
          updateSize(entity) *
          this.#shareOf(entity.mask) *
          this.#cells.viewersOf(cell, had + 1, cadence.served);
    }
    this.#counted = MEMORY * this.#counted + counted + 1;
    this.#sent = MEMORY * this.#sent + updateBytes + 1;
    this.#others = MEMORY * this.#others + (1 - MEMORY) * (bytes - updateBytes - this.#eventBytes);
    this.filter.spend(bytes);
  }

  #shareOf(mask: Mask): number {
    if (mask === PUBLIC) return 1;
    let share = this.#shares.get(mask);
    if (share === undefined) {
      const seats = this.#seats;
      share = seats.filter((seat) => isShown(mask, seat.mask)).length / Math.max(1, seats.length);
      this.#shares.set(mask, share);
    }
    return share;
  }
}
