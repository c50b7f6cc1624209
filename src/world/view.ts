import { EventEmitter } from 'eventemitter3';
import { ArborcastError } from '../errors.js';
import { callAll } from '../listeners.js';
import { type EventHistory, type Frame, readFrame } from '../wire/frames.js';
import { unreadable } from '../wire/reader.js';

export interface ViewEvents {
  /** Some events may have been missed for good. The entities are right regardless. */
  lost: [];
  enter: [id: string, state: Uint8Array];
  update: [id: string, state: Uint8Array];
  event: [bytes: Uint8Array];
  leave: [id: string];
}

type Call = () => void;

/** What one client sees of a `World`, kept up to date from its frames. */
export class View extends EventEmitter<ViewEvents> {
  /** The latest state of each entity in view. */
  readonly entities = new Map<string, Uint8Array>();
  /** By handle. */
  #ids = new Map<number, string>();
  /** The tick of the last frame. The view has had its viewer's events up to that one. */
  #tick = 0;
  /** From the last snapshot. */
  #history: EventHistory | undefined;

  /**
   * Applies a frame, and tells the listeners of its enters, updates, events and leaves, in that order. A
   * frame that is damaged, or that does not follow the last one, is an error and changes nothing.
   */
  receive(bytes: Uint8Array | ArrayBuffer): void {
    const frame = readFrame(bytes);
    if (!frame.history && (frame.tick - frame.gap !== this.#tick || !this.#history)) {
      throw new ArborcastError(
        'MISSED_FRAME',
        'This frame does not follow the last one. Frames need a reliable, ordered transport.',
      );
    }
    this.#checkEntities(frame);
    const { isLost, hadThrough } = this.#resume(frame);
    const leaving = this.#leaving(frame);
    const calls: Call[] = isLost ? [() => this.emit('lost')] : [];
    this.#applyStates(frame, calls);
    for (const event of frame.events)
      if (event.tick > hadThrough) calls.push(() => this.emit('event', event.bytes));
    // What leaves stays in `entities` until the events, which may be about it, have been heard.
    calls.push(() => {
      for (const id of leaving) this.entities.delete(id);
    });
    for (const id of leaving) calls.push(() => this.emit('leave', id));
    this.#tick = frame.tick;
    this.#history = frame.history ?? this.#history;
    callAll(calls);
  }

  #checkEntities({ history, enters, updates, leaves }: Frame): void {
    const isKnown = (handle: number): boolean => !history && this.#ids.has(handle);
    const handlesOf = (records: { handle: number }[]): number[] =>
      records.map(({ handle }) => handle);
    const fits =
      enters.every(({ handle, id }) => !isKnown(handle) && (history || !this.entities.has(id))) &&
      updates.every(({ handle }) => isKnown(handle)) &&
      leaves.every(isKnown) &&
      [handlesOf(enters), enters.map(({ id }) => id), handlesOf(updates), leaves].every(isDistinct);
    if (!fits) throw unreadable('frame', 'it does not fit the entities in view');
  }

  /** Which of a frame's events have been heard before, and whether any are missing. */
  #resume({ history, events }: Frame): { isLost: boolean; hadThrough: number } {
    const last = this.#history;
    const tick = this.#tick;
    if (!history) return { isLost: false, hadThrough: tick };
    const { epoch, firstTick, lostThrough, sentThrough } = history;
    if (epoch === last?.epoch && firstTick === last.firstTick)
      return { isLost: lostThrough > tick, hadThrough: tick };

    // This view is new to the viewer. What was sent to another is skipped, though it may never have arrived.
    const hasGap = last !== undefined && (epoch !== last.epoch || firstTick !== tick + 1);
    const skipsEvents = events[0]?.tick <= sentThrough;
    return { isLost: hasGap || skipsEvents || lostThrough > 0, hadThrough: sentThrough };
  }

  /** Whatever a snapshot does not name has left. */
  #leaving({ history, enters, leaves }: Frame): string[] {
    if (!history) return leaves.map((handle) => this.#ids.get(handle) as string);
    const present = new Set(enters.map(({ id }) => id));
    return [...this.entities.keys()].filter((id) => !present.has(id));
  }

  #applyStates({ history, enters, updates, leaves }: Frame, calls: Call[]): void {
    const updateCalls: Call[] = [];
    const put = (id: string, state: Uint8Array): void => {
      const old = this.entities.get(id);
      if (old?.length === state.length && old.every((byte, i) => byte === state[i])) return;
      this.entities.set(id, state);
      if (old) updateCalls.push(() => this.emit('update', id, state));
      else calls.push(() => this.emit('enter', id, state));
    };
    if (history) this.#ids = new Map();
    for (const { handle, id, state } of enters) {
      this.#ids.set(handle, id);
      put(id, state);
    }
    for (const { handle, state } of updates) put(this.#ids.get(handle) as string, state);
    for (const handle of leaves) this.#ids.delete(handle);
    for (const call of updateCalls) calls.push(call);
  }
}

function isDistinct(values: readonly unknown[]): boolean {
  return new Set(values).size === values.length;
}
