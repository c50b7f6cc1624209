import { EventEmitter } from 'eventemitter3';
import { ArborcastError, show } from '../../errors.js';
import { encodeName, ID, type NodeId, toId } from '../../ids.js';
import { callAll, report } from '../../listeners.js';
import { checkOptions, checkValue, wholeBetween } from '../../options.js';
import { type Client, ENDPOINT_RULES, type Endpoint } from '../../replication/connection.js';
import { addTraffic, noTraffic } from '../../replication/traffic.js';
import { MAX_PAYLOAD_BYTES } from '../../wire/limits.js';
import { type Message, Outbox, readMessage } from '../../wire/messages.js';
import { unreadable } from '../../wire/reader.js';
import { writeEnvelope, writeStatus } from '../../wire/status.js';
import { ORIGIN_CHANNEL, relayChannel } from '../channels.js';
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
import { ChannelSubscriber } from './channel-subscriber.js';
import { type CompleteTick, Inbox } from './inbox.js';
import { RelayClients } from './relay-clients.js';
import { parseSettings, RelayPipeline } from './relay-pipeline.js';

export interface RelayOptions {
  /** The id of the origin, as its link is named. Default: `origin`. */
  readonly origin?: NodeId | undefined;
}

export interface RelayEvents {
  /** A `send` or an `onClose` threw, or a link brought garbage; `id` names the viewer or the link. Without a listener, this goes to the console. */
  error: [error: unknown, id: string];
}

export interface RelayStats {
  /** Sent to clients and to other relays since the start, overhead included. */
  readonly bytes: number;
  readonly frames: number;
  readonly entities: number;
  readonly viewers: number;
  /** The last of the origin's ticks that it has completed. */
  readonly tick: number;
}

/**
 * The viewer-facing half of a `World`, fed from afar. It forwards what arrives at once, and makes its
 * viewers' frames when a tick is complete. It takes all its settings from the origin, and owns no socket or clock.
 */
export class Relay extends EventEmitter<RelayEvents> {
  /** The id of its origin. */
  readonly origin: string;
  readonly #links: Links<Message>;
  readonly #clients = new RelayClients();
  readonly #sent = noTraffic();
  /** Of the origin that it follows; 0 until it has heard from one. */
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
    checkOptions('Relay', options, { origin: ID });
    this.origin = relayName(options.origin ?? DEFAULT_ORIGIN);
    this.#links = new Links({
      read: (data, from) => this.#read(data, from),
      handle: (message) => this.#receive(message),
      onClose: () => this.sendStatus(),
      onError: (error, id) => report(this, error, id),
    });
  }

  /** Opens the link to the origin or to another relay. */
  link(node: NodeId, endpoint: LinkEndpoint): RelayLink {
    checkOptions('link', endpoint, LINK_ENDPOINT_RULES);
    return this.#links.open(relayName(node), endpoint, () => this.sendStatus());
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
  connect(viewer: NodeId, endpoint: Endpoint): Client {
    const id = toId(viewer);
    checkOptions('connect', endpoint, ENDPOINT_RULES);
    encodeName('The id', id, MAX_PAYLOAD_BYTES);
    const [connection, notifyOlder] = this.#clients.connect(id, endpoint, this.#removals, (error) =>
      report(this, error, id),
    );
    callAll([() => this.#sendStatus([id]), notifyOlder]);
    return connection;
  }

  stats(): RelayStats {
    const { bytes, frames } = this.#sent;
    const entities = this.#pipeline?.replica.entities.size ?? 0;
    return {
      bytes,
      frames,
      entities,
      viewers: this.#clients.grants.size,
      tick: this.#inbox.completedTick,
    };
  }

  /** Tells the origin how it stands. It does so after every tick; an adapter repeats it in case the last was lost. */
  sendStatus(): void {
    this.#sendStatus(
      undefined,
      this.#links.ids().filter((id) => id !== this.origin),
    );
  }

  /** `viewers` limits whose connections it names. */
  #sendStatus(viewers?: readonly string[], peers?: readonly string[]): void {
    const pending = this.#clients.pending(viewers);
    if (!this.#links.has(this.origin)) return;
    const { heardTick, completedTick } = this.#inbox;
    const subscribedTick = this.#subscriber?.confirmedTick ?? 0;
    const status = {
      epoch: this.#epoch,
      heardTick,
      completedTick,
      subscribedTick,
      sent: this.#sent,
      peers,
      ...pending,
    };
    this.#links.send(this.origin, writeStatus(status));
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

  #receive(message: Message): void {
    // A manifest of another epoch means that the start was lost. The status then shows the origin as much.
    const isStart = message.isStart || (message.manifest && message.epoch !== this.#epoch);
    const notices = isStart ? this.#startOver(message.epoch) : [];
    if (message.epoch !== this.#epoch) return;
    this.#removals = Math.max(this.#removals, message.removals);
    this.#forward(message);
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
      if (message.manifest || inbox.completedTick > completedTick) this.#sendStatus();
    }
    callAll(notices);
  }

  #forward(message: Message): void {
    const outbox = new Outbox(message);
    for (const { serial, path, bytes } of message.packets) outbox.forward(serial, path, [bytes]);
    for (const [relay, bytes] of outbox.finish()) {
      if (relay === this.origin || !this.#links.has(relay)) continue;
      this.#sent.bytes += bytes.length + (this.#pipeline?.replicator.settings.overhead ?? 0);
      this.#links.send(relay, bytes);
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
    return isAnotherOrigin ? this.#clients.endAll('refused') : [];
  }

  #tick(tick: CompleteTick, notices: (() => void)[]): void {
    if (!this.#pipeline) {
      const settings = tick.records.find((record) => record.kind === 'settings');
      if (!settings) return;
      this.#pipeline = new RelayPipeline(parseSettings(settings.json), this.#epoch, this.#clients);
    }
    addTraffic(this.#sent, this.#pipeline.tick(tick, notices));
    this.#subscriber?.apply(tick);
  }
}
