import { ArborcastError } from '../errors.js';
import type { View } from '../world/view.js';

/** The part of the standard `WebSocket` that is needed here. */
interface ClientSocket {
  binaryType: string;
  readonly readyState: number;
  send(data: Uint8Array<ArrayBuffer> | string): void;
  close(): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
  addEventListener(type: 'close', listener: (event: { code: number }) => void): void;
  addEventListener(type: 'open' | 'error', listener: () => void): void;
}

type SocketClass = new (address: string) => ClientSocket;

export interface DialOptions {
  /** Default: the global one. Node 20 has none, so pass that of the `ws` package there. */
  readonly WebSocket?: SocketClass | undefined;
  /** Hears of each attempt that fails. Another follows regardless. If a socket was closed, the error has its `closeCode`. */
  readonly onError?: ((error: unknown) => void) | undefined;
  /** Hears that another client has connected as this viewer. That ends the session. */
  readonly onReplaced?: (() => void) | undefined;
  /** Gets the inputs that the game may never have heard, and that are not sent again. Without it, `onError` hears a `LOST_INPUT`. */
  readonly onInputLost?: ((inputs: Uint8Array[]) => void) | undefined;
}

export interface Session {
  /** Whether the view is being fed. */
  readonly isConnected: boolean;
  /** Sends one input to the game, and again after a move or a reconnect until it is acknowledged. While there is no connection it sends nothing, and returns false. */
  send(bytes: Uint8Array): boolean;
  close(): void;
}

/** The wait before an attempt grows with each failure, between these bounds. Up to a third is taken off at random. */
const BACKOFF_MS = { least: 100, factor: 1.15, most: 5000 } as const;
/** A healthy server sends something every two seconds. */
const SILENCE_MS = 5000;
const OPEN = 1;
/** Close codes. After either of the last two, the same input would only be refused again. */
const BROKEN = 1006;
const REPLACED = 4000;
const TOO_LONG = 1009;
const FLOOD = 4006;
/** Beyond this many unacknowledged inputs, the oldest are given up, every few seconds. */
const MAX_INPUTS = 10_000;

/**
 * Feeds a view until it is closed. It asks `getTicket` where to connect, and again whenever it has lost its
 * connection. When the server moves it, it keeps its old connection until the new one has brought a frame.
 */
export function dial(
  view: View,
  getTicket: () => string | Promise<string>,
  options: DialOptions = {},
): Session {
  const Socket = options.WebSocket ?? (globalThis as { WebSocket?: SocketClass }).WebSocket;
  if (typeof Socket !== 'function')
    throw new ArborcastError(
      'INVALID_OPTION',
      'There is no global WebSocket. Pass one as the option WebSocket.',
    );
  if (typeof view?.receive !== 'function' || typeof getTicket !== 'function')
    throw new ArborcastError(
      'INVALID_OPTION',
      'dial takes a View, and a function that returns a ticket.',
    );
  return new Dialer(view, getTicket, Socket, options);
}

class Dialer implements Session {
  readonly #view: View;
  readonly #getTicket: () => string | Promise<string>;
  readonly #Socket: SocketClass;
  readonly #options: DialOptions;
  /** The socket that feeds the view, and one that will from its first frame on. */
  #current: ClientSocket | undefined;
  #next: ClientSocket | undefined;
  /** How many signs of life have come from the next socket. */
  #signsOfLife = 0;
  /** The failed attempts since a feed last lasted for a while. */
  #failures = 0;
  /** Counts the attempts, so that a ticket that comes too late is dropped. */
  #attempt = 0;
  /** Starts the next attempt: after the backoff, or when the last attempt or the feed has been silent for too long. */
  #timer: ReturnType<typeof setTimeout> | undefined;
  #hasHeard = false;
  /** Tells this client's inputs from those of the viewer's other clients. */
  readonly #sender = Math.floor(Math.random() * 1e14);
  /** The inputs that have not been acknowledged, and the number of the first. */
  readonly #inputs: Uint8Array<ArrayBuffer>[] = [];
  #first = 0;

  constructor(
    view: View,
    getTicket: () => string | Promise<string>,
    Socket: SocketClass,
    options: DialOptions,
  ) {
    this.#view = view;
    this.#getTicket = getTicket;
    this.#Socket = Socket;
    this.#options = options;
    this.#redialAfter(0);
  }

  get isConnected(): boolean {
    return this.#current?.readyState === OPEN;
  }

  send(bytes: Uint8Array): boolean {
    if (!this.isConnected) return false;
    const input = new Uint8Array(bytes);
    this.#current?.send(input);
    this.#inputs.push(input);
    return true;
  }

  close(): void {
    const sockets = [this.#current, this.#next];
    this.#current = this.#next = undefined;
    this.#attempt++;
    clearTimeout(this.#timer);
    for (const socket of sockets) socket?.close();
    this.#giveUp(Infinity);
  }

  /** Takes the oldest inputs off the list. */
  #take(count: number): Uint8Array[] {
    const inputs = this.#inputs.splice(0, count);
    this.#first += inputs.length;
    return inputs;
  }

  #giveUp(count: number): void {
    const inputs = this.#take(count);
    const { onInputLost, onError } = this.#options;
    if (inputs.length === 0) return;
    if (onInputLost) onInputLost(inputs);
    else onError?.(new ArborcastError('LOST_INPUT', `${inputs.length} inputs may be lost.`));
  }

