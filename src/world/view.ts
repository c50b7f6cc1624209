import { EventEmitter } from 'eventemitter3';
import { ArborcastError } from '../errors.js';
import { callAll } from '../listeners.js';
import { type Frame, type FrameRecord, readFrame } from './frame.js';
import { unreadable } from './reader.js';
import { ENTER, EVENT, type History, LEAVE, UPDATE } from './wire.js';

export interface ViewEvents {
  enter: [id: string, state: Uint8Array];
  update: [id: string, state: Uint8Array];
  leave: [id: string];
  event: [bytes: Uint8Array];
  /** After an outage behind a relay: some events may have been missed for good. The entities are right. */
  lost: [];
}

/** What one client sees of a `World`, kept up to date from its frames. */
export class View extends EventEmitter<ViewEvents> {
  /** The latest state of each entity in view. */
  readonly entities = new Map<string, Uint8Array>();
  #ids = new Map<number, string>();
  #tick = Number.NaN;
  #epoch: number | undefined;
  #lastEvent: Uint8Array | undefined;

  /**
   * Applies a frame whole, and then tells the listeners. A frame that is damaged, or that does not
   * follow the last one, is an error and changes nothing.
   */
  receive(bytes: Uint8Array | ArrayBuffer): void {
    const frame = readFrame(bytes);
    if (frame.gap > 0 && frame.tick - frame.gap !== this.#tick) {
      throw new ArborcastError(
        'MISSED_FRAME',
        `The frame of tick ${frame.tick} does not follow the last one. Frames need a reliable, ordered transport.`,
      );
    }
    this.#check(frame);
    callAll(this.#apply(frame));
  }

  #check({ gap, records }: Frame): void {
    const handles = new Set<number>();
    const entered = new Set<string>();
    for (const { kind, subject, id } of records) {
      if (kind === EVENT) continue;
      const isKnown = gap > 0 && this.#ids.has(subject);
      const isTaken = kind === ENTER && (entered.has(id) || (gap > 0 && this.entities.has(id)));
      if (isKnown === (kind === ENTER) || isTaken || handles.has(subject)) {
        throw unreadable('frame', 'it does not fit the entities in view');
      }
      handles.add(subject);
      if (kind === ENTER) entered.add(id);
    }
  }

  #apply(frame: Frame): (() => void)[] {
    const { tick, gap, history, records } = frame;
    const { entities } = this;
    const news: (() => void)[] = [];
    const drop = (id: string): void => {
      entities.delete(id);
      news.push(() => this.emit('leave', id));
    };
    const put = (id: string, { payload }: FrameRecord): void => {
      const old = entities.get(id);
      if (isSame(old, payload)) return;
      entities.set(id, payload);
      news.push(() => this.emit(old ? 'update' : 'enter', id, payload));
    };

    if (history && this.#hasLost(history, frame)) news.push(() => this.emit('lost'));
    if (gap === 0) {
      const present = new Set(records.filter(({ kind }) => kind === ENTER).map(({ id }) => id));
      for (const id of entities.keys()) if (!present.has(id)) drop(id);
      this.#ids = new Map();
    }
    for (const record of records) {
      const { kind, subject } = record;
      if (kind === ENTER) this.#ids.set(subject, record.id);
      if (kind === ENTER || kind === UPDATE) put(this.#ids.get(subject) as string, record);
      else if (kind === LEAVE) {
        drop(this.#ids.get(subject) as string);
        this.#ids.delete(subject);
      } else if (!this.#hasHad(tick, record)) news.push(() => this.emit('event', record.payload));
    }
    const event = records.at(-1);
    if (event?.kind === EVENT && !this.#hasHad(tick, event))
      this.#lastEvent = event.payload.slice();
    this.#tick = tick;
    return news;
  }

  /** An event from an earlier tick is sent again when it is not known whether its frame arrived. */
  #hasHad(tick: number, { subject: age }: FrameRecord): boolean {
    return age > 0 && tick - age <= this.#tick && this.#tick < tick;
  }

  /** Forgets its last tick if that was another origin's. */
  #hasLost({ epoch, lostThrough }: History, { tick, records }: Frame): boolean {
    const hasRestarted = epoch !== (this.#epoch ?? epoch) || this.#tick >= tick;
    this.#epoch = epoch;
    if (hasRestarted) this.#tick = Number.NaN;
    // Two starts may share an epoch, but then what is sent again is not what came before.
    const repeat = records.findLast(
      (record) => record.kind === EVENT && this.#hasHad(tick, record),
    );
    return (
      hasRestarted ||
      this.#tick < lostThrough ||
      (!!repeat && !isSame(this.#lastEvent, repeat.payload))
    );
  }
}

function isSame(a: Uint8Array | undefined, b: Uint8Array): boolean {
  return a?.length === b.length && a.every((byte, i) => byte === b[i]);
}
