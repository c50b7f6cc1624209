import {
  type EventHistory,
  type Moment,
  writeEnd,
  writeEnter,
  writeEvent,
  writeHeader,
  writeLeave,
  writeSnapshotHeader,
} from '../../wire/frames.js';
import type { GameEvent } from '../../wire/record-types.js';
import type { Writer } from '../../wire/writer.js';
import { eventsOf } from '../clients/event-backlog.js';
import type { Entity } from '../store/entity.js';
import type { EncodedUpdates } from './encoded-updates.js';
import { type FrameBuffer, SharedFrameBuffers } from './frame-buffers.js';
import type { ViewDiff, ViewListener } from './view-diff.js';
import { type AssembledFrame, NO_FRAME, type ViewerGroup } from './viewer-groups.js';

const NO_EVENTS: readonly GameEvent[] = [];

/** Makes the frames that tell a group of viewers all there is to tell, mostly by copying the shared updates. */
export class FrameAssembler implements ViewListener {
  readonly #updates: EncodedUpdates;
  readonly #diff: ViewDiff;
  /** A frame is made behind the shared updates, in their writer. */
  readonly #writer: Writer;
  readonly #buffers = new SharedFrameBuffers();
  #now: Moment = { tick: 0, timeMs: 0 };
  #updateBytes = 0;
  #changesView = false;

  constructor(updates: EncodedUpdates, diff: ViewDiff) {
    this.#updates = updates;
    this.#diff = diff;
    this.#writer = updates.writer;
  }

  beginTick(now: Moment): void {
    this.#now = now;
    this.#buffers.clear();
  }

  /** For viewers who have been told of the last tick, and had their last frame at `last`. `ownBuffer` is a single viewer's. */
  changes(group: ViewerGroup, last: Moment, ownBuffer?: FrameBuffer): AssembledFrame {
    const writer = this.#writer;
    const start = this.#begin(false);
    writeHeader(writer, this.#now, last);
    const headerEnd = writer.length;
    this.#diff.visitChanges(group, this);
    if (group.events !== undefined)
      return this.#finish(start, group, eventsOf(group.events), ownBuffer);
    if (writer.length > headerEnd) return this.#finish(start, group, NO_EVENTS, ownBuffer);
    writer.length = start;
    return NO_FRAME;
  }

  /** Everything in view, and the events of this tick and earlier ones. */
  snapshot(
    group: ViewerGroup,
    history: EventHistory,
    events: readonly GameEvent[],
  ): AssembledFrame {
    const start = this.#begin(true);
    writeSnapshotHeader(this.#writer, this.#now, history, false);
    this.#diff.visitAll(group, this);
    return this.#finish(start, group, events, undefined);
  }

  enter(entity: Entity): void {
    this.#changesView = true;
    writeEnter(this.#writer, entity);
  }

  update(entity: Entity, sinceTick: number): void {
    const start = this.#writer.length;
    this.#updates.cache.write(this.#writer, entity, sinceTick);
    // What is sent although the budget has slowed it cannot be thinned.
    if (entity.sentTier >= 0) this.#updateBytes += this.#writer.length - start;
  }

  leave({ handle }: Entity): void {
    this.#changesView = true;
    writeLeave(this.#writer, handle);
  }

  /** Appends the shared updates of some slots. Updates that lie next to each other are copied in one piece. */
  sharedUpdates(slots: readonly number[]): void {
    const { starts, ends } = this.#updates;
    const writer = this.#writer;
    const start = writer.length;
    let from = 0;
    let until = 0;
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i];
      if (starts[slot] === ends[slot]) continue;
      if (starts[slot] !== until) {
        if (from < until) writer.repeat(from, until);
        from = starts[slot];
      }
      until = ends[slot];
    }
    if (from < until) writer.repeat(from, until);
    this.#updateBytes += writer.length - start;
  }

  /** Returns where the frame starts in the writer. */
  #begin(isSnapshot: boolean): number {
    this.#updateBytes = 0;
    this.#changesView = isSnapshot;
    return this.#writer.length;
  }

  #finish(
    start: number,
    group: ViewerGroup,
    events: readonly GameEvent[],
    ownBuffer: FrameBuffer | undefined,
  ): AssembledFrame {
    const writer = this.#writer;
    const { tick } = this.#now;
    for (let i = 0; i < events.length; i++)
      writeEvent(writer, tick - events[i].tick, events[i].bytes);
    writeEnd(writer);
    const frame = writer.bytes.subarray(start, writer.length);
    writer.length = start;
    const changesView = this.#changesView;
    const hasReplay = events.length > 0 && events[0].tick < tick;
    const isPrivate = hasReplay || group.isSingle || group.privateTopics.length > 0;
    if (changesView) ownBuffer?.renew();
    const buffer = isPrivate ? ownBuffer : this.#buffers.of(group.interest.place, group.mask);
    return {
      bytes: buffer?.copy(frame) ?? frame.slice(),
      updateBytes: this.#updateBytes,
      changesView: changesView && !ownBuffer,
    };
  }
}
