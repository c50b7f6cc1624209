import type { DynFilter, Shortfall } from '../filter/dynfilter.js';
import type { Pipeline } from '../replication/pipeline.js';

export interface WorldStats {
  /** Since the start, overhead included. */
  readonly bytes: number;
  readonly frames: number;
  readonly entities: number;
  readonly viewers: number;
  readonly budget:
    | { readonly quota: number; readonly used: number; readonly shortfall: Shortfall | undefined }
    | undefined;
  /** The tiles with entities at the last flush: how many viewers see each, and the share of its distant updates that is dropped. */
  readonly tiles: readonly {
    column: number;
    row: number;
    entities: number;
    viewers: number;
    ratio: number;
  }[];
}

export function statsOf(pipeline: Pipeline, filter: DynFilter | undefined): WorldStats {
  const { topics, subscriptions } = pipeline.replicator;
  const tiles = topics.tiles
    .all()
    .filter(({ members }) => members.size > 0)
    .map((tile) => ({
      column: tile.place.column,
      row: tile.place.row,
      entities: tile.members.size,
      viewers: subscriptions.viewersOf(tile),
      ratio: filter?.ratio(tile.slot) ?? 0,
    }));
  return {
    bytes: pipeline.sent.bytes,
    frames: pipeline.sent.frames,
    entities: pipeline.entities.size,
    viewers: pipeline.viewers.byId.size,
    budget: filter && { quota: filter.quota, used: filter.used, shortfall: filter.shortfall },
    tiles,
  };
}
