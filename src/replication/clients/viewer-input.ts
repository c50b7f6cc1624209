import type { InputAck, InputItem, InputNumbering } from '../../wire/input.js';
import type { InputLimiter, InputLimits } from './input-limiter.js';

/** How long a new connection's input waits for the rest of an older one's, which a failed relay may never bring. */
const MAX_WAIT_MS = 1000;
/** The least time between two acknowledgements. */
const ACK_MS = 200;

/** The way back to the client of one connection. */
export interface InputSource {
  onAck(ack: InputAck): void;
  /** Its input has passed the viewer's limit, and no more of it is taken. */
  onFlood(): void;
}

/** The input of one connection. */
export interface InputStream {
  readonly source: InputSource;
  /** False once nothing more of it will be passed on. */
  isOpen: boolean;
  hasEnded: boolean;
  readonly waiting: InputItem[];
  /** The number of its next input, if its client numbers them. */
  next: number | undefined;
  /** The inputs below this number are sent again. */
  firstNew: number;
}

/** The world that a viewer's input goes to. */
export interface InputOwner {
  /** Undefined while the game takes no input. */
  limits(): InputLimits | undefined;
  elapsedMs(): number;
  deliver(bytes: Uint8Array): void;
  /** Asks for calls of `onTick`, for as long as `isBusy`. */
  onBusy(): void;
}

/**
 * Passes a viewer's input on once, in order and within its limit, whichever connections bring it. The end of an old
 * connection's input may come by a slower way than the start of the new one's, which therefore waits for it. A client
 * that numbers its inputs sends the unacknowledged ones again instead, and those that were heard are skipped.
 */
export class ViewerInput {
  readonly limiter: InputLimiter;
  readonly #owner: InputOwner;
  /** The connections' streams of input, oldest first. Only the first is passed on at once. */
  readonly #streams: InputStream[] = [];
  #waitingSinceMs: number | undefined;
  /** The progress of the last client that has numbered its inputs. */
  #progress = { sender: -1, settled: 0, lostBelow: 0 };
  /** Set while that client has not been told of the progress. */
  #toAcknowledge: InputStream | undefined;
  #acknowledgedMs = -Infinity;

  constructor(owner: InputOwner, limiter: InputLimiter) {
    this.#owner = owner;
    this.limiter = limiter;
  }

  get isBusy(): boolean {
    return this.#streams.length > 1 || this.#toAcknowledge !== undefined;
  }

  open(source: InputSource): InputStream {
    const stream = {
      source,
      isOpen: true,
      hasEnded: false,
      waiting: [],
      next: undefined,
      firstNew: 0,
    };
    if (this.#streams.push(stream) > 1) this.#owner.onBusy();
    return stream;
  }

  add(stream: InputStream, item: InputItem): void {
    if (!stream.isOpen) return;
    if (this.#repeatsAllUnheard(item)) this.#endBefore(this.#streams.indexOf(stream));
    if (stream === this.#streams[0] && stream.waiting.length === 0) this.#take(stream, item);
    else stream.waiting.push(item);
  }

  end(stream: InputStream): void {
    stream.hasEnded = true;
    for (let [first] = this.#streams; first?.hasEnded; [first] = this.#streams) {
      first.isOpen = false;
      this.#streams.shift();
      this.#waitingSinceMs = undefined;
      // The listener may close the viewer, or add more.
      const [next] = this.#streams;
      while (next?.isOpen && next.waiting.length > 0)
        this.#take(next, next.waiting.shift() as InputItem);
    }
  }

  onTick(): void {
    const elapsedMs = this.#owner.elapsedMs();
    this.#giveUpWaiting(elapsedMs);
    const stream = this.#toAcknowledge;
    if (stream === undefined || elapsedMs - this.#acknowledgedMs < ACK_MS) return;
    const { settled, lostBelow } = this.#progress;
    this.#toAcknowledge = undefined;
    this.#acknowledgedMs = elapsedMs;
    stream.source.onAck({ settled, lostBelow });
  }

  /** Ends all input, when the viewer is removed. */
  close(): void {
    for (const stream of this.#streams.splice(0)) stream.isOpen = false;
    this.#toAcknowledge = undefined;
  }

  /** Whether a connection that begins with this item brings all that older ones still could. */
  #repeatsAllUnheard(item: InputItem): boolean {
    const { sender, settled } = this.#progress;
    return !(item instanceof Uint8Array) && item.sender === sender && item.first <= settled;
  }

  #endBefore(index: number): void {
    for (const older of this.#streams.slice(0, index)) this.end(older);
  }

  #giveUpWaiting(elapsedMs: number): void {
    const hasInput = this.#streams.some(({ waiting }) => waiting.length > 0);
    if (!hasInput && this.#streams.length <= 2) return;
    this.#waitingSinceMs ??= elapsedMs;
    if (elapsedMs - this.#waitingSinceMs >= MAX_WAIT_MS) this.#endBefore(this.#streams.length - 1);
  }

  #take(stream: InputStream, item: InputItem): void {
    if (!(item instanceof Uint8Array)) {
      this.#startNumbering(stream, item);
      return;
    }
    const number = stream.next === undefined ? undefined : stream.next++;
    if (number !== undefined && number < this.#progress.settled) return;
    const limits = this.#owner.limits();
    const isResent = number !== undefined && number < stream.firstNew;
    if (limits && !this.limiter.admits(item.length, isResent, limits, this.#owner.elapsedMs())) {
      stream.isOpen = false;
      stream.source.onFlood();
      this.end(stream);
      return;
    }
    if (number !== undefined) this.#settle(stream, number + 1);
    this.#owner.deliver(item);
  }

  /** Inputs that a new sender sends again are skipped and count as lost, since an earlier viewer or origin may have heard them. */
  #startNumbering(stream: InputStream, { sender, first, firstNew }: InputNumbering): void {
    if (sender !== this.#progress.sender)
      this.#progress = { sender, settled: firstNew, lostBelow: firstNew };
    if (first > this.#progress.settled) this.#progress.lostBelow = first;
    stream.next = first;
    stream.firstNew = firstNew;
    this.#settle(stream, Math.max(first, this.#progress.settled));
  }

  #settle(stream: InputStream, count: number): void {
    this.#progress.settled = count;
    if (this.#toAcknowledge === undefined) this.#owner.onBusy();
    this.#toAcknowledge = stream;
  }
}
