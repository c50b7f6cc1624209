import { ArborcastError, show } from '../errors.js';
import { type NodeId, toId } from '../ids.js';
import { checkOptions, FUNCTION, type Rules, required } from '../options.js';
import { encodeId } from '../world/scene.js';
import { MAX_NAME_LENGTH } from './messages.js';

/** Why the library has ended a connection. */
export type CloseReason = 'replaced' | 'overflow' | 'refused' | 'invalid' | 'failed';

/** The far end of a reliable, ordered connection that the game has opened and authenticated. */
export interface Endpoint {
  /** The bytes never change, and must not be changed. */
  readonly send: (bytes: Uint8Array) => void;
  /** Called when the library is done with the connection, which should then be closed. */
  readonly onClose?: ((reason: CloseReason) => void) | undefined;
}

export const ENDPOINT_RULES: Rules<Endpoint> = { send: required(FUNCTION), onClose: FUNCTION };

/** A connection between two of the origin and its relays. */
export interface RelayLink {
  /** Takes each message that arrives. One that cannot be read closes the link. */
  receive(message: Uint8Array | ArrayBuffer): void;
  /** To be called when the connection has ended. */
  close(): void;
}

interface Owner<Message> {
  /** Throws for a message that is damaged, and changes nothing. */
  read(data: Uint8Array | ArrayBuffer, from: string): Message;
  handle(message: Message, from: string): void;
  /** The link to a node has opened, closed or been replaced. */
  onChange(id: string): void;
  onError(error: unknown, id: string): void;
}

export function relayName(id: NodeId): string {
  const name = toId(id);
  if (name.length > MAX_NAME_LENGTH) {
    throw new ArborcastError(
      'INVALID_ID',
      `The name ${show(name)} has ${name.length} characters, and a relay's may have ${MAX_NAME_LENGTH}.`,
    );
  }
  encodeId(name);
  return name;
}

/** A node's links, at most one to each neighbour. A fault on one closes only that one. */
export class Links<Message> {
  readonly #owner: Owner<Message>;
  readonly #endpoints = new Map<string, Endpoint>();

  constructor(owner: Owner<Message>) {
    this.#owner = owner;
  }

  ids(): string[] {
    return [...this.#endpoints.keys()];
  }

  has(id: string): boolean {
    return this.#endpoints.has(id);
  }

  /** An older link to the same node is closed, since the end that reconnects is often first to notice. */
  open(id: string, options: Endpoint): RelayLink {
    checkOptions('link', options, ENDPOINT_RULES);
    const endpoint = { ...options };
    const older = this.#endpoints.get(id);
    this.#endpoints.set(id, endpoint);
    older?.onClose?.('replaced');
    this.#owner.onChange(id);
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
      close: () => this.#remove(id, endpoint),
    };
  }

  /** Without a link the message is dropped; the origin notices, and sends a keyframe. */
  send(id: string, message: Uint8Array): void {
    const endpoint = this.#endpoints.get(id);
    try {
      endpoint?.send(message);
    } catch (error) {
      this.#fail(id, endpoint as Endpoint, 'failed', error);
    }
  }

  #fail(id: string, endpoint: Endpoint, reason: CloseReason, error: unknown): void {
    this.#remove(id, endpoint);
    endpoint.onClose?.(reason);
    this.#owner.onError(error, id);
  }

  #remove(id: string, endpoint: Endpoint): void {
    if (this.#endpoints.get(id) !== endpoint) return;
    this.#endpoints.delete(id);
    this.#owner.onChange(id);
  }
}
