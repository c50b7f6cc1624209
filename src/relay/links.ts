import { ArborcastError, show } from '../errors.js';
import { encodeName, type NodeId, toId } from '../ids.js';
import { type Endpoint, notifyClosed } from '../replication/clients/connection.js';
import { Replacements } from '../replication/clients/replacements.js';
import { MAX_RELAY_NAME_LENGTH } from '../wire/limits.js';
import type { CloseReason } from '../wire/reasons.js';
import type { RelayLink } from './transport.js';

/** With `survivesFaults`, garbage and a `send` that throws are reported, but do not close the link. */
type Peer = Endpoint & { readonly survivesFaults?: boolean | undefined };

interface LinkOwner<Message> {
  /** Throws for a message that is damaged, and changes nothing. */
  read(data: Uint8Array | ArrayBuffer, from: string): Message;
  handle(message: Message, from: string): void;
  onClose(id: string): void;
  onError(error: unknown, id: string): void;
}

export function relayName(id: NodeId): string {
  const name = toId(id);
  if (name.length > MAX_RELAY_NAME_LENGTH) {
    throw new ArborcastError(
      'INVALID_ID',
      `The name ${show(name)} has ${name.length} characters, and a relay's may have ${MAX_RELAY_NAME_LENGTH}.`,
    );
  }
  encodeName('The name', name, Infinity);
  return name;
}

/** A node's links, at most one to each neighbour. A fault on one closes only that one. */
export class Links<Message> {
  readonly #owner: LinkOwner<Message>;
  readonly #endpoints = new Map<string, Peer>();
  readonly #replacements = new Replacements();

  constructor(owner: LinkOwner<Message>) {
    this.#owner = owner;
  }

  ids(): string[] {
    return [...this.#endpoints.keys()];
  }

  has(id: string): boolean {
    return this.#endpoints.has(id);
  }

  /**
   * An older link to the same node is closed, since the end that reconnects is often first to notice.
   * `onOpen` runs once the new link can send, and before the older one's owner is told.
   */
  open(id: string, { send, onClose, survivesFaults }: Peer, onOpen: () => void): RelayLink {
    const endpoint = { send, onClose, survivesFaults };
    const older = this.#endpoints.get(id);
    this.#endpoints.set(id, endpoint);
    onOpen();
    if (older) this.#replacements.tell(() => this.#notifyClosed(id, older, 'replaced'));
    return {
      receive: (data) => {
        if (this.#endpoints.get(id) !== endpoint) return;
        let message: Message;
        try {
          message = this.#owner.read(data, id);
        } catch (error) {
          this.#fail(id, endpoint, 'invalid', error);
          return;
        }
        this.#owner.handle(message, id);
      },
      close: () => void this.#remove(id, endpoint),
    };
  }

  /** To be called in each tick. Returns the calls that tell replaced links what could not be told at once. */
  takeNotices(): (() => void)[] {
    return this.#replacements.takePostponed();
  }

  /** Without a link the message is dropped; the origin notices, and sends a keyframe. */
  send(id: string, message: Uint8Array): void {
    const endpoint = this.#endpoints.get(id);
    try {
      endpoint?.send(message);
    } catch (error) {
      this.#fail(id, endpoint as Peer, 'failed', error);
    }
  }

  #fail(id: string, endpoint: Peer, reason: CloseReason, error: unknown): void {
    if (!endpoint.survivesFaults && this.#remove(id, endpoint))
      this.#notifyClosed(id, endpoint, reason);
    this.#owner.onError(error, id);
  }

  #notifyClosed(id: string, endpoint: Peer, reason: CloseReason): void {
    notifyClosed(endpoint.onClose, reason, (error) => this.#owner.onError(error, id));
  }

  #remove(id: string, endpoint: Peer): boolean {
    if (this.#endpoints.get(id) !== endpoint) return false;
    this.#endpoints.delete(id);
    this.#owner.onClose(id);
    return true;
  }
}
