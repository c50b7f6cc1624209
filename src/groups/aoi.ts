import { ArborcastError, show } from '../errors.js';
import { type NodeId, toId } from '../ids.js';
import { InterestGrid } from '../interest/grid.js';
import { GRID_RULES, type GridOptions, type Tile, tileName } from '../interest/tiling.js';
import { BOOLEAN, checkOptions } from '../options.js';
import type { Change } from './group.js';
import { GroupManager } from './manager.js';
import { Transaction } from './transaction.js';

export interface AoiOptions extends GridOptions {
  /** Whether players forward to one another. They can then read, forge or withhold updates. Default: false. */
  readonly peerForwarding?: boolean | undefined;
  /** Whether to keep one more group, `*`, of all players, for a tier of unlimited range. Default: false. */
  readonly globalGroup?: boolean | undefined;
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
  readonly #peerForwarding: boolean;
  /** Where each player was at the last commit. */
  readonly #committed = new Map<string, Tile>();
  readonly #moved = new Set<string>();

  constructor(groups: GroupManager, options: AoiOptions) {
    if (!(groups instanceof GroupManager) || groups.onFail) {
      throw new ArborcastError(
        'INVALID_OPTION',
        `AoiManager takes a GroupManager of its own, not ${groups instanceof GroupManager ? 'one that has another' : show(groups)}.`,
      );
    }
    checkOptions('AoiManager', options, {
      ...GRID_RULES,
      peerForwarding: BOOLEAN,
      globalGroup: BOOLEAN,
    });
    const { peerForwarding = false, globalGroup = false, ...grid } = options;
    this.hasGlobalGroup = globalGroup;
    this.groups = groups;
    this.grid = new InterestGrid(grid);
    this.#peerForwarding = peerForwarding;
    groups.homes.hasOtherMembers = peerForwarding;
    groups.onFail = (id) => {
      this.grid.remove(id);
      this.#committed.delete(id);
      this.#moved.delete(id);
    };
  }

  /** Places a player, who must be a node of the network. The trees follow at the next `commit`. */
  move(player: NodeId, x: number, y: number): void {
    const id = toId(player);
    if (!this.grid.placeOf(id)) this.groups.network.indexOf(id, 'player');
    if (this.grid.place(id, x, y)) this.#moved.add(id);
  }

  remove(player: NodeId): void {
    if (!this.grid.placeOf(toId(player))) return;
    this.grid.remove(player);
    this.#moved.add(toId(player));
  }

  /** Brings the trees up to date, and returns one change for each tile whose group has changed. */
  commit(): Change[] {
    const { grid } = this;
    const transaction = new Transaction();
    for (const id of this.#moved) {
      const from = this.#committed.get(id);
      const to = grid.placeOf(id);
      const role = this.#isHomed(id) ? 'homed leaf' : 'member';
      if (!to) transaction.departures.push(id);
      else if (!from && role === 'homed leaf') transaction.arrivals.push(id);
      if (this.hasGlobalGroup && !to) transaction.leave(EVERYONE, id);
      else if (this.hasGlobalGroup && !from) transaction.join(EVERYONE, id, role);
      if (from)
        grid.tiling.forEachAround(from, to, (column, row) =>
          transaction.leave(tileName(column, row), id),
        );
      if (to)
        grid.tiling.forEachAround(to, from, (column, row) =>
          transaction.join(tileName(column, row), id, role),
        );
    }
    const changes = this.groups.commit(transaction);
    for (const id of this.#moved) {
      const tile = grid.placeOf(id);
      for (const listener of this.onMove) listener(id, this.#committed.get(id));
      if (tile) this.#committed.set(id, tile);
      else this.#committed.delete(id);
    }
    this.#moved.clear();
    return changes;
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

  /** Whether a player is a leaf with one connection, to its home, for all its tiles. */
  #isHomed(id: string): boolean {
    const { root, pool, server, leaves } = this.groups.settings;
    return id !== root && id !== server && !pool.has(id) && (!this.#peerForwarding || leaves(id));
  }
}
