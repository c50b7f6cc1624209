import type { Entity } from '../store/entity.js';

export interface QueuedLeave {
  readonly entity: Entity;
  /** If its last state is to be sent first: the tick of the state that the client holds. */
  readonly heldTick: number | undefined;
}

/** What goes into a frame whole or not at all: a family, or an entity that has none. */
export type Unit = Entity | NonNullable<Entity['family']>;

export function unitOf(entity: Entity): Unit {
  return entity.family ?? entity;
}

/** The leaves that a capped connection has not been sent, by the unit that each entity was in when it left. */
export class LeaveQueue {
  /** The queued leaves of each unit, oldest first. */
  readonly byUnit = new Map<Unit, QueuedLeave[]>();
  readonly #byId = new Map<string, Unit>();
  readonly #byHandle = new Map<number, Unit>();

  get isEmpty(): boolean {
    return this.byUnit.size === 0;
  }

  add(leave: QueuedLeave): void {
    const { entity } = leave;
    const unit = unitOf(entity);
    const leaves = this.byUnit.get(unit);
    if (leaves) leaves.push(leave);
    else this.byUnit.set(unit, [leave]);
    this.#byId.set(entity.idBytes.join(), unit);
    this.#byHandle.set(entity.handle, unit);
  }

  delete(unit: Unit): void {
    for (const { entity } of this.byUnit.get(unit) ?? []) {
      this.#byId.delete(entity.idBytes.join());
      this.#byHandle.delete(entity.handle);
    }
    this.byUnit.delete(unit);
  }

  /** The unit with the leave of an earlier entity that had this one's id. */
  withIdOf({ idBytes }: Entity): Unit | undefined {
    return this.#byId.get(idBytes.join());
  }

  /** The unit with the leave of an earlier entity that had this one's handle. */
  withHandleOf({ handle }: Entity): Unit | undefined {
    return this.#byHandle.get(handle);
  }
}
