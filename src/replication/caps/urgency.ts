// Sorts a capped viewer's queue into what must go in this frame, what takes turns, and what has to wait.
import type { GameEvent } from '../../wire/record-types.js';
import type { ViewerSession } from '../clients/viewer-session.js';
import type { Entity } from '../store/entity.js';
import { type Unit, unitOf } from './leave-queue.js';
import { NOT_HELD, type SendQueue } from './send-queue.js';

type Family = NonNullable<Entity['family']>;

/** Why an entity cannot wait: the viewer owns or follows it, or an event in the frame comes from it. */
type Urgency = 'own' | 'source' | undefined;

/** Items of the queue. Those of one family are all in the same list, or in none. */
export interface SortedQueue {
  readonly own: number[];
  readonly sources: number[];
  readonly others: number[];
  /** The units with a leave that an urgent enter depends on, and the urgent families that have one. */
  readonly leaving: Set<Unit>;
}

export function sortByUrgency(
  queue: SendQueue,
  session: ViewerSession,
  events: readonly GameEvent[],
): SortedQueue {
  const { entities, heldTicks, leaves } = queue;
  const urgencyOf = urgencyFor(session, events);
  const leaving = new Set<Unit>();
  const sorted: SortedQueue = { own: [], sources: [], others: [], leaving };
  const postponed = new Set<Unit>();
  for (let item = 0; item < entities.length; item++) {
    if (!queue.has(item)) continue;
    const entity = entities[item];
    const urgency = urgencyOf(entity);
    if (urgency === undefined) sorted.others.push(item);
    else (urgency === 'own' ? sorted.own : sorted.sources).push(item);
    if (leaves.isEmpty) continue;
    if (urgency && entity.family && leaves.byUnit.has(entity.family)) leaving.add(entity.family);
    if (heldTicks[item] !== NOT_HELD) continue;
    const sameId = leaves.withIdOf(entity);
    // One frame may give a handle to another entity, but not an id.
    if (sameId) postponed.add(unitOf(entity));
    for (const unit of urgency ? [sameId, leaves.withHandleOf(entity)] : [])
      if (unit) leaving.add(unit);
  }
  if (postponed.size === 0) return sorted;
  const isReady = (item: number): boolean => !postponed.has(unitOf(entities[item]));
  return {
    own: sorted.own.filter(isReady),
    sources: sorted.sources.filter(isReady),
    others: sorted.others.filter(isReady),
    leaving,
  };
}

/** A family is as urgent as its most urgent member. */
function urgencyFor(
  { id, followed }: ViewerSession,
  events: readonly GameEvent[],
): (entity: Entity) => Urgency {
  const sources = events.length > 0 ? new Set(events.map(({ source }) => source)) : undefined;
  const ofEntity = (entity: Entity): Urgency => {
    const { owner } = entity.audience;
    if ((followed !== undefined && entity === followed) || (owner !== undefined && owner === id))
      return 'own';
    return sources?.has(entity.handle) ? 'source' : undefined;
  };
  const byFamily = new Map<Family, Urgency>();
  return (entity) => {
    const { family } = entity;
    if (family === undefined) return ofEntity(entity);
    if (!byFamily.has(family)) {
      const urgencies = family.members.map(ofEntity);
      byFamily.set(family, urgencies.includes('own') ? 'own' : urgencies.find(Boolean));
    }
    return byFamily.get(family);
  };
}
