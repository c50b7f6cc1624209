import { View } from 'arborcast/client';

export const CLOCK = 'clock';

const numberOf = (bytes: Uint8Array): number =>
  new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);

/** A view that keeps a hash of its entities, and a count of each event. */
class Ledger {
  readonly view = new View();
  readonly events = new Map<number, number>();
  hash = 0;
  readonly #hashes = new Map<string, number>();

  constructor() {
    const note = (id: string, state?: Uint8Array): void => {
      const mix = (hash: number, byte: number): number => Math.imul(hash ^ byte, 0x01000193);
      const hash = state?.reduce(mix, mix(1, Number(id) || 0)) ?? 0;
      this.hash ^= (this.#hashes.get(id) ?? 0) ^ hash;
      this.#hashes.set(id, hash);
    };
    this.view.on('enter', note).on('update', note).on('leave', note);
    this.view.on('event', (bytes) =>
      this.events.set(numberOf(bytes), 1 + (this.events.get(numberOf(bytes)) ?? 0)),
    );
  }

  get tick(): number {
    const clock = this.view.entities.get(CLOCK);
    return clock ? numberOf(clock) : 0;
  }
}

/** Holds a bot behind the relays against a viewer that the world serves directly, from the same place. */
export class Audit {
  readonly relayed = new Ledger();
  /** Frames after which the two did not have the same entities and states. */
  ghosts = 0;
  /** The last tick in which they did. */
  rightAt = 0;
  /** Frames that showed an earlier tick than the one before. */
  rewinds = 0;
  #lastTick = 0;
  readonly #direct = new Ledger();
  readonly #truths: number[] = [];

  readonly send = (frame: Uint8Array): void => {
    this.#direct.view.receive(frame);
    this.#truths[this.#direct.tick] = this.#direct.hash;
  };

  readonly check = (): void => {
    const { tick, hash } = this.relayed;
    if (tick < this.#lastTick) this.rewinds++;
    this.#lastTick = tick;
    if (hash === this.#truths[tick]) this.rightAt = tick;
    else this.ghosts++;
  };

  tally(): { delivered: number; lost: number; duplicated: number } {
    const owed = [...this.#direct.events.keys()];
    const delivered = owed.filter((event) => this.relayed.events.has(event)).length;
    const received = [...this.relayed.events.values()].reduce((sum, count) => sum + count, 0);
    return { delivered, lost: owed.length - delivered, duplicated: received - delivered };
  }
}
