import type { DynFilter } from '../filter/dynfilter.js';
import type { Shortfall } from '../filter/shortfall.js';
import type { Pipeline } from '../replication/pipeline.js';

export interface TileStats {
  readonly column: number;
  readonly row: number;
  /** The tile's space; absent for the default one. */
  readonly space?: string;
  readonly entities: number;
  /** How many viewers have some of those in range. */
  readonly viewers: number;
  /** The share of its distant updates that is dropped. */
  readonly ratio: number;
}

export interface WorldStats {
  /** The bytes sent since the start, overhead included. */
  readonly bytes: number;
  readonly frames: number;
  readonly entities: number;
  readonly viewers: number;
  readonly budget:
    | { readonly quota: number; readonly used: number; readonly shortfall: Shortfall | undefined }
    | undefined;
  /** The tiles with entities at the last flush. */
  readonly tiles: readonly TileStats[];
}

export function statsOf(pipeline: Pipeline, filter: DynFilter | undefined): WorldStats {
  return {
    bytes: pipeline.sent.bytes,
    frames: pipeline.sent.frames,
    entities: pipeline.entities.size,
    viewers: pipeline.viewers.byId.size,
    budget: filter && { quota: filter.quota, used: filter.used, shortfall: filter.shortfall },
    tiles: tileStatsOf(pipeline, filter),
  };
}

/** A tile has a topic for each range that its entities have. */
function tileStatsOf({ replicator }: Pipeline, filter: DynFilter | undefined): TileStats[] {
  const tiles = new Map<string, TileStats>();
  for (const topic of replicator.topics.tiles.all()) {
    if (topic.members.size === 0) continue;
    const { column, row, space } = topic.place;
    const key = JSON.stringify([column, row, space]);
    const { entities = 0, viewers = 0, ratio = 0 } = tiles.get(key) ?? {};
    tiles.set(key, {
      column,
      row,
      ...(space !== undefined && { space }),
      entities: entities + topic.members.size,
      viewers: Math.max(viewers, replicator.subscriptions.viewersOf(topic)),
      ratio: Math.max(ratio, filter?.ratio(topic.slot) ?? 0),
    });
  }
  return [...tiles.values()];
}
