import { EventEmitter } from 'eventemitter3';
import { ArborcastError, show } from '../../errors.js';
import { encodeName, ID, type NodeId, toId } from '../../ids.js';
import { callAll, report } from '../../listeners.js';
import { checkOptions, checkValue, rule, TEXT } from '../../options.js';
import type { Client } from '../../replication/clients/connection.js';
import { VANTAGE_RULES, type Vantage, type Viewer } from '../../replication/game/game-viewer.js';
import type { Pipeline } from '../../replication/pipeline.js';
import { MAX_BROKERED_TICK_BYTES, MAX_PAYLOAD_BYTES, MAX_RELAYS } from '../../wire/limits.js';
import { readStatus, type Status } from '../../wire/status.js';
import { World } from '../../world/world.js';
import { ORIGIN_CHANNEL } from '../channels.js';
import { Links, relayName } from '../links.js';
import {
  BROKER,
  type Broker,
  type BrokerLink,
  DEFAULT_ORIGIN,
  KEYED_ENDPOINT_RULES,
  type KeyedEndpoint,
  LINK_ENDPOINT_RULES,
  type LinkEndpoint,
  type RelayLink,
} from '../transport.js';
import { writeKey } from '../viewer-key.js';
import { BrokerRoster } from './broker-roster.js';
import type { Outgoing } from './dispatch.js';
import { Fleet } from './fleet.js';
import { Moves } from './moves.js';
import { ORIGIN_RULES, type OriginOptions } from './options.js';
import { PINGS, Placement } from './placement.js';
import { type Pings, type RemoteViewer, RemoteViewers } from './remote-viewers.js';
import { linkStats, type OriginStats, relayStats } from './stats.js';
import { TopicTrees } from './topic-trees.js';

/** A link on which nothing comes for this long is reported. */
const MUTE_MS = 5000;

const WORLD = rule(
  'a World that has no Origin yet',
  (value) => value instanceof World && value.pipeline.senders.length === 1,
);

export interface OriginEvents {
  /** A viewer has a new home, since its old one is down, is draining or has become much worse. Tell its client to connect to its new home. */
  move: [viewer: string, home: string];
  /** A relay has come to take ticks, or ceased to. */
  up: [relay: string];
  down: [relay: string];
  /** A `send` or an `onClose` threw, or a link brought garbage; `id` names the viewer or the link. Without a listener, this goes to the console. */
  error: [error: unknown, id: string];
}

/** Feeds a world's ticks to relays, and stays the authority on who sees what. It owns no socket or clock. */
export class Origin extends EventEmitter<OriginEvents> {
  readonly id: string;
  readonly world: World;
  readonly #pipeline: Pipeline;
  readonly #replayMs: number;
  readonly #network: OriginOptions['network'];
  readonly #viewers = new RemoteViewers();
  readonly #fleet: Fleet;
  readonly #placement: Placement;
  readonly #moves: Moves;
  readonly #links: Links<{ status: Status; size: number }>;
  #roster: BrokerRoster | undefined;
  /** The relays that the game was last told are up. */
  readonly #reportedUp = new Set<string>();
  #clientBytes = 0;

