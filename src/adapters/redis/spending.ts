import { ArborcastError, show } from '../../errors.js';
import { DynFilter, type SavedSpending, type World } from '../../index.js';
import type { RedisBroker } from './broker.js';

/** A crash forgets at most this much of the spending. */
const SAVE_MS = 200;

/** Keeps a budget's spending under a key. Its times are epoch times there, whatever clock the game uses. */
export class Spending {
  readonly #world: World;
  readonly #broker: RedisBroker;
  readonly #key: string;
  /** The epoch time of the last flush. */
  #lastTickAt: number | undefined;
  #savedAt = -Infinity;

  constructor(world: World, broker: RedisBroker) {
    this.#world = world;
    this.#broker = broker;
    this.#key = `${broker.prefix}budget`;
  }

  async load(): Promise<void> {
    const json = await this.#broker.connection?.get(this.#key);
    if (json === undefined) throw new Error('The connection was lost.');
    if (json === null) return;
    let saved: SavedSpending;
    try {
      // This checks it, and brings it to the present version.
      saved = new DynFilter({ bytes: 1, saved: JSON.parse(json) }).save();
    } catch (cause) {
      const reason = (cause as Error).message;
      throw new ArborcastError(
        'INVALID_STATE',
        `The key ${show(this.#key)} holds no saved spending. Delete it, or choose another name. ${reason}`,
        { cause },
      );
    }
    this.#world.restoreBudget((nowMs) => shift(saved, nowMs - Date.now()));
  }

  /** To be called in each tick. */
  note(): void {
    this.#lastTickAt = Date.now();
    if (performance.now() - this.#savedAt >= SAVE_MS) this.save().catch(this.#broker.fail);
  }

  async save(): Promise<void> {
    const { connection } = this.#broker;
    if (this.#lastTickAt === undefined || !connection || !this.#broker.isPrepared) return;
    this.#savedAt = performance.now();
    const saved = this.#world.saveBudget() as SavedSpending;
    await connection.set(
      this.#key,
      JSON.stringify(shift(saved, this.#lastTickAt - (saved.timeMs ?? 0))),
    );
  }
}

function shift(saved: SavedSpending, byMs: number): SavedSpending {
  const { periodStartMs, timeMs } = saved;
  if (periodStartMs === null || timeMs === null) return saved;
  return { ...saved, periodStartMs: periodStartMs + byMs, timeMs: timeMs + byMs };
}
