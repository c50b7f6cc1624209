import { EventEmitter } from 'eventemitter3';
import { LRUMap } from 'mnemonist';
import { ArborcastError, show } from '../errors.js';
import { type NodeId, toId } from '../ids.js';
import { report } from '../listeners.js';
import { checkOptions, checkValue, rule } from '../options.js';
import { encodeId } from '../world/scene.js';
import type { Traffic } from '../world/stage.js';
import { VANTAGE_RULES, type Vantage, type Viewer } from '../world/viewer.js';
import { World } from '../world/world.js';
import type { Client } from './clients.js';
import type { Outgoing } from './dispatch.js';
import { Fleet } from './fleet.js';
import { type Endpoint, Links, type RelayLink, relayName } from './links.js';
import { MAX_RELAYS } from './messages.js';
import { ORIGIN_RULES, type OriginOptions } from './options.js';
import type { Medium } from './outpost.js';
import { PINGS, type Pings, Placement } from './placement.js';
import { DEFAULT_ORIGIN, Relay } from './relay.js';
import { RemoteSeat } from './remote-seat.js';
import { ReplayWindow } from './replay-window.js';
import { readStatus, type Status } from './status.js';
import { TileTrees } from './tile-trees.js';

/** A link on which nothing comes for this long is reported. */
const MUTE_MS = 5000;

export interface OriginEvents {
  /** A viewer's relay has been down for too long. Tell its client to connect to its new home. */
  move: [viewer: string, home: string];
  /** A relay has come to take ticks, or ceased to. */
  up: [relay: string];
  down: [relay: string];
  /** A `send` threw or a link brought garbage; `id` names the viewer or the link. Without a listener, this goes to the console. */
  error: [error: unknown, id: string];
}

export interface OriginStats {
  /** What the origin has sent to relays and to the clients that it serves itself, overhead included. */
  readonly bytes: number;
  readonly relays: readonly { id: string; isUp: boolean; viewers: number; bytes: number }[];
}

/** @internal Gets each tick's messages for the topics, before the relays' own. */
export type Publisher = (published: Outgoing['published']) => void;

/** Feeds a world's ticks to relays, and stays the authority on who sees what. It owns no socket or clock. */
export class Origin extends EventEmitter<OriginEvents> {
  readonly id: string;
  /** @internal */
  readonly world: World;
  /** @internal */
  publisher: Publisher | undefined;
  readonly #trees: TileTrees | undefined;
  readonly #fleet: Fleet;
  readonly #placement: Placement;
  readonly #links: Links<{ status: Status; size: number }>;
  /** Serves the viewers whose home is the origin, so that they are handled like all others. */
  readonly #local: Relay;
  readonly #intoLocal: RelayLink;
  readonly #timeoutMs: number;
  readonly #window: ReplayWindow;
  readonly #removed = new LRUMap<string, true>(4096);
  readonly #up = new Set<string>();
  #outgoing: Outgoing = { published: [], direct: [] };
  #linkBytes = 0;
  #hasTicked = false;
  #isEpochInUse = false;

