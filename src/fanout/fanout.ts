import { ArborcastError, show } from '../errors.js';
import { DynFilter } from '../filter/dynfilter.js';
import { type Costs, type Publisher, ThinningScheduler } from '../filter/scheduler.js';
import { TIERS, type TierOption, Tiers } from '../filter/tiers.js';
import { AoiManager, EVERYONE } from '../groups/aoi.js';
import { type NodeId, toId } from '../ids.js';
import { parseTileName, type Tile } from '../interest/tiling.js';
import {
  checkOptions,
  checkValue,
  FINITE,
  FUNCTION,
  LIST,
  NOT_NEGATIVE,
  type Rules,
  rule,
} from '../options.js';
import { Hops, type HopsData, Route } from './route.js';

export interface FanoutOptions {
  /** The quota. Default: none. */
  readonly filter?: DynFilter | undefined;
  /** Default: every update for every tile in range. */
  readonly tiers?: TierOption | undefined;
  /** Whether what a node sends counts against the quota. Default: the root and the pool. */
  readonly billed?: ((id: string) => boolean) | undefined;
}

const RULES: Rules<FanoutOptions> = {
  filter: rule('a DynFilter', (value) => value instanceof DynFilter),
  tiers: TIERS,
  billed: FUNCTION,
};

/** One message on its way down a tree. It keeps to the tree as it was at the flush, also after a trip through JSON. */
export interface Update<Payload> {
  readonly tile: string;
  /** Undefined for an event. */
  readonly publisher: string | undefined;
  readonly payload: Payload;
  readonly bytes: number;
  /** The farthest tier that is due; 0 is the own tile. */
  readonly tier: number;
  /** The node at which it starts: its publisher if that is one of the tile's `senders`, and else the tree's root. */
  readonly root: string;
  /** @internal */
  readonly hops: Hops;
}

interface Message<Payload> {
  readonly publisher: string | undefined;
  tile: string;
  payload: Payload;
  bytes: number;
}

interface State<Payload> extends Message<Payload>, Publisher {
  readonly publisher: string;
  publishedTick: number;
  /** It is kept until it has reached every tier, so that it cannot overtake a newer one. */
  isRemoved: boolean;
}

/** A tile's routes: down its own tree, and down the tree of everyone. */
interface TileRoutes {
  readonly tile: Tile;
  own?: Route | undefined;
  wide?: Route | undefined;
}

/** The states in one tile, and its route to all tiers as of the last flush. */
interface TileStates<Payload> {
  readonly states: Set<State<Payload>>;
  served?: Route;
}

const NOBODY: readonly string[] = Object.freeze([]);
/** All routes are dropped this often, so that those of deserted tiles do not pile up. */
const ROUTE_TICKS = 256;

/** Thins updates at their source, and tells each node of a tile's tree where to send them. */
export class TreeFanout<Payload = unknown> {
  /** The bytes on billed links so far. */
  billedBytes = 0;
  readonly #aoi: AoiManager;
  readonly #filter: DynFilter | undefined;
  readonly #tiers: Tiers;
  readonly #isBilled: (id: string, root: string | undefined) => boolean;
  readonly #states = new Map<string, State<Payload>>();
  readonly #statesByTile = new Map<string, TileStates<Payload>>();
  readonly #scheduler: ThinningScheduler<State<Payload>>;
  #events: Message<Payload>[] = [];
  readonly #routes = new Map<string, TileRoutes>();
  /** Where the players who have changed tile were at the last flush. */
  readonly #movedFrom = new Map<string, Tile | undefined>();
  #tick = 0;

