import { EventEmitter } from 'eventemitter3';
import { ArborcastError } from '../errors.js';
import { callAll } from '../listeners.js';
import { applyDelta } from '../wire/deltas.js';
import { type EventHistory, type Frame, type Moment, readFrame } from '../wire/frames.js';
import { unreadable } from '../wire/reader.js';

export interface ViewEvents {
  /** Some events may have been missed for good. The entities are right regardless. */
  lost: [];
  enter: [id: string, state: Uint8Array];
  update: [id: string, state: Uint8Array];
  /** An event, with the tick in which it happened. That is before its frame's tick if it has had to wait. */
  event: [bytes: Uint8Array, when: { readonly tick: number }];
  leave: [id: string];
  /** After all else in each frame, with its tick and the time that the server gave to that `flush`. After a restart of the server, both begin anew. */
  frame: [moment: Moment & { readonly isRestart: boolean }];
}

interface KnownEntity {
  readonly id: string;
  state: Uint8Array;
}

type Call = () => void;

/** What one client sees of a `World`, kept up to date from its frames. */
export class View extends EventEmitter<ViewEvents> {
  /** The latest state of each entity in view. A state is never changed: each update brings a new one. */
  readonly entities = new Map<string, Uint8Array>();
  /** By handle. Deltas apply to a copy of each state, so a game may do as it likes with the states that it is given. */
  #known = new Map<number, KnownEntity>();
  /** The entities from before the last snapshot that it has not named yet. They leave when it is complete. */
  #unconfirmed = new Set<string>();
  /** The view has had its viewer's events up to this tick. On a slow link they lag behind the frames. */
  #eventsThrough = 0;
  /** The moment of the last frame. */
  #last: Moment = { tick: 0, timeMs: 0 };
  /** The history of events that the last snapshot told. */
  #history: EventHistory | undefined;
  /** The calls to listeners that wait for the frame to be applied. It is defined only during `receive`. */
  #waiting: Call[] | undefined;

  /**
   * Applies a frame, and tells the listeners of its enters, updates, events and leaves, in that order. A
   * frame that is damaged, or that does not follow the last one, is an error and changes nothing.
   */
  receive(bytes: Uint8Array | ArrayBuffer): void {
    // A frame that a listener feeds waits until all have heard of the present one.
    if (this.#waiting) {
      this.#waiting.push(() => this.#apply(bytes));
      return;
    }
    this.#waiting = [() => this.#apply(bytes)];
    try {
      callAll(this.#waiting);
    } finally {
      this.#waiting = undefined;
    }
  }

  #apply(bytes: Uint8Array | ArrayBuffer): void {
    const frame = readFrame(bytes, this.#last);
    if (!frame.follows || !(frame.history ?? this.#history)) {
      throw new ArborcastError(
        'MISSED_FRAME',
        'This frame does not follow the last one. Frames need a reliable, ordered transport.',
      );
    }
    this.#checkEntities(frame);
    const calls: Call[] = this.#resume(frame) ? [() => this.emit('lost')] : [];
    const leaving = this.#applyEntities(frame, calls);
    const hadThrough = this.#eventsThrough;
    for (const { tick, bytes } of frame.events) {
      if (tick <= hadThrough) continue;
      this.#eventsThrough = tick;
      calls.push(() => this.emit('event', bytes, { tick }));
    }
    // What leaves stays in `entities` until the events, which may be about it, have been heard.
    calls.push(() => {
      for (const id of leaving) this.entities.delete(id);
    });
    for (const id of leaving) calls.push(() => this.emit('leave', id));
    const { tick, timeMs, history = this.#history } = frame;
    const isRestart = history?.epoch !== (this.#history ?? history)?.epoch;
    calls.push(() => this.emit('frame', { tick, timeMs, isRestart }));
    this.#last = { tick, timeMs };
    this.#history = history;
    callAll(calls);
  }

  #checkEntities({ history, enters, updates, leaves }: Frame): void {
    const stateOf = (handle: number) => (history ? undefined : this.#known.get(handle)?.state);
    const isFree = (id: string) => history || !this.entities.has(id) || this.#unconfirmed.has(id);
    const handlesOf = (records: { handle: number }[]) => records.map(({ handle }) => handle);
    const freed = new Set(leaves);
    const fits =
      enters.every(({ handle, id }) => (!stateOf(handle) || freed.has(handle)) && isFree(id)) &&
      updates.every(
        ({ handle, change }) =>
          (stateOf(handle)?.length ?? -1) >= ('minLength' in change ? change.minLength : 0),
      ) &&
      leaves.every(stateOf) &&
      [handlesOf(enters), enters.map(({ id }) => id), handlesOf(updates), leaves].every(isDistinct);
    if (!fits) throw unreadable('frame', 'it does not fit the entities in view');
  }

  /** Takes in what a snapshot says of the events before it. Says whether any are missing. */
  #resume({ history, events }: Frame): boolean {
    if (!history) return false;
    const last = this.#history;
    const { epoch, firstTick, lostThrough, sentThrough } = history;
    if (epoch === last?.epoch && firstTick === last.firstTick)
      return lostThrough > Math.max(this.#eventsThrough, last.lostThrough);

    // This view is new to the viewer. What was sent to another is skipped, though it may never have arrived.
    this.#eventsThrough = sentThrough;
    const hasGap =
      last !== undefined && (epoch !== last.epoch || firstTick !== this.#last.tick + 1);
    return hasGap || events[0]?.tick <= sentThrough || lostThrough > 0;
  }

  /** Applies the enters and updates, and returns the ids that leave. */
  #applyEntities(frame: Frame, calls: Call[]): string[] {
    if (frame.history) {
      this.#unconfirmed = new Set(this.entities.keys());
      this.#known = new Map();
    }
    const known = this.#known;
    // A snapshot's enter may be an update to this view. They are all told in the frame's order, which has parents first.
    const updateCalls: [at: number, Call][] = [];
    const put = (at: number, id: string, state: Uint8Array, old: Uint8Array | undefined): void => {
      if (old?.length === state.length && old.every((byte, i) => byte === state[i])) return;
      const copy = state.slice();
      this.entities.set(id, copy);
      if (old) updateCalls.push([at, () => this.emit('update', id, copy)]);
      else calls.push(() => this.emit('enter', id, copy));
    };
    // Updates and leaves are about the entities from before the frame, whose handles an enter may take over.
    const updated = frame.updates.map(({ handle }) => known.get(handle) as KnownEntity);
    const left = frame.leaves.map((handle) => (known.get(handle) as KnownEntity).id);
    for (const handle of frame.leaves) known.delete(handle);
    for (const { at, handle, id, state } of frame.enters) {
      known.set(handle, { id, state });
      this.#unconfirmed.delete(id);
      put(at, id, state, this.entities.get(id));
    }
    for (const [i, { at, change }] of frame.updates.entries()) {
      const entity = updated[i];
      const old = entity.state;
      entity.state = 'minLength' in change ? applyDelta(old, change) : change;
      put(at, entity.id, entity.state, old);
    }
    for (const [, call] of updateCalls.sort(([a], [b]) => a - b)) calls.push(call);

    if (!frame.isSnapshotComplete) return left;
    const leaving = [...this.#unconfirmed, ...left];
    this.#unconfirmed.clear();
    return leaving;
  }
}

function isDistinct(values: readonly unknown[]): boolean {
  return new Set(values).size === values.length;
}