  constructor(world: World, options: OriginOptions = {}) {
    super();
    checkValue(
      'The first argument',
      world,
      rule('a World that has no Origin yet', (value) => value instanceof World && !value.outlet),
    );
    checkOptions('Origin', options, ORIGIN_RULES);
    const {
      id = DEFAULT_ORIGIN,
      network,
      capacity,
      timeoutMs = 1000,
      graceMs = 3000,
      replayMs = 10_000,
      ...bounds
    } = options;
    const { stage } = world;
    this.id = relayName(id);
    this.world = world;
    this.#trees =
      network === undefined
        ? undefined
        : new TileTrees(network, stage.cells.tiers.last + 1, { ...bounds, root: this.id });
    this.#fleet = new Fleet(stage, this.#trees);
    this.#placement = new Placement(
      { origin: this.id, capacity, graceMs },
      this.#fleet,
      this.#trees,
    );
    this.#timeoutMs = timeoutMs;
    this.#window = new ReplayWindow(replayMs);
    this.#links = new Links({
      read: (data) => ({ status: readStatus(data), size: data.byteLength }),
      handle: ({ status, size }, from) => this.#fleet.hear(from, status, size),
      onChange: (relay) => this.#fleet.outposts.get(relay)?.disconnect(),
      onError: (error, relay) => report(this, error, relay),
    });
    this.#local = new Relay({ origin: this.id }).on('error', (error, viewer) =>
      report(this, error, viewer),
    );
    const fromLocal = this.linkOver('local', this.id, { send: () => {} });
    this.#intoLocal = this.#local.link(this.id, { send: (status) => fromLocal.receive(status) });
    world.outlet = { assemble: (nowMs) => this.#assemble(nowMs), deliver: () => this.#deliver() };
  }

  /** Adds a viewer to the world and gives it a home, where its client may then connect. */
  addViewer(
    viewer: NodeId,
    options: Vantage & { readonly pings?: Pings | undefined } = {},
  ): Viewer {
    checkOptions('addViewer', options, { ...VANTAGE_RULES, pings: PINGS });
    const { pings, ...vantage } = options;
    const id = toId(viewer);
    encodeId(id);
    const { stage } = this.world;
    const home = this.#placement.choose(pings);
    const seat = stage.seat(new RemoteSeat(id, vantage, stage.cells, stage.scene.tick));
    seat.pings = pings && { ...pings };
    if (this.#removed.has(id)) seat.reusedAt = stage.scene.tick;
    seat.onRemove = () => {
      this.#removed.set(id, true);
      this.#placement.settle(seat, undefined);
    };
    this.#placement.settle(seat, home);
    return seat;
  }

  /** Where a viewer's client should connect: its home, or a new one if that is down or there are new pings. */
  assign(viewer: NodeId, pings?: Pings): string {
    const seat = this.#seatOf(toId(viewer));
    if (!seat) {
      throw new ArborcastError(
        'INVALID_ID',
        `The origin has no viewer ${show(viewer)}. Add it with origin.addViewer.`,
      );
    }
    if (pings !== undefined) checkValue('pings', pings, PINGS);
    return this.#placement.assign(seat, pings);
  }

  /** Serves a viewer from the origin itself, which becomes its home. */
  connect(viewer: NodeId, endpoint: Endpoint): Client {
    const client = this.#local.connect(viewer, endpoint);
    this.#isEpochInUse = true;
    const seat = this.#seatOf(toId(viewer));
    if (seat) this.#placement.settle(seat, this.id);
    return client;
  }

  /** Opens the link to a relay. */
  link(relay: NodeId, endpoint: Endpoint): RelayLink {
    return this.linkOver('link', relay, endpoint);
  }

  stats(): OriginStats {
    const relays = [...this.#fleet.outposts.values()]
      .filter(({ id }) => id !== this.id)
      .map(({ id, isUp, sent }) => ({
        id,
        isUp,
        viewers: this.#placement.count(id),
        bytes: sent.bytes,
      }));
    return { bytes: this.#linkBytes + this.#local.stats().bytes, relays };
  }

  /** @internal */
  linkOver(medium: Medium, relay: NodeId, endpoint: Endpoint): RelayLink {
    const id = relayName(relay);
    if (id === this.id && medium !== 'local')
      throw new ArborcastError('INVALID_ID', `A relay cannot have the origin's id, ${show(id)}.`);
    if (medium === 'link') this.#trees?.check(id);
    if (!this.#links.has(id) && this.#links.ids().length > MAX_RELAYS)
      throw new ArborcastError('TOO_LARGE', `An origin can have ${MAX_RELAYS} relays.`);
    const link = this.#links.open(id, endpoint);
    this.#isEpochInUse ||= medium !== 'local';
    this.#fleet.add(id, medium, this.#window.timeMs);
    return link;
  }

  /** @internal The epoch comes from the time of the first flush, which a game's clock may repeat. An adapter adds chance. */
  salt(value: number): void {
    if (!this.#isEpochInUse) this.#fleet.stir(value);
  }

  #seatOf(id: string): RemoteSeat | undefined {
    const seat = this.world.stage.seats.get(id);
    return seat instanceof RemoteSeat ? seat : undefined;
  }

  #assemble(nowMs: number): Traffic {
    const { scene, overhead, maxQueuedBytes } = this.world.stage;
    if (!this.#hasTicked) this.#fleet.stir(nowMs);
    this.#hasTicked = true;
    this.#local.greet();
    const oldestTick = this.#window.advance(scene.tick, nowMs);
    const { reported, ...outgoing } = this.#fleet.encode(this.#window.timeMs, this.#timeoutMs);
    this.#outgoing = outgoing;
    for (const seat of this.#placement.seats()) seat.forget(oldestTick, maxQueuedBytes);
    for (const [to, { length }] of [...outgoing.published, ...outgoing.direct]) {
      if (to === this.id) continue;
      this.#linkBytes += length + overhead;
      reported.bytes += length + overhead;
    }
    return reported;
  }

  #deliver(): (() => void)[] {
    const { published, direct } = this.#outgoing;
    const calls = [() => this.publisher?.(published)];
    // What a listener throws at the origin's own clients must not pass for a failed link.
    for (const [relay, message] of direct)
      calls.push(() =>
        relay === this.id ? this.#intoLocal.receive(message) : this.#links.send(relay, message),
      );
    for (const { id, isUp } of this.#fleet.outposts.values()) {
      if (id === this.id || isUp === this.#up.has(id)) continue;
      this.#up[isUp ? 'add' : 'delete'](id);
      calls.push(() => void this.emit(isUp ? 'up' : 'down', id));
    }
    for (const outpost of this.#fleet.outposts.values()) {
      if (!(this.#window.timeMs - (outpost.muteSinceMs ?? Infinity) > MUTE_MS)) continue;
      outpost.muteSinceMs = undefined;
      const message = `The relay has said nothing. It must give its link to this origin the name in new Relay({ origin }), by default "${DEFAULT_ORIGIN}".`;
      calls.push(() => report(this, new ArborcastError('INVALID_STATE', message), outpost.id));
    }
    for (const seat of this.#placement.stranded(this.#window.timeMs)) {
      const { home } = seat;
      // An earlier listener may have moved or removed it.
      calls.push(
        () => void (seat.home === home && this.emit('move', seat.id, this.#placement.assign(seat))),
      );
    }
    this.#fleet.forget(
      this.#window.timeMs,
      (id) => this.#links.has(id) || this.#placement.count(id) > 0,
    );
    return calls;
  }
}
