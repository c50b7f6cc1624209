import { EventEmitter } from 'eventemitter3';
import { ArborcastError, show } from '../errors.js';
import {
  DynFilter,
  type FilterOptions,
  type SavedSpending,
  type Shortfall,
} from '../filter/dynfilter.js';
import { type NodeId, toId } from '../ids.js';
import { callAll, report } from '../listeners.js';
import { checkOptions, checkValue, FINITE, type Rules, rule } from '../options.js';
import type { Cells } from './cells.js';
import type { Entity, Mask } from './entity.js';
import { Meter } from './meter.js';
import { checkPayload, type Scene } from './scene.js';
import { STAGE_RULES, Stage, type StageOptions, Traffic } from './stage.js';
import { MASK, Seat, type Viewer, type ViewerOptions } from './viewer.js';

export interface WorldOptions extends StageOptions {
  /** The quota for all frames together. Default: none. */
  readonly budget?: FilterOptions | undefined;
}

const RULES: Rules<WorldOptions> = {
  ...STAGE_RULES,
  budget: rule(
    '{ bytes, periodMs, unitMs }',
    (value) => typeof value === 'object' && value !== null,
  ),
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

/** @internal What carries a world's ticks on to relays. */
export interface Outlet {
  /** Encodes the tick, running none of the game's code. Returns what is to be charged. */
  assemble(nowMs: number): Traffic;
  /** Returns the calls that send it and that tell the game what has happened. */
  deliver(): (() => void)[];
}

/** Turns a game's entities into one frame per viewer and tick, within a budget. It owns no loop and no socket. */
export class World extends EventEmitter<WorldEvents> {
  /** @internal */
  readonly stage: Stage;
  /** @internal */
  readonly meter: Meter | undefined;
  /** @internal */
  outlet: Outlet | undefined;
  readonly #cells: Cells;
  readonly #scene: Scene;
  readonly #sent = new Traffic();
  #isFlushing = false;
  #lastShortfallMs = -Infinity;

  constructor(options: WorldOptions) {
    super();
    checkOptions('World', options, RULES);
    const { budget, ...stage } = options;
    this.stage = new Stage(stage);
    this.#cells = this.stage.cells;
    this.#scene = this.stage.scene;
    this.meter = budget && new Meter(new DynFilter(budget), this.#cells);
  }

  /** Adds a viewer, whose first frame is a snapshot. */
  addViewer(viewer: NodeId, options: ViewerOptions): Viewer {
    return this.stage.seat(new Seat(toId(viewer), options, this.#cells));
  }

  viewer(id: NodeId): Viewer | undefined {
    return this.stage.seats.get(toId(id));
  }

  removeViewer(id: NodeId): void {
    this.stage.unseat(toId(id));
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
      this.#assemble(nowMs);
      // Listeners hear of failures only once every viewer has had its frame.
      const reports = this.outlet?.deliver() ?? [];
      this.stage.deliver(
        ({ id }, error) => reports.push(() => report(this, error, id)),
        (seat) => reports.push(this.#overflow(seat)),
      );
      callAll([...reports, () => this.#reportShortfall(nowMs)]);
    } finally {
      this.#isFlushing = false;
    }
  }

  stats(): WorldStats {
    const cells = this.#cells;
    const filter = this.meter?.filter;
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
      bytes: this.#sent.bytes,
      frames: this.#sent.frames,
      entities: tiles.reduce((sum, { entities }) => sum + entities, cells.everywhere.entities.size),
      viewers: this.stage.seats.size,
      budget: filter && { quota: filter.quota, used: filter.used, shortfall: filter.shortfall },
      tiles,
    };
  }

  /** The budget's spending, to be passed as `budget.saved` after a restart. */
  saveBudget(): SavedSpending | undefined {
    return this.meter?.filter.save();
  }

  #assemble(nowMs: number): void {
    const { stage, meter } = this;
    const scene = this.#scene;
    const seats = stage.look();
    meter?.decide(scene, seats, nowMs);
    for (const entity of scene.due) this.#thin(entity, scene.tick);
    const traffic = stage.assemble();
    if (this.outlet) traffic.add(this.outlet.assemble(nowMs));
    this.#sent.add(traffic);
    meter?.charge(scene, traffic);
    stage.endTick();
  }

  #thin({ cadence, cell }: Entity, tick: number): void {
    if (!cell || !cadence.hasTurn(tick)) return;
    cadence.takeTurn(tick, this.meter?.filter.ratio(cell.key) ?? 0);
  }

  /** Removes the viewer, and returns the call that tells the game. */
  #overflow({ id, options }: Seat): () => void {
    this.removeViewer(id);
    const error = new ArborcastError(
      'TOO_LARGE',
      `The viewer ${show(id)} was removed: too many events had queued up for it.`,
    );
    return options.onOverflow ?? (() => report(this, error, id));
  }

  #reportShortfall(nowMs: number): void {
    const shortfall = this.meter?.filter.shortfall;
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
