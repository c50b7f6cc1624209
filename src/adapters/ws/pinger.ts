import { randomInt } from 'node:crypto';
import type { Socket } from './socket.js';

/** The most of the game's own pings that are remembered while one of ours is unanswered. */
const MAX_LATER_PINGS = 256;

/**
 * Asks the far end to acknowledge. A socket's `bufferedAmount` stays 0 while megabytes wait in the
 * kernel, so only a ping, which queues behind the messages, shows that they are being read.
 *
 * A peer may answer only the latest of several pings (RFC 6455, 5.5.3). So the answer to a later ping
 * of the game's own counts too, and to know those, the socket's `ping` is wrapped.
 */
export class Pinger {
  readonly #socket: Socket;
  /** The payloads of the unanswered ping and of those sent after it. */
  #awaited: string[] = [];

  constructor(socket: Socket, onAnswer: () => void) {
    this.#socket = socket;
    const ping = socket.ping;
    socket.ping = (...args) => {
      if (this.#awaited.length > MAX_LATER_PINGS) this.#awaited.splice(1, 1);
      if (this.#awaited.length > 0) this.#awaited.push(payloadOf(args[0]));
      ping.apply(socket, args);
    };
    socket.on('pong', (data) => {
      if (!this.#awaited.includes(payloadOf(data))) return;
      this.#awaited = [];
      onAnswer();
    });
  }

  /** Says whether it could, which it cannot while the last ping is unanswered. */
  ask(): boolean {
    if (this.#awaited.length > 0) return false;
    // Unpredictable, so that nobody can acknowledge what they have not read.
    const payload = String(randomInt(1e6));
    this.#awaited = [payload];
    this.#socket.ping(Buffer.from(payload));
    return true;
  }
}

/** `ws` takes bytes, a string or a number for a ping's payload, or a callback in its place. */
function payloadOf(data: unknown): string {
  if (data === undefined || data === null || typeof data === 'function') return '';
  return typeof data === 'object' ? Buffer.from(data as Uint8Array).toString() : String(data);
}
