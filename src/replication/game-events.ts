import {
  type Audience,
  EVERYWHERE,
  type Mask,
  NO_CHANNELS,
  type Place,
} from '../interest/audience.js';
import { type Tiling, tileName } from '../interest/tiling.js';
import type { EntityTopic } from './entity.js';
import type { EntityStore } from './entity-store.js';
import type { GameEntity } from './game-entities.js';

type Target =
  | {
      readonly kind: 'position';
      readonly x: number;
      readonly y: number;
      readonly place: Place;
      readonly mask: Mask;
    }
  | { readonly kind: 'audience'; readonly audience: Audience };

/** The events that the game has emitted in this tick. Who gets each is settled at the flush, as for entities. */
export class GameEvents {
  readonly #tiling: Tiling;
  readonly #store: EntityStore;
  #queue: { readonly target: Target; readonly bytes: Uint8Array }[] = [];
  /** For this tick, by topic: the names of the tiles on which its members would be without hysteresis. */
  readonly #tilesUnderMembers = new Map<EntityTopic, Set<string>>();

  constructor(tiling: Tiling, store: EntityStore) {
    this.#tiling = tiling;
    this.#store = store;
  }

  emitAt(x: number, y: number, bytes: Uint8Array, mask: Mask): void {
    const { column, row } = this.#tiling.locate(x, y);
    const place = { column, row, space: undefined, range: 0 };
    this.#add({ kind: 'position', x, y, place, mask }, bytes);
  }

  emitGlobal(bytes: Uint8Array, mask: Mask): void {
    this.#add({ kind: 'audience', audience: audienceAt(EVERYWHERE, mask) }, bytes);
  }

  /** Hands the events to the store, which must have this tick's audiences of the entities by now. */
  commit(): void {
    const store = this.#store;
    for (const { target, bytes } of this.#queue) {
      const audiences =
        target.kind === 'audience'
          ? [target.audience]
          : this.#placesOf(target).map((place) => audienceAt(place, target.mask));
      const order = store.events.length;
      store.post({ tick: store.tick, order, bytes, audiences, audienceBefore: undefined });
    }
    this.#queue = [];
    this.#tilesUnderMembers.clear();
  }

  #add(target: Target, bytes: Uint8Array): void {
    this.#queue.push({ target, bytes: new Uint8Array(bytes) });
  }

  /**
   * Hysteresis keeps an entity on its old tile for a while after it has crossed a border. An event
   * where such an entity stands belongs to that tile too, so that whoever has the entity gets it.
   */
  #placesOf({ x, y, place }: { x: number; y: number; place: Place }): Place[] {
    const places = [place];
    for (const { column, row } of this.#tiling.tilesThatMayHold(x, y, place)) {
      const other = { column, row, space: place.space, range: 0 };
      const name = tileName(place.column, place.row);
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

function audienceAt(place: Audience['place'], mask: Mask): Audience {
  return { place, mask, owner: undefined, channels: NO_CHANNELS };
}
