// Sorts a capped viewer's queue into what must go in this frame, what takes turns, and what has to wait.
import type { GameEvent } from '../../wire/record-types.js';
import type { ViewerSession } from '../clients/viewer-session.js';
import type { Entity } from '../store/entity.js';
import { NOT_HELD, type QueuedLeave, type SendQueue } from './send-queue.js';

type Family = NonNullable<Entity['family']>;

/** Why an entity cannot wait: the viewer owns or follows it, or an event in the frame comes from it. */
type Urgency = 'own' | 'source' | undefined;

/** Items of the queue. Those of one family are all in the same list, or in none. */
export interface SortedQueue {
  readonly own: number[];
  readonly sources: number[];
  readonly others: number[];
  /** Those that an urgent enter depends on, and those of the urgent entities' families. */
  readonly urgentLeaves: QueuedLeave[];
}

export function sortByUrgency(
  queue: SendQueue,
  session: ViewerSession,
  events: readonly GameEvent[],
  tick: number,
): SortedQueue {
  const { entities, heldTicks, leaves } = queue;
  const urgencyOf = urgencyFor(session, events);
  const waiting = leaves[0]?.queuedTick < tick ? new WaitingLeaves(leaves) : undefined;
  const sorted: SortedQueue = { own: [], sources: [], others: [], urgentLeaves: [] };
  /** The entities and the families whose leaves are urgent. */
  const leaving = new Set<Entity | Family>();
  const postponed = new Set<Entity | Family>();
  for (let item = 0; item < entities.length; item++) {
    if (!queue.has(item)) continue;
    const entity = entities[item];
    const urgency = urgencyOf(entity);
    if (urgency === undefined) sorted.others.push(item);
    else (urgency === 'own' ? sorted.own : sorted.sources).push(item);
    if (urgency !== undefined && entity.family) leaving.add(entity.family);
    if (waiting === undefined || heldTicks[item] !== NOT_HELD) continue;
    const sameId = waiting.withIdOf(entity);
    // One frame may give a handle to another entity, but not an id.
    if (sameId) postponed.add(unitOf(entity));
    for (const leave of urgency ? [sameId, waiting.withHandleOf(entity)] : [])
      if (leave) leaving.add(leave.family ?? leave.entity);
  }
  if (leaving.size + postponed.size === 0) return sorted;
  const isReady = (item: number): boolean => !postponed.has(unitOf(entities[item]));
  return {
    own: sorted.own.filter(isReady),
    sources: sorted.sources.filter(isReady),
    others: sorted.others.filter(isReady),
    urgentLeaves: leaves.filter(({ family, entity }) => leaving.has(family ?? entity)),
  };
}

function unitOf(entity: Entity): Entity | Family {
  return entity.family ?? entity;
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

/** Finds the leave that has the id or the handle of an entity which is to enter. It is indexed when first asked. */
class WaitingLeaves {
  readonly #leaves: readonly QueuedLeave[];
  #byId: Map<string, QueuedLeave> | undefined;
  #byHandle: Map<number, QueuedLeave> | undefined;

  constructor(leaves: readonly QueuedLeave[]) {
    this.#leaves = leaves;
  }

  withIdOf({ idBytes }: Entity): QueuedLeave | undefined {
    this.#byId ??= new Map(this.#leaves.map((leave) => [leave.entity.idBytes.join(), leave]));
    return this.#byId.get(idBytes.join());
  }

  withHandleOf({ handle }: Entity): QueuedLeave | undefined {
    this.#byHandle ??= new Map(this.#leaves.map((leave) => [leave.entity.handle, leave]));
    return this.#byHandle.get(handle);
  }
}
