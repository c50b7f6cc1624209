import { WebSocket } from 'ws';
import { attachLink } from '../../adapters/ws/links.js';
import { sayGoodbye } from '../../adapters/ws/node-server.js';
import { CLOSINGS } from '../../adapters/ws/socket.js';
import type { Tickets } from '../../adapters/ws/tickets.js';
import { ArborcastError } from '../../errors.js';
import { MAX_MESSAGE_BYTES, type Relay } from '../../index.js';
import { report } from '../../listeners.js';

/** Relays are few, and players wait for each, so there is no backoff. */
const REDIAL_MS = 200;
/** Two relays with one id would otherwise take it from each other several times a second. */
const REPLACED_MS = 60_000;
const HANDSHAKE_MS = 5000;

interface Target {
  readonly address: string;
  socket?: WebSocket;
  /** A failure is reported once, not on every retry. */
  lastFailure?: string | undefined;
}

/** Keeps a relay's links open to the nodes that it is to dial. */
export class LinkDialer {
  readonly #relay: Relay;
  readonly #id: string;
  readonly #tickets: Tickets;
  readonly #targets = new Map<string, Target>();

  constructor(relay: Relay, id: string, tickets: Tickets) {
    this.#relay = relay;
    this.#id = id;
    this.#tickets = tickets;
  }

  /** The addresses by id. A link to any other node, or to an earlier address, is closed. */
  setTargets(addresses: ReadonlyMap<string, string>): void {
    for (const [node, { address, socket }] of this.#targets) {
      if (addresses.get(node) === address) continue;
      this.#targets.delete(node);
      if (socket) sayGoodbye(socket);
    }
    for (const [node, address] of addresses) {
      if (this.#targets.has(node)) continue;
      const target = { address };
      this.#targets.set(node, target);
      this.#dial(node, target);
    }
  }

  #dial(node: string, target: Target): void {
    const isWanted = (): boolean => this.#targets.get(node) === target;
    if (!isWanted()) return;
    const ticket = this.#tickets.issue(target.address, { to: node, role: 'link', id: this.#id });
    const socket = new WebSocket(ticket, {
      maxPayload: MAX_MESSAGE_BYTES,
      handshakeTimeout: HANDSHAKE_MS,
    });
    target.socket = socket;
    socket.on('open', () => {
      target.lastFailure = undefined;
      attachLink(this.#relay, node, socket);
    });
    socket.on('error', ({ message }) => {
      if (message === target.lastFailure || !isWanted()) return;
      target.lastFailure = message;
      const hint = message.endsWith('response: 401')
        ? ' Both need the same secret, the right ids (--id and --origin-id), and clocks that agree.'
        : '';
      report(
        this.#relay,
        new ArborcastError('UNREACHABLE', `Cannot connect, and keeps trying: ${message}.${hint}`),
        node,
      );
    });
    socket.on('close', (code) => {
      if (!isWanted()) return;
      const isReplaced = code === CLOSINGS.replaced[0];
      const message = 'Another relay has taken this id. Give each its own.';
      if (isReplaced) report(this.#relay, new ArborcastError('INVALID_ID', message), node);
      setTimeout(() => this.#dial(node, target), isReplaced ? REPLACED_MS : REDIAL_MS).unref();
    });
  }
}
