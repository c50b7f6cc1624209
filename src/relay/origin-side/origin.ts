import { EventEmitter } from 'eventemitter3';
import { ArborcastError, show } from '../../errors.js';
import { type NodeId, toId } from '../../ids.js';
import { report } from '../../listeners.js';
import { checkOptions, checkValue, rule } from '../../options.js';
import type { Client, Endpoint } from '../../replication/connection.js';
import { VANTAGE_RULES, type Vantage, type Viewer } from '../../replication/game-viewer.js';
import type { Pipeline } from '../../replication/pipeline.js';
import { MAX_RELAYS } from '../../wire/limits.js';
import { readStatus, type Status } from '../../wire/status.js';
import { World } from '../../world/world.js';
import { ORIGIN_CHANNEL } from '../channels.js';
import { Links, relayName } from '../links.js';
import {
  BROKER,
  type Broker,
  type BrokerLink,
  DEFAULT_ORIGIN,
  LINK_ENDPOINT_RULES,
  type LinkEndpoint,
  type RelayLink,
} from '../transport.js';
import { BrokerRoster } from './broker-roster.js';
import type { Outgoing } from './dispatch.js';
import { Fleet } from './fleet.js';
import { ORIGIN_RULES, type OriginOptions } from './options.js';
import { PINGS, Placement } from './placement.js';
import { type Pings, type RemoteViewer, RemoteViewers } from './remote-viewers.js';
import { TopicTrees } from './topic-trees.js';

/** A link on which nothing comes for this long is reported. */
const MUTE_MS = 5000;

const WORLD = rule(
  'a World that has no Origin yet',
  (value) => value instanceof World && value.pipeline.senders.length === 1,
);

export interface OriginEvents {
  /** A viewer's relay has been down for too long. Tell its client to connect to its new home. */
  move: [viewer: string, home: string];
  /** A relay has come to take ticks, or ceased to. */
  up: [relay: string];
  down: [relay: string];
  /** A `send` or an `onClose` threw, or a link brought garbage; `id` names the viewer or the link. Without a listener, this goes to the console. */
  error: [error: unknown, id: string];
}

export interface OriginStats {
  /** What the origin has sent to relays and to the clients that it serves itself, overhead included. */
  readonly bytes: number;
  readonly relays: readonly { id: string; isUp: boolean; viewers: number; bytes: number }[];
}

