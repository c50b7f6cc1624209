import { type CloseReason, Connection, type Endpoint } from '../../replication/connection.js';
import type { ViewerSession } from '../../replication/viewer-session.js';
import type { ConnectionRelease, ConnectionRequest } from '../../wire/status.js';

interface ClientConnection extends ConnectionRequest {
  readonly connection: Connection;
}

export interface GrantedSession {
  readonly session: ViewerSession;
  readonly connectionId: number;
}

/** A relay's clients. Each asks the origin for a viewer, and sees nothing until the origin grants it. */
export class RelayClients {
  /** The sessions that the origin has granted, by the viewer's id. Only `setGrant` changes it. */
  readonly grants = new Map<string, GrantedSession>();
  readonly #connections = new Map<string, ClientConnection>();
  /** The viewers whose connection and grant may not match. */
  readonly #unconfirmed = new Set<string>();
  #connectionCount = 0;

  /** Returns the new connection, and the call that tells the one that it replaces. */
  connect(
    viewer: string,
    endpoint: Endpoint,
    removals: number,
    onError: (error: unknown) => void,
  ): [Connection, () => void] {
    const notifyOlder = this.#connections.get(viewer)?.connection.end('replaced') ?? (() => {});
    const onEnd = (): void => {
      this.#connections.delete(viewer);
      this.#unconfirmed.add(viewer);
    };
    const connection = new Connection(endpoint, { onError, onEnd });
    this.#connections.set(viewer, {
      viewer,
      connectionId: ++this.#connectionCount,
      removals,
      connection,
    });
    this.#unconfirmed.add(viewer);
    return [connection, notifyOlder];
  }

  /** The open connection with a number, if there is one. */
  find(viewer: string, connectionId: number): Connection | undefined {
    const found = this.#connections.get(viewer);
    return found?.connectionId === connectionId ? found.connection : undefined;
  }

  setGrant(viewer: string, grant: GrantedSession | undefined): void {
    if (grant) this.grants.set(viewer, grant);
    else this.grants.delete(viewer);
    this.#unconfirmed.add(viewer);
  }

  /** Returns the calls that tell the game. */
  endAll(reason: CloseReason): (() => void)[] {
    return [...this.#connections.values()].map(({ connection }) => connection.end(reason));
  }

  /** What to tell the origin of some viewers, by default of all, again and again until it has answered. */
  pending(viewers: Iterable<string> = this.#unconfirmed): {
    requests: ConnectionRequest[];
    releases: ConnectionRelease[];
  } {
    const requests: ConnectionRequest[] = [];
    const releases: ConnectionRelease[] = [];
    for (const viewer of viewers) {
      const client = this.#connections.get(viewer);
      const grant = this.grants.get(viewer);
      if (client?.connectionId === grant?.connectionId) {
        this.#unconfirmed.delete(viewer);
        continue;
      }
      if (client) requests.push(client);
      if (grant)
        releases.push({
          viewer,
          connectionId: grant.connectionId,
          sentThrough: grant.session.sentThrough,
        });
    }
    return { requests, releases };
  }
}
