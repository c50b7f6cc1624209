import type { ThinningScheduler } from '../../filter/scheduler.js';
import {
  type Audience,
  EVERYWHERE,
  type Mask,
  NOBODY,
  type Place,
  type Space,
} from '../../interest/audience.js';
import { type Tiling, tileName } from '../../interest/tiling.js';
import type { GameEvent } from '../../wire/record-types.js';
import type { EntityTopic } from '../store/entity.js';
import type { EntityStore } from '../store/entity-store.js';
import type { GameEntity } from './game-entities.js';

/** Says at the flush who gets an event. */
type Recipients = () => Pick<GameEvent, 'audiences' | 'audienceBefore' | 'source'>;

/** An event as the game gives it. Its time to live is infinite if it has none. */
export interface Emitted {
  readonly bytes: Uint8Array;
  readonly ttlMs: number;
}

/** The events that the game has emitted in this tick. Who gets each is settled at the flush, as for entities. */
export class GameEvents {
  readonly #tiling: Tiling;
  readonly #store: EntityStore;
  readonly #entities: ReadonlyMap<string, GameEntity>;
  readonly #viewers: ReadonlyMap<string, unknown>;
  readonly #scheduler: ThinningScheduler<GameEntity>;
  #queue: (Emitted & { readonly recipients: Recipients })[] = [];
  /** By viewer: the events for it alone. */
  readonly #addressed = new Map<unknown, Uint8Array[]>();
  /** The entities that have emitted in this tick, by id. `lastAudience` is set once another has taken the id. */
  readonly #sources = new Map<string, { lastAudience?: Audience }>();
  /** For this tick, by topic: the names of the other tiles that its members stand on. */
  readonly #tilesUnderMembers = new Map<EntityTopic, Set<string>>();

  constructor(
    tiling: Tiling,
    store: EntityStore,
    scheduler: ThinningScheduler<GameEntity>,
    entities: ReadonlyMap<string, GameEntity>,
    viewers: ReadonlyMap<string, unknown>,
  ) {
    this.#tiling = tiling;
    this.#store = store;
    this.#scheduler = scheduler;
    this.#entities = entities;
    this.#viewers = viewers;
  }

  emitAt(x: number, y: number, space: Space, event: Emitted, mask: Mask): void {
    const { column, row } = this.#tiling.locate(x, y);
    const own = { column, row, space, range: 0 };
    this.#add(event, () => to(this.#placesOf(x, y, own).map((place) => audienceAt(place, mask))));
  }

  emitGlobal(event: Emitted, mask: Mask): void {
    this.#add(event, () => to([audienceAt(EVERYWHERE, mask)]));
  }

  /** It is for those who have the entity in this tick's frame. Of one that is removed, that is those who had it. */
  emitFrom(id: string, event: Emitted): void {
    const known = this.#entities.get(id);
    const source = this.#sources.get(id) ?? {};
    this.#sources.set(id, source);
    this.#add(event, () => {
      const entity = known ?? this.#entities.get(id);
      if (!entity) return to([NOBODY]);
      // An event that came ahead of its entity's state would show it where it no longer is.
      this.#scheduler.expedite(entity);
      const isRemoved = entity.isRemoved || source.lastAudience !== undefined;
      return {
        audiences: [source.lastAudience ?? entity.audience],
        audienceBefore: isRemoved ? entity.audienceBefore : undefined,
        source: entity.handle,
      };
    });
  }

  /** Keeps the events that a removed entity has emitted from the audience of another that takes its id. */
  endSource(id: string, lastAudience: () => Audience): void {
    const source = this.#sources.get(id);
    if (source) source.lastAudience = lastAudience();
    this.#sources.delete(id);
  }

  /** It is for the viewer that has the id now, and not for one that takes the id over before the flush. */
  emitToViewer(id: string, event: Emitted): void {
    const known = this.#viewers.get(id);
    this.#add(event, () =>
      to([known && known !== this.#viewers.get(id) ? NOBODY : { ...NOBODY, owner: id }]),
    );
    if (!this.#addressed.has(known)) this.#addressed.set(known, []);
    this.#addressed.get(known)?.push(event.bytes);
  }

  /** What `emitToViewer` has queued for a viewer in this tick. */
  addressedTo(viewer: unknown): readonly Uint8Array[] {
    return this.#addressed.get(viewer) ?? [];
  }

  emitToChannel(channels: readonly string[], event: Emitted, mask: Mask): void {
    this.#add(event, () => to([{ ...NOBODY, mask, channels }]));
  }

  /** Hands the events to the store, which must have this tick's audiences of the entities by now. */
  commit(nowMs: number): void {
    const store = this.#store;
    for (const { bytes, ttlMs, recipients } of this.#queue) {
      const { audiences, audienceBefore, source } = recipients();
      store.post({
        tick: store.tick,
        order: store.events.length,
        bytes,
        audiences,
        audienceBefore,
        source,
        expiryMs: nowMs + ttlMs,
      });
    }
    this.#queue = [];
    this.#addressed.clear();
    this.#sources.clear();
    this.#tilesUnderMembers.clear();
  }

  #add({ bytes, ttlMs }: Emitted, recipients: Recipients): void {
    this.#queue.push({ bytes, ttlMs, recipients });
  }

  /**
   * Hysteresis keeps an entity on its old tile for a while after it has crossed a border. An event
   * where such an entity stands belongs to that tile too, so that whoever has the entity gets it.
   */
  #placesOf(x: number, y: number, own: Place): Place[] {
    const places = [own];
    for (const { column, row } of this.#tiling.tilesThatMayHold(x, y, own)) {
      const other = { column, row, space: own.space, range: 0 };
      const name = tileName(own.column, own.row);
      if (this.#store.topics.tiles.onTile(other).some((topic) => this.#tilesUnder(topic).has(name)))
        places.push(other);
    }
    return places;
  }

  #tilesUnder(topic: EntityTopic): Set<string> {
    let names = this.#tilesUnderMembers.get(topic);
    if (!names) {
      names = new Set();
      for (const { subtileX, subtileY } of topic.members as Set<GameEntity>) {
        const { column, row } = this.#tiling.tileUnder(subtileX, subtileY);
        if (column !== topic.place?.column || row !== topic.place.row)
          names.add(tileName(column, row));
      }
      this.#tilesUnderMembers.set(topic, names);
    }
    return names;
  }
}

function to(audiences: readonly Audience[]): ReturnType<Recipients> {
  return { audiences, audienceBefore: undefined, source: 0 };
}

function audienceAt(place: Audience['place'], mask: Mask): Audience {
  return { ...NOBODY, place, mask };
}