  #setTimer(ms: number, call: () => void): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(call, ms);
  }

  #redialAfter(ms: number): void {
    const attempt = ++this.#attempt;
    this.#setTimer(ms, async () => {
      this.#setTimer(2 * SILENCE_MS, () => this.#fail('No ticket has come.'));
      try {
        const ticket = await this.#getTicket();
        if (attempt === this.#attempt) this.#open(ticket);
      } catch (error) {
        if (attempt === this.#attempt) this.#fail(error);
      }
    });
  }

  /** A feed that still works is kept meanwhile. */
  #fail(cause: unknown): void {
    const { least, factor, most } = BACKOFF_MS;
    this.#setNext(undefined);
    this.#redialAfter(Math.min(most, least * factor ** this.#failures++) * (1 - Math.random() / 3));
    this.#options.onError?.(
      typeof cause === 'string' ? new ArborcastError('UNREACHABLE', cause) : cause,
    );
  }

  #setNext(socket: ClientSocket | undefined): void {
    const older = this.#next;
    this.#next = socket;
    this.#signsOfLife = 0;
    older?.close();
  }

  #open(ticket: string): void {
    const socket = new this.#Socket(ticket);
    socket.binaryType = 'arraybuffer';
    socket.addEventListener('message', ({ data }) => this.#onMessage(socket, data));
    socket.addEventListener('close', ({ code }) => this.#onClose(socket, code));
    // Some WebSockets, such as Node 22's, fire no close after an error.
    socket.addEventListener('error', () => this.#onClose(socket, BROKEN));
    socket.addEventListener('open', () => socket.send('arborcast'));
    this.#attempt++;
    this.#setNext(socket);
    this.#setTimer(SILENCE_MS, () => this.#fail('No frame has come.'));
  }

  /** Bytes are a frame. Text is an acknowledgement, the ticket for a new home or, if it is empty, a sign of life. */
  #onMessage(socket: ClientSocket, data: unknown): void {
    // A paused viewer gets no first frame, so signs of life must do: one, or two if that ends a working feed.
    const isAlive =
      socket === this.#next && data === '' && ++this.#signsOfLife > Number(this.isConnected);
    if (isAlive || (socket === this.#next && typeof data !== 'string')) this.#switchTo(socket);
    if (socket !== this.#current && socket !== this.#next) return;
    this.#hasHeard = true;
    if (typeof data !== 'string') this.#receive(socket, data as ArrayBuffer);
    else if (data.startsWith('ack ')) {
      const [, settled, lostBelow] = data.split(' ').map(Number);
      this.#giveUp(lostBelow - this.#first);
      this.#take(settled - this.#first);
    } else if (data !== '') this.#follow(data);
  }

  #follow(ticket: string): void {
    try {
      this.#open(ticket);
    } catch (error) {
      this.#fail(error);
    }
  }

  #receive(socket: ClientSocket, frame: ArrayBuffer): void {
    try {
      this.#view.receive(frame);
    } catch (error) {
      const isOfFrame = error instanceof ArborcastError && error.code.endsWith('_FRAME');
      if (!isOfFrame || socket !== this.#current) throw error;
      this.#current = undefined;
      socket.close();
      this.#fail(error);
    }
  }

  #switchTo(socket: ClientSocket): void {
    const older = this.#current;
    this.#current = socket;
    this.#next = undefined;
    older?.close();
    socket.send(`arborcast ${this.#sender} ${this.#first} ${this.#first + this.#inputs.length}`);
    for (const input of this.#inputs) socket.send(input);
    this.#watchFeed();
  }

  #watchFeed(): void {
    this.#hasHeard = false;
    this.#setTimer(SILENCE_MS / 2, () => {
      this.#failures = 0;
      if (this.#hasHeard) this.#watchFeed();
      else
        this.#setTimer(SILENCE_MS / 2, () =>
          this.#hasHeard ? this.#watchFeed() : this.#fail('The server has gone silent.'),
        );
      this.#giveUp(this.#inputs.length - MAX_INPUTS);
    });
  }

  #onClose(socket: ClientSocket, closeCode: number): void {
    if (socket === this.#current) this.#current = undefined;
    else if (socket === this.#next) this.#next = undefined;
    else return;
    if (!this.#next && closeCode === REPLACED) {
      this.close();
      this.#options.onReplaced?.();
    } else if (!this.#next) {
      const message = `The connection was closed with the code ${closeCode}.`;
      this.#fail(Object.assign(new ArborcastError('UNREACHABLE', message), { closeCode }));
    }
    if (closeCode === FLOOD || closeCode === TOO_LONG) this.#giveUp(Infinity);
  }
}
