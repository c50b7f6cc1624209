import { EventEmitter } from 'eventemitter3';
import { ArborcastError, show } from '../../errors.js';
import { encodeName } from '../../ids.js';
import { callAll } from '../../listeners.js';
import { checkOptions } from '../../options.js';
import { MAX_PAYLOAD_BYTES } from '../../wire/limits.js';
import type { DisconnectReason } from '../../wire/reasons.js';
import {
  CLIENT_ENDPOINT_RULES,
  type ClientEndpoint,
  Connection,
  type ConnectionHooks,
} from '../clients/connection.js';
import { Replacements } from '../clients/replacements.js';
import { ViewerSession } from '../clients/viewer-session.js';
import type { Replicator } from '../replicator.js';
import type { EntityStore } from '../store/entity-store.js';
import type { GameEntity } from './game-entities.js';
import { GameInput } from './game-input.js';
import { GameViewer, type Vantage } from './game-viewer.js';

interface GameViewersEvents {
  /** A client has connected to a viewer in this process. */
  connect: [session: ViewerSession];
  remove: [session: ViewerSession];
}

/** What the game is told of its viewers' clients. */
export interface ClientListener {
  takesInput(): boolean;
  onInput(viewer: string, bytes: Uint8Array): void;
  watchesConnections(): boolean;
  onConnect(viewer: string): void;
  onDisconnect(viewer: string, reason: DisconnectReason): void;
}

/** A world's viewers by id, and the connections that clients make to them. */
export class GameViewers extends EventEmitter<GameViewersEvents> {
  readonly byId = new Map<string, GameViewer>();
  readonly input: GameInput;
  readonly #listener: ClientListener;
  readonly #store: EntityStore;
  readonly #replicator: Replicator;
  readonly #replacements = new Replacements();
  /** The calls that tell refused connections so. */
  #refusals: (() => void)[] = [];

  constructor(store: EntityStore, replicator: Replicator, listener: ClientListener) {
    super();
    this.#listener = listener;
    this.#store = store;
    this.#replicator = replicator;
    this.input = new GameInput({
      limits: () => (listener.takesInput() ? replicator.settings : undefined),
      elapsedMs: () => store.elapsedMs,
      onInput: (session, bytes) => {
        if (listener.watchesConnections()) this.#announce(session, true);
        if (this.byId.get(session.id)?.session === session) listener.onInput(session.id, bytes);
      },
    });
  }

  /** `connection` is for a viewer with a `send` of its own, and is then the only one that it can have. */
  add(id: string, vantage: Vantage, replayMs: number, connection?: Connection): GameViewer {
    encodeName('The id', id, MAX_PAYLOAD_BYTES);
    const session = new ViewerSession(id, this.#store.tick, replayMs);
    const viewer = new GameViewer(
      session,
      this.#replicator.settings.tiling,
      this.#store,
      !connection,
    );
    viewer.update(vantage);
    if (this.byId.has(id)) {
      throw new ArborcastError(
        'INVALID_ID',
        `There is already a viewer ${show(id)}. Remove it first.`,
      );
    }
    this.byId.set(id, viewer);
    this.#replicator.add(session);
    if (connection) session.bind(connection);
    return viewer;
  }

  /** `lastEvents` are those of this tick that are for the viewer alone. It gets them before its connection ends. */
  remove({ session }: GameViewer, lastEvents: readonly Uint8Array[]): void {
    this.byId.delete(session.id);
    this.#replicator.remove(session);
    this.input.remove(session);
    session.lastEvents = lastEvents;
    this.emit('remove', session);
    const notifyClosed = this.#replicator.dismiss(session, this.#store.tick, 'refused');
    session.endReason ??= 'refused';
    callAll([() => this.#announce(session, false), notifyClosed]);
  }

  /** Binds a connection to the viewer that has the id now. If none has, or it `isRefused`, it is told so in the next flush. */
  connect(
    id: string,
    endpoint: ClientEndpoint,
    hooks: ConnectionHooks,
    isRefused = false,
  ): Connection {
    checkOptions('connect', endpoint, CLIENT_ENDPOINT_RULES);
    const viewer = isRefused ? undefined : this.byId.get(id);
    if (viewer && !viewer.canConnect) {
      throw new ArborcastError(
        'INVALID_ID',
        `The viewer ${show(id)} has a send of its own. Add it without one, so that clients can connect to it.`,
      );
    }
    if (!viewer) {
      const refused = new Connection(endpoint, hooks);
      this.#refusals.push(() => refused.end('refused')());
      return refused;
    }
    const { session } = viewer;
    const input = this.input.of(session);
    const stream = input.open({
      onAck: (ack) => connection.acknowledge(ack),
      onFlood: () => connection.end('flood')(),
    });
    const { limits, elapsedMs } = this.input.listener;
    const connection: Connection = new Connection(endpoint, {
      ...hooks,
      input: { limits, elapsedMs, accept: (item) => input.add(stream, item) },
      onEnd: (reason) => {
        if (!connection.isSuperseded) session.endReason = reason;
        input.end(stream);
      },
    });
    const notifyOlder = session.bind(connection);
    this.emit('connect', session);
    this.#replacements.tell(notifyOlder);
    return connection;
  }

  /** Gives the replicator the tick's new sights. Returns what the game must be told once the tick has been sent. */
  commit(entities: ReadonlyMap<string, GameEntity>): (() => void)[] {
    for (const viewer of this.byId.values()) {
      const sight = viewer.newSight(entities);
      if (sight) this.#replicator.setSight(viewer.session, sight);
    }
    this.#replicator.subscriptions.settle();
    const notices = this.#refusals.concat(this.#replacements.takePostponed());
    this.#refusals = [];
    this.input.onTick(notices);
    if (this.#listener.watchesConnections())
      notices.push(() => {
        for (const { session, isConnected } of this.byId.values())
          this.#announce(session, isConnected);
      });
    return notices;
  }

  /** Tells the game whether a viewer has a client, unless it knows. Without a reason, the relay that served it is down. */
  #announce(session: ViewerSession, isConnected: boolean): void {
    const { id, endReason = 'unfed', isAnnounced } = session;
    session.isAnnounced = isConnected;
    if (isConnected === isAnnounced) return;
    if (isConnected) this.#listener.onConnect(id);
    else this.#listener.onDisconnect(id, endReason);
  }
}
