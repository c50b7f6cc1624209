import { ArborcastError, show } from '../errors.js';
import { type NodeId, toId } from '../ids.js';
import { InterestGrid } from '../interest/grid.js';
import {
  GRID_RULES,
  type GridOptions,
  parseTileName,
  type Tile,
  tileName,
} from '../interest/tiling.js';
import { BOOLEAN, checkOptions } from '../options.js';
import type { Change } from './change.js';
import { GroupManager } from './manager.js';
import type { Transaction } from './revision/transaction.js';
import { readSavedGroups, SAVED, type SavedGroups, type SavedPlayers } from './saved/format.js';

export interface AoiOptions extends GridOptions {
  /** Whether players forward to one another. They can then read, forge or withhold updates. Default: false. */
  readonly peerForwarding?: boolean | undefined;
  /** Whether to keep one more group, `*`, of all players, for a tier of unlimited range. Default: false. */
  readonly globalGroup?: boolean | undefined;
  /** What `save` returned, if the `GroupManager` has not been given it. */
  readonly saved?: SavedGroups | undefined;
}

export const EVERYONE = '*';

/** Keeps a tree for each tile, over the players that subscribe to it. A tile's group is named like `3,-2`. */
export class AoiManager {
  readonly groups: GroupManager;
  /** @internal */
  readonly grid: InterestGrid;
  /** @internal */
  readonly hasGlobalGroup: boolean;
  /** @internal Told where a player was, whenever a commit finds it elsewhere. */
  readonly onMove: ((id: string, from: Tile | undefined) => void)[] = [];
  readonly #options: SavedPlayers['options'];
  /** Where each player was at the last commit. */
  readonly #committed = new Map<string, Tile>();
  /** The players that may be elsewhere by now. */
  #moved = new Set<string>();
  /** The committed players that forward, and are not servers. */
  readonly #peers = new Set<string>();

  constructor(groups: GroupManager, options: AoiOptions) {
    if (!(groups instanceof GroupManager) || groups.players) {
      throw new ArborcastError(
        'INVALID_OPTION',
        `AoiManager takes a GroupManager of its own, not ${groups instanceof GroupManager ? 'one that has another' : show(groups)}.`,
      );
    }
    checkOptions('AoiManager', options, {
      ...GRID_RULES,
      peerForwarding: BOOLEAN,
      globalGroup: BOOLEAN,
      saved: SAVED,
    });
    const { peerForwarding = false, globalGroup = false, saved, ...grid } = options;
    const { tileSize, columns = null, rows = null, torus = false } = grid;
    this.hasGlobalGroup = globalGroup;
    this.groups = groups;
    this.grid = new InterestGrid(grid);
    this.#options = {
      tileSize,
      range: this.grid.tiling.range,
      columns,
      rows,
      torus,
      peerForwarding,
      globalGroup,
    };
    this.#restore(saved && readSavedGroups(saved));
    groups.savedPlayers = null;
    groups.players = {
      onFail: (id) => {
        this.#place(id, undefined);
        this.#commitTile(id, undefined);
      },
      save: () => this.#savePlayers(),
      distanceTo: (id, group) => {
        const [from, to] = [this.#committed.get(id), parseTileName(group)];
        return from && to ? this.grid.tiling.distance(from, to.column, to.row) : 0;
      },
      tilesOf: (id) => {
        const [from, names] = [this.#committed.get(id), [] as string[]];
        if (from)
          this.grid.tiling.forEachAround(from, undefined, (column, row) =>
            names.push(tileName(column, row)),
          );
        return names;
      },
    };
  }

  /** Places a player, who must be a node of the network. The trees follow at the next `commit`. */
  move(player: NodeId, x: number, y: number): void {
    const id = toId(player);
    const from = this.grid.placeOf(id);
    if (!from) this.groups.indexOf(id, 'player');
    const to = this.grid.tiling.locate(x, y, from);
    if (to !== from) this.#place(id, to);
  }

  remove(player: NodeId): void {
    if (this.grid.placeOf(toId(player))) this.#place(toId(player), undefined);
  }

  /**
   * Brings the trees up to date, and returns one change for each tile whose group or tree has changed. After a crowd has
   * arrived, the next commits go on improving its trees, even if nobody moves.
   */
  commit(): Change[] {
    return this.groups.transact((transaction) => {
      const moved = this.#moved;
      this.#moved = new Set();
      this.groups.onUndo(() => {
        this.#moved = moved;
      });
      transaction.requests.push({ kind: 'commit' });
      for (const id of moved) this.#follow(id, transaction);
    });
  }

  /** The groups, their trees and the players' tiles as plain JSON, for the option `saved`. */
  save(): SavedGroups {
    return this.groups.save();
  }

  /** The name of a player's own tile. */
  tileOf(player: NodeId): string | undefined {
    return this.grid.tileOf(player);
  }

  /** The names of the tiles that a player subscribes to, its own included. */
  subscriptions(player: NodeId): string[] {
    return this.grid.subscriptions(player);
  }

  /** The distinct neighbours of a node across all trees: the connections that its one uplink must carry. */
  neighbours(node: NodeId): string[] {
    return this.groups.neighbours(node);
  }

  /** @internal Where a player was at the last commit. */
  committedTile(id: string): Tile | undefined {
    return this.#committed.get(id);
  }

  #place(id: string, tile: Tile | undefined): void {
    const from = this.grid.placeOf(id);
    if (this.groups.isInBatch) this.groups.onUndo(() => this.grid.setPlace(id, from));
    this.grid.setPlace(id, tile);
    this.#moved.add(id);
  }

