import {
  checkOptions,
  checkValue,
  FUNCTION,
  NOT_NEGATIVE,
  numeric,
  type Rules,
  required,
  rule,
  wholeBetween,
} from '../../options.js';
import type { Moment } from '../../wire/frames.js';
import type { InputAck, InputItem, InputNumbering } from '../../wire/input.js';
import type { CloseReason, DisconnectReason } from '../../wire/reasons.js';
import type { RateLimiter } from '../caps/rate-limiter.js';
import type { SendQueue } from '../caps/send-queue.js';
import type { FrameBuffer } from '../frames/frame-buffers.js';
import { InputLimiter, type InputLimits } from './input-limiter.js';

/** The far end of a reliable, ordered connection that the game has opened and authenticated. */
export interface Endpoint {
  /** The bytes never change, and must not be changed. */
  readonly send: (bytes: Uint8Array) => void;
  /** Called when the library is done with the connection, which should then be closed. */
  readonly onClose?: ((reason: CloseReason) => void) | undefined;
}

export const ENDPOINT_RULES: Rules<Endpoint> = { send: required(FUNCTION), onClose: FUNCTION };

/** The far end of a client's connection. */
export interface ClientEndpoint extends Endpoint {
  /** Gets what the game has given to `origin.redirect`, to be passed on to the client. */
  readonly onRedirect?: ((address: string) => void) | undefined;
  /** Gets what the game has heard of a client that numbers its inputs, to be passed on to it. */
  readonly onAck?: ((ack: InputAck) => void) | undefined;
}

export const CLIENT_ENDPOINT_RULES: Rules<ClientEndpoint> = {
  ...ENDPOINT_RULES,
  onRedirect: FUNCTION,
  onAck: FUNCTION,
};

const INPUT_NUMBER = required(wholeBetween(0, 2 ** 48));
const NUMBERING_RULES: Rules<InputNumbering> = {
  sender: INPUT_NUMBER,
  first: INPUT_NUMBER,
  firstNew: INPUT_NUMBER,
};

const BYTES = rule(
  'a Uint8Array or an ArrayBuffer',
  (value) => value instanceof Uint8Array || value instanceof ArrayBuffer,
);

export const RATE = numeric('a number of at least 1 (or Infinity)', (rate) => rate >= 1);

/** A client's connection to a world, an origin or a relay. */
export interface Client {
  /** To be called when the connection has ended. */
  close(): void;
  /** Takes each message from the client, for the world's `input` listeners. One past the limits ends the connection. */
  input(bytes: Uint8Array | ArrayBuffer): void;
  /** Gives numbers to the inputs that follow. They are then acknowledged through `onAck`, and one that comes again is skipped. */
  numberInputs(numbering: InputNumbering): void;
  /** Set it while the connection is not keeping up: it gets no frames, and is then brought to the present with its events. */
  isStalled: boolean;
  /** Set it to what the link carries, overhead included, and frames are cut to fit. Default: `Infinity`. */
  bytesPerSecond: number;
  /** Set it to the link's round trip, for the viewer's stats. */
  roundTripMs: number | undefined;
}

/** Calls `onClose`. The library's own work must be done by then, since the game may do anything in it. */
export function notifyClosed(
  onClose: Endpoint['onClose'],
  reason: CloseReason,
  onError: (error: unknown) => void,
): void {
  try {
    onClose?.(reason);
  } catch (error) {
    onError(error);
  }
}

/** How a connection tells the world, origin or relay that it belongs to. */
export interface ConnectionHooks {
  readonly onError: (error: unknown) => void;
  readonly onSend?: (frame: Uint8Array) => void;
  readonly onEnd?: (reason: DisconnectReason) => void;
  readonly input?: {
    /** Undefined while the game takes no input. */
    limits(): InputLimits | undefined;
    elapsedMs(): number;
    accept(item: InputItem): void;
  };
}

/** One connection of a client, with what it has been sent. It serves one viewer, and ends with it. */
export class Connection implements Client {
  isStalled = false;
  /** Whether the connection was stalled in the last tick. */
  wasStalled = false;
  isOpen = true;
  /** Set when its client has connected to a new home. It then gets no more frames, or the new home's could be older. */
  isSuperseded = false;
  /** The moment of the connection's last frame; undefined if the next must be a snapshot. */
  lastFrame: Moment | undefined;
  /** Set while there is something that it has not been told, because of its rate. */
  queue: SendQueue | undefined;
  /** Made when it first has a rate. */
  limiter: RateLimiter | undefined;
  #bytesPerSecond = Infinity;
  #roundTripMs: number | undefined;
  /** It has been sent the viewer's events up to this tick. */
  deliveredThrough = 0;
  /** The `lostThrough` of its last partial snapshot. */
  toldLostThrough = 0;
  /** The last tick that the viewer's earlier connections may have been sent. */
  earlierSentThrough = 0;
  /** The frame that has been made for it in this tick, until it is sent. */
  outgoing: Uint8Array | undefined;
  /** Made when it first has a frame with private records. */
  buffer: FrameBuffer | undefined;
  readonly send: Endpoint['send'];
  readonly onError: ConnectionHooks['onError'];
  readonly #onClose: Endpoint['onClose'];
  readonly #onRedirect: ClientEndpoint['onRedirect'];
  readonly #onAck: ClientEndpoint['onAck'];
  readonly #input: ConnectionHooks['input'];
  /** With the number of its next input as `first`. Whoever takes the input counts along once it has been told. */
  #numbering: { sender: number; first: number; firstNew: number } | undefined;
  #isNumberingTold = false;
  #inputLimiter: InputLimiter | undefined;
  readonly #onEnd: ConnectionHooks['onEnd'];