  constructor(aoi: AoiManager, options: FanoutOptions = {}) {
    checkValue(
      'The first argument',
      aoi,
      rule('an AoiManager', (value) => value instanceof AoiManager),
    );
    checkOptions('TreeFanout', options, RULES);
    const { tiling } = aoi.grid;
    const { filter, billed } = options;
    this.#aoi = aoi;
    this.#filter = filter;
    this.#tiers = new Tiers(options.tiers, tiling.range);
    const costs: Costs<State<Payload>> = {
      tileOf: ({ tile }) => tile,
      subscribersOf: ({ tile }) => this.#route(tile, 0).subscriberCount,
      bytesOf: ({ tile, bytes, publisher }, nearest, farthest) =>
        bytes * this.#hops(tile, nearest, farthest, publisher).billedEdges,
    };
    this.#scheduler = new ThinningScheduler(this.#tiers);
    if (filter) this.#scheduler.setQuota({ filter, costs });
    this.#isBilled = (id, root) =>
      billed ? billed(id) : id === root || aoi.groups.forest.settings.pool.has(id);
    if (this.#tiers.isUnlimited && !aoi.hasGlobalGroup) {
      throw new ArborcastError(
        'INVALID_OPTION',
        'A tier of unlimited range needs an AoiManager with globalGroup: true.',
      );
    }
    aoi.onMove.push((id, from) => {
      if (!this.#movedFrom.has(id)) this.#movedFrom.set(id, from);
    });
  }

  /** Sets a publisher's state, which may be thinned. The latest one wins, and always arrives in the end, also at those who come later. */
  publish(publisher: NodeId, tile: string, bytes: number, payload: Payload): void {
    this.#check(tile, bytes);
    const id = toId(publisher);
    let state = this.#states.get(id);
    if (!state) {
      state = {
        publisher: id,
        tile,
        payload,
        bytes,
        pace: this.#scheduler.createPace(),
        sentTier: -1,
        sentTierBefore: -1,
        isPending: false,
        publishedTick: 0,
        isRemoved: false,
      };
      this.#states.set(id, state);
    }
    if (state.tile !== tile) this.#statesByTile.get(state.tile)?.states.delete(state);
    const inTile = this.#statesByTile.get(tile) ?? { states: new Set() };
    if (inTile.states.add(state).size === 1) this.#statesByTile.set(tile, inTile);
    state.tile = tile;
    state.payload = payload;
    state.bytes = bytes;
    state.isRemoved = false;
    state.publishedTick = this.#tick;
    this.#scheduler.publish(state);
  }

  /** Queues an event, which is never thinned. */
  emit(tile: string, bytes: number, payload: Payload): void {
    this.#check(tile, bytes);
    this.#events.push({ publisher: undefined, tile, payload, bytes });
  }

  /** Forgets a publisher. Its last state still arrives. */
  remove(publisher: NodeId): void {
    const state = this.#states.get(toId(publisher));
    if (state?.isPending) state.isRemoved = true;
    else if (state) this.#forget(state);
  }

  /** Ends the tick: returns its updates, states before events, and charges them to the quota. */
  flush(nowMs: number): Update<Payload>[] {
    checkValue('The time', nowMs, FINITE);
    const filter = this.#filter;
    filter?.checkTime(nowMs);
    this.#tick++;
    const { last } = this.#tiers;
    const updates: Update<Payload>[] = [];
    const send = (
      { tile, publisher, payload, bytes }: Message<Payload>,
      tier: number,
      hops: Hops,
    ): void => {
      const root = this.#route(tile, tier).sourceOf(publisher);
      if (root !== undefined && hops.recipients.size > 0)
        updates.push({ tile, publisher, payload, bytes, tier, root, hops });
    };

    this.#forgetStaleRoutes();
    this.#catchUp(send);
    this.#movedFrom.clear();
    const events = this.#events.map((event) => ({
      ...event,
      hops: this.#hops(event.tile, 0, last),
    }));
    this.#events = [];
    for (const { tile, bytes, hops } of [...updates, ...events])
      filter?.offer(tile, bytes * hops.billedEdges, 0, this.#route(tile, 0).subscriberCount);

    for (const state of this.#scheduler.run(nowMs)) {
      const { tile, publisher, sentTier, sentTierBefore } = state;
      send(state, sentTier, this.#hops(tile, sentTierBefore + 1, sentTier, publisher));
      if (state.isRemoved && !state.isPending) this.#forget(state);
    }
    // The budget slows everything but a player's own state.
    for (const state of filter?.slowdown ? this.#scheduler.pending : []) {
      if (state.sentTier >= 0 || state.publishedTick !== this.#tick - 1) continue;
      const route = this.#route(state.tile, 0);
      const { publisher } = state;
      if (route.isSubscriber(publisher)) send(state, 0, route.to([publisher], publisher));
    }
    for (const event of events) send(event, last, event.hops);

    const bytes = updates.reduce((sum, update) => sum + update.bytes * update.hops.billedEdges, 0);
    this.billedBytes += bytes;
    filter?.spend(bytes);
    return updates;
  }

  /** The neighbours that `node` sends an update to: those with a subscriber behind them who is due. It allocates nothing. */
  forward(update: Update<Payload>, node: NodeId): readonly string[] {
    return hopsOf(update).children.get(toId(node)) ?? NOBODY;
  }

  /** Whether an update is for `node` itself, and not only passing through. */
  isFor(update: Update<Payload>, node: NodeId): boolean {
    return hopsOf(update).recipients.has(toId(node));
  }

  /** @internal How many subscribers see a tile in a tier. */
  audience(tile: string, tier: number): number {
    return this.#route(tile, tier).subscribers[tier].length;
  }

  #check(tile: string, bytes: number): void {
    checkValue('The size in bytes', bytes, NOT_NEGATIVE);
    if (this.#routes.has(tile) || parseTileName(tile)) return;
    throw new ArborcastError(
      'INVALID_POSITION',
      `${show(tile)} is not the name of a tile, such as "3,-2".`,
    );
  }

  #forget(state: State<Payload>): void {
    this.#states.delete(state.publisher);
    this.#statesByTile.get(state.tile)?.states.delete(state);
  }

  /** Sends each state to those who have come into a tier that has already had it: by moving, by joining or by being attached. */
  #catchUp(send: (state: State<Payload>, tier: number, hops: Hops) => void): void {
    for (const [tile, inTile] of this.#statesByTile) {
      const { states, served } = inTile;
      if (states.size === 0) this.#statesByTile.delete(tile);
      else inTile.served = this.#route(tile, this.#tiers.last);
      if (!served || served === inTile.served) continue;
      for (const state of states) {
        const { sentTier, publisher } = state;
        if (sentTier < 0) continue;
        const route = this.#route(tile, sentTier);
        send(state, sentTier, route.to(route.newcomersSince(served, sentTier), publisher));
      }
    }
  }

  #tierOf(viewer: Tile | undefined, { column, row }: Tile): number {
    return viewer ? this.#tiers.at(this.#aoi.grid.tiling.distance(viewer, column, row)) : Infinity;
  }

  #hops(tile: string, nearest: number, farthest: number, publisher?: string): Hops {
    return this.#route(tile, farthest).toTiers(nearest, farthest, publisher);
  }

  #route(name: string, farthest: number): Route {
    let routes = this.#routes.get(name);
    if (!routes) {
      routes = { tile: parseTileName(name) as Tile };
      this.#routes.set(name, routes);
    }
    const { last, isUnlimited } = this.#tiers;
    const kind = isUnlimited && farthest === last ? 'wide' : 'own';
    const { tile } = routes;
    routes[kind] ??= new Route(
      this.#aoi.groups.forest,
      kind === 'wide' ? EVERYONE : name,
      last + 1,
      (id) => this.#tierOf(this.#aoi.committedTile(id), tile),
      this.#isBilled,
    );
    return routes[kind];
  }

  /** A route is stale when its tree has changed, or a subscriber its tier. */
  #forgetStaleRoutes(): void {
    if (this.#tick % ROUTE_TICKS === 0) this.#routes.clear();
    const aoi = this.#aoi;
    const revisionOf = (name: string): number => aoi.groups.forest.groups.get(name)?.version ?? 0;
    const moves = [...this.#movedFrom].map(([id, from]) => ({ from, to: aoi.committedTile(id) }));
    for (const [name, routes] of this.#routes) {
      const hasOtherTiers = moves.some(
        ({ from, to }) => this.#tierOf(from, routes.tile) !== this.#tierOf(to, routes.tile),
      );
      if (hasOtherTiers || routes.own?.revision !== revisionOf(name)) routes.own = undefined;
      if (hasOtherTiers || routes.wide?.revision !== revisionOf(EVERYONE)) routes.wide = undefined;
    }
  }
}

/** The hops of the updates that have been copied, as through JSON, by their plain data. */
const revived = new WeakMap<HopsData, Hops>();

function hopsOf(update: Update<unknown>): Hops {
  const data: HopsData | undefined = update?.hops;
  if (data instanceof Hops) return data;
  if (!LIST.accepts(data?.children) || !LIST.accepts(data?.recipients)) {
    throw new ArborcastError(
      'INVALID_OPTION',
      `Expected an update from \`flush\`, or a whole copy of one, not ${show(update)}.`,
    );
  }
  if (!revived.has(data)) revived.set(data, new Hops(data));
  return revived.get(data) as Hops;
}