  /** Asks for the joins and leaves that take a player from its committed tile to its present one. */
  #follow(id: string, { requests, afterwards }: Transaction): void {
    const { tiling } = this.grid;
    const [from, to] = [this.#committed.get(id), this.grid.placeOf(id)];
    if (!from && !to) return;
    const node = this.groups.indexOf(id);
    const join = this.#isHomed(id) ? 'join as leaf' : 'join';
    if (this.hasGlobalGroup && !(from && to))
      requests.push({ kind: to ? join : 'leave', group: EVERYONE, node });
    if (from)
      tiling.forEachAround(from, to, (column, row) =>
        requests.push({ kind: 'leave', group: tileName(column, row), node }),
      );
    if (to)
      tiling.forEachAround(to, from, (column, row) =>
        requests.push({ kind: join, group: tileName(column, row), node }),
      );
    this.#commitTile(id, to);
    if (this.onMove.length === 0) return;
    afterwards.push(() => {
      for (const listener of this.onMove) listener(id, from);
    });
  }

  #commitTile(id: string, tile: Tile | undefined): void {
    const { forest } = this.groups;
    const isPeer = !this.#isHomed(id) && !forest.isServer(id);
    const set = (to: Tile | undefined): void => {
      if (to) this.#committed.set(id, to);
      else this.#committed.delete(id);
      if (to && isPeer) this.#peers.add(id);
      else this.#peers.delete(id);
      forest.hasPeers = this.#peers.size > 0;
    };
    const from = this.#committed.get(id);
    this.groups.onUndo(() => set(from));
    set(tile);
  }

  /** Whether a player is a leaf with one connection, to its home, for all its tiles. */
  #isHomed(id: string): boolean {
    const { forest } = this.groups;
    return !forest.isServer(id) && (!this.#options.peerForwarding || forest.settings.leaves(id));
  }

  #savePlayers(): SavedPlayers {
    const pair = (tile: Tile | undefined) => (tile ? ([tile.column, tile.row] as const) : null);
    const tiles = Array.from(
      new Set([...this.#committed.keys(), ...this.#moved]),
      (id) => [id, pair(this.#committed.get(id)), pair(this.grid.placeOf(id))] as const,
    );
    return {
      options: { ...this.#options },
      tiles: tiles
        .filter(([, committed, now]) => committed || now)
        .sort(([a], [b]) => (a < b ? -1 : 1)),
    };
  }

  /** Takes over the players that the manager has restored, or first has it restore `saved`. */
  #restore(saved: SavedGroups | undefined): void {
    const { groups } = this;
    const players = saved?.players ?? groups.savedPlayers;
    for (const [name, value] of Object.entries(players?.options ?? {})) {
      const given = this.#options[name as keyof SavedPlayers['options']];
      if (given === value) continue;
      throw new ArborcastError(
        'INVALID_OPTION',
        `The groups were saved with ${name} ${show(value ?? undefined)}, not ${show(given ?? undefined)}. Give the same, or start without \`saved\`.`,
      );
    }
    if (saved && !(groups.savedPlayers && groups.restoredChanges === saved.changes)) {
      if (groups.forest.version > 0)
        throw new ArborcastError(
          'INVALID_STATE',
          'Saved groups need a GroupManager that is new, or was given the same. Make a new one.',
        );
      groups.restore(saved);
    }
    const toTile = (pair: readonly number[] | null) =>
      pair ? { column: pair[0], row: pair[1] } : undefined;
    for (const [id, committed, now] of groups.savedPlayers?.tiles ?? []) {
      if (!groups.forest.network.hasNode(id)) continue;
      this.#commitTile(id, toTile(committed));
      this.grid.setPlace(id, toTile(now));
      if (String(committed) !== String(now)) this.#moved.add(id);
    }
  }
}
