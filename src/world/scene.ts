import { ArborcastError, show } from '../errors.js';
import { Cadence } from '../filter/cadence.js';
import type { Cell, Cells } from './cells.js';
import { Entity, type GameEvent, type Mask, PUBLIC } from './entity.js';
import { MAX_PAYLOAD_BYTES } from './wire.js';

const utf8 = new TextEncoder();

export function checkPayload(name: string, bytes: Uint8Array): void {
  if (!(bytes instanceof Uint8Array)) {
    throw new ArborcastError('INVALID_OPTION', `${name} must be a Uint8Array, not ${show(bytes)}.`);
  }
  if (bytes.length > MAX_PAYLOAD_BYTES) {
    throw new ArborcastError(
      'TOO_LARGE',
      `${name} has ${bytes.length} bytes, and the limit is ${MAX_PAYLOAD_BYTES}.`,
    );
  }
}

export function encodeId(id: string): Uint8Array {
  if (/\p{Surrogate}/u.test(id)) {
    throw new ArborcastError(
      'INVALID_ID',
      `The id ${show(id)} holds half a surrogate pair, which UTF-8 cannot carry.`,
    );
  }
  const bytes = utf8.encode(id);
  checkPayload('The id', bytes);
  return bytes;
}

/** The entities, and what has happened since the last flush. */
export class Scene {
  /** The tick that the next flush will end. */
  tick = 1;
  /** An entity that is removed stays here until then, so that it can come back as if it had never gone. */
  readonly entities = new Map<string, Entity>();
  /** Those that changed, and those whose state some tier still lacks. */
  due: Entity[] = [];
  events: [Cell, GameEvent][] = [];
  readonly #cells: Cells;
  readonly #freeHandles: number[] = [];
  #handles = 0;
  #serial = 0;

  constructor(cells: Cells) {
    this.#cells = cells;
  }

  /** `known` is the entity with this id, if there is one. Without a mask, it keeps its own. */
  put(
    id: string,
    known: Entity | undefined,
    cell: Cell,
    state: Uint8Array,
    mask: Mask | undefined,
  ): Entity {
    const entity = known ?? this.#create(id);
    if (entity.assign(state) || !known) {
      entity.cadence.publish(this.tick);
      entity.had = -1;
      this.list(entity);
    }
    if (cell !== entity.cell) this.#move(entity, cell);
    if (mask !== undefined && mask !== entity.mask) {
      entity.mask = mask;
      this.list(entity);
    }
    return entity;
  }

  remove(entity: Entity): void {
    this.#move(entity, undefined);
  }

  emit(cell: Cell, bytes: Uint8Array, mask: Mask = PUBLIC): void {
    this.events.push([
      cell,
      { bytes: new Uint8Array(bytes), mask, tick: this.tick, order: this.events.length },
    ]);
  }

  /** Puts an entity on the list for the next flush. */
  list(entity: Entity): void {
    if (!entity.isDue) this.due.push(entity);
    entity.isDue = true;
  }

  /** Makes the present the past. */
  endTick(): void {
    this.due = this.due.filter((entity) => {
      entity.wasCell = entity.cell;
      entity.wasMask = entity.mask;
      entity.had = entity.cadence.served;
      entity.isDue = entity.cell !== undefined && !entity.cadence.isSettled;
      if (!entity.cell) {
        this.entities.delete(entity.id);
        this.#freeHandles.push(entity.handle);
      }
      return entity.isDue;
    });
    this.events = [];
    this.tick++;
  }

  #create(id: string): Entity {
    const idBytes = encodeId(id);
    const handle = this.#freeHandles.pop() ?? ++this.#handles;
    const entity = new Entity(id, idBytes, handle, new Cadence(this.#cells.tiers, this.#serial++));
    this.entities.set(id, entity);
    return entity;
  }

  #move(entity: Entity, cell: Cell | undefined): void {
    if (entity.cell) {
      entity.cell.entities.delete(entity);
      this.#cells.doubt(entity.cell);
    }
    cell?.entities.add(entity);
    entity.cell = cell;
    entity.slot = cell?.slot ?? 0;
    this.list(entity);
  }
}
