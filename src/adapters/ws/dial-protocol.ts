import type { Client, InputAck } from '../../index.js';
import type { Socket } from './socket.js';

/** A client gets a sign of life this often, since a browser cannot see pings. */
const BEAT_MS = 2000;
/** `dial`'s only text: its greeting, and with three numbers the numbering of its inputs. */
const GREETING = /^arborcast(?: (\d{1,14}) (\d{1,14}) (\d{1,14}))?$/;
const MAX_GREETING_BYTES = 54;

/**
 * The server's end of the text messages in docs/wire-format.md. A socket is sent none until it has shown that it
 * understands them, since any other client would take them for frames.
 */
export class DialProtocol {
  hasGreeted = false;
  readonly #socket: Socket;
  readonly #isServed: () => boolean;
  #beat: NodeJS.Timeout | undefined;
  /** Once the client numbers its inputs: its number for itself, and that of its next input. */
  #sender: number | undefined;
  #next = 0;

  /** While `isServed` is false, the client gets no sign of life, and so looks for another home. */
  constructor(socket: Socket, isServed: () => boolean) {
    this.#socket = socket;
    this.#isServed = isServed;
  }

  startBeating(): void {
    this.#beat ??= setInterval(() => this.#isServed() && this.#socket.send(''), BEAT_MS).unref();
  }

  stop(): void {
    clearInterval(this.#beat);
  }

  /** Passes the socket's input to another viewer's client from now on. */
  serve(client: Client): void {
    const [sender, next] = [this.#sender, this.#next];
    if (sender !== undefined) client.numberInputs({ sender, first: next, firstNew: next });
  }

  receive(message: Uint8Array, isBinary: boolean | undefined, client: Client | undefined): void {
    const isShortText = isBinary === false && message.length <= MAX_GREETING_BYTES;
    const greeting = isShortText && GREETING.exec(String(message));
    if (!greeting) {
      this.#next++;
      client?.input(message);
      return;
    }
    this.hasGreeted = true;
    this.startBeating();
    if (greeting[1] === undefined) return;
    const [sender, first, firstNew] = greeting.slice(1).map(Number);
    [this.#sender, this.#next] = [sender, first];
    client?.numberInputs({ sender, first, firstNew });
  }

  acknowledge({ settled, lostBelow }: InputAck): void {
    this.#socket.send(`ack ${settled} ${lostBelow}`);
  }
}
