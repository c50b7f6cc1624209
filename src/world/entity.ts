import type { Cadence } from '../filter/cadence.js';
import type { Cell } from './cells.js';

/** The mask of what has none: every viewer sees it. */
export const PUBLIC = null;
export type Mask = number | typeof PUBLIC;

export function isShown(mask: Mask, viewerMask: number): boolean {
  return mask === PUBLIC || (mask & viewerMask) !== 0;
}

export interface GameEvent {
  readonly bytes: Uint8Array;
  readonly mask: Mask;
  readonly tick: number;
  /** Its place among the events of its tick. */
  readonly order: number;
}

/** What a queued event counts for. */
export function queuedSize({ bytes }: GameEvent): number {
  return 16 + bytes.length;
}

export class Entity {
  readonly id: string;
  readonly idBytes: Uint8Array;
  /** The number that stands for the id on the wire. */
  readonly handle: number;
  readonly cadence: Cadence;
  state: Uint8Array = new Uint8Array(0);
  /** Undefined once it is removed. */
  cell: Cell | undefined;
  /** Its cell's. */
  slot = 0;
  mask: Mask = PUBLIC;
  /** As of the last flush. */
  wasCell: Cell | undefined;
  wasMask: Mask = PUBLIC;
  /** The tiers up to this one had the present state before this tick. */
  had = -1;
  /** Whether it is on the list for the next flush. */
  isDue = false;
  /** The frame that last dealt with it. */
  stamp = 0;

  constructor(id: string, idBytes: Uint8Array, handle: number, cadence: Cadence) {
    this.id = id;
    this.idBytes = idBytes;
    this.handle = handle;
    this.cadence = cadence;
  }

  /** Copies a state, and says whether it is another than before. */
  assign(state: Uint8Array): boolean {
    const own = this.state;
    if (own.length !== state.length) {
      this.state = new Uint8Array(state);
      return true;
    }
    let difference = 0;
    for (let i = 0; i < own.length; i++) {
      difference |= own[i] ^ state[i];
      own[i] = state[i];
    }
    return difference !== 0;
  }
}
