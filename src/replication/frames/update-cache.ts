import { withRoom } from '../../interest/topics.js';
import { writeUpdate } from '../../wire/frames.js';
import { Writer } from '../../wire/writer.js';
import type { Entity } from '../store/entity.js';

/** Updates are kept for clients who are up to this many ticks behind. */
const AGES = 16;

/** Encodes an entity's update once a tick for all the viewers who are equally far behind on it. */
export class UpdateCache {
  readonly #records = new Writer();
  /** The entities that have been asked for in this tick. */
  #entities: Entity[] = [];
  /** For each of those and each age: where its record starts and ends. The end is 0 until it is written. */
  #bounds = new Int32Array(0);
  #tick = 0;

  beginTick(tick: number): void {
    this.#bounds.fill(0, 0, 2 * AGES * this.#entities.length);
    this.#entities = [];
    this.#records.length = 0;
    this.#tick = tick;
  }

  /** Writes the same bytes as `writeUpdate`, from the cache if it has them. */
  write(writer: Writer, entity: Entity, heldTick: number): void {
    const age = this.#tick - heldTick;
    if (age >= AGES) {
      writeUpdate(writer, entity, heldTick);
      return;
    }
    if (
      entity.cacheIndex >= this.#entities.length ||
      this.#entities[entity.cacheIndex] !== entity
    ) {
      entity.cacheIndex = this.#entities.push(entity) - 1;
      this.#bounds = withRoom(this.#bounds, 2 * AGES * this.#entities.length);
    }
    const at = 2 * (AGES * entity.cacheIndex + age);
    const bounds = this.#bounds;
    const records = this.#records;
    if (bounds[at + 1] === 0) {
      bounds[at] = records.length;
      writeUpdate(records, entity, heldTick);
      bounds[at + 1] = records.length;
    }
    writer.appendRange(records.bytes, bounds[at], bounds[at + 1]);
  }
}
