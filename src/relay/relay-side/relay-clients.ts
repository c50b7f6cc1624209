import { type ClientEndpoint, Connection } from '../../replication/clients/connection.js';
import type { InputLimits } from '../../replication/clients/input-limiter.js';
import type { ViewerSession } from '../../replication/clients/viewer-session.js';
import type { InputAck, InputItem } from '../../wire/input.js';
import type { CloseReason } from '../../wire/reasons.js';
import type { ConnectionRelease, ConnectionReport, ConnectionRequest } from '../../wire/status.js';
import { InputOutbox } from './input-outbox.js';

/** A client's totals are reported once in this many ticks. */
const REPORT_TICKS = 20;

interface ClientConnection extends ConnectionRequest {
  readonly connection: Connection;
  /** The grant under which the connection's input travels. Until it has one, its input waits. */
  grantId: number | undefined;
  waitingInput: InputItem[];
}

export interface GrantedSession {
  readonly session: ViewerSession;
  readonly connectionId: number;
  readonly grantId: number;
}

interface ClientsOwner {
  /** Undefined if the game takes no input. */
  inputLimits(): InputLimits | undefined;
  elapsedMs(): number;
  onError(error: unknown, viewer: string): void;
}

/** A relay's clients. Each asks the origin for a viewer, and sees nothing until the origin grants it. */
export class RelayClients {
  /** The sessions that the origin has granted, by the viewer's id. Only `setGrant` changes it. */
  readonly grants = new Map<string, GrantedSession>();
  readonly inputs = new InputOutbox();
  readonly #owner: ClientsOwner;
  readonly #connections = new Map<string, ClientConnection>();
  readonly #byGrantId = new Map<number, Connection>();
  /** The viewers whose connection and grant may not match. */
  readonly #unconfirmed = new Set<string>();
  #connectionCount = 0;

  constructor(owner: ClientsOwner) {
    this.#owner = owner;
  }

  get size(): number {
    return this.#connections.size;
  }

  /** Returns the new connection, and the call that tells the one that it replaces. */
  connect(
    request: Omit<ConnectionRequest, 'connectionId'>,
    endpoint: ClientEndpoint,
  ): [Connection, () => void] {
    const { viewer } = request;
    const owner = this.#owner;
    const notifyOlder = this.#connections.get(viewer)?.connection.end('replaced') ?? (() => {});
    const connection = new Connection(endpoint, {
      onError: (error) => owner.onError(error, viewer),
      input: {
        limits: owner.inputLimits,
        elapsedMs: owner.elapsedMs,
        accept: (item) => this.#addInput(client, item),
      },
      onEnd: (reason) => {
        const grant = this.grants.get(viewer);
        if (grant?.connectionId === client.connectionId) grant.session.endReason = reason;
        this.#endInput(client);
        this.#connections.delete(viewer);
        this.#unconfirmed.add(viewer);
      },
    });
    const client: ClientConnection = {
      ...request,
      connectionId: ++this.#connectionCount,
      connection,
      grantId: undefined,
      waitingInput: [],
    };
    this.#connections.set(viewer, client);
    this.#unconfirmed.add(viewer);
    return [connection, notifyOlder];
  }

  /** The open connection with a number, if there is one. */
  find(viewer: string, connectionId: number): Connection | undefined {
    const found = this.#connections.get(viewer);
    return found?.connectionId === connectionId ? found.connection : undefined;
  }

  setGrant(viewer: string, grant: GrantedSession | undefined): void {
    this.#unconfirmed.add(viewer);
    if (!grant) {
      this.grants.delete(viewer);
      return;
    }
    this.grants.set(viewer, grant);
    const client = this.#connections.get(viewer);
    const { grantId } = grant;
    if (client?.connectionId !== grant.connectionId) this.inputs.add({ grantId, item: undefined });
    else if (client.grantId !== grantId) {
      if (client.grantId !== undefined) client.connection.repeatNumbering();
      this.#endInput(client);
      client.grantId = grantId;
      this.#byGrantId.set(grantId, client.connection);
      for (const item of client.waitingInput.splice(0)) this.inputs.add({ grantId, item });
    }
  }

  acknowledge(grantId: number, { settled, lostBelow }: InputAck): void {
    this.#byGrantId.get(grantId)?.acknowledge({ settled, lostBelow });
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
          reason: grant.session.endReason ?? 'closed',
        });
    }
    return { requests, releases };
  }

  /** The reports of the clients whose turn it is in a tick, and of those whose connection has ended. */
  reports(tick: number): ConnectionReport[] {
    const reports: ConnectionReport[] = [];
    for (const { grantId, session } of this.grants.values()) {
      if ((grantId + tick) % REPORT_TICKS !== 0 && session.connection?.isOpen) continue;
      const rate = session.linkBytesPerSecond;
      reports.push({
        grantId,
        bytes: session.sentBytes,
        stalls: session.stalls,
        isStalled: session.connection?.isOpen === true && session.connection.isStalled,
        bytesPerSecond: rate < Infinity ? rate : 0,
        roundTripMs: session.connection?.roundTripMs,
      });
    }
    return reports;
  }

  #addInput({ grantId, waitingInput }: ClientConnection, item: InputItem): void {
    if (grantId === undefined) waitingInput.push(item);
    else this.inputs.add({ grantId, item });
  }

  #endInput({ grantId }: ClientConnection): void {
    if (grantId === undefined) return;
    this.inputs.add({ grantId, item: undefined });
    this.#byGrantId.delete(grantId);
  }
}
