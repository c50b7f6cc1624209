import { checkOptions } from '../options.js';
import { encodeId } from '../world/scene.js';
import type { Seat } from '../world/viewer.js';
import { type CloseReason, ENDPOINT_RULES, type Endpoint } from './links.js';

/** A player's connection to its home. */
export interface Client {
  /** To be called when the connection has ended. */
  close(): void;
  /** Set it while the connection is not keeping up: it gets no frames, and then a snapshot with its events. */
  isStalled: boolean;
}

/** A seat that the origin has granted to one connection. */
export interface Grant {
  readonly seat: Seat;
  readonly claim: number;
}

/** The clients of a relay. Each claims a viewer's seat, and sees nothing until the origin grants it. */
export class Clients {
  readonly grants = new Map<string, Grant>();
  readonly #connections = new Map<string, Endpoint & { claim: number; isStalled: boolean }>();
  /** The viewers whose connection and grant may not match. */
  readonly #doubtful = new Set<string>();
  readonly #onClaim: (id: string, claim: number) => void;
  #claims = 0;

  constructor(onClaim: (id: string, claim: number) => void) {
    this.#onClaim = onClaim;
  }

  connect(id: string, endpoint: Endpoint): Client {
    checkOptions('connect', endpoint, ENDPOINT_RULES);
    encodeId(id);
    const older = this.#connections.get(id);
    const connection = { ...endpoint, claim: ++this.#claims, isStalled: false };
    const { claim } = connection;
    this.#connections.set(id, connection);
    this.#doubtful.add(id);
    older?.onClose?.('replaced');
    this.#onClaim(id, claim);
    const { grants } = this;
    return {
      close: () => void this.#remove(id, claim),
      get isStalled() {
        return connection.isStalled;
      },
      set isStalled(isStalled) {
        connection.isStalled = isStalled;
        const grant = grants.get(id);
        if (grant?.claim === claim) grant.seat.isStalled = isStalled;
      },
    };
  }

  send(id: string, claim: number, frame: Uint8Array): void {
    const connection = this.#connections.get(id);
    if (connection?.claim === claim) connection.send(frame);
  }

  /** Ends a connection, and returns the call that tells its owner. */
  dismiss(id: string, claim: number, reason: CloseReason): () => void {
    const onClose = this.#remove(id, claim)?.onClose;
    return () => onClose?.(reason);
  }

  setGrant(id: string, grant: Grant | undefined): void {
    this.#doubtful.add(id);
    if (!grant) this.grants.delete(id);
    else {
      this.grants.set(id, grant);
      const connection = this.#connections.get(id);
      grant.seat.isStalled = connection?.claim === grant.claim && connection.isStalled;
    }
  }

  /** What to ask of the origin, again and again until it has answered. */
  *claims(): Iterable<readonly [string, number]> {
    for (const id of this.#doubtful) {
      const claim = this.#connections.get(id)?.claim ?? 0;
      if (claim === (this.grants.get(id)?.claim ?? 0)) this.#doubtful.delete(id);
      else yield [id, claim];
    }
  }

  #remove(id: string, claim: number): Endpoint | undefined {
    const connection = this.#connections.get(id);
    if (connection?.claim !== claim) return undefined;
    this.#connections.delete(id);
    // The origin may have granted the claim by now; the seat is given up when it comes.
    this.#doubtful[this.grants.has(id) ? 'add' : 'delete'](id);
    return connection;
  }
}
