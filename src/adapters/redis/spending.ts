import { ArborcastError, show } from '../../errors.js';
import { DynFilter, type SavedSpending } from '../../filter/dynfilter.js';
import type { Meter } from '../../world/meter.js';
import type { Connection } from './connection.js';

/** A crash forgets at most this much of the spending. */
const SAVE_MS = 200;

/** Keeps a budget's spending under a key. Its times are epoch times there, whatever clock the game uses. */
export class Spending {
  readonly #meter: Meter;
  readonly #connection: Connection;
  readonly #key: string;
  #latest: SavedSpending | undefined;
  #savedAt = -Infinity;

  constructor(meter: Meter, connection: Connection, key: string) {
    this.#meter = meter;
    this.#connection = connection;
    this.#key = key;
  }

  async load(): Promise<void> {
    const json = await this.#connection.commands.get(this.#key);
    if (json === null) return;
    let saved: SavedSpending;
    try {
      saved = JSON.parse(json);
      new DynFilter({ bytes: 1 }).restore(saved);
    } catch (cause) {
      const reason = (cause as Error).message;
      throw new ArborcastError(
        'INVALID_STATE',
        `The key ${show(this.#key)} holds no saved spending. Delete it, or choose another name. ${reason}`,
        { cause },
      );
    }
    this.#meter.resume = (nowMs) => shift(saved, nowMs - Date.now());
  }

  /** To be called in each tick. */
  note(): void {
    const saved = this.#meter.filter.save();
    this.#latest = shift(saved, Date.now() - (saved.timeMs ?? 0));
    if (performance.now() - this.#savedAt >= SAVE_MS) this.save().catch(this.#connection.fail);
  }

  async save(): Promise<void> {
    if (!this.#latest || !this.#connection.isReady) return;
    this.#savedAt = performance.now();
    await this.#connection.commands.set(this.#key, JSON.stringify(this.#latest));
  }
}

function shift(saved: SavedSpending, byMs: number): SavedSpending {
  const { periodStartMs, timeMs } = saved;
  if (periodStartMs === null || timeMs === null) return saved;
  return { ...saved, periodStartMs: periodStartMs + byMs, timeMs: timeMs + byMs };
}
