import { ArborcastError } from '../errors.js';
import { ID, type NodeId, toId } from '../ids.js';
import type { Place } from '../interest/audience.js';
import type { Sight } from '../interest/relevance.js';
import type { Tile, Tiling } from '../interest/tiling.js';
import { checkOptions, numeric, type Rules, rule } from '../options.js';
import type { GameEntity } from './game-entities.js';
import type { ViewerSession } from './viewer-session.js';

/** What a viewer sees. */
export interface Vantage {
  /** The entity that it looks from. While that is absent, it stays where it was. */
  readonly follow?: NodeId | undefined;
  /** Or a fixed point. */
  readonly at?: { readonly x: number; readonly y: number } | undefined;
  /** It sees what has no mask, and what shares a bit with this one. Default: 0. */
  readonly mask?: number | undefined;
}

/** A viewer in a world. */
export interface Viewer {
  /** Whether clients can connect to it, which they cannot if it was added with a `send`. */
  readonly canConnect: boolean;
  /** Changes the options that are given, and keeps the others. */
  update(vantage: Vantage): void;
  /** Stops its frames, for a client that is not keeping up. Its events queue up. */
  pause(): void;
  /** Brings it to the present with the next frame. */
  resume(): void;
}

export const MASK = numeric(
  'a 32-bit whole number',
  (mask) => Number.isInteger(mask) && mask >= -(2 ** 31) && mask < 2 ** 32,
);

export const VANTAGE_RULES: Rules<Vantage> = {
  follow: ID,
  at: rule('{ x, y }', (value) => typeof value === 'object' && value !== null),
  mask: MASK,
};

const NO_CHANNELS: ReadonlySet<string> = new Set();

/** A viewer with what the game has said of it. Its sight follows from that, once a tick. */
export class GameViewer implements Viewer {
  readonly session: ViewerSession;
  readonly canConnect: boolean;
  readonly #tiling: Tiling;
  #point: Tile | undefined;
  #followedId: string | undefined;
  #followed: GameEntity | undefined;
  /** Its point or the place of its entity, as of the last tick in which it had either. */
  #tile: Tile | Place | undefined;
  #mask = 0;
  #isDirty = true;

  constructor(session: ViewerSession, tiling: Tiling, canConnect: boolean) {
    this.canConnect = canConnect;
    this.session = session;
    this.#tiling = tiling;
  }

  update(vantage: Vantage): void {
    checkOptions('A viewer', vantage, VANTAGE_RULES);
    const { follow, at, mask = this.#mask } = vantage;
    if (follow !== undefined && at) {
      throw new ArborcastError('INVALID_OPTION', 'A viewer takes either follow or at, not both.');
    }
    if (follow !== undefined || at) {
      this.#point = at && this.#tiling.locate(at.x, at.y, this.#point);
      this.#followedId = follow === undefined ? undefined : toId(follow);
      this.#followed = undefined;
    }
    this.#isDirty ||= (mask | 0) !== this.#mask;
    this.#mask = mask | 0;
  }

  pause(): void {
    this.session.isPaused = true;
  }

  resume(): void {
    this.session.isPaused = false;
  }

  /** Its sight in this tick; undefined if that is as it was. */
  newSight(entities: ReadonlyMap<string, GameEntity>): Sight | undefined {
    if (this.#followedId !== undefined && this.#followed?.isRemoved !== false)
      this.#followed = entities.get(this.#followedId);
    const tile = this.#point ?? this.#followed?.place ?? this.#tile;
    if (tile === this.#tile && !this.#isDirty) return undefined;
    this.#tile = tile;
    this.#isDirty = false;
    const place = tile && {
      column: tile.column,
      row: tile.row,
      space: undefined,
      range: this.#tiling.range,
    };
    return { viewer: this.session.id, place, mask: this.#mask, channels: NO_CHANNELS };
  }
}
