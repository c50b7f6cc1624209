import type { Cell, Cells } from './cells.js';
import { type Entity, type GameEvent, isShown, type Mask } from './entity.js';
import { News, updateSize, writeUpdate } from './news.js';
import { END, ENTER, EVENT, HISTORY, type History, LEAVE, WIRE_VERSION } from './wire.js';
import { Writer } from './writer.js';

/** Where a viewer looks from, and with which mask. */
export interface Outlook {
  readonly cell: Cell;
  /** The cell's, which spares most frames a visit to it. */
  readonly slot: number;
  readonly mask: number;
}

export interface Assembled {
  /** Undefined if there is nothing to tell. */
  readonly frame: Uint8Array | undefined;
  /** The part of it that thinning bears on. */
  readonly updateBytes: number;
  readonly events: readonly GameEvent[];
}

/** Viewers with the same cell, mask and last frame get the very same frame. */
interface SharedFrame extends Assembled {
  readonly mask: number;
  readonly lastTick: number;
  readonly next: SharedFrame | undefined;
}

const NO_EVENTS: readonly GameEvent[] = [];
const MAX_SLAB_BYTES = 1 << 16;

/** Encodes each tile's news once a tick, and assembles frames from that by copying. */
export class Assembler {
  readonly #cells: Cells;
  readonly #writer = new Writer();
  #tick = 0;
  /** The cells with special news or events in this tick. */
  #active: Cell[] = [];
  #hasEvents = false;
  readonly #news = new News();
  /** By slot: whether the cell has special news. A frame asks this of dozens of cells. */
  #isSpecial = new Uint8Array(0);
  /** By the slot of the cell that viewers look from. */
  #shared: (SharedFrame | undefined)[] = [];
  /**
   * A buffer of its own for each frame would cost more than all the rest. Frames share one, but only
   * with those for the same mask, so that not even `frame.buffer` holds what a mask hides.
   */
  readonly #slabs = new Map<number, { bytes: Uint8Array; used: number }>();
  #stamp = 0;
  #updateBytes = 0;

  constructor(cells: Cells) {
    this.#cells = cells;
  }

