import { ArborcastError } from '../errors.js';
import { ID, type NodeId, toId } from '../ids.js';
import type { Tile } from '../interest/tiling.js';
import { checkOptions, FUNCTION, numeric, type Rules, required, rule } from '../options.js';
import type { Assembled, Assembler, Outlook } from './assembler.js';
import type { Cell, Cells } from './cells.js';
import { type Entity, type GameEvent, queuedSize } from './entity.js';
import type { Scene } from './scene.js';
import type { History } from './wire.js';

/** What a viewer sees. */
export interface Vantage {
  /** The entity that it looks from. While that is absent, it stays where it was. */
  readonly follow?: NodeId | undefined;
  /** Or a fixed point. */
  readonly at?: { readonly x: number; readonly y: number } | undefined;
  /** It sees what has no mask, and what shares a bit with this one. Default: 0. */
  readonly mask?: number | undefined;
}

export interface ViewerOptions extends Vantage {
  /** Gets at most one frame in each flush. Its bytes never change, and must not be changed. */
  readonly send: (frame: Uint8Array) => void;
  /** Called if the viewer is removed because too many events have queued up for it. */
  readonly onOverflow?: (() => void) | undefined;
}

/** A viewer in a world. */
export interface Viewer {
  /** Changes what it follows, where it is, or its mask. */
  update(vantage: Vantage): void;
  /** Stops its frames, for a client that is not keeping up. Its events queue up. */
  pause(): void;
  /** Brings it to the present with the next frame. */
  resume(): void;
  /** @internal A transport's own pause, which the game's does not undo, nor the other way round. */
  isStalled: boolean;
}

export const MASK = numeric(
  'a 32-bit whole number',
  (mask) => Number.isInteger(mask) && mask >= -(2 ** 31) && mask < 2 ** 32,
);

export const VANTAGE_RULES: Rules<Vantage> = {
  follow: ID,
  at: rule('{ x, y }', (value) => typeof value === 'object' && value !== null),
  mask: MASK,
};
const RULES: Rules<ViewerOptions> = {
  ...VANTAGE_RULES,
  send: required(FUNCTION),
  onOverflow: FUNCTION,
};

/** A viewer, with what it has been told so far. */
export class Seat implements Viewer {
  readonly id: string;
  readonly options: ViewerOptions;
  /** What was assembled for it in this flush. */
  outgoing: Assembled | undefined;
  missedBytes = 0;
  isPaused = false;
  isStalled = false;
  mask = 0;
  /** The tile that it looks from, unless it follows an entity. */
  point: Tile | undefined;
  /** As of the last flush. */
  outlook: Outlook | undefined;
  /** At a relay: what its snapshots say of the events before them. */
  history: History | undefined;
  onRemove: (() => void) | undefined;
  readonly #cells: Cells;
  #follow: string | undefined;
  #followed: Entity | undefined;
  /** Its outlook and sight at the last flush, if this one has changed them. */
  #before: { outlook: Outlook; sight: readonly Cell[] } | undefined;
  /** The tick of its last frame; 0 if it needs a snapshot. */
  #lastTick = 0;
  #missed: GameEvent[] = [];

  constructor(id: string, options: ViewerOptions, cells: Cells) {
    checkOptions('addViewer', options, RULES);
    const { follow, at, mask } = options;
    this.id = id;
    this.options = { ...options };
    this.#cells = cells;
    this.update({ follow, at, mask });
  }

  update(vantage: Vantage): void {
    checkOptions('A viewer', vantage, VANTAGE_RULES);
    const { follow, at, mask = this.mask } = vantage;
    if (follow !== undefined && at) {
      throw new ArborcastError('INVALID_OPTION', 'A viewer takes either follow or at, not both.');
    }
    if (follow !== undefined || at) {
      this.point = at && this.#cells.tiling.locate(at.x, at.y, this.point);
      this.#follow = follow === undefined ? undefined : toId(follow);
      this.#followed = undefined;
    }
    this.mask = mask;
  }

  pause(): void {
    this.isPaused = true;
  }

  resume(): void {
    this.isPaused = false;
  }

  /** Takes its place for this tick. */
  look(scene: Scene): void {
    const cells = this.#cells;
    const old = this.outlook;
    if (this.#follow !== undefined && !this.#followed?.cell)
      this.#followed = scene.entities.get(this.#follow);
    const point = this.point;
    let cell = point ? cells.at(point.column, point.row) : this.#followed?.cell;
    if (!cell || cell === cells.everywhere) cell = old?.cell ?? cells.nowhere;
    if (cell === old?.cell && this.mask === old.mask) return;

    this.#before = old && { outlook: old, sight: old.cell.around };
    cells.watch(cell, 1);
    this.leave();
    this.outlook = { cell, slot: cell.slot, mask: this.mask };
  }

  leave(): void {
    if (this.outlook) this.#cells.watch(this.outlook.cell, -1);
    this.outlook = undefined;
  }

  assemble(assembler: Assembler, tick: number): void {
    const before = this.#before;
    this.#before = undefined;
    const outlook = this.outlook as Outlook;
    if (this.isPaused || this.isStalled) {
      this.miss(assembler.eventsFor(outlook));
      return;
    }
    if (this.#lastTick === 0) {
      this.outgoing = assembler.snapshot(outlook, this.#missed, this.history);
      this.dropMissed();
    } else if (before)
      this.outgoing = assembler.moved(outlook, before.outlook, before.sight, this.#lastTick);
    else this.outgoing = assembler.steady(outlook, this.#lastTick);
    if (this.outgoing.frame) this.#lastTick = tick;
  }

  dropMissed(): void {
    this.#missed = [];
    this.missedBytes = 0;
  }

  /** A frame was skipped or may be lost: the next is a snapshot, and brings these events. */
  miss(events: readonly GameEvent[]): void {
    this.#lastTick = 0;
    for (const event of events) {
      this.#missed.push(event);
      this.missedBytes += queuedSize(event);
    }
  }
}
