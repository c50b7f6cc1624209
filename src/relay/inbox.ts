import type { Manifest, Message } from './messages.js';
import type { RelayRecord } from './records.js';

export interface CompleteTick {
  readonly tick: number;
  readonly isKeyframe: boolean;
  /** In the order in which the origin wrote them. */
  readonly records: readonly RelayRecord[];
}

interface Parts {
  manifest: Manifest | undefined;
  readonly packets: Map<number, readonly RelayRecord[]>;
  size: number;
}

/** The origin stops long before this much waits. If it does anyway, it is dropped and a keyframe follows. */
const MAX_WAITING_BYTES = 1 << 27;
/** About what a message or a record takes in memory, beside its bytes. */
const OBJECT_BYTES = 256;

/** Holds the parts of ticks, which come from several parents in any order, until a tick is whole. */
export class Inbox {
  /** The last tick whose manifest has come, and the last that was handed out. */
  heard = 0;
  done = 0;
  readonly #ticks = new Map<number, Parts>();
  #keyframe = 0;
  #size = 0;

  add({ tick, size, packets, manifest }: Message): void {
    if (manifest) this.heard = Math.max(this.heard, tick);
    if (tick <= this.done) return;
    if (this.#size > MAX_WAITING_BYTES) this.#drop((other) => other !== tick);
    const parts = this.#ticks.get(tick) ?? { manifest, packets: new Map(), size: 0 };
    this.#ticks.set(tick, parts);
    parts.manifest ??= manifest;
    const weight = packets.reduce(
      (sum, { records }) => sum + OBJECT_BYTES * records.length,
      size + OBJECT_BYTES,
    );
    parts.size += weight;
    this.#size += weight;
    for (const { serial, path, records } of packets)
      if (path.isForNode) parts.packets.set(serial, records);
    // A keyframe that was meant for a relay which had got further would skip events.
    if (manifest?.since !== undefined && manifest.since <= this.done) this.#keyframe = tick;
  }

  /** The tick that is next, if it is whole. */
  take(): CompleteTick | undefined {
    const complete = this.#whole(this.done + 1) ?? this.#whole(this.#keyframe);
    if (!complete) return undefined;
    this.done = complete.tick;
    this.#drop((tick) => tick <= complete.tick);
    return complete;
  }

  #whole(tick: number): CompleteTick | undefined {
    const { manifest, packets } = this.#ticks.get(tick) ?? {};
    const isKeyframe = tick === this.#keyframe;
    if (!manifest || !packets || isKeyframe !== (manifest.since !== undefined)) return undefined;
    const lists: (readonly RelayRecord[])[] = [];
    for (const [first, end] of manifest.runs) {
      for (let serial = first; serial < end; serial++) {
        const records = packets.get(serial);
        if (!records) return undefined;
        lists.push(records);
      }
    }
    const records: RelayRecord[] = [];
    for (const list of lists) for (const record of list) records.push(record);
    return { tick, isKeyframe, records };
  }

  #drop(isStale: (tick: number) => boolean): void {
    for (const [tick, { size }] of this.#ticks) {
      if (!isStale(tick)) continue;
      this.#ticks.delete(tick);
      this.#size -= size;
    }
  }
}
