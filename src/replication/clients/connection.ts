import { checkValue, FUNCTION, numeric, type Rules, required, rule } from '../../options.js';
import type { Moment } from '../../wire/frames.js';
import type { RateLimiter } from '../caps/rate-limiter.js';
import type { SendQueue } from '../caps/send-queue.js';
import type { FrameBuffer } from '../frames/frame-buffers.js';
import { InputLimiter, type InputLimits } from './input-limiter.js';

/** Why the library has ended a connection. */
export type CloseReason = 'replaced' | 'overflow' | 'refused' | 'invalid' | 'failed' | 'flood';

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
}

export const CLIENT_ENDPOINT_RULES: Rules<ClientEndpoint> = {
  ...ENDPOINT_RULES,
  onRedirect: FUNCTION,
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
  /** Set it while the connection is not keeping up: it gets no frames, and is then brought to the present with its events. */
  isStalled: boolean;
  /** Set it to what the link carries, overhead included, and frames are cut to fit. Default: `Infinity`. */
  bytesPerSecond: number;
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
  readonly onEnd?: () => void;
  readonly input?: {
    /** Undefined while the game takes no input. */
    limits(): InputLimits | undefined;
    elapsedMs(): number;
    accept(bytes: Uint8Array): void;
  };
}

/** One connection of a client, with what it has been sent. It serves one viewer, and ends with it. */
export class Connection implements Client {
  isStalled = false;
  /** As of the last tick. */
  wasStalled = false;
  isOpen = true;
  /** Of its last frame; undefined if the next must be a snapshot. */
  lastFrame: Moment | undefined;
  /** Set while there is something that it has not been told, because of its rate. */
  queue: SendQueue | undefined;
  /** Made when it first has a rate. */
  limiter: RateLimiter | undefined;
  #bytesPerSecond = Infinity;
  /** It has been sent the viewer's events up to this tick. */
  deliveredThrough = 0;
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
  readonly #input: ConnectionHooks['input'];
  #inputLimiter: InputLimiter | undefined;
  readonly #onEnd: ConnectionHooks['onEnd'];

  constructor(
    { send, onClose, onRedirect }: ClientEndpoint,
    { onError, onSend, onEnd, input }: ConnectionHooks,
  ) {
    this.#onRedirect = onRedirect;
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

  input(bytes: Uint8Array | ArrayBuffer): void {
    const input = this.#input;
    const limits = this.isOpen ? input?.limits() : undefined;
    if (!input || !limits) return;
    checkValue('The input', bytes, BYTES);
    this.#inputLimiter ??= new InputLimiter();
    if (!this.#inputLimiter.admits(bytes.byteLength, limits, input.elapsedMs()))
      this.end('flood')();
    else input.accept(new Uint8Array(bytes instanceof ArrayBuffer ? bytes.slice(0) : bytes));
  }

  redirect(address: string): void {
    try {
      if (this.isOpen) this.#onRedirect?.(address);
    } catch (error) {
      this.onError(error);
    }
  }

  requireSnapshot(): void {
    this.lastFrame = this.queue = undefined;
  }

  readonly close = (): void => {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.outgoing = this.queue = undefined;
    this.#onEnd?.();
  };

  /** Ends it from the library's side. Returns the call that tells the game. */
  end(reason: CloseReason): () => void {
    const { isOpen } = this;
    this.close();
    return () => {
      if (isOpen) notifyClosed(this.#onClose, reason, this.onError);
    };
  }
}
