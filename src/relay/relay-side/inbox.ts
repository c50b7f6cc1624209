import type { Manifest, Message } from '../../wire/messages.js';
import type { RelayRecord } from '../../wire/record-types.js';

export interface CompleteTick {
  readonly tick: number;
  readonly timeMs: number;
  readonly isKeyframe: boolean;
  /** The records, in the order in which the origin wrote them. */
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

/** Holds the parts of ticks, which come from several parents in any order, until a tick is complete. */
export class Inbox {
  /** The last tick whose manifest has come, and the last that was handed out. */
  heardTick = 0;
  completedTick = 0;
  readonly #ticks = new Map<number, Parts>();
  #keyframeTick = 0;
  #size = 0;

  add({ tick, size, packets, manifest }: Message): void {
    if (manifest) this.heardTick = Math.max(this.heardTick, tick);
    if (tick <= this.completedTick) return;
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
    if (manifest?.since !== undefined && manifest.since <= this.completedTick)
      this.#keyframeTick = tick;
  }

  /** The tick that is next, if it is complete. */
  take(): CompleteTick | undefined {
    const complete =
      this.#ifComplete(this.completedTick + 1) ?? this.#ifComplete(this.#keyframeTick);
    if (!complete) return undefined;
    this.completedTick = complete.tick;
    this.#drop((tick) => tick <= complete.tick);
    return complete;
  }

  #ifComplete(tick: number): CompleteTick | undefined {
    const { manifest, packets } = this.#ticks.get(tick) ?? {};
    const isKeyframe = tick === this.#keyframeTick;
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
    return { tick, timeMs: manifest.timeMs, isKeyframe, records };
  }

  #drop(isStale: (tick: number) => boolean): void {
    for (const [tick, { size }] of this.#ticks) {
      if (!isStale(tick)) continue;
      this.#ticks.delete(tick);
      this.#size -= size;
    }
  }
}
