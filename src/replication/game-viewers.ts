import { EventEmitter } from 'eventemitter3';
import { ArborcastError, show } from '../errors.js';
import { encodeName } from '../ids.js';
import { checkOptions } from '../options.js';
import { MAX_PAYLOAD_BYTES } from '../wire/limits.js';
import { Connection, type ConnectionHooks, ENDPOINT_RULES, type Endpoint } from './connection.js';
import type { EntityStore } from './entity-store.js';
import type { GameEntity } from './game-entities.js';
import { GameViewer, type Vantage } from './game-viewer.js';
import type { Replicator } from './replicator.js';
import { ViewerSession } from './viewer-session.js';

interface GameViewersEvents {
  /** A client has connected to a viewer in this process. */
  connect: [session: ViewerSession];
  remove: [session: ViewerSession];
}

/** A world's viewers by id, and the connections that clients make to them. */
export class GameViewers extends EventEmitter<GameViewersEvents> {
  readonly byId = new Map<string, GameViewer>();
  readonly #store: EntityStore;
  readonly #replicator: Replicator;
  /** The calls that tell refused connections so. */
  #refusals: (() => void)[] = [];

  constructor(store: EntityStore, replicator: Replicator) {
    super();
    this.#store = store;
    this.#replicator = replicator;
  }

  /** `connection` is for a viewer with a `send` of its own, and is then the only one that it can have. */
  add(id: string, vantage: Vantage, replayMs: number, connection?: Connection): GameViewer {
    encodeName('The id', id, MAX_PAYLOAD_BYTES);
    const session = new ViewerSession(id, this.#store.tick, replayMs);
    const viewer = new GameViewer(session, this.#replicator.settings.tiling, !connection);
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
    this.emit('remove', session);
    session.connection?.end('refused')();
  }

  /** Binds a connection to the viewer that has the id now. If none has, it is refused in the next flush. */
  connect(id: string, endpoint: Endpoint, hooks: ConnectionHooks): Connection {
    checkOptions('connect', endpoint, ENDPOINT_RULES);
    const viewer = this.byId.get(id);
    if (viewer && !viewer.canConnect) {
      throw new ArborcastError(
        'INVALID_ID',
        `The viewer ${show(id)} has a send of its own. Add it without one, so that clients can connect to it.`,
      );
    }
    const connection = new Connection(endpoint, hooks);
    if (!viewer) {
      this.#refusals.push(() => connection.end('refused')());
      return connection;
    }
    const notifyOlder = viewer.session.bind(connection);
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
    const refusals = this.#refusals;
    this.#refusals = [];
    return refusals;
  }
}
