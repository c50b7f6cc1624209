import { EventEmitter } from 'eventemitter3';
import { drawEpoch } from '../../epoch.js';
import { ArborcastError, show } from '../../errors.js';
import { encodeName, ID, type NodeId, toId } from '../../ids.js';
import { callAll, report } from '../../listeners.js';
import { checkOptions, checkValue, FINITE, TEXT, wholeBetween } from '../../options.js';
import type { Client } from '../../replication/clients/connection.js';
import { Replacements } from '../../replication/clients/replacements.js';
import { DEFAULT_INPUT_LIMITS } from '../../replication/settings.js';
import { addTraffic, noTraffic } from '../../replication/traffic.js';
import { MAX_ADDRESS_BYTES, MAX_PAYLOAD_BYTES } from '../../wire/limits.js';
import {
  type Message,
  MessageWriter,
  Outbox,
  type Probe,
  readMessage,
} from '../../wire/messages.js';
import { unreadable } from '../../wire/reader.js';
import type { RelayAddress } from '../../wire/record-types.js';
import { type Status, writeEnvelope, writeStatus } from '../../wire/status.js';
import { ORIGIN_CHANNEL, relayChannel } from '../channels.js';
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
import { readKey } from '../viewer-key.js';
import { ChannelSubscriber } from './channel-subscriber.js';
import { FeedWatch } from './feed-watch.js';
import { type CompleteTick, Inbox } from './inbox.js';
import { type LinkTotals, LinkTraffic } from './link-traffic.js';
import { PeerLinks } from './peer-links.js';
import { RelayClients } from './relay-clients.js';
import { parseSettings, RelayPipeline } from './relay-pipeline.js';

export interface RelayOptions {
  /** The id of the origin, as its link is named. Default: `origin`. */
  readonly origin?: NodeId | undefined;
  /** Where clients and other relays can reach it. The origin shows it in its stats, and tells the other relays. */
  readonly address?: string | undefined;
}

export interface RelayEvents {
  /** The origin has named the relays that are linked to it and have an address, this one among them. */
  peers: [peers: readonly RelayAddress[]];
  /** A `send` or an `onClose` threw, or a link brought garbage; `id` names the viewer or the link. Without a listener, this goes to the console. */
  error: [error: unknown, id: string];
}

export interface RelayStats {
  /** The bytes sent to clients and to other relays since the start, overhead included. */
  readonly bytes: number;
  readonly frames: number;
  readonly entities: number;
  readonly viewers: number;
  /** The last of the origin's ticks that it has completed. */
  readonly tick: number;
  /** Its clients, with a grant or not, and the inputs that the origin has not yet acknowledged. */
  readonly connections: number;
  readonly pendingInputs: number;
  /** The ticks that it has heard of but not completed. */
  readonly lagTicks: number;
  readonly keyframes: number;
  /** Its clients that are stalled now, and those that have a cap. */
  readonly stalled: number;
  readonly capped: number;
  /** Its open links, with the bytes of the ticks that each has carried. Only those to other relays are timed from here. */
  readonly links: readonly Readonly<
    LinkTotals & { node: string; roundTripMs: number | undefined }
  >[];
}

/**
 * The viewer-facing half of a `World`, fed from afar. It forwards what arrives at once, and makes its
 * viewers' frames when a tick is complete. It takes all its settings from the origin, and owns no socket or clock.
 */
export class Relay extends EventEmitter<RelayEvents> {
  /** The id of its origin. */
  readonly origin: string;
  readonly #links: Links<Message>;
  readonly #address: string;
  readonly #startId = drawEpoch();
  readonly #clients: RelayClients;
  readonly #peers = new PeerLinks();
  readonly #traffic = new LinkTraffic();
  readonly #feed = new FeedWatch();
  readonly #replacements = new Replacements();
  /** Until the origin says otherwise, input is kept for it. */
  #takesInput = true;
  #isDraining = false;
  #keyframes = 0;
  readonly #sent = noTraffic();
  /** The epoch of the origin that the relay follows; 0 until it has heard from one. */
  #epoch = 0;
  /** How many viewers that origin has removed, as far as the relay has heard. */
  #removals = 0;
  #inbox = new Inbox();
  /** Undefined until a keyframe has brought the world's settings. */
  #pipeline: RelayPipeline | undefined;
  #subscriber: ChannelSubscriber | undefined;
  #isTicking = false;

