import { type NodeId, toId } from '../ids.js';
import { type GridOptions, type Tile, Tiling, tileName } from './tiling.js';

/** The tiles that a player has begun and ceased to subscribe to, by name. */
export interface SubscriptionChange {
  readonly entered: readonly string[];
  readonly left: readonly string[];
}

const NO_CHANGE: SubscriptionChange = Object.freeze({
  entered: Object.freeze([]),
  left: Object.freeze([]),
});

/** Who is on which tile, and so subscribes to which. It knows no network. */
export class InterestGrid {
  /** @internal */
  readonly tiling: Tiling;
  readonly #tiles = new Map<string, Tile>();

  constructor(options: GridOptions) {
    this.tiling = new Tiling(options);
  }

  /** Places a player, who may be new and may jump any distance. */
  move(id: NodeId, x: number, y: number): SubscriptionChange {
    const from = this.#tiles.get(toId(id));
    const to = this.tiling.locate(x, y, from);
    if (to === from) return NO_CHANGE;
    this.#tiles.set(toId(id), to);
    return { entered: this.#names(to, from), left: this.#names(from, to) };
  }

  remove(id: NodeId): SubscriptionChange {
    const left = this.subscriptions(id);
    this.#tiles.delete(toId(id));
    return { entered: [], left };
  }

  /** The name of a player's own tile, such as `3,-2`. */
  tileOf(id: NodeId): string | undefined {
    const tile = this.#tiles.get(toId(id));
    return tile && tileName(tile.column, tile.row);
  }

  /** The names of the tiles within a player's range, its own included. */
  subscriptions(id: NodeId): string[] {
    return this.#names(this.#tiles.get(toId(id)), undefined);
  }

  /** @internal Undefined removes the player. */
  setPlace(id: string, tile: Tile | undefined): void {
    if (tile) this.#tiles.set(id, tile);
    else this.#tiles.delete(id);
  }

  /** @internal */
  placeOf(id: string): Tile | undefined {
    return this.#tiles.get(id);
  }

  #names(centre: Tile | undefined, except: Tile | undefined): string[] {
    const names: string[] = [];
    if (centre)
      this.tiling.forEachAround(centre, except, (column, row) => names.push(tileName(column, row)));
    return names;
  }
}
