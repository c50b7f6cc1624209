import type { Assembler, Outlook } from '../world/assembler.js';
import type { Cells } from '../world/cells.js';
import { type GameEvent, queuedSize } from '../world/entity.js';
import { Seat, type Vantage } from '../world/viewer.js';
import type { Pings } from './placement.js';

/** At the origin, a viewer whose frames a relay makes. Here it only takes its place and remembers its events. */
export class RemoteSeat extends Seat {
  /** The node that may serve it. */
  home: string | undefined;
  pings: Pings | undefined;
  /** Its recent events, oldest first, and the last tick whose events may be missing from them. */
  readonly recent: GameEvent[] = [];
  lostThrough: number;
  /** If its id was another viewer's before: its first tick. A relay that has not heard it may mean the other. */
  reusedAt = 0;
  #recentBytes = 0;

  constructor(id: string, vantage: Vantage, cells: Cells, firstTick: number) {
    super(id, { ...vantage, send: () => {} }, cells);
    this.lostThrough = firstTick - 1;
  }

  override assemble(assembler: Assembler): void {
    for (const event of assembler.eventsFor(this.outlook as Outlook)) {
      this.recent.push(event);
      this.#recentBytes += queuedSize(event);
    }
  }

  /** Forgets the events from before a tick, and the oldest beyond a size. */
  forget(beforeTick: number, maxBytes: number): void {
    const { recent } = this;
    let count = 0;
    while (
      count < recent.length &&
      (recent[count].tick < beforeTick || this.#recentBytes > maxBytes)
    ) {
      this.#recentBytes -= queuedSize(recent[count]);
      this.lostThrough = recent[count++].tick;
    }
    if (count > 0) recent.splice(0, count);
  }
}