  constructor(
    { send, onClose, onRedirect, onAck }: ClientEndpoint,
    { onError, onSend, onEnd, input }: ConnectionHooks,
  ) {
    this.#onRedirect = onRedirect;
    this.#onAck = onAck;
    this.#input = input;
    this.send = onSend
      ? (frame) => {
          onSend(frame);
          send(frame);
        }
      : send;
    this.onError = onError;
    this.#onClose = onClose;
    this.#onEnd = onEnd;
  }

  get bytesPerSecond(): number {
    return this.#bytesPerSecond;
  }

  set bytesPerSecond(rate: number) {
    checkValue('bytesPerSecond', rate, RATE);
    this.#bytesPerSecond = rate;
  }

  get roundTripMs(): number | undefined {
    return this.#roundTripMs;
  }

  set roundTripMs(ms: number | undefined) {
    if (ms !== undefined) checkValue('roundTripMs', ms, NOT_NEGATIVE);
    this.#roundTripMs = ms;
  }

  input(bytes: Uint8Array | ArrayBuffer): void {
    const numbering = this.#numbering;
    if (this.#takesInput) {
      checkValue('The input', bytes, BYTES);
      if (!this.#admits(bytes.byteLength, !!numbering && numbering.first < numbering.firstNew))
        return;
      this.#tellNumbering();
      if (numbering) numbering.first++;
      this.#input?.accept(new Uint8Array(bytes instanceof ArrayBuffer ? bytes.slice(0) : bytes));
    } else if (numbering && this.#input) {
      // The game ignores input, so there is no point in sending any again.
      this.repeatNumbering();
      this.acknowledge({ settled: ++numbering.first, lostBelow: 0 });
    }
  }

  numberInputs(numbering: InputNumbering): void {
    checkOptions('numberInputs', numbering, NUMBERING_RULES);
    this.#numbering = { ...numbering };
    this.repeatNumbering();
    if (this.#takesInput && this.#admits(0, false)) this.#tellNumbering();
  }

  /** States the numbering of the inputs again, for a receiver that has lost count. */
  repeatNumbering(): void {
    this.#isNumberingTold = false;
  }

  acknowledge(ack: InputAck): void {
    this.#tell(() => this.#onAck?.(ack));
  }

  redirect(address: string): void {
    this.#tell(() => this.#onRedirect?.(address));
  }

  requireSnapshot(): void {
    this.lastFrame = this.queue = undefined;
  }

  readonly close = (): void => this.#finish('closed');

  /** Ends it from the library's side, after `lastFrame` if there is one. Returns the call that tells the game. */
  end(reason: CloseReason, lastFrame?: Uint8Array): () => void {
    const { isOpen, send } = this;
    this.#finish(reason);
    return () => {
      if (!isOpen) return;
      try {
        if (lastFrame) send(lastFrame);
      } catch (error) {
        this.onError(error);
      }
      notifyClosed(this.#onClose, reason, this.onError);
    };
  }

  get #takesInput(): boolean {
    return this.isOpen && this.#input?.limits() !== undefined;
  }

  /** The viewer has a limit too, but a relay must stop a flood before it travels on. One past it ends the connection. */
  #admits(bytes: number, isResent: boolean): boolean {
    const { limits, elapsedMs } = this.#input as NonNullable<ConnectionHooks['input']>;
    this.#inputLimiter ??= new InputLimiter(true);
    const isAdmitted = this.#inputLimiter.admits(
      bytes,
      isResent,
      limits() as InputLimits,
      elapsedMs(),
    );
    if (!isAdmitted) this.end('flood')();
    return isAdmitted;
  }

  #tellNumbering(): void {
    if (!this.#numbering || this.#isNumberingTold) return;
    this.#isNumberingTold = true;
    this.#input?.accept({ ...this.#numbering });
  }

  #tell(call: () => void): void {
    try {
      if (this.isOpen) call();
    } catch (error) {
      this.onError(error);
    }
  }

  #finish(reason: DisconnectReason): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.outgoing = this.queue = undefined;
    this.#onEnd?.(reason);
  }
}
