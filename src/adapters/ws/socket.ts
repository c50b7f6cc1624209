import { randomInt } from 'node:crypto';
import { rule, wholeBetween } from '../../options.js';
import type { CloseReason } from '../../relay/links.js';

/** The part of a socket of the `ws` package that is needed here. */
export interface Socket {
  readonly readyState: number;
  send(data: Uint8Array): void;
  ping(data: Uint8Array): void;
  close(code: number, reason: string): void;
  terminate(): void;
  on(event: 'pong' | 'message', listener: (data: Uint8Array) => void): unknown;
  on(event: 'close' | 'error', listener: () => void): unknown;
}

export const OPEN = 1;
export const SOCKET = rule(
  'a socket of the ws package',
  (value) => typeof (value as Socket)?.ping === 'function',
);
export const TIMER_MS = wholeBetween(1, 2 ** 31 - 1);

const CLOSINGS = {
  replaced: [4000, 'Another connection has taken this id.'],
  stalled: [4001, 'The client stalled for too long.'],
  overflow: [4002, 'Too many events queued up while the client stalled.'],
  refused: [4003, 'This is not the home of that viewer.'],
  invalid: [4004, 'A message could not be read.'],
  failed: [4005, 'A message could not be sent.'],
} as const;

export function close(socket: Socket, reason: CloseReason | 'stalled'): void {
  const [code, text] = CLOSINGS[reason];
  socket.close(code, text);
}

export function onEnd(socket: Socket, listener: () => void): void {
  socket.on('close', listener);
  // Without a listener, garbage from one socket would end the process.
  socket.on('error', listener);
}

/**
 * Asks the far end to acknowledge. A socket's `bufferedAmount` stays 0 while megabytes wait in the
 * kernel, so only a ping, which queues behind the messages, shows that they are being read.
 */
export class Probe {
  readonly #socket: Socket;
  #awaited: Buffer | undefined;

  constructor(socket: Socket, onAnswer: () => void) {
    this.#socket = socket;
    socket.on('pong', (data) => {
      if (!this.#awaited?.equals(data)) return;
      this.#awaited = undefined;
      onAnswer();
    });
  }

  /** Says whether it could, which it cannot while the last ping is unanswered. */
  ask(): boolean {
    if (this.#awaited) return false;
    // Unpredictable, so that nobody can acknowledge what they have not read.
    this.#awaited = Buffer.from(String(randomInt(1e6)));
    this.#socket.ping(this.#awaited);
    return true;
  }
}
