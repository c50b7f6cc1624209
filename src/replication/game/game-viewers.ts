import { EventEmitter } from 'eventemitter3';
import { ArborcastError, show } from '../../errors.js';
import { encodeName } from '../../ids.js';
import { checkOptions } from '../../options.js';
import { MAX_PAYLOAD_BYTES } from '../../wire/limits.js';
import {
  CLIENT_ENDPOINT_RULES,
  type ClientEndpoint,
  Connection,
  type ConnectionHooks,
} from '../clients/connection.js';
import type { InputStream } from '../clients/input-order.js';
import { ViewerSession } from '../clients/viewer-session.js';
import type { Replicator } from '../replicator.js';
import type { EntityStore } from '../store/entity-store.js';
import type { GameEntity } from './game-entities.js';
import { GameViewer, type Vantage } from './game-viewer.js';

interface GameViewersEvents {
  /** A client has connected to a viewer in this process. */
  connect: [session: ViewerSession];
  remove: [session: ViewerSession];
}

/** Where the clients' input goes. */
export interface InputListener {
  isListening(): boolean;
  onInput(viewer: string, bytes: Uint8Array): void;
}

/** A world's viewers by id, and the connections that clients make to them. */
export class GameViewers extends EventEmitter<GameViewersEvents> {
  readonly byId = new Map<string, GameViewer>();
  readonly inputListener: InputListener;
  /** The sessions that have had more than one connection at a time, so that their input may be waiting. */
  readonly #overlapping = new Set<ViewerSession>();
  readonly #store: EntityStore;
  readonly #replicator: Replicator;
  /** The calls that tell refused connections so. */
  #refusals: (() => void)[] = [];

  constructor(store: EntityStore, replicator: Replicator, inputListener: InputListener) {
    super();
    this.inputListener = inputListener;
    this.#store = store;
    this.#replicator = replicator;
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

  remove(id: string): void {
    const session = this.byId.get(id)?.session;
    if (!session) return;
    this.byId.delete(id);
    this.#replicator.remove(session);
    if (session.onInput) session.input.close();
    this.emit('remove', session);
    session.connection?.end('refused')();
  }

  /** For a new connection of a viewer, here or at a relay. */
  openInput(session: ViewerSession): InputStream {
    session.onInput ??= (bytes) => this.inputListener.onInput(session.id, bytes);
    const stream = session.input.open();
    if (session.input.isWaiting) this.#overlapping.add(session);
    return stream;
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
    const stream = this.openInput(session);
    const connection = new Connection(endpoint, {
      ...hooks,
      input: {
        limits: () => (this.inputListener.isListening() ? this.#replicator.settings : undefined),
        elapsedMs: () => this.#store.elapsedMs,
        accept: (bytes) => session.input.add(stream, bytes),
      },
      onEnd: () => session.input.end(stream),
    });
    const notifyOlder = session.bind(connection);
    this.emit('connect', viewer.session);
    notifyOlder();
    return connection;
  }

  /** Gives the replicator the tick's new sights. Returns what the game must be told. */
  commit(entities: ReadonlyMap<string, GameEntity>): (() => void)[] {
    for (const viewer of this.byId.values()) {
      const sight = viewer.newSight(entities);
      if (sight) this.#replicator.setSight(viewer.session, sight);
    }
    this.#replicator.subscriptions.settle();
    const notices = this.#refusals;
    this.#refusals = [];
    for (const session of this.#overlapping) {
      if (session.input.isWaiting) notices.push(() => session.input.expire(this.#store.elapsedMs));
      else this.#overlapping.delete(session);
    }
    return notices;
  }
}
