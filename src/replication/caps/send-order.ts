import { CELLS, cellColumn, cellRow } from '../../interest/cells.js';
import type { Tiling } from '../../interest/tiling.js';
import { withRoom } from '../../interest/topics.js';
import type { ViewerSession } from '../clients/viewer-session.js';
import { NOT_HELD, type SendQueue } from './send-queue.js';

/** In tiles. For an update, nearness counts between these distances, so the farthest get a twentieth of the turns of the nearest. */
const NEAREST = 0.15;
const FARTHEST = 3;
/** The distance that an entity counts as having if it has none. */
const WITHOUT_PLACE = 0.5;

/** A score's bucket is the top of its 32-bit float: the exponent, and six bits of the mantissa. */
const DROPPED_BITS = 17;
const score = new Float32Array(1);
const scoreBits = new Uint32Array(score.buffer);
const NONE = -1;

/**
 * Orders a queue's items as a priority accumulator does: by priority, times the ticks that each has waited, over its
 * distance. Waiting raises any item to the top in the end, so none starves. It is a bucket queue, exact to about 1%.
 */
export class SendOrder {
  readonly #tiling: Tiling;
  /** A linked list for each bucket: its first item, and for each item the next. */
  readonly #firsts = new Int32Array(2 ** (31 - DROPPED_BITS)).fill(NONE);
  #nexts = new Int32Array(0);
  /** All items are in the buckets between these. */
  #lowest = 0;
  #highest = NONE;

  constructor(tiling: Tiling) {
    this.#tiling = tiling;
  }

  /** Of equals, the one that was queued first goes first. */
  sort(
    queue: SendQueue,
    items: readonly number[],
    { interest, followed, cell }: ViewerSession,
    tick: number,
  ): void {
    const { entities, heldTicks, queuedTicks } = queue;
    const firsts = this.#firsts.fill(NONE, this.#lowest, this.#highest + 1);
    const nexts = withRoom(this.#nexts, entities.length);
    const from = interest?.place;
    const ownCell = followed?.cell ?? cell;
    const blocked = queue.blocked?.entity;
    let lowest = firsts.length;
    let highest = NONE;
    for (let i = items.length - 1; i >= 0; i--) {
      const item = items[i];
      const entity = entities[item];
      const { place } = entity.audience;
      let distance = WITHOUT_PLACE;
      if (from !== undefined && typeof place === 'object') {
        const across =
          this.#tiling.columnsBetween(from, place) +
          (cellColumn(entity.cell) - cellColumn(ownCell)) / CELLS;
        const down =
          this.#tiling.rowsBetween(from, place) + (cellRow(entity.cell) - cellRow(ownCell)) / CELLS;
        distance = Math.sqrt(across * across + down * down);
      }
      if (distance > FARTHEST && heldTicks[item] !== NOT_HELD) distance = FARTHEST;
      score[0] = (entity.priority * (1 + tick - queuedTicks[item])) / (NEAREST + distance);
      if (blocked !== undefined && entity === blocked) score[0] = Infinity;
      const bucket = (scoreBits[0] << 1) >>> (DROPPED_BITS + 1);
      nexts[item] = firsts[bucket];
      firsts[bucket] = item;
      if (bucket < lowest) lowest = bucket;
      if (bucket > highest) highest = bucket;
    }
    this.#nexts = nexts;
    this.#lowest = lowest;
    this.#highest = highest;
  }

  /** The next item; negative when there is none. */
  next(): number {
    const firsts = this.#firsts;
    let bucket = this.#highest;
    while (bucket >= this.#lowest && firsts[bucket] === NONE) bucket--;
    this.#highest = bucket;
    if (bucket < this.#lowest) return NONE;
    const item = firsts[bucket];
    firsts[bucket] = this.#nexts[item];
    return item;
  }
}
