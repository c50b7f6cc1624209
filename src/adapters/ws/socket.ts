import { ArborcastError } from '../../errors.js';
import type { CloseReason } from '../../index.js';
import { checkValue, FUNCTION, rule, wholeBetween } from '../../options.js';

/** The part of a socket of the `ws` package that is needed here. */
export interface Socket {
  readonly readyState: number;
  send(data: Uint8Array | string): void;
  ping(data: Uint8Array): void;
  close(code: number, reason: string): void;
  terminate(): void;
  on(event: 'pong' | 'message', listener: (data: Uint8Array, isBinary?: boolean) => void): unknown;
  on(event: 'close' | 'error', listener: () => void): unknown;
}

export const MAX_TIMER_MS = 2 ** 31 - 1;
export const TIMER_MS = wholeBetween(1, MAX_TIMER_MS);

const [CONNECTING, OPEN] = [0, 1];
const SOCKET = rule(
  'a socket of the ws package (for any other kind, call connect or link yourself)',
  (value) => {
    const socket = value as Partial<Socket> | undefined;
    const methods = [socket?.send, socket?.ping, socket?.close, socket?.terminate, socket?.on];
    return typeof socket?.readyState === 'number' && methods.every(FUNCTION.accepts);
  },
);

export const CLOSINGS = {
  replaced: [4000, 'Another connection has taken this id.'],
  stalled: [4001, 'The client stalled for too long.'],
  overflow: [4002, 'Too many events queued up while the client stalled.'],
  refused: [4003, 'This is not the home of that viewer.'],
  invalid: [4004, 'A message could not be read.'],
  flood: [4006, 'An input was too long, or they came too often.'],
  failed: [4005, 'A message could not be sent.'],
  unfed: [4007, 'The relay has lost its origin.'],
} as const;

/** False for a socket that has closed. Throws for one that is not open yet, or of another kind. */
export function checkIsOpen(socket: Socket): boolean {
  checkValue('The socket', socket, SOCKET);
  if (socket.readyState === CONNECTING) {
    throw new ArborcastError(
      'INVALID_OPTION',
      "The socket must be open: wait for its 'open' event.",
    );
  }
  return socket.readyState === OPEN;
}

export function close(socket: Socket, reason: CloseReason | 'stalled'): void {
  const [code, text] = CLOSINGS[reason];
  socket.close(code, text);
}

export function onEnd(socket: Socket, listener: () => void): void {
  socket.on('close', listener);
  // Without a listener, garbage from one socket would end the process.
  socket.on('error', listener);
}