  constructor(world: World, options: OriginOptions = {}) {
    super();
    checkValue('The first argument', world, WORLD);
    checkOptions('Origin', options, ORIGIN_RULES);
    const {
      id = DEFAULT_ORIGIN,
      network,
      capacity,
      timeoutMs = 1000,
      graceMs = 3000,
      replayMs = world.replayMs,
      ...bounds
    } = options;
    const { replicator, viewers, senders } = world.pipeline;
    this.id = relayName(id);
    this.world = world;
    this.#pipeline = world.pipeline;
    this.#replayMs = replayMs;
    this.#network = network;
    const trees = new TopicTrees(network, replicator.settings.tiers.last + 1, {
      ...bounds,
      root: this.id,
    });
    this.#fleet = new Fleet(world.pipeline, this.#viewers, trees, { timeoutMs, graceMs });
    this.#placement = new Placement(
      { origin: this.id, capacity, graceMs },
      this.#viewers,
      this.#fleet,
      trees,
    );
    this.#moves = new Moves(this.id, this.#viewers, this.#fleet, this.#placement);
    this.#links = new Links({
      read: (data) => ({ status: readStatus(data), size: data.byteLength }),
      handle: ({ status, size }, from) => callAll(this.#fleet.onStatus(from, status, size)),
      onClose: (relay) => this.#fleet.onLinkClosed(relay),
      onError: (error, relay) => report(this, error, relay),
    });

    viewers.on('remove', (session) => this.#viewers.remove(session.id));
    viewers.on('connect', (session) => {
      const viewer = this.#viewers.byId.get(session.id);
      if (!viewer || (viewer.formerHome === this.id && !viewer.hasArrived)) return;
      const isPinned = viewer.isPinned || viewer.home !== this.id;
      this.#viewers.setHome(viewer, this.id);
      this.#viewers.onArrival(viewer, true);
      viewer.isPinned = isPinned;
    });
    let outgoing: Outgoing = { published: [], direct: [] };
    let elapsedMs = 0;
    senders.push({
      encode: (changes) => {
        const { traffic, ...messages } = this.#fleet.encode(changes);
        outgoing = messages;
        elapsedMs = changes.elapsedMs;
        return traffic;
      },
      send: (notices) => {
        this.#send(outgoing, notices);
        this.#noteRelays(notices);
        notices.push(...this.#links.takeNotices());
        notices.push(() => callAll(this.#moveViewers(elapsedMs)));
      },
    });
  }

  /** Adds a viewer to the world and gives it a home, where its client may then connect: `home` whenever that can take it, and else one by its `pings`. */
  addViewer(
    viewer: NodeId,
    options: Vantage & {
      readonly pings?: Pings | undefined;
      readonly home?: NodeId | undefined;
    } = {},
  ): Viewer {
    checkOptions('addViewer', options, { ...VANTAGE_RULES, pings: PINGS, home: ID });
    const { pings, home: planned, ...vantage } = options;
    const plannedHome = planned === undefined ? undefined : toId(planned);
    const home = this.#placement.choose({ pings, plannedHome, home: undefined });
    const added = this.#pipeline.viewers.add(toId(viewer), vantage, this.#replayMs);
    const remote = this.#viewers.add(added.session, home, pings && { ...pings });
    remote.plannedHome = plannedHome;
    this.#announce(remote);
    return added;
  }

  /** Where a viewer's client should connect: its home, or a new one if that is down or there are new pings. */
  assign(id: NodeId, pings?: Pings): string {
    const viewer = this.#viewerNamed(id);
    if (pings !== undefined) checkValue('pings', pings, PINGS);
    const home = this.#placement.homeFor(viewer, pings);
    if (pings) viewer.pings = { ...pings };
    this.#viewers.setHome(viewer, home);
    this.#announce(viewer);
    this.#endOwnConnection(viewer);
    return home;
  }

  /** The node that a viewer's client should be connected to; undefined if the origin has no such viewer. */
  homeOf(viewer: NodeId): string | undefined {
    return this.#viewers.byId.get(toId(viewer))?.home;
  }

  /** Text that tells a viewer from all others that have had or will have its id. Put it in its ticket, and give it to `connect`. */
  keyOf(viewer: NodeId): string {
    return writeKey(this.#pipeline.replicator.epoch, this.#viewerNamed(viewer).minRemovals);
  }

  /** Passes an address to the `onRedirect` of a viewer's present connection, at whichever node that is. */
  redirect(id: NodeId, address: string): void {
    const viewer = this.#viewerNamed(id);
    checkValue('The address', address, TEXT);
    encodeName('The address', address, MAX_PAYLOAD_BYTES);
    for (const home of [viewer.formerHome, viewer.home])
      this.#fleet.feeds.get(home as string)?.grants.redirect(viewer, address);
    viewer.session.connection?.redirect(address);
  }

  /** Moves a relay's viewers elsewhere over the next ticks, and gives it no more until it restarts. It serves each until its client has moved. */
  drain(relay: NodeId): void {
    const feed = this.#fleet.feeds.get(toId(relay));
    if (!feed)
      throw new ArborcastError(
        'UNKNOWN_NODE',
        `The origin has no relay ${show(relay)}. Its stats() list those that it has.`,
      );
    feed.isDraining = true;
  }

  /** Moves every viewer that has a much better home at once, and returns how many. They also move by themselves, a few at a time. */
  rebalance(): number {
    const moved = this.#moves.rebalance();
    callAll(moved.map((viewer) => this.#moveNotice(viewer)));
    return moved.length;
  }

  /** Serves a viewer from the origin itself, which becomes its home. */
  connect(viewer: NodeId, keyed: KeyedEndpoint): Client {
    const id = toId(viewer);
    checkOptions('connect', keyed, KEYED_ENDPOINT_RULES);
    const { key, ...endpoint } = keyed;
    const { overhead } = this.#pipeline.replicator.settings;
    const hooks = {
      onError: (error: unknown) => report(this, error, id),
      onSend: ({ length }: Uint8Array) => {
        this.#clientBytes += length + overhead;
      },
    };
    const isForAnother =
      key !== undefined && !(this.#viewers.byId.has(id) && key === this.keyOf(id));
    return this.#pipeline.viewers.connect(id, endpoint, hooks, isForAnother);
  }

  /** Opens the link to a relay. */
  link(relay: NodeId, endpoint: LinkEndpoint): RelayLink {
    checkOptions('link', endpoint, LINK_ENDPOINT_RULES);
    return this.#openLink(relayName(relay), endpoint, false);
  }

  /** Feeds the relays that announce themselves through a broker. An origin can use one at a time. */
  useBroker(broker: Broker): BrokerLink {
    checkValue('The broker', broker, BROKER);
    if (this.#roster)
      throw new ArborcastError(
        'INVALID_OPTION',
        'This origin has a broker already. Close that first.',
      );
    const roster = new BrokerRoster(broker, {
      openLink: (relay, endpoint) => this.#openLink(relayName(relay), endpoint, true),
      onError: (error, id) => report(this, error, id),
    });
    this.#roster = roster;
    return {
      channel: ORIGIN_CHANNEL,
      receive: (message) => void (this.#roster === roster && roster.receive(message)),
      close: () => {
        if (this.#roster === roster) this.#roster = undefined;
        roster.close();
      },
    };
  }

  stats(): OriginStats {
    const relays = relayStats(this.#fleet, this.#viewers);
    const links = linkStats(this.id, this.#fleet);
    return { bytes: this.#fleet.sentBytes + this.#clientBytes, relays, links };
  }

  #openLink(id: string, endpoint: LinkEndpoint, isBrokered: boolean): RelayLink {
    if (id === this.id)
      throw new ArborcastError('INVALID_ID', `A relay cannot have the origin's id, ${show(id)}.`);
    if (!this.#links.has(id) && this.#links.ids().length >= MAX_RELAYS)
      throw new ArborcastError('TOO_LARGE', `An origin can have ${MAX_RELAYS} relays.`);
    return this.#links.open(id, endpoint, () =>
      this.#fleet.onLinkOpened(id, isBrokered, endpoint.clock),
    );
  }

  #viewerNamed(id: NodeId): RemoteViewer {
    const viewer = this.#viewers.byId.get(toId(id));
    if (viewer) return viewer;
    throw new ArborcastError(
      'INVALID_ID',
      `The origin has no viewer ${show(id)}. Add it with origin.addViewer.`,
    );
  }

  #endOwnConnection({ home, formerHome, session }: RemoteViewer): void {
    const { connection } = session;
    const isCurrent = home === this.id && !connection?.isSuperseded;
    if (!isCurrent && formerHome !== this.id) connection?.end('refused')();
  }

  /** A game that does not listen for moves could not tell its clients, so its viewers move only if they must. */
  #moveViewers(elapsedMs: number): (() => void)[] {
    const notices = this.#moves.endOverlaps(elapsedMs);
    const moved = this.#moves.onTick(elapsedMs, this.listenerCount('move') > 0);
    return notices.concat(moved.map((viewer) => this.#moveNotice(viewer)));
  }

  #moveNotice(viewer: RemoteViewer): () => void {
    const { home, session } = viewer;
    return () => {
      // An earlier listener may have moved or removed it.
      if (viewer.home !== home) return;
      this.#announce(viewer);
      this.#endOwnConnection(viewer);
      this.emit('move', session.id, home as string);
    };
  }

  #announce(viewer: RemoteViewer): void {
    const notice = this.#fleet.removalNotice(viewer);
    if (notice) this.#links.send(viewer.home as string, notice);
  }

  #send({ published, direct }: Outgoing, notices: (() => void)[]): void {
    // Whatever an adapter or an `error` listener throws must wait until everyone has been sent the tick.
    const attempt = (send: () => void): void => {
      try {
        send();
      } catch (error) {
        notices.push(() => {
          throw error;
        });
      }
    };
    const roster = this.#roster;
    attempt(() => {
      for (const [channel, message] of published) roster?.broker.publish(channel, message);
    });
    for (const [relay, message] of direct) attempt(() => this.#links.send(relay, message));
    notices.push(() => {
      roster?.closeSilentLinks();
      roster?.broker.onTick?.();
    });
  }

  #noteRelays(notices: (() => void)[]): void {
    for (const feed of this.#fleet.feeds.values()) {
      const { id, progress } = feed;
      const { isUp } = progress;
      if (isUp !== this.#reportedUp.has(id))
        notices.push(() => void this.emit(isUp ? 'up' : 'down', id));
      const hasComeUp = isUp && !this.#reportedUp.has(id);
      if (hasComeUp && !feed.broker && this.#network?.hasNode(id) === false) {
        const message = `The origin's network has no node ${show(id)}. This relay takes viewers, but is in no tree. Check its id, or add it to the network.`;
        notices.push(() => report(this, new ArborcastError('UNKNOWN_NODE', message), id));
      }
      this.#reportedUp[isUp ? 'add' : 'delete'](id);
      if (feed.isOverloaded) {
        const message = `This relay's viewers need more than ${MAX_BROKERED_TICK_BYTES} bytes in one tick, which is the limit through a broker. They get other homes. Give it fewer, or a link of its own.`;
        notices.push(() => report(this, new ArborcastError('TOO_LARGE', message), id));
      }
      if (!feed.isMute || progress.state !== 'probing' || progress.msInState <= MUTE_MS) continue;
      feed.isMute = false;
      const message = `The relay has said nothing. It must give its link to this origin the name in new Relay({ origin }), by default "${DEFAULT_ORIGIN}".`;
      notices.push(() => report(this, new ArborcastError('INVALID_STATE', message), id));
    }
  }
}
