import type { Relay } from '../../index.js';
import { listeningMs } from '../clock.js';

/** A relay gathers its clients' input for this long, and then sends it as one message. */
const INPUT_BATCH_MS = 5;
const CHECK_MS = 100;
/** The clients of a relay that has been without its origin for this long get no sign of life. */
const FALL_SILENT_MS = 3000;

/** The timers that a relay needs while it has clients on sockets, since it has no clock of its own. */
export class RelayTimers {
  static readonly #all = new WeakMap<Relay, RelayTimers>();
  isFed = true;
  readonly #relay: Relay;
  #isGathering = false;
  #check: NodeJS.Timeout | undefined;
  #users = 0;

  private constructor(relay: Relay) {
    this.#relay = relay;
  }

  static of(relay: Relay): RelayTimers {
    const timers = RelayTimers.#all.get(relay) ?? new RelayTimers(relay);
    RelayTimers.#all.set(relay, timers);
    return timers;
  }

  /** Keeps checking the relay's feed until the returned function is called. */
  watchFeed(): () => void {
    if (this.#users++ === 0)
      this.#check = setInterval(() => {
        this.isFed = this.#relay.checkFeed(listeningMs()) < FALL_SILENT_MS;
      }, CHECK_MS).unref();
    let isStopped = false;
    return () => {
      if (!isStopped && --this.#users === 0) clearInterval(this.#check);
      isStopped = true;
    };
  }

  sendInputSoon(): void {
    if (this.#isGathering) return;
    this.#isGathering = true;
    setTimeout(() => {
      this.#isGathering = false;
      this.#relay.sendInput();
    }, INPUT_BATCH_MS).unref();
  }
}
