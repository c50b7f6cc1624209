import type { GameEvent } from '../world/entity.js';
import type { RecordWriter } from './records.js';

/** The most replay that is on its way to one relay, give or take one viewer's. */
const MAX_UNCONFIRMED_BYTES = 1 << 20;
/** About what it takes to name an event. */
const INDEX_BYTES = 4;

/**
 * Writes the replays for one relay. When a relay fails, all its viewers arrive at others at once; so
 * an event is sent once for all of them, and those who would flood the link wait for the next round trip.
 */
export class Replays {
  readonly #records: RecordWriter;
  readonly #indices = new Map<GameEvent, number>();
  #unconfirmedBytes = 0;
  #lastTick = 0;

  constructor(records: RecordWriter) {
    this.#records = records;
  }

  get hasRoom(): boolean {
    return this.#unconfirmedBytes < MAX_UNCONFIRMED_BYTES;
  }

  /** Starts a tick, for a relay that needs nothing up to `settledTick` any more. */
  begin(settledTick: number): void {
    this.#indices.clear();
    if (settledTick >= this.#lastTick) this.#unconfirmedBytes = 0;
  }

  /** For the viewer that was seated last. */
  write(events: readonly GameEvent[], tick: number): void {
    const indices = this.#indices;
    for (const event of events) {
      if (indices.has(event)) continue;
      indices.set(event, indices.size);
      this.#records.earlier(event);
      this.#unconfirmedBytes += event.bytes.length;
    }
    this.#records.replay(events.map((event) => indices.get(event) as number));
    this.#unconfirmedBytes += INDEX_BYTES * events.length;
    if (events.length > 0) this.#lastTick = tick;
  }
}
