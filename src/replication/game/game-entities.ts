import type { Pace } from '../../filter/pace.js';
import type { Publisher, ThinningScheduler } from '../../filter/scheduler.js';
import { encodeName } from '../../ids.js';
import {
  type Audience,
  isSameAudience,
  isSamePlace,
  NOBODY,
  type Place,
  type Relatives,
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
import { audienceOf, type EntityKind, placeOf, relativesOf } from './inheritance.js';

/** An entity with what the game has said of it. Its audience follows from that, once a tick. */
export class GameEntity extends Entity implements Publisher {
  readonly id: string;
  ownPace: Pace;
  /** The pace of the family's root, which all its members share. */
  pace: Pace;
  isPending = false;
  kind: EntityKind = 'placed';
  settings = DEFAULT_SETTINGS;
  /** Its last position in sixteenths of a tile, and the tile that hysteresis gives it. It keeps them through `setGlobal`. */
  subtileX = 0;
  subtileY = 0;
  tile: Tile | undefined;
  root: GameEntity | undefined;
  /** Where the entity's root is, or last was, as of the last flush. */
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
  /** The roots of the families that have too many owners and channels to be thinned as one, and so are not thinned. */
  readonly #unthinned = new Set<GameEntity>();
  /** For the children of an entity whose id another has taken in this tick: its last audience. It counts for those that are removed too. */
  readonly #formerParents = new Map<GameEntity, Audience>();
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

  /** Gives the entities new paces, when the scheduler begins to thin. */
  renewPaces(): void {
    for (const entity of this.byId.values()) {
      entity.ownPace = this.#scheduler.createPace();
      this.#markDirty(entity);
    }
  }

  /** Gives the store the tick's new audiences and removals. */
  commit(): void {
    const dirty = this.#dirty;
    const hierarchy = this.#hierarchy;
    // The list grows as it is read, until it has whole families: the ones that were, and the ones that are.
    for (const entity of dirty) {
      this.#markDirty(entity.root ?? entity);
      this.#markDirty(hierarchy.parentOf(entity) ?? entity);
      for (const child of hierarchy.childrenOf(entity)) this.#markDirty(child);
      entity.root = undefined;
      this.#unthinned.delete(entity);
    }
    for (const entity of dirty) if (hierarchy.rootOf(entity) === entity) this.#settleFamily(entity);
    for (const root of this.#unthinned) this.#scheduler.expedite(root);
    for (const entity of dirty) {
      if (!entity.isRemoved) continue;
      this.byId.delete(entity.id);
      this.#hierarchy.move(entity, entity.settings.parent, undefined);
      this.#freeHandles.push(entity.handle);
    }
    this.#formerParents.clear();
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
    if (this.#formerParents.size > 0) this.#formerParents.delete(entity);
    if (kind !== entity.kind || settings !== entity.settings)
      this.#configure(entity, kind, settings);
    return entity;
  }

  /** Makes a removed entity stand for the new one that has taken its id within the tick. */
  #replace(entity: GameEntity): void {
    const lastAudience = (): Audience => {
      const [root, ...descendants] = this.#hierarchy.lineageOf(entity);
      return descendants.reduce(
        (parent, child) => audienceOf(child, parent, undefined),
        audienceOf(root, this.#formerParentOf(root), undefined),
      );
    };
    this.#onReplaced(entity.id, lastAudience);
    let audience: Audience | undefined;
    for (const child of entity.kind === 'placed' ? this.#hierarchy.childrenOf(entity) : []) {
      audience ??= lastAudience();
      if (child.kind === 'placed' && !this.#formerParents.has(child))
        this.#formerParents.set(child, audience);
    }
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
  #parentOf(child: GameEntity): GameEntity | undefined {
    if (this.#formerParentOf(child)) return undefined;
    const { kind, settings, isToBeRemoved } = child;
    const parent =
      kind === 'placed' && settings.parent !== undefined
        ? this.byId.get(settings.parent)
        : undefined;
    return parent?.kind === 'placed' && (isToBeRemoved || !parent.isToBeRemoved)
      ? parent
      : undefined;
  }

  #formerParentOf(child: GameEntity): Audience | undefined {
    return child.isToBeRemoved ? this.#formerParents.get(child) : undefined;
  }

  #settleFamily(root: GameEntity): void {
    const members = this.#hierarchy.familyOf(root);
    const hasChildren = members.length > 1;
    const isThinned = hasChildren && this.#scheduler.isThinning && !root.isToBeRemoved;
    const found = isThinned ? relativesOf(members) : undefined;
    if (found === 'too many') this.#unthinned.add(root);
    const relatives = found === 'too many' ? undefined : found;
    for (const member of members) {
      const parent = member === root ? undefined : this.#hierarchy.parentOf(member);
      member.pace = root.ownPace;
      this.#store.setFamily(member, hasChildren ? root.handle : 0, parent ? parent.depth + 1 : 0);
      this.#settle(member, parent, relatives);
    }
    const { place } = root.audience;
    const lastPlace = typeof place === 'object' ? place : placeOf(root);
    for (const member of members)
      if (!isSamePlace(lastPlace, member.place)) member.place = lastPlace;
  }

  #settle(
    entity: GameEntity,
    parent: GameEntity | undefined,
    relatives: Relatives | undefined,
  ): void {
    const { priority } = entity.settings;
    const audience = audienceOf(
      entity,
      parent?.audience ?? this.#formerParentOf(entity),
      relatives,
    );
    entity.isDirty = false;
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
