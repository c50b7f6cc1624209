import type { GameEvent } from '../../wire/record-types.js';
import type { RecordWriter } from '../../wire/records.js';

/** The most replay that is on its way to one relay, give or take one viewer's. */
const MAX_UNCONFIRMED_BYTES = 1 << 20;
/** About what it takes to name an event by its index. */
const INDEX_BYTES = 4;

/**
 * Writes the replays of events for one relay. When a relay fails, all its viewers arrive at others at once; so
 * an event is sent once for all of them, and those who would flood the link wait for the next round trip.
 */
export class ReplayWriter {
  readonly #records: RecordWriter;
  /** The events written in this tick. */
  readonly #indices = new Map<GameEvent, number>();
  #unconfirmedBytes = 0;
  #lastReplayTick = 0;

  constructor(records: RecordWriter) {
    this.#records = records;
  }

  get hasRoom(): boolean {
    return this.#unconfirmedBytes < MAX_UNCONFIRMED_BYTES;
  }

  /** Nothing that was sent up to `confirmedTick` is on its way any more. */
  beginTick(confirmedTick: number): void {
    this.#indices.clear();
    if (confirmedTick >= this.#lastReplayTick) this.#unconfirmedBytes = 0;
  }

  /** Writes the replay for the viewer of the last grant. */
  write(events: readonly GameEvent[], tick: number): void {
    const indices = this.#indices;
    for (const event of events) {
      if (indices.has(event)) continue;
      indices.set(event, indices.size);
      this.#records.pastEvent(event);
      this.#unconfirmedBytes += event.bytes.length;
    }
    this.#records.replay(events.map((event) => indices.get(event) as number));
    this.#unconfirmedBytes += INDEX_BYTES * events.length;
    if (events.length > 0) this.#lastReplayTick = tick;
  }
}
