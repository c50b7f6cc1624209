import type { Pace } from '../filter/pace.js';
import type { Publisher, ThinningScheduler } from '../filter/scheduler.js';
import { encodeName } from '../ids.js';
import {
  EVERYWHERE,
  isSameAudience,
  type Mask,
  NO_CHANNELS,
  NOBODY,
  type Place,
} from '../interest/audience.js';
import type { Tiling } from '../interest/tiling.js';
import { MAX_PAYLOAD_BYTES } from '../wire/limits.js';
import { Entity } from './entity.js';
import type { EntityStore } from './entity-store.js';

/** An entity with what the game has said of it. Its audience follows from that, once a tick. */
export class GameEntity extends Entity implements Publisher {
  readonly id: string;
  readonly pace: Pace;
  isPending = false;
  isGlobal = false;
  /** Its last position in sixteenths of a tile, and the tile that hysteresis gives it. It keeps them while it is global. */
  subtileX = 0;
  subtileY = 0;
  place: Place | undefined;
  mask: Mask = null;
  /** Whether the game has removed it in this tick. Setting it again undoes that. */
  isToBeRemoved = false;
  /** Whether its audience may have changed in this tick. */
  isDirty = false;

  constructor(id: string, idBytes: Uint8Array, handle: number, pace: Pace) {
    super(handle, idBytes);
    this.id = id;
    this.pace = pace;
  }
}

/** A world's entities by id. It takes the game's calls, and hands their net effect to the store and the scheduler. */
export class GameEntities {
  readonly byId = new Map<string, GameEntity>();
  readonly #tiling: Tiling;
  readonly #store: EntityStore;
  readonly #scheduler: ThinningScheduler<GameEntity>;
  #dirty: GameEntity[] = [];
  #removalCount = 0;
  readonly #freeHandles: number[] = [];
  #handleCount = 0;

  constructor(tiling: Tiling, store: EntityStore, scheduler: ThinningScheduler<GameEntity>) {
    this.#tiling = tiling;
    this.#store = store;
    this.#scheduler = scheduler;
  }

  get size(): number {
    return this.byId.size - this.#removalCount;
  }

  /** Without a mask, the entity keeps its own. */
  set(id: string, x: number, y: number, state: Uint8Array, mask: Mask | undefined): void {
    const known = this.byId.get(id);
    const tile = this.#tiling.locate(x, y, known?.place);
    const entity = this.#put(id, known, state, mask, false);
    entity.subtileX = this.#tiling.toSubtiles(x);
    entity.subtileY = this.#tiling.toSubtiles(y);
    if (tile === entity.place) return;
    entity.place = { column: tile.column, row: tile.row, space: undefined, range: 0 };
    this.#markDirty(entity);
  }

  setGlobal(id: string, state: Uint8Array, mask: Mask | undefined): void {
    this.#put(id, this.byId.get(id), state, mask, true);
  }

  remove(id: string): void {
    const entity = this.byId.get(id);
    if (!entity || entity.isToBeRemoved) return;
    entity.isToBeRemoved = true;
    this.#removalCount++;
    this.#markDirty(entity);
  }

  /** Gives the store the tick's new audiences and removals. */
  commit(): void {
    for (const entity of this.#dirty) {
      const place = entity.isGlobal ? EVERYWHERE : entity.place;
      const audience = {
        place,
        mask: entity.mask,
        owner: undefined,
        channels: NO_CHANNELS,
      } as const;
      if (entity.audience === NOBODY || !isSameAudience(audience, entity.audience))
        this.#store.setAudience(entity, audience);
      if (entity.isToBeRemoved) {
        this.#store.remove(entity);
        this.byId.delete(entity.id);
        this.#freeHandles.push(entity.handle);
      }
      if (entity.isInTransition) this.#scheduler.expedite(entity);
      entity.isDirty = false;
    }
    this.#dirty = [];
    this.#removalCount = 0;
  }

  #put(
    id: string,
    known: GameEntity | undefined,
    state: Uint8Array,
    mask: Mask | undefined,
    isGlobal: boolean,
  ): GameEntity {
    const entity = known ?? this.#create(id);
    if (entity.assign(state) || !known) {
      this.#scheduler.publish(entity);
      // What has no position has no distance to be thinned by.
      if (isGlobal) this.#scheduler.expedite(entity);
    }
    if (entity.isToBeRemoved) {
      entity.isToBeRemoved = false;
      this.#removalCount--;
    }
    if (!known || isGlobal !== entity.isGlobal || (mask !== undefined && mask !== entity.mask)) {
      entity.isGlobal = isGlobal;
      if (mask !== undefined) entity.mask = mask;
      this.#markDirty(entity);
    }
    return entity;
  }

  #create(id: string): GameEntity {
    const idBytes = encodeName('The id', id, MAX_PAYLOAD_BYTES);
    const handle = this.#freeHandles.pop() ?? ++this.#handleCount;
    const entity = new GameEntity(id, idBytes, handle, this.#scheduler.createPace());
    this.byId.set(id, entity);
    return entity;
  }

  #markDirty(entity: GameEntity): void {
    if (!entity.isDirty) this.#dirty.push(entity);
    entity.isDirty = true;
  }
}
