import { ArborcastError } from '../../errors.js';
import { ID, type NodeId, toId } from '../../ids.js';
import type { Space } from '../../interest/audience.js';
import { cellOf } from '../../interest/cells.js';
import type { Sight } from '../../interest/relevance.js';
import type { Tile, Tiling } from '../../interest/tiling.js';
import { checkOptions, LIST, orNull, type Rules, rule } from '../../options.js';
import { MAX_VIEWER_CHANNELS } from '../../wire/limits.js';
import { RATE } from '../clients/connection.js';
import type { ViewerSession } from '../clients/viewer-session.js';
import type { EntityStore } from '../store/entity-store.js';
import { MASK, RANGE, toChannels, toSpace } from './entity-options.js';
import type { GameEntity } from './game-entities.js';

/** What a viewer sees. */
export interface Vantage {
  /** The entity that it looks from. While that is absent, it stays where it was. */
  readonly follow?: NodeId | undefined;
  /** A fixed point to look from, in place of an entity. */
  readonly at?: { readonly x: number; readonly y: number } | undefined;
  /** It sees what has no mask, and what shares a bit with this one. Default: 0. */
  readonly mask?: number | undefined;
  /** The channels that it belongs to. */
  readonly channels?: Iterable<NodeId> | null | undefined;
  /** Its instance or floor. Default, and with `null`: that of the entity that it follows. */
  readonly space?: NodeId | null | undefined;
  /** How many tiles it sees in each direction. Default, and with `null`: the world's range. */
  readonly range?: number | null | undefined;
  /** The most that it is sent, overhead included. Default, and with `null`: no limit. */
  readonly bytesPerSecond?: number | null | undefined;
}

export interface ViewerStats {
  /** Whether a client is connected, here or at a relay that is up. */
  readonly isConnected: boolean;
  /** The bytes sent to the viewer's clients so far, overhead included. */
  readonly bytes: number;
  /** How often a client of it has stalled. */
  readonly stalls: number;
  /** The less of its stated cap and what its link is thought to carry; infinite if there is neither. */
  readonly bytesPerSecond: number;
  /** Between its client and this process, through its relay if it has one. Undefined while that is not known. */
  readonly roundTripMs: number | undefined;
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
  stats(): ViewerStats;
}

export const VANTAGE_RULES: Rules<Vantage> = {
  follow: ID,
  at: rule('{ x, y }', (value) => typeof value === 'object' && value !== null),
  mask: MASK,
  channels: orNull(LIST),
  space: orNull(ID),
  range: orNull(RANGE),
  bytesPerSecond: orNull(RATE),
};

/** A fixed point has no space of its own. */
type TileInSpace = Tile & { readonly space?: Space };

const NO_CHANNELS: ReadonlySet<string> = new Set();

/** A viewer with what the game has said of it. Its sight follows from that, once a tick. */
export class GameViewer implements Viewer {
  readonly session: ViewerSession;
  readonly canConnect: boolean;
  readonly #tiling: Tiling;
  readonly #store: EntityStore;
  #point: TileInSpace | undefined;
  #followedId: string | undefined;
  #followed: GameEntity | undefined;
  /** Its point or the place of its entity, as of the last tick in which it had either. */
  #tile: TileInSpace | undefined;
  #mask = 0;
  #channels = NO_CHANNELS;
  #space: Space;
  #range: number | null = null;
  #isDirty = true;

  constructor(session: ViewerSession, tiling: Tiling, store: EntityStore, canConnect: boolean) {
    this.#store = store;
    this.canConnect = canConnect;
    this.session = session;
    this.#tiling = tiling;
  }

  update(vantage: Vantage): void {
    checkOptions('A viewer', vantage, VANTAGE_RULES);
    const { follow, at, mask = this.#mask, range = this.#range } = vantage;
    if (follow !== undefined && at) {
      throw new ArborcastError('INVALID_OPTION', 'A viewer takes either follow or at, not both.');
    }
    const channels =
      vantage.channels === undefined ? this.#channels : this.#channelSet(vantage.channels);
    const space = vantage.space === undefined ? this.#space : toSpace(vantage.space);
    if (follow !== undefined || at) {
      this.#point = at && this.#tiling.locate(at.x, at.y, this.#point);
      this.#followedId = follow === undefined ? undefined : toId(follow);
      this.#followed = this.session.followed = undefined;
    }
    if (at && this.#point)
      this.session.cell = cellOf(
        this.#tiling.toSubtiles(at.x),
        this.#tiling.toSubtiles(at.y),
        this.#point,
      );
    if (vantage.bytesPerSecond !== undefined)
      this.session.bytesPerSecond = vantage.bytesPerSecond ?? Infinity;
    this.#isDirty ||=
      (mask | 0) !== this.#mask ||
      channels !== this.#channels ||
      space !== this.#space ||
      range !== this.#range;
    this.#mask = mask | 0;
    this.#channels = channels;
    this.#space = space;
    this.#range = range;
  }

  pause(): void {
    this.session.isPaused = true;
  }

  resume(): void {
    this.session.isPaused = false;
  }

  get isConnected(): boolean {
    return this.session.connection?.isOpen || this.session.relayedTick === this.#store.tick - 1;
  }

  stats(): ViewerStats {
    const { session, isConnected } = this;
    const { sentBytes, stalls, bytesPerSecond, linkBytesPerSecond, connection } = session;
    const roundTripMs = connection?.isOpen ? connection.roundTripMs : session.relayedRoundTripMs;
    return {
      isConnected,
      bytes: sentBytes,
      stalls,
      bytesPerSecond: Math.min(bytesPerSecond, linkBytesPerSecond),
      roundTripMs: isConnected ? roundTripMs : undefined,
    };
  }

  /** Its sight in this tick; undefined if that is as it was. */
  newSight(entities: ReadonlyMap<string, GameEntity>): Sight | undefined {
    if (this.#followedId !== undefined && this.#followed?.isRemoved !== false)
      this.#followed = this.session.followed = entities.get(this.#followedId);
    const tile = this.#point ?? this.#followed?.place ?? this.#tile;
    if (tile === this.#tile && !this.#isDirty) return undefined;
    this.#tile = tile;
    this.#isDirty = false;
    const place = tile && {
      column: tile.column,
      row: tile.row,
      space: this.#space ?? tile.space,
      range: this.#range ?? this.#tiling.range,
    };
    return { viewer: this.session.id, place, mask: this.#mask, channels: this.#channels };
  }

  /** The present set, if it has just these. */
  #channelSet(values: Iterable<NodeId> | null): ReadonlySet<string> {
    const names = toChannels(values, 'A viewer', MAX_VIEWER_CHANNELS);
    const present = this.#channels;
    return names.length === present.size && names.every((name) => present.has(name))
      ? present
      : new Set(names);
  }
}
