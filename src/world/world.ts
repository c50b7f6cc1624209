import { EventEmitter } from 'eventemitter3';
import { ArborcastError, show } from '../errors.js';
import {
  DynFilter,
  type FilterOptions,
  type SavedSpending,
  type Shortfall,
} from '../filter/dynfilter.js';
import { rangeOf, TIERS, type TierOption, Tiers } from '../filter/tiers.js';
import { GRID_RULES, type GridOptions, Tiling } from '../interest/tiling.js';
import { type NodeId, toId } from '../network/values.js';
import { checkOptions, checkValue, FINITE, NOT_NEGATIVE, type Rules, rule } from '../options.js';
import { Assembler } from './assembler.js';
import { Cells } from './cells.js';
import type { Entity, Mask } from './entity.js';
import { callAll } from './listeners.js';
import { Meter } from './meter.js';
import { checkPayload, Scene } from './scene.js';
import { MASK, Seat, type Viewer, type ViewerOptions } from './viewer.js';

export interface WorldOptions extends GridOptions {
  /** Rates by distance. The range defaults to theirs. */
  readonly tiers?: TierOption | undefined;
  /** The quota for all frames together. Default: none. */
  readonly budget?: FilterOptions | undefined;
  /** The bytes counted for each frame's transport headers. Default: 56, for WebSocket over TCP and IPv4. */
  readonly overhead?: number | undefined;
  /** The most that may queue up for a viewer who gets no frames; each event counts 16 more. Default: 256 KiB. */
  readonly maxQueuedBytes?: number | undefined;
}

const RULES: Rules<WorldOptions> = {
  ...GRID_RULES,
  tiers: TIERS,
  budget: rule(
    '{ bytes, periodMs, unitMs }',
    (value) => typeof value === 'object' && value !== null,
  ),
  overhead: NOT_NEGATIVE,
  maxQueuedBytes: NOT_NEGATIVE,
};

export interface Visibility {
  /** Only viewers whose mask shares a bit with this one see it. With `null`, all do. */
  readonly mask?: number | null | undefined;
}

const VISIBILITY_RULES: Rules<Visibility> = {
  mask: rule(`${MASK.expected}, or null`, (mask) => mask === null || MASK.accepts(mask)),
};

export interface WorldEvents {
  /** A viewer's `send` threw. Without a listener, this goes to the console. */
  error: [error: unknown, viewer: string];
  /** The budget cannot be met. It is told again only after it could be for a while. */
  shortfall: [shortfall: Shortfall];
}

export interface WorldStats {
  /** Since the start, overhead included. */
  readonly bytes: number;
  readonly frames: number;
  readonly entities: number;
  readonly viewers: number;
  readonly budget:
    | { readonly quota: number; readonly used: number; readonly shortfall: Shortfall | undefined }
    | undefined;
  /** The tiles with entities: how many viewers see each, and the share of its distant updates that is dropped. */
  readonly tiles: readonly {
    column: number;
    row: number;
    entities: number;
    viewers: number;
    ratio: number;
  }[];
}

/** A shortfall is over when it has not been seen for this long. */
const SHORTFALL_QUIET_MS = 5000;

/** Turns a game's entities into one frame per viewer and tick, within a budget. It owns no loop and no socket. */
export class World extends EventEmitter<WorldEvents> {
  readonly #cells: Cells;
  readonly #scene: Scene;
  readonly #assembler: Assembler;
  readonly #meter: Meter | undefined;
  readonly #overhead: number;
  readonly #maxQueuedBytes: number;
  readonly #seats = new Map<string, Seat>();
  #bytes = 0;
  #frames = 0;
  #isFlushing = false;
  #lastShortfallMs = -Infinity;

  constructor(options: WorldOptions) {
    super();
    checkOptions('World', options, RULES);
    const { tiers, budget, overhead = 56, maxQueuedBytes = 2 ** 18, ...grid } = options;
    const tiling = new Tiling({ ...grid, range: grid.range ?? rangeOf(tiers) });
    this.#cells = new Cells(tiling, new Tiers(tiers, tiling.range));
    this.#scene = new Scene(this.#cells);
    this.#assembler = new Assembler(this.#cells);
    this.#meter = budget && new Meter(new DynFilter(budget), this.#cells);
    this.#overhead = overhead;
    this.#maxQueuedBytes = maxQueuedBytes;
  }

  /** Adds a viewer, whose first frame is a snapshot. */
  addViewer(viewer: NodeId, options: ViewerOptions): Viewer {
    const id = toId(viewer);
    if (this.#seats.has(id)) {
      throw new ArborcastError(
        'INVALID_ID',
        `There is already a viewer ${show(id)}. Remove it first.`,
      );
    }
    const seat = new Seat(id, options, this.#cells);
    this.#seats.set(id, seat);
    return seat;
  }

  viewer(id: NodeId): Viewer | undefined {
    return this.#seats.get(toId(id));
  }

  removeViewer(id: NodeId): void {
    this.#seats.get(toId(id))?.leave();
    this.#seats.delete(toId(id));
  }

  /** Sets an entity's position and its whole state, which is copied. It keeps its mask unless given another. */
  set(entity: NodeId, x: number, y: number, state: Uint8Array, visibility?: Visibility): void {
    const id = toId(entity);
    const known = this.#scene.entities.get(id);
    checkPayload('The state', state);
    const mask = maskOf(visibility);
    this.#scene.put(id, known, this.#cells.locate(x, y, known?.cell), state, mask);
  }

  /** Sets an entity that viewers see wherever they are, such as a scoreboard. It is never thinned. */
  setGlobal(entity: NodeId, state: Uint8Array, visibility?: Visibility): void {
    const id = toId(entity);
    checkPayload('The state', state);
    this.#scene.put(
      id,
      this.#scene.entities.get(id),
      this.#cells.everywhere,
      state,
      maskOf(visibility),
    );
  }

