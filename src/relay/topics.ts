import type { Cell } from '../world/cells.js';
import type { Entity, GameEvent } from '../world/entity.js';
import type { Stage } from '../world/stage.js';
import { groupOf } from './needs.js';
import type { RecordWriter } from './records.js';

/** One tick's news of a group, for the viewers who see it in this tier or a nearer one. */
export interface Topic {
  readonly group: string;
  readonly tier: number;
  readonly chunks: readonly Uint8Array[];
}

interface Draft {
  readonly group: string;
  readonly tier: number;
  readonly present: Entity[];
  readonly gone: Entity[];
  readonly events: (readonly [Cell, GameEvent])[];
}

/** Whether an entity has come to its cell or changed its mask in this tick, which every tier must hear. */
export function isNew({ cell, wasCell, mask, wasMask }: Entity): boolean {
  return cell !== wasCell || mask !== wasMask;
}

/** The farthest tier for which an entity has news in this tick; −1 if it has none. */
export function farthestDue(entity: Entity, lastTier: number): number {
  if (isNew(entity)) return lastTier;
  return entity.cadence.served > entity.had ? entity.cadence.served : -1;
}

/** Encodes each tile's news once, whatever the number of relays. */
export function encodeTopics({ cells, scene }: Stage, records: RecordWriter): Topic[] {
  const { last } = cells.tiers;
  const byName = new Map<string, Draft>();
  const bySlot: Draft[] = new Array(cells.slots);
  const find = (group: string, tier: number): Draft => {
    const name = `${group} ${tier}`;
    const draft = byName.get(name) ?? { group, tier, present: [], gone: [], events: [] };
    byName.set(name, draft);
    return draft;
  };
  const draftOf = (cell: Cell, tier: number): Draft => {
    bySlot[cell.slot + tier] ??= find(groupOf(cells, cell, tier), tier);
    return bySlot[cell.slot + tier];
  };

  for (const entity of scene.due) {
    const { cell, wasCell } = entity;
    const tier = farthestDue(entity, last);
    if (cell && tier >= 0) draftOf(cell, tier).present.push(entity);
    if (wasCell && wasCell !== cell) draftOf(wasCell, last).gone.push(entity);
  }
  for (const event of scene.events) draftOf(event[0], last).events.push(event);

  return Array.from(byName.values(), ({ group, tier, present, gone, events }) => {
    for (const entity of present) records[isNew(entity) ? 'put' : 'update'](entity);
    for (const entity of gone) records.gone(entity);
    for (const [cell, event] of events) records.event(cell, event);
    return { group, tier, chunks: records.take() };
  });
}