  constructor(options: RelayOptions = {}) {
    super();
    checkOptions('Relay', options, { origin: ID, address: TEXT });
    this.#address = options.address ?? '';
    encodeName('The address', this.#address, MAX_ADDRESS_BYTES);
    this.#clients = new RelayClients({
      inputLimits: () =>
        this.#takesInput
          ? (this.#pipeline?.replicator.settings ?? DEFAULT_INPUT_LIMITS)
          : undefined,
      elapsedMs: () => this.#pipeline?.replica.store.elapsedMs ?? 0,
      onError: (error, id) => report(this, error, id),
    });
    this.origin = relayName(options.origin ?? DEFAULT_ORIGIN);
    this.#links = new Links({
      read: (data, from) => this.#read(data, from),
      handle: (message, from) =>
        message.probe ? this.#onProbe(message.probe, from) : this.#receive(message, from),
      onClose: (id) => {
        this.#peers.close(id);
        this.#traffic.reset(id);
        this.sendStatus();
      },
      onError: (error, id) => report(this, error, id),
    });
  }

  /** Opens the link to the origin or to another relay. */
  link(node: NodeId, endpoint: LinkEndpoint): RelayLink {
    checkOptions('link', endpoint, LINK_ENDPOINT_RULES);
    const id = relayName(node);
    return this.#links.open(id, endpoint, () => {
      this.#traffic.reset(id);
      if (id !== this.origin) this.#peers.open(id, endpoint.clock);
      this.sendStatus();
    });
  }

  /**
   * Reaches the origin through a broker, under an id. `instance` must be higher for a process that started
   * later, as `Date.now()` is. Call `sendStatus` a few times a second from then on, since a broker may lose any.
   */
  useBroker(relay: NodeId, broker: Broker, instance: number): BrokerLink {
    const id = relayName(relay);
    checkValue('The broker', broker, BROKER);
    checkValue('The instance', instance, wholeBetween(0, 2 ** 49 - 1));
    if (this.#subscriber)
      throw new ArborcastError(
        'INVALID_OPTION',
        'This relay has a broker already. Close that first.',
      );
    const subscriber = new ChannelSubscriber(broker);
    this.#subscriber = subscriber;
    // A broker has no socket to blame for a fault, so the link stays open.
    const link = this.#links.open(
      this.origin,
      {
        send: (status) =>
          broker.publish(ORIGIN_CHANNEL, writeEnvelope({ relay: id, instance, status })),
        survivesFaults: true,
      },
      () => this.sendStatus(),
    );
    return {
      channel: relayChannel(id),
      receive: link.receive,
      close: () => {
        if (this.#subscriber === subscriber) this.#subscriber = undefined;
        subscriber.reset();
        link.close();
      },
    };
  }

  /** Serves a viewer, if the origin agrees that this relay is its home. Its first frame is a snapshot. */
  connect(viewer: NodeId, endpoint: KeyedEndpoint): Client {
    const id = toId(viewer);
    checkOptions('connect', endpoint, KEYED_ENDPOINT_RULES);
    encodeName('The id', id, MAX_PAYLOAD_BYTES);
    const meant =
      endpoint.key === undefined ? { epoch: 0, removals: this.#removals } : readKey(endpoint.key);
    const [connection, notifyOlder] = this.#clients.connect({ viewer: id, ...meant }, endpoint);
    callAll([
      () => this.#sendStatus(this.#clients.pending([id])),
      () => this.#replacements.tell(notifyOlder),
    ]);
    return connection;
  }

  /** Asks the origin to move its viewers elsewhere, and to leave it out of the trees. It goes on serving those that are left. */
  drain(): void {
    this.#isDraining = true;
    this.sendStatus();
  }

  /**
   * Call it a few times a second, with real time in ms. A relay that has been without its origin for longer than the
   * origin waits for it ends its clients' connections as `unfed`. Returns how long it has been without.
   */
  checkFeed(nowMs: number): number {
    checkValue('The time', nowMs, FINITE);
    const { heardTick, completedTick } = this.#inbox;
    // An open link that owes it nothing shows a game that does not flush. A broker shows nothing of the kind.
    const isLinked = !this.#subscriber && this.#links.has(this.origin);
    const unfedMs = this.#feed.check(nowMs);
    if (isLinked && heardTick === completedTick) return 0;
    if (unfedMs > this.#feed.maxUnfedMs) callAll(this.#clients.endAll('unfed'));
    return unfedMs;
  }

  stats(): RelayStats {
    const clients = this.#clients;
    const { heardTick, completedTick } = this.#inbox;
    const sessions = [...clients.grants.values()].map(({ session }) => session);
    return {
      bytes: this.#sent.bytes,
      frames: this.#sent.frames,
      entities: this.#pipeline?.replica.entities.size ?? 0,
      viewers: sessions.length,
      tick: completedTick,
      connections: clients.size,
      pendingInputs: clients.inputs.size,
      lagTicks: Math.max(0, heardTick - completedTick),
      keyframes: this.#keyframes,
      stalled: sessions.filter(({ connection }) => connection?.isStalled).length,
      capped: sessions.filter(
        (session) => session.connection && session.isCapped(session.connection),
      ).length,
      links: this.#links.ids().map((node) => ({
        node,
        ...this.#traffic.of(node),
        roundTripMs: this.#peers.roundTripTo(node),
      })),
    };
  }

  /** Tells the origin how it stands. It does so after every tick; an adapter repeats it in case the last was lost. */
  sendStatus(): void {
    this.#sendStatus({ ...this.#clients.pending(), links: this.#describeLinks() });
  }

  /** Sends the clients' input now. It goes with the next status otherwise, which may be a tick away. */
  sendInput(): void {
    if (this.#clients.inputs.hasUnsent) this.#sendStatus({});
  }

  #describeLinks(): Status['links'] {
    return { address: this.#address, peers: this.#peers.list() };
  }

  #sendStatus(
    parts: Partial<Pick<Status, 'requests' | 'releases' | 'reports' | 'forwarded' | 'links'>>,
  ): void {
    if (!this.#links.has(this.origin)) return;
    const status: Status = {
      epoch: this.#epoch,
      startId: this.#startId,
      heardTick: this.#inbox.heardTick,
      completedTick: this.#inbox.completedTick,
      subscribedTick: this.#subscriber?.confirmedTick ?? 0,
      sent: this.#sent,
      isDraining: this.#isDraining,
      links: undefined,
      requests: [],
      releases: [],
      reports: [],
      forwarded: [],
      ...this.#clients.inputs.take(),
      ...parts,
    };
    this.#links.send(this.origin, writeStatus(status));
    this.sendInput();
  }

  #onProbe(probe: Probe, from: string): void {
    if (probe === 'ping') this.#sendProbe('pong', from);
    else this.#peers.onPong(from);
    if (this.#peers.hasChanged) this.sendStatus();
  }

  #sendProbe(probe: Probe, to: string): void {
    this.#sendToPeer(to, new MessageWriter({ epoch: 0, tick: 0 }).probe(probe).finish()[0]);
  }

  #sendToPeer(relay: string, message: Uint8Array): void {
    if (relay === this.origin || !this.#links.has(relay)) return;
    this.#sent.bytes += this.#withOverhead(message.length);
    this.#links.send(relay, message);
  }

  #withOverhead(bytes: number): number {
    return bytes + (this.#pipeline?.replicator.settings.overhead ?? 0);
  }

  #read(data: Uint8Array | ArrayBuffer, from: string): Message {
    const message = readMessage(data);
    if ((message.manifest || message.isStart || message.removals > 0) && from !== this.origin)
      throw unreadable(
        'message',
        `it is an origin's, but this relay takes ${show(this.origin)} for its origin`,
      );
    for (const { records } of message.packets)
      for (const record of records) if (record.kind === 'settings') parseSettings(record.json);
    return message;
  }

  #receive(message: Message, from: string): void {
    this.#traffic.of(from).receivedBytes += this.#withOverhead(message.size);
    // A manifest of another epoch means that the start was lost. The status then shows the origin as much.
    const isStart = message.isStart || (message.manifest && message.epoch !== this.#epoch);
    const notices = isStart ? this.#startOver(message.epoch) : [];
    if (message.epoch !== this.#epoch) return;
    this.#removals = Math.max(this.#removals, message.removals);
    this.#forward(message);
    if (message.manifest)
      for (const peer of this.#peers.onTickHeard(message.manifest.timeMs))
        this.#sendProbe('ping', peer);
    const inbox = this.#inbox;
    const { completedTick } = inbox;
    inbox.add(message);
    if (!this.#isTicking) {
      this.#isTicking = true;
      try {
        for (let tick = inbox.take(); tick; tick = inbox.take()) this.#tick(tick, notices);
      } finally {
        this.#isTicking = false;
      }
      if (message.manifest || inbox.completedTick > completedTick)
        this.#reportTick(message.manifest?.since !== undefined);
    }
    callAll(notices);
  }

  /** A keyframe follows an outage, in which the last word on its links may have been lost. */
  #reportTick(isKeyframe: boolean): void {
    const clients = this.#clients;
    const links = isKeyframe || this.#peers.hasChanged ? this.#describeLinks() : undefined;
    this.#sendStatus({
      ...clients.pending(),
      reports: clients.reports(this.#inbox.completedTick),
      forwarded: this.#traffic.take(this.#inbox.completedTick),
      links,
    });
  }

  #forward(message: Message): void {
    const outbox = new Outbox(message);
    for (const { serial, path, bytes } of message.packets) outbox.forward(serial, path, [bytes]);
    for (const [relay, bytes] of outbox.finish()) {
      if (this.#links.has(relay)) this.#traffic.onSent(relay, this.#withOverhead(bytes.length));
      this.#sendToPeer(relay, bytes);
    }
  }

  /**
   * The origin knows nothing of this relay, so earlier ticks and grants mean nothing, and the clients ask anew.
   * If it is another origin, their viewers are gone whatever their ids: returns the calls that tell them so.
   */
  #startOver(epoch: number): (() => void)[] {
    const isAnotherOrigin = this.#epoch !== 0 && epoch !== this.#epoch;
    if (isAnotherOrigin) this.#removals = 0;
    this.#epoch = epoch;
    this.#inbox = new Inbox();
    this.#pipeline = undefined;
    this.#subscriber?.reset();
    for (const viewer of this.#clients.grants.keys()) this.#clients.setGrant(viewer, undefined);
    if (!isAnotherOrigin) return [];
    const notices = this.#clients.endAll('refused');
    this.#clients.inputs.clear();
    return notices;
  }

  #tick(tick: CompleteTick, notices: (() => void)[]): void {
    if (!this.#pipeline) {
      const settings = tick.records.find((record) => record.kind === 'settings');
      if (!settings) return;
      this.#pipeline = new RelayPipeline(parseSettings(settings.json), this.#epoch, this.#clients);
      this.#feed.maxUnfedMs = settings.maxUnfedMs;
    }
    for (const record of tick.records) {
      if (record.kind === 'peers') notices.push(() => void this.emit('peers', record.peers));
      if (record.kind !== 'input state') continue;
      this.#takesInput = record.takesInput;
      this.#feed.isForAnother = record.startId !== this.#startId;
      if (!this.#feed.isForAnother) this.#clients.inputs.acknowledge(record.received);
    }
    this.#feed.onTick();
    notices.push(...this.#replacements.takePostponed(), ...this.#links.takeNotices());
    this.#clients.inputs.onTick(tick.isKeyframe);
    this.#keyframes += Number(tick.isKeyframe);
    addTraffic(this.#sent, this.#pipeline.tick(tick, notices));
    this.#subscriber?.apply(tick);
  }
}
