import type { Pace } from '../../filter/pace.js';
import type { Publisher, ThinningScheduler } from '../../filter/scheduler.js';
import { encodeName } from '../../ids.js';
import {
  type Audience,
  EVERYWHERE,
  isSameAudience,
  isSamePlace,
  NOBODY,
  type Place,
} from '../../interest/audience.js';
import { cellOf } from '../../interest/cells.js';
import type { Tile, Tiling } from '../../interest/tiling.js';
import { MAX_PAYLOAD_BYTES } from '../../wire/limits.js';
import type { Settings } from '../settings.js';
import { Entity } from '../store/entity.js';
import type { EntityStore } from '../store/entity-store.js';
import {
  DEFAULT_SETTINGS,
  type EntityOptions,
  type EntitySettings,
  withOptions,
} from './entity-options.js';
import { Hierarchy } from './hierarchy.js';

/** Which of `set`, `setGlobal` and `setPrivate` an entity was last given to. */
export type EntityKind = 'placed' | 'global' | 'private';

/** An entity with what the game has said of it. Its audience follows from that, once a tick. */
export class GameEntity extends Entity implements Publisher {
  readonly id: string;
  ownPace: Pace;
  /** Its root's. */
  pace: Pace;
  isPending = false;
  kind: EntityKind = 'placed';
  settings = DEFAULT_SETTINGS;
  /** Its last position in sixteenths of a tile, and the tile that hysteresis gives it. It keeps them through `setGlobal`. */
  subtileX = 0;
  subtileY = 0;
  tile: Tile | undefined;
  root: GameEntity | undefined;
  /** As of the last flush: its root's tile and space, with its own range. */
  place: Place | undefined;
  /** Whether the game has removed it in this tick. Setting its id again reuses this object for a new entity. */
  isToBeRemoved = false;
  /** Whether its audience may have changed in this tick. */
  isDirty = false;

  constructor(id: string, idBytes: Uint8Array, handle: number, pace: Pace) {
    super(handle, idBytes);
    this.id = id;
    this.ownPace = this.pace = pace;
  }
}

/** Told when a removed entity's id is set again within the tick, with a function that gives, at once, the audience that the removed one ends with. */
type ReplacementListener = (id: string, lastAudience: () => Audience) => void;

/** A world's entities by id. It takes the game's calls, and hands their net effect to the store and the scheduler. */
export class GameEntities {
  readonly byId = new Map<string, GameEntity>();
  readonly #tiling: Tiling;
  readonly #lastTier: number;
  readonly #store: EntityStore;
  readonly #scheduler: ThinningScheduler<GameEntity>;
  readonly #hierarchy = new Hierarchy<GameEntity>((entity) => this.#parentOf(entity));
  readonly #onReplaced: ReplacementListener;
  #dirty: GameEntity[] = [];
  #removalCount = 0;
  readonly #freeHandles: number[] = [];
  #handleCount = 0;

  constructor(
    { tiling, tiers }: Settings,
    store: EntityStore,
    scheduler: ThinningScheduler<GameEntity>,
    onReplaced: ReplacementListener,
  ) {
    this.#onReplaced = onReplaced;
    this.#tiling = tiling;
    this.#lastTier = tiers.last;
    this.#store = store;
    this.#scheduler = scheduler;
  }

  get size(): number {
    return this.byId.size - this.#removalCount;
  }

  set(
    id: string,
    x: number,
    y: number,
    state: Uint8Array,
    options: EntityOptions | undefined,
  ): void {
    const known = this.byId.get(id);
    const tile = this.#tiling.locate(x, y, known?.isToBeRemoved ? undefined : known?.tile);
    const entity = this.#put(id, known, 'placed', state, options);
    const subtileX = this.#tiling.toSubtiles(x);
    const subtileY = this.#tiling.toSubtiles(y);
    if (subtileX === entity.subtileX && subtileY === entity.subtileY && tile === entity.tile)
      return;
    entity.subtileX = subtileX;
    entity.subtileY = subtileY;
    const cell = cellOf(subtileX, subtileY, tile);
    if (cell !== entity.cell) entity.cellTick = this.#store.tick;
    entity.cell = cell;
    if (tile === entity.tile) return;
    entity.tile = tile;
    this.#markDirty(entity);
  }

  setWithoutPosition(
    id: string,
    kind: 'global' | 'private',
    state: Uint8Array,
    options: EntityOptions | undefined,
  ): void {
    this.#put(id, this.byId.get(id), kind, state, options);
  }

  remove(id: string): void {
    const entity = this.byId.get(id);
    if (!entity || entity.isToBeRemoved) return;
    entity.isToBeRemoved = true;
    this.#removalCount++;
    this.#markDirty(entity);
  }

  /** For when the scheduler begins to thin. */
  renewPaces(): void {
    for (const entity of this.byId.values()) {
      entity.ownPace = this.#scheduler.createPace();
      this.#markDirty(entity);
    }
  }