/** Feeds a world's ticks to relays, and stays the authority on who sees what. It owns no socket or clock. */
export class Origin extends EventEmitter<OriginEvents> {
  readonly id: string;
  readonly world: World;
  readonly #pipeline: Pipeline;
  readonly #replayMs: number;
  readonly #viewers = new RemoteViewers();
  readonly #trees: TopicTrees | undefined;
  readonly #fleet: Fleet;
  readonly #placement: Placement;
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
    this.#trees =
      network &&
      new TopicTrees(network, replicator.settings.tiers.last + 1, { ...bounds, root: this.id });
    this.#fleet = new Fleet(replicator, this.#viewers, this.#trees, timeoutMs);
    this.#placement = new Placement(
      { origin: this.id, capacity, graceMs },
      this.#viewers,
      this.#fleet,
      this.#trees,
    );
    this.#links = new Links({
      read: (data) => ({ status: readStatus(data), size: data.byteLength }),
      handle: ({ status, size }, from) => this.#fleet.onStatus(from, status, size),
      onClose: (relay) => this.#fleet.feeds.get(relay)?.progress.onLinkClosed(),
      onError: (error, relay) => report(this, error, relay),
    });

    viewers.on('remove', (session) => this.#viewers.remove(session.id));
    viewers.on('connect', (session) => {
      const viewer = this.#viewers.byId.get(session.id);
      if (viewer) this.#viewers.setHome(viewer, this.id);
    });
    let outgoing: Outgoing = { published: [], direct: [] };
    senders.push({
      encode: (changes) => {
        const { traffic, ...messages } = this.#fleet.encode(changes);
        outgoing = messages;
        return traffic;
      },
      send: (notices) => this.#send(outgoing, notices),
    });
  }

  /** Adds a viewer to the world and gives it a home, where its client may then connect. */
  addViewer(
    viewer: NodeId,
    options: Vantage & { readonly pings?: Pings | undefined } = {},
  ): Viewer {
    checkOptions('addViewer', options, { ...VANTAGE_RULES, pings: PINGS });
    const { pings, ...vantage } = options;
    const home = this.#placement.choose(pings);
    const added = this.#pipeline.viewers.add(toId(viewer), vantage, this.#replayMs);
    this.#announce(this.#viewers.add(added.session, home, pings && { ...pings }));
    return added;
  }

  /** Where a viewer's client should connect: its home, or a new one if that is down or there are new pings. */
  assign(id: NodeId, pings?: Pings): string {
    const viewer = this.#viewers.byId.get(toId(id));
    if (!viewer) {
      throw new ArborcastError(
        'INVALID_ID',
        `The origin has no viewer ${show(id)}. Add it with origin.addViewer.`,
      );
    }
    if (pings !== undefined) checkValue('pings', pings, PINGS);
    const home = this.#placement.homeFor(viewer, pings);
    if (pings) viewer.pings = { ...pings };
    this.#viewers.setHome(viewer, home);
    this.#announce(viewer);
    if (home !== this.id) viewer.session.connection?.end('refused')();
    return home;
  }

  /** Serves a viewer from the origin itself, which becomes its home. */
  connect(viewer: NodeId, endpoint: Endpoint): Client {
    const id = toId(viewer);
    const { overhead } = this.#pipeline.replicator.settings;
    return this.#pipeline.viewers.connect(id, endpoint, {
      onError: (error) => report(this, error, id),
      onSend: ({ length }) => {
        this.#clientBytes += length + overhead;
      },
    });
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
    const relays = [...this.#fleet.feeds.values()].map(({ id, progress, sent }) => ({
      id,
      isUp: progress.isUp,
      viewers: this.#viewers.at(id).size,
      bytes: sent.bytes,
    }));
    return { bytes: this.#fleet.sentBytes + this.#clientBytes, relays };
  }

  #openLink(id: string, endpoint: LinkEndpoint, isBrokered: boolean): RelayLink {
    if (id === this.id)
      throw new ArborcastError('INVALID_ID', `A relay cannot have the origin's id, ${show(id)}.`);
    if (!isBrokered) this.#trees?.check(id);
    if (!this.#links.has(id) && this.#links.ids().length >= MAX_RELAYS)
      throw new ArborcastError('TOO_LARGE', `An origin can have ${MAX_RELAYS} relays.`);
    return this.#links.open(id, endpoint, () =>
      this.#fleet.onLinkOpened(id, isBrokered, endpoint.clock),
    );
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
    this.#noteRelays(notices);
    for (const viewer of this.#placement.pastGrace()) {
      const { home, session } = viewer;
      // An earlier listener may have moved or removed it.
      notices.push(
        () => void (viewer.home === home && this.emit('move', session.id, this.assign(session.id))),
      );
    }
  }

  #noteRelays(notices: (() => void)[]): void {
    for (const feed of this.#fleet.feeds.values()) {
      const { id, progress } = feed;
      const { isUp } = progress;
      if (isUp !== this.#reportedUp.has(id))
        notices.push(() => void this.emit(isUp ? 'up' : 'down', id));
      this.#reportedUp[isUp ? 'add' : 'delete'](id);
      if (!feed.isMute || progress.state !== 'probing' || progress.msInState <= MUTE_MS) continue;
      feed.isMute = false;
      const message = `The relay has said nothing. It must give its link to this origin the name in new Relay({ origin }), by default "${DEFAULT_ORIGIN}".`;
      notices.push(() => report(this, new ArborcastError('INVALID_STATE', message), id));
    }
  }
}
