import { BURST_SECONDS, InputLimiter, type InputLimits } from '../clients/input-limiter.js';
import { ViewerInput } from '../clients/viewer-input.js';
import type { ViewerSession } from '../clients/viewer-session.js';

interface InputListener {
  /** Undefined while the game takes no input. */
  limits(): InputLimits | undefined;
  elapsedMs(): number;
  onInput(session: ViewerSession, bytes: Uint8Array): void;
}

/** The input of a world's viewers, from its own connections and from those at relays. */
export class GameInput {
  readonly listener: InputListener;
  readonly #inputs = new Map<ViewerSession, ViewerInput>();
  readonly #busy = new Set<ViewerInput>();
  /**
   * By id, oldest first: the limiters of removed viewers, until they would be full again. A viewer that ends with
   * its socket would otherwise let a client start afresh with each reconnect.
   */
  readonly #spent = new Map<string, { limiter: InputLimiter; untilMs: number }>();

  constructor(listener: InputListener) {
    this.listener = listener;
  }

  of(session: ViewerSession): ViewerInput {
    const known = this.#inputs.get(session);
    if (known) return known;
    const { limits, elapsedMs, onInput } = this.listener;
    const input: ViewerInput = new ViewerInput(
      {
        limits,
        elapsedMs,
        deliver: (bytes) => onInput(session, bytes),
        onBusy: () => this.#busy.add(input),
      },
      this.#spent.get(session.id)?.limiter ?? new InputLimiter(false),
    );
    this.#inputs.set(session, input);
    return input;
  }

  remove(session: ViewerSession): void {
    const input = this.#inputs.get(session);
    if (!input) return;
    input.close();
    this.#inputs.delete(session);
    this.#spent.delete(session.id);
    const untilMs = this.listener.elapsedMs() + 1000 * BURST_SECONDS;
    this.#spent.set(session.id, { limiter: input.limiter, untilMs });
  }

  /** To be called in each tick. What runs the game's code goes into `notices`. */
  onTick(notices: (() => void)[]): void {
    for (const [id, { untilMs }] of this.#spent) {
      if (untilMs > this.listener.elapsedMs()) break;
      this.#spent.delete(id);
    }
    for (const input of this.#busy) {
      if (input.isBusy) notices.push(() => input.onTick());
      else this.#busy.delete(input);
    }
  }
}