  /** Gives the store the tick's new audiences and removals. */
  commit(): void {
    const dirty = this.#dirty;
    // The list grows as it is read, until it has all descendants.
    for (const entity of dirty) {
      entity.root = undefined;
      for (const child of this.#hierarchy.childrenOf(entity)) this.#markDirty(child);
    }
    for (const entity of dirty) this.#settle(entity, this.#hierarchy.rootOf(entity));
    for (const entity of dirty) {
      if (!entity.isRemoved) continue;
      this.byId.delete(entity.id);
      this.#hierarchy.move(entity, entity.settings.parent, undefined);
      this.#freeHandles.push(entity.handle);
    }
    this.#dirty = [];
    this.#removalCount = 0;
  }

  #put(
    id: string,
    known: GameEntity | undefined,
    kind: EntityKind,
    state: Uint8Array,
    options: EntityOptions | undefined,
  ): GameEntity {
    const kept = known ? keptSettings(known) : DEFAULT_SETTINGS;
    const settings = options === undefined ? kept : withOptions(kept, options, kind === 'placed');
    const entity = known ?? this.#create(id);
    if (entity.assign(state, this.#store.tick, this.#lastTier) || !known)
      this.#scheduler.publish(entity);
    if (entity.isToBeRemoved) this.#replace(entity);
    if (kind !== entity.kind || settings !== entity.settings)
      this.#configure(entity, kind, settings);
    return entity;
  }

  /** Makes a removed entity stand for the new one that has taken its id within the tick. */
  #replace(entity: GameEntity): void {
    this.#onReplaced(entity.id, () =>
      audienceOf(entity, placeOn(this.#hierarchy.presentRootOf(entity), entity)),
    );
    entity.isToBeRemoved = false;
    entity.tile = undefined;
    this.#removalCount--;
  }

  #configure(entity: GameEntity, kind: EntityKind, settings: EntitySettings): void {
    this.#hierarchy.move(entity, entity.settings.parent, settings.parent);
    entity.kind = kind;
    entity.settings = settings;
    this.#markDirty(entity);
  }

  #create(id: string): GameEntity {
    const idBytes = encodeName('The id', id, MAX_PAYLOAD_BYTES);
    const handle = this.#freeHandles.pop() ?? ++this.#handleCount;
    const entity = new GameEntity(id, idBytes, handle, this.#scheduler.createPace());
    this.byId.set(id, entity);
    this.#markDirty(entity);
    return entity;
  }

  #markDirty(entity: GameEntity): void {
    if (!entity.isDirty) this.#dirty.push(entity);
    entity.isDirty = true;
  }

  /** A parent counts if both have a position. One that is being removed still counts for a child that goes with it. */
  #parentOf({ kind, settings, isToBeRemoved }: GameEntity): GameEntity | undefined {
    const parent =
      kind === 'placed' && settings.parent !== undefined
        ? this.byId.get(settings.parent)
        : undefined;
    return parent?.kind === 'placed' && (isToBeRemoved || !parent.isToBeRemoved)
      ? parent
      : undefined;
  }

  #settle(entity: GameEntity, root: GameEntity): void {
    const { priority } = entity.settings;
    const place = placeOn(root, entity);
    if (!isSamePlace(place, entity.place)) entity.place = place;
    entity.pace = root.ownPace;
    entity.isDirty = false;

    const audience = audienceOf(entity, entity.place);
    // Relays hear of a new priority with the entity's next update or, if none is waiting, in a transition.
    const announcesPriority = priority !== entity.priority && entity.sentTier === this.#lastTier;
    if (priority !== entity.priority) entity.priorityTick = this.#store.tick;
    entity.priority = priority;
    if (
      entity.audience === NOBODY ||
      announcesPriority ||
      !isSameAudience(audience, entity.audience)
    )
      this.#store.setAudience(entity, audience);
    if (entity.isToBeRemoved) this.#store.remove(entity);
    if (entity.isInTransition) this.#scheduler.expedite(entity);
  }
}

/** The options that hold unless a `set` gives others. A removal ends all but the mask, which can only hide. */
function keptSettings({ settings, isToBeRemoved }: GameEntity): EntitySettings {
  return isToBeRemoved ? { ...DEFAULT_SETTINGS, mask: settings.mask } : settings;
}

/** The tile and the space of `root`, with the range of `entity`. */
function placeOn({ tile, settings }: GameEntity, entity: GameEntity): Place | undefined {
  const { range } = entity.settings;
  return tile && { column: tile.column, row: tile.row, space: settings.space, range };
}

function audienceOf({ kind, settings }: GameEntity, place: Place | undefined): Audience {
  const { mask, owner, channels } = settings;
  const seenFrom = kind === 'placed' ? place : kind === 'global' ? EVERYWHERE : undefined;
  return { place: seenFrom, mask, owner, channels };
}
