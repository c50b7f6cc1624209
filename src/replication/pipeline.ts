import type { DynFilter } from '../filter/dynfilter.js';
import { ThinningScheduler } from '../filter/scheduler.js';
import { BudgetMeter } from './budget-meter.js';
import { EntityStore } from './entity-store.js';
import { drawEpoch } from './epoch.js';
import { GameEntities, type GameEntity } from './game-entities.js';
import { GameEvents } from './game-events.js';
import { GameViewers } from './game-viewers.js';
import { Replicator, type Sender } from './replicator.js';
import type { Settings } from './settings.js';
import { addTraffic, noTraffic } from './traffic.js';

/** The stages of a world's tick, in order: the game's calls, the store, the tick's changes, the senders. */
export class Pipeline {
  readonly entities: GameEntities;
  readonly events: GameEvents;
  readonly viewers: GameViewers;
  readonly replicator: Replicator;
  /** The replicator, and then the origin if there is one. */
  readonly senders: Sender[];
  /** Since the start. */
  readonly sent = noTraffic();
  readonly #store: EntityStore;
  readonly #scheduler: ThinningScheduler<GameEntity>;
  readonly #meter: BudgetMeter | undefined;
  #lastTimeMs = Infinity;
  #elapsedMs = 0;

  constructor(settings: Settings, filter: DynFilter | undefined) {
    const store = new EntityStore(settings);
    this.#store = store;
    this.replicator = new Replicator(settings, store.topics, drawEpoch());
    this.senders = [this.replicator];
    const meter = filter && new BudgetMeter(filter, this.replicator);
    this.#meter = meter;
    this.#scheduler = new ThinningScheduler<GameEntity>(
      settings.tiers,
      filter && meter && { filter, costs: meter },
    );
    this.entities = new GameEntities(settings.tiling, store, this.#scheduler);
    this.viewers = new GameViewers(store, this.replicator);
    this.events = new GameEvents(settings.tiling, store, this.entities.byId, this.viewers.byId);
  }

  /** Runs one tick. Returns the calls that tell the game what has happened in it. */
  tick(nowMs: number): (() => void)[] {
    this.#elapsedMs += Math.max(0, nowMs - this.#lastTimeMs);
    this.#lastTimeMs = nowMs;

    this.entities.commit();
    this.events.commit();
    const notices = this.viewers.commit(this.entities.byId);

    this.#meter?.beginTick(this.#store.events);
    const changes = this.#store.changes(this.#scheduler.run(nowMs), this.#elapsedMs);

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
