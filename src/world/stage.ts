import { ArborcastError, show } from '../errors.js';
import { rangeOf, TIERS, type TierOption, Tiers } from '../filter/tiers.js';
import { GRID_RULES, type GridOptions, Tiling } from '../interest/tiling.js';
import { NOT_NEGATIVE, type Rules } from '../options.js';
import { Assembler } from './assembler.js';
import { Cells } from './cells.js';
import { Scene } from './scene.js';
import type { Seat } from './viewer.js';

export interface StageOptions extends GridOptions {
  /** Rates by distance. The range defaults to theirs. */
  readonly tiers?: TierOption | undefined;
  /** The bytes counted for each frame's transport headers. Default: 56, for WebSocket over TCP and IPv4. */
  readonly overhead?: number | undefined;
  /** The most that may queue up for a viewer who gets no frames; each event counts 16 more. Default: 256 KiB. */
  readonly maxQueuedBytes?: number | undefined;
}

export const STAGE_RULES: Rules<StageOptions> = {
  ...GRID_RULES,
  tiers: TIERS,
  overhead: NOT_NEGATIVE,
  maxQueuedBytes: NOT_NEGATIVE,
};

/** What has been sent. */
export class Traffic {
  /** Overhead included. */
  bytes = 0;
  /** The part of that which thinning bears on. */
  updateBytes = 0;
  frames = 0;

  add(other: Omit<Traffic, 'add'>, sign = 1): this {
    this.bytes += sign * other.bytes;
    this.updateBytes += sign * other.updateBytes;
    this.frames += sign * other.frames;
    return this;
  }
}

/**
 * A scene and its viewers: the half of a `World` that a `Relay` has too. A tick goes through `look`,
 * `assemble`, `endTick` and `deliver`. Only the last runs the game's code, so all frames show one moment.
 */
export class Stage {
  readonly options: StageOptions;
  readonly cells: Cells;
  readonly scene: Scene;
  readonly seats = new Map<string, Seat>();
  readonly overhead: number;
  readonly maxQueuedBytes: number;
  readonly #assembler: Assembler;
  /** The seats that take part in this tick. */
  #present: Seat[] = [];

  constructor(options: StageOptions) {
    const { tiers, overhead = 56, maxQueuedBytes = 2 ** 18, ...grid } = options;
    const tiling = new Tiling({ ...grid, range: grid.range ?? rangeOf(tiers) });
    this.options = options;
    this.cells = new Cells(tiling, new Tiers(tiers, tiling.range));
    this.scene = new Scene(this.cells);
    this.overhead = overhead;
    this.maxQueuedBytes = maxQueuedBytes;
    this.#assembler = new Assembler(this.cells);
  }

  seat<Kind extends Seat>(seat: Kind): Kind {
    if (this.seats.has(seat.id)) {
      throw new ArborcastError(
        'INVALID_ID',
        `There is already a viewer ${show(seat.id)}. Remove it first.`,
      );
    }
    this.seats.set(seat.id, seat);
    return seat;
  }

  unseat(id: string): void {
    const seat = this.seats.get(id);
    seat?.leave();
    seat?.onRemove?.();
    this.seats.delete(id);
  }

  /** Lets each viewer take its place. */
  look(): readonly Seat[] {
    this.#present = [...this.seats.values()];
    for (const seat of this.#present) seat.look(this.scene);
    return this.#present;
  }

  assemble(): Traffic {
    const { tick, due, events } = this.scene;
    const traffic = new Traffic();
    this.#assembler.begin(tick, due, events);
    for (const seat of this.#present) {
      seat.assemble(this.#assembler, tick);
      if (!seat.outgoing?.frame) continue;
      traffic.bytes += seat.outgoing.frame.length + this.overhead;
      traffic.updateBytes += seat.outgoing.updateBytes;
      traffic.frames++;
    }
    this.#assembler.end();
    return traffic;
  }

  endTick(): void {
    this.scene.endTick();
    this.cells.sweep();
  }

  deliver(onError: (seat: Seat, error: unknown) => void, onOverflow: (seat: Seat) => void): void {
    for (const seat of this.#present) {
      const { id, outgoing, options } = seat;
      seat.outgoing = undefined;
      if (this.seats.get(id) !== seat) continue;
      try {
        if (outgoing?.frame) options.send(outgoing.frame);
      } catch (error) {
        seat.miss(outgoing?.events ?? []);
        onError(seat, error);
      }
      if (seat.missedBytes > this.maxQueuedBytes && this.seats.get(id) === seat) onOverflow(seat);
    }
    this.#present = [];
  }
}
