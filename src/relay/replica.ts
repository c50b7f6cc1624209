import type { Tile } from '../interest/tiling.js';
import type { Cell } from '../world/cells.js';
import type { Entity } from '../world/entity.js';
import type { Stage } from '../world/stage.js';
import type { Reach, RelayRecord } from './records.js';

/** A relay's copy of the tiles that its viewers see, kept in a scene like the origin's own. */
export class Replica {
  readonly #stage: Stage;
  /** By the origin's handles. */
  readonly #entities = new Map<number, Entity>();
  /** The tick in which each was last put on a tile. */
  readonly #putAt = new WeakMap<Entity, number>();
  readonly #fullReach: Reach;

  constructor(stage: Stage) {
    this.#stage = stage;
    this.#fullReach = { had: -1, served: stage.cells.tiers.last };
  }

  /** Before a keyframe, which puts back all that is still there. */
  clear(): void {
    const { scene } = this.#stage;
    for (const entity of scene.entities.values()) scene.remove(entity);
    this.#entities.clear();
  }

  /** Within a tick, the records of different tiles may come in any order. */
  apply(record: RelayRecord): void {
    const { scene } = this.#stage;
    if (record.kind === 'update') {
      const entity = this.#entities.get(record.handle);
      // On a tile that is new here, a put for it is part of the same tick.
      if (!entity?.cell) return;
      entity.assign(record.state);
      this.#mark(entity, record.reach ?? this.#fullReach);
    } else if (record.kind === 'put') {
      const { handle, id, tile, state, mask, reach } = record;
      const entity = scene.put(id, scene.entities.get(id), this.#cellOf(tile), state, mask);
      this.#entities.set(handle, entity);
      this.#putAt.set(entity, scene.tick);
      this.#mark(entity, reach);
    } else if (record.kind === 'gone') {
      const entity = this.#entities.get(record.handle);
      // If it has been put on its new tile already, it stays.
      if (entity?.cell && this.#putAt.get(entity) !== scene.tick) scene.remove(entity);
    } else if (record.kind === 'event') {
      const { tile, bytes, mask, order } = record;
      scene.events.push([
        this.#cellOf(tile),
        { bytes: bytes.slice(), mask, tick: scene.tick, order },
      ]);
    }
  }

  /** Forgets the tiles that no viewer sees, since no more news of them will come. */
  forgetUnseen(): void {
    const { cells, scene } = this.#stage;
    for (const cell of [cells.everywhere, ...cells.all.values()]) {
      if (cell.entities.size > 0 && cells.viewersOf(cell) === 0)
        for (const entity of cell.entities) scene.remove(entity);
    }
  }

  /** The origin has decided the thinning. */
  #mark(entity: Entity, { had, served }: Reach): void {
    entity.had = had;
    entity.cadence.served = served;
    this.#stage.scene.list(entity);
  }

  #cellOf(tile: Tile | undefined): Cell {
    const { cells } = this.#stage;
    return tile ? cells.at(tile.column, tile.row) : cells.everywhere;
  }
}
