import { randomInt } from 'node:crypto';
import type { Socket } from './socket.js';

/** The most pings that are remembered while they are unanswered. */
const MAX_UNANSWERED = 256;

/**
 * Asks the far end to acknowledge. A socket's `bufferedAmount` stays 0 while megabytes wait in the
 * kernel, so only a ping, which queues behind the messages, shows that they are being read.
 *
 * A peer may answer only the latest of several pings (RFC 6455, 5.5.3). So an answer counts for all earlier
 * pings too, also if it is to one of the game's own. To know those, the socket's `ping` is wrapped.
 */
export class Pinger<Note> {
  readonly #send: (payload: Buffer) => void;
  /** Oldest first. The first is always one of ours, and only those have a note. */
  #unanswered: { readonly payload: string; readonly note?: Note }[] = [];

  /** `onAnswer` gets the note of the latest ping that an answer counts for. */
  constructor(socket: Socket, onAnswer: (note: Note) => void) {
    const ping = socket.ping;
    let isOurs = false;
    this.#send = (payload) => {
      isOurs = true;
      socket.ping(payload);
    };
    socket.ping = (...args) => {
      if (!isOurs && this.#unanswered.length > 0) this.#remember(payloadOf(args[0]));
      isOurs = false;
      ping.apply(socket, args);
    };
    socket.on('pong', (data) => {
      const answered = payloadOf(data);
      const count = 1 + this.#unanswered.findLastIndex(({ payload }) => payload === answered);
      const note = this.#unanswered.splice(0, count).findLast((entry) => entry.note)?.note;
      while (this.#unanswered.length > 0 && !this.#unanswered[0].note) this.#unanswered.shift();
      if (note) onAnswer(note);
    });
  }

  /** The note of the oldest unanswered ping. */
  get oldest(): Note | undefined {
    return this.#unanswered[0]?.note;
  }

  ping(note: Note): void {
    // Unpredictable, so that nobody can acknowledge what they have not read.
    const payload = String(randomInt(1e9));
    this.#remember(payload, note);
    this.#send(Buffer.from(payload));
  }

  #remember(payload: string, note?: Note): void {
    if (this.#unanswered.length === MAX_UNANSWERED) this.#unanswered.splice(1, 1);
    this.#unanswered.push({ payload, note });
  }
}

/** `ws` takes bytes, a string or a number for a ping's payload, or a callback in its place. */
function payloadOf(data: unknown): string {
  if (data === undefined || data === null || typeof data === 'function') return '';
  return typeof data === 'object' ? Buffer.from(data as Uint8Array).toString() : String(data);
}