  /** Starts a tick with the entities that have news, and its events. */
  begin(
    tick: number,
    entities: readonly Entity[],
    events: readonly (readonly [Cell, GameEvent])[],
  ): void {
    this.#tick = tick;
    this.#hasEvents = events.length > 0;
    this.#shared = new Array(this.#cells.slots);
    if (this.#isSpecial.length < this.#cells.slots)
      this.#isSpecial = new Uint8Array(2 * this.#cells.slots);
    for (const entity of this.#news.encode(this.#cells, entities, this.#writer)) {
      const { cell, wasCell } = entity;
      if (cell) this.#activate(cell).special.push(entity);
      if (wasCell && wasCell !== cell) this.#activate(wasCell).special.push(entity);
    }
    for (const [cell, event] of events) this.#activate(cell).events.push(event);
  }

  end(): void {
    for (const cell of this.#active) {
      cell.special = [];
      cell.events = [];
    }
    this.#active = [];
    this.#isSpecial.fill(0);
    this.#shared = [];
    this.#slabs.clear();
  }

  /** The frame for a viewer whose outlook is as it was at its last frame. */
  steady(outlook: Outlook, lastTick: number): Assembled {
    const { cell: from, slot, mask } = outlook;
    const next = this.#shared[slot];
    for (let made = next; made; made = made.next) {
      if (made.mask === mask && made.lastTick === lastTick) return made;
    }

    const start = this.#open(this.#tick - lastTick);
    const body = this.#writer.length;
    this.#addNews(from.around, from.aroundSlots, outlook);
    const far = this.#cells.beyondRange(from);
    if (far.length > 0)
      this.#addNews(
        far,
        far.map(({ slot }) => slot + this.#cells.tiers.last),
        outlook,
      );
    const { frame, updateBytes, events } = this.#close(start, body, mask, this.eventsFor(outlook));
    this.#shared[slot] = { frame, updateBytes, events, mask, lastTick, next };
    return this.#shared[slot];
  }

  /** The frame for a viewer whose outlook has changed; `sightBefore` is what was in its range. */
  moved(
    outlook: Outlook,
    before: Outlook,
    sightBefore: readonly Cell[],
    lastTick: number,
  ): Assembled {
    const start = this.#open(this.#tick - lastTick);
    const body = this.#writer.length;
    const unchanged: Cell[] = [];
    const slots: number[] = [];
    for (const cells of [this.#cells.sight(outlook.cell), sightBefore]) {
      for (const cell of cells) {
        if (cell.stamp === this.#stamp) continue;
        cell.stamp = this.#stamp;
        const tier = this.#cells.tierOf(outlook.cell, cell);
        // Masked entities that are idle have no news, so a new mask needs a look at each.
        if (outlook.mask === before.mask && tier === this.#cells.tierOf(before.cell, cell)) {
          unchanged.push(cell);
          slots.push(cell.slot + tier);
          continue;
        }
        for (const entity of cell.entities) this.#addEntity(entity, outlook, before);
        for (const entity of cell.special) this.#addEntity(entity, outlook, before);
      }
    }
    this.#addNews(unchanged, slots, outlook, before);
    return this.#close(start, body, outlook.mask, this.eventsFor(outlook));
  }

  /** Everything in view, and the events that the viewer has missed. */
  snapshot(outlook: Outlook, missed: readonly GameEvent[], history?: History): Assembled {
    const start = this.#open(0);
    if (history) {
      this.#writer.number(HISTORY);
      this.#writer.number(history.epoch);
      this.#writer.number(history.lostThrough);
    }
    for (const cell of this.#cells.sight(outlook.cell)) {
      for (const entity of cell.entities)
        if (isShown(entity.mask, outlook.mask)) this.#enter(entity);
    }
    return this.#close(start, -1, outlook.mask, [...missed, ...this.eventsFor(outlook)]);
  }

  /** This tick's events that a viewer is to get, in order. */
  eventsFor({ cell: from, mask }: Outlook): readonly GameEvent[] {
    if (!this.#hasEvents) return NO_EVENTS;
    const events: GameEvent[] = [];
    for (const cells of [from.around, this.#cells.beyondRange(from, this.#active)]) {
      for (const cell of cells)
        for (const event of cell.events) if (isShown(event.mask, mask)) events.push(event);
    }
    return events.sort((a, b) => a.order - b.order);
  }

  #activate(cell: Cell): Cell {
    if (!this.#isSpecial[cell.slot]) this.#active.push(cell);
    this.#isSpecial.fill(1, cell.slot, cell.slot + cell.audience.length);
    return cell;
  }

  #addNews(
    cells: readonly Cell[],
    slots: readonly number[],
    outlook: Outlook,
    before = outlook,
  ): void {
    const { starts, ends } = this.#news;
    const isSpecial = this.#isSpecial;
    const writer = this.#writer;
    let from = 0;
    let until = 0;
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i];
      if (isSpecial[slot])
        for (const entity of cells[i].special) this.#addEntity(entity, outlook, before);
      if (starts[slot] === ends[slot]) continue;
      this.#updateBytes += ends[slot] - starts[slot];
      if (starts[slot] !== until) {
        if (from < until) writer.repeat(from, until);
        from = starts[slot];
      }
      until = ends[slot];
    }
    if (from < until) writer.repeat(from, until);
  }

  /** Writes what a viewer needs to know of an entity, given how it sees it now and how it saw it before. */
  #addEntity(entity: Entity, outlook: Outlook, before: Outlook): void {
    if (entity.stamp === this.#stamp) return;
    entity.stamp = this.#stamp;
    const tier = this.#tierOf(outlook, entity.cell, entity.mask);
    const tierBefore = this.#tierOf(before, entity.wasCell, entity.wasMask);
    if (tier === Infinity) {
      if (tierBefore < Infinity) this.#writer.number(4 * entity.handle + LEAVE);
    } else if (tierBefore === Infinity) this.#enter(entity);
    else if (tier <= entity.cadence.served && tierBefore > entity.had) {
      writeUpdate(this.#writer, entity);
      this.#updateBytes += updateSize(entity);
    }
  }

  #tierOf(outlook: Outlook, cell: Cell | undefined, mask: Mask): number {
    return cell && isShown(mask, outlook.mask) ? this.#cells.tierOf(outlook.cell, cell) : Infinity;
  }

  #enter({ handle, idBytes, state }: Entity): void {
    this.#writer.number(4 * handle + ENTER);
    this.#writer.sized(idBytes);
    this.#writer.sized(state);
  }

  #open(gap: number): number {
    const writer = this.#writer;
    const start = writer.length;
    this.#stamp++;
    this.#updateBytes = 0;
    writer.number(WIRE_VERSION);
    writer.number(this.#tick);
    writer.number(gap);
    return start;
  }

  /** There is no frame if nothing was written past `body`. */
  #close(start: number, body: number, mask: number, events: readonly GameEvent[]): Assembled {
    const writer = this.#writer;
    for (const { tick, bytes } of events) {
      writer.number(4 * (this.#tick - tick) + EVENT);
      writer.sized(bytes);
    }
    const isEmpty = writer.length === body;
    writer.number(END);
    const frame = isEmpty
      ? undefined
      : this.#keep(writer.bytes.subarray(start, writer.length), mask);
    writer.length = start;
    return { frame, updateBytes: this.#updateBytes, events };
  }

  #keep(bytes: Uint8Array, mask: number): Uint8Array {
    let slab = this.#slabs.get(mask);
    if (!slab || slab.used + bytes.length > slab.bytes.length) {
      const size = slab ? MAX_SLAB_BYTES : Math.min(MAX_SLAB_BYTES, 16 * bytes.length);
      slab = { bytes: new Uint8Array(Math.max(size, bytes.length)), used: 0 };
      this.#slabs.set(mask, slab);
    }
    slab.bytes.set(bytes, slab.used);
    slab.used += bytes.length;
    return slab.bytes.subarray(slab.used - bytes.length, slab.used);
  }
}
