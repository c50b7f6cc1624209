import { drawEpoch } from '../epoch.js';
import type { DynFilter } from '../filter/dynfilter.js';
import { ThinningScheduler } from '../filter/scheduler.js';
import { BudgetMeter } from './budget-meter.js';
import { GameEntities, type GameEntity } from './game/game-entities.js';
import { GameEvents } from './game/game-events.js';
import { type ClientListener, GameViewers } from './game/game-viewers.js';
import { Replicator, type Sender } from './replicator.js';
import type { Settings } from './settings.js';
import { EntityStore } from './store/entity-store.js';
import { addTraffic, noTraffic } from './traffic.js';

/** The stages of a world's tick, in order: the game's calls, the store, the tick's changes, the senders. */
export class Pipeline {
  readonly entities: GameEntities;
  readonly events: GameEvents;
  readonly viewers: GameViewers;
  readonly replicator: Replicator;
  /** The replicator, and then the origin if there is one. */
  readonly senders: Sender[];
  /** What has been sent since the start. */
  readonly sent = noTraffic();
  readonly #store: EntityStore;
  readonly #scheduler: ThinningScheduler<GameEntity>;
  #meter: BudgetMeter | undefined;

  constructor(settings: Settings, clientListener: ClientListener) {
    const store = new EntityStore(settings);
    this.#store = store;
    this.replicator = new Replicator(settings, store.topics, drawEpoch());
    this.senders = [this.replicator];
    this.#scheduler = new ThinningScheduler<GameEntity>(settings.tiers);
    this.entities = new GameEntities(settings, store, this.#scheduler, (id, lastAudience) =>
      this.events.endSource(id, lastAudience),
    );
    this.viewers = new GameViewers(store, this.replicator, clientListener);
    this.events = new GameEvents(
      settings.tiling,
      store,
      this.#scheduler,
      this.entities.byId,
      this.viewers.byId,
    );
  }

  /** From now on, all that is sent keeps to a filter's quota. */
  useFilter(filter: DynFilter): void {
    this.#meter = new BudgetMeter(filter, this.replicator);
    this.#scheduler.setQuota({ filter, costs: this.#meter });
    this.entities.renewPaces();
  }

  /** Runs one tick. Returns the calls that tell the game what has happened in it. */
  tick(nowMs: number): (() => void)[] {
    this.entities.commit();
    this.events.commit(nowMs);
    const notices = this.viewers.commit(this.entities.byId);

    this.#meter?.beginTick(this.#store.events);
    const sent = this.#scheduler.run(nowMs);
    const changes = this.#store.changes(sent, this.#scheduler.pending, nowMs);

    const traffic = noTraffic();
    for (const sender of this.senders) addTraffic(traffic, sender.encode(changes));
    addTraffic(this.sent, traffic);
    this.#meter?.charge(changes, traffic);
    this.replicator.endTick();
    this.#store.endTick(changes);

    // From here on the game's code runs, and what it changes belongs to the next tick. Relays have further to go.
    for (const sender of this.senders.toReversed()) sender.send(notices);
    return notices;
  }
}
