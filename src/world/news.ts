import type { Cells } from './cells.js';
import { type Entity, PUBLIC } from './entity.js';
import { UPDATE } from './wire.js';
import { numberSize, type Writer } from './writer.js';

/** Whether an entity's news is the same for every viewer in a tier: it has not come, gone or got a mask. */
function isPlain({ cell, wasCell, mask, wasMask }: Entity): boolean {
  return cell === wasCell && cell !== undefined && mask === PUBLIC && wasMask === PUBLIC;
}

export function updateSize({ handle, state }: Entity): number {
  return numberSize(4 * handle) + numberSize(state.length) + state.length;
}

export function writeUpdate(writer: Writer, { handle, state }: Entity): void {
  writer.number(4 * handle + UPDATE);
  writer.sized(state);
}

/**
 * The plain updates of one tick, encoded once: tier by tier and row by row, so that a frame can take
 * several tiles' in one copy. They are counted first and placed after, because entities are far cheaper
 * to visit in their own order than tile by tile.
 */
export class News {
  /** By slot: where a cell's updates for a tier start and end in the writer. */
  starts = new Int32Array(0);
  ends = new Int32Array(0);

  /** Returns the entities whose news is not plain. */
  encode(cells: Cells, entities: readonly Entity[], writer: Writer): Entity[] {
    if (this.starts.length < cells.slots) {
      this.starts = new Int32Array(2 * cells.slots);
      this.ends = new Int32Array(2 * cells.slots);
    }
    const { starts, ends } = this;
    const { last } = cells.tiers;
    const plain: Entity[] = [];
    const special: Entity[] = [];
    // Where nothing is thinned, all tiers get what the first gets.
    let lastEncoded = 0;
    ends.fill(0);
    for (const entity of entities) {
      if (!isPlain(entity)) {
        special.push(entity);
        continue;
      }
      const { had, slot } = entity;
      const { served } = entity.cadence;
      if (served <= had) continue;
      if (had >= 0 || served < last) lastEncoded = last;
      plain.push(entity);
      const size = updateSize(entity);
      for (let tier = had + 1; tier <= served; tier++) ends[slot + tier] += size;
    }
    const slots = cells.slotsByRow();
    let length = 0;
    for (let tier = 0; tier <= lastEncoded; tier++) {
      for (let i = 0; i < slots.length; i++) {
        const size = ends[slots[i] + tier];
        starts[slots[i] + tier] = ends[slots[i] + tier] = length;
        length += size;
      }
    }
    for (const entity of plain) {
      const farthest = Math.min(entity.cadence.served, lastEncoded);
      for (let tier = entity.had + 1; tier <= farthest; tier++) {
        writer.length = ends[entity.slot + tier];
        writeUpdate(writer, entity);
        ends[entity.slot + tier] = writer.length;
      }
    }
    writer.length = length;
    for (let tier = lastEncoded + 1; tier <= last; tier++) {
      for (let i = 0; i < slots.length; i++) {
        starts[slots[i] + tier] = starts[slots[i]];
        ends[slots[i] + tier] = ends[slots[i]];
      }
    }
    return special;
  }
}