  remove(id: NodeId): void {
    const entity = this.#scene.entities.get(toId(id));
    if (entity) this.#scene.remove(entity);
  }

  /** Sends an event to the viewers who see a position. It is never thinned. */
  emitAt(x: number, y: number, bytes: Uint8Array, visibility?: Visibility): void {
    checkPayload('The event', bytes);
    const mask = maskOf(visibility);
    this.#scene.emit(this.#cells.locate(x, y), bytes, mask);
  }

  /** Sends an event to viewers wherever they are. */
  emitGlobal(bytes: Uint8Array, visibility?: Visibility): void {
    checkPayload('The event', bytes);
    this.#scene.emit(this.#cells.everywhere, bytes, maskOf(visibility));
  }

  /** Ends the tick, and sends each viewer its frame if it has one. What `send` changes belongs to the next tick. */
  flush(nowMs: number): void {
    checkValue('The time', nowMs, FINITE);
    if (this.#isFlushing)
      throw new ArborcastError('INVALID_STATE', 'flush was called from inside flush.');
    this.#isFlushing = true;
    try {
      const seats = [...this.#seats.values()];
      this.#assemble(seats, nowMs);
      // Listeners hear of failures only once every viewer has had its frame.
      const reports: (() => void)[] = [];
      for (const seat of seats) this.#deliver(seat, reports);
      callAll([...reports, () => this.#reportShortfall(nowMs)]);
    } finally {
      this.#isFlushing = false;
    }
  }

  stats(): WorldStats {
    const cells = this.#cells;
    const filter = this.#meter?.filter;
    const tiles = [...cells.all.values()]
      .filter(({ entities }) => entities.size > 0)
      .map((cell) => ({
        column: cell.column,
        row: cell.row,
        entities: cell.entities.size,
        viewers: cells.viewersOf(cell),
        ratio: filter?.ratio(cell.key) ?? 0,
      }));
    return {
      bytes: this.#bytes,
      frames: this.#frames,
      entities: tiles.reduce((sum, { entities }) => sum + entities, cells.everywhere.entities.size),
      viewers: this.#seats.size,
      budget: filter && { quota: filter.quota, used: filter.used, shortfall: filter.shortfall },
      tiles,
    };
  }

  /** The budget's spending, to be passed as `budget.saved` after a restart. */
  saveBudget(): SavedSpending | undefined {
    return this.#meter?.filter.save();
  }

  /** Runs none of the game's code, so that all frames show the same moment. */
  #assemble(seats: readonly Seat[], nowMs: number): void {
    const scene = this.#scene;
    const { tick } = scene;
    const before = seats.map((seat) => seat.look(scene));
    this.#meter?.decide(scene, seats, nowMs);
    for (const entity of scene.due) this.#thin(entity, tick);

    let bytes = 0;
    let updateBytes = 0;
    this.#assembler.begin(tick, scene.due, scene.events);
    seats.forEach((seat, i) => {
      seat.assemble(this.#assembler, tick, before[i]);
      if (!seat.outgoing?.frame) return;
      bytes += seat.outgoing.frame.length + this.#overhead;
      updateBytes += seat.outgoing.updateBytes;
      this.#frames++;
    });
    this.#assembler.end();
    this.#bytes += bytes;
    this.#meter?.charge(scene, bytes, updateBytes);
    scene.endTick();
    this.#cells.sweep();
  }

  #thin({ cadence, cell }: Entity, tick: number): void {
    if (!cell || !cadence.hasTurn(tick)) return;
    cadence.takeTurn(tick, this.#meter?.filter.ratio(cell.key) ?? 0);
  }

  #deliver(seat: Seat, reports: (() => void)[]): void {
    const { id, outgoing, options } = seat;
    seat.outgoing = undefined;
    if (this.#seats.get(id) !== seat) return;
    try {
      if (outgoing?.frame) options.send(outgoing.frame);
    } catch (error) {
      seat.miss(outgoing?.events ?? []);
      reports.push(() => this.#report(error, id));
    }
    if (seat.missedBytes > this.#maxQueuedBytes && this.#seats.get(id) === seat) {
      this.removeViewer(id);
      const overflow = new ArborcastError(
        'TOO_LARGE',
        `The viewer ${show(id)} was removed: too many events had queued up for it.`,
      );
      reports.push(options.onOverflow ?? (() => this.#report(overflow, id)));
    }
  }

  #report(error: unknown, viewer: string): void {
    if (!this.emit('error', error, viewer))
      console.error(`arborcast: viewer ${show(viewer)}:`, error);
  }

  #reportShortfall(nowMs: number): void {
    const shortfall = this.#meter?.filter.shortfall;
    if (!shortfall) return;
    const isNew = Math.abs(nowMs - this.#lastShortfallMs) > SHORTFALL_QUIET_MS;
    this.#lastShortfallMs = nowMs;
    if (isNew) this.emit('shortfall', shortfall);
  }
}

function maskOf(visibility: Visibility | undefined): Mask | undefined {
  if (visibility === undefined) return undefined;
  checkOptions('The visibility', visibility, VISIBILITY_RULES);
  return visibility.mask;
}
