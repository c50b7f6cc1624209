import { EventEmitter } from 'eventemitter3';
import { show } from '../errors.js';
import { ID, type NodeId, toId } from '../ids.js';
import { callAll, report } from '../listeners.js';
import { checkOptions } from '../options.js';
import { unreadable } from '../world/reader.js';
import { Traffic } from '../world/stage.js';
import { type Client, Clients } from './clients.js';
import { type CompleteTick, Inbox } from './inbox.js';
import { type CloseReason, type Endpoint, Links, type RelayLink, relayName } from './links.js';
import { Mail, type Message, readMessage } from './messages.js';
import { Playback } from './playback.js';
import { type Status, writeStatus } from './status.js';

export interface RelayOptions {
  /** The id of the origin, as its link is named. Default: `origin`. */
  readonly origin?: NodeId | undefined;
}

export interface RelayEvents {
  /** A `send` threw or a link brought garbage; `id` names the viewer or the link. Without a listener, this goes to the console. */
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

/** @internal Told the nearest tier now needed of some groups, infinite for none. Calls `confirm` once it is subscribed. */
export type Subscriber = (
  changes: readonly (readonly [group: string, tier: number])[],
  lastTier: number,
  confirm: () => void,
) => void;

export const DEFAULT_ORIGIN = 'origin';

/**
 * The viewer-facing half of a `World`, fed from afar. It forwards what arrives at once, and makes its
 * viewers' frames when a tick is complete. It takes all its settings from the origin, and owns no socket or clock.
 */
export class Relay extends EventEmitter<RelayEvents> {
  /** @internal */
  readonly origin: string;
  /** @internal */
  subscriber: Subscriber | undefined;
  readonly #links: Links<Message>;
  readonly #clients = new Clients((id, claim) => this.#tellOrigin([[id, claim]]));
  readonly #sent = new Traffic();
  #epoch = 0;
  #inbox = new Inbox();
  #playback: Playback | undefined;
  #subscribed = 0;
  #isPlaying = false;

  constructor(options: RelayOptions = {}) {
    super();
    checkOptions('Relay', options, { origin: ID });
    this.origin = relayName(options.origin ?? DEFAULT_ORIGIN);
    this.#links = new Links({
      read: (data, from) => {
        const message = readMessage(data);
        if ((message.manifest || message.isStart) && from !== this.origin)
          throw unreadable(
            'message',
            `it is an origin's, but this relay takes ${show(this.origin)} for its origin`,
          );
        return message;
      },
      handle: (message) => this.#receive(message),
      onChange: () => this.greet(),
      onError: (error, id) => report(this, error, id),
    });
  }

  /** Opens the link to the origin or to another relay. */
  link(node: NodeId, endpoint: Endpoint): RelayLink {
    return this.#links.open(relayName(node), endpoint);
  }

  /** Serves a viewer, if the origin agrees that this relay is its home. Its first frame is a snapshot. */
  connect(viewer: NodeId, endpoint: Endpoint): Client {
    return this.#clients.connect(toId(viewer), endpoint);
  }

  stats(): RelayStats {
    const { bytes, frames } = this.#sent;
    const entities = this.#playback?.stage.scene.entities.size ?? 0;
    return { bytes, frames, entities, viewers: this.#clients.grants.size, tick: this.#inbox.done };
  }

  /** @internal Tells the origin how it stands, and which relays it is linked to. */
  greet(): void {
    this.#tellOrigin(
      this.#clients.claims(),
      this.#links.ids().filter((id) => id !== this.origin),
    );
  }

  #tellOrigin(claims: Status['claims'], peers?: readonly string[]): void {
    if (!this.#links.has(this.origin)) return;
    const { heard, done } = this.#inbox;
    const status = {
      epoch: this.#epoch,
      heard,
      done,
      subscribed: this.#subscribed,
      sent: this.#sent,
      peers,
      claims,
    };
    this.#links.send(this.origin, writeStatus(status));
  }

  #receive(message: Message): void {
    // A manifest of another epoch means that the start was lost. The status then shows the origin as much.
    if (message.isStart || (message.manifest && message.epoch !== this.#epoch))
      this.#startOver(message.epoch);
    if (message.epoch !== this.#epoch) return;
    this.#forward(message);
    const inbox = this.#inbox;
    const { done } = inbox;
    inbox.add(message);
    if (this.#isPlaying) return;
    const calls: (() => void)[] = [];
    this.#isPlaying = true;
    try {
      for (let tick = inbox.take(); tick; tick = inbox.take()) this.#play(tick, calls);
    } finally {
      this.#isPlaying = false;
    }
    if (message.manifest || inbox.done > done) this.#tellOrigin(this.#clients.claims());
    callAll(calls);
  }

  #forward(message: Message): void {
    const mail = new Mail(message);
    for (const { serial, path, bytes } of message.packets) mail.forward(serial, path, [bytes]);
    for (const [relay, bytes] of mail.finish()) {
      if (relay === this.origin || !this.#links.has(relay)) continue;
      this.#sent.bytes += bytes.length + (this.#playback?.stage.overhead ?? 0);
      this.#links.send(relay, bytes);
    }
  }

  /** The origin knows nothing of this relay, so earlier ticks and handles mean nothing. The clients claim their seats anew. */
  #startOver(epoch: number): void {
    this.#epoch = epoch;
    this.#inbox = new Inbox();
    this.#subscribed = 0;
    const old = this.#playback;
    this.#playback = undefined;
    for (const id of this.#clients.grants.keys()) this.#clients.setGrant(id, undefined);
    if (!old) return;
    const dropped = [...old.needs.byGroup.keys()].map((group) => [group, Infinity] as const);
    this.subscriber?.(dropped, old.stage.cells.tiers.last, () => {});
  }

  #play(tick: CompleteTick, calls: (() => void)[]): void {
    const clients = this.#clients;
    if (!this.#playback) {
      const setup = tick.records.find((record) => record.kind === 'setup');
      if (!setup) return;
      this.#playback = new Playback(setup.stage, clients, this.#epoch);
    }
    const playback = this.#playback;
    const { stage, needs } = playback;
    const dismiss = (id: string, claim: number, reason: CloseReason): void => {
      const tell = clients.dismiss(id, claim, reason);
      calls.push(() => {
        try {
          tell();
        } catch (error) {
          report(this, error, id);
        }
      });
    };
    this.#sent.add(playback.assemble(tick, (id, claim) => dismiss(id, claim, 'refused')));
    stage.deliver(
      ({ id }, error) => calls.push(() => report(this, error, id)),
      (seat) => {
        // A viewer that the game has paused is not to blame, and would only come back to the same.
        if (!seat.isPaused) dismiss(seat.id, clients.grants.get(seat.id)?.claim ?? 0, 'overflow');
        seat.dropMissed();
        seat.history = { epoch: this.#epoch, lostThrough: tick.tick };
      },
    );
    if (!this.subscriber) return;
    const groups = tick.isKeyframe ? [...needs.changed, ...needs.byGroup.keys()] : needs.changed;
    const changes = groups.map((group) => [group, needs.tierOf(group)] as const);
    this.subscriber(changes, stage.cells.tiers.last, () => {
      if (playback === this.#playback) this.#subscribed = Math.max(this.#subscribed, tick.tick);
    });
  }
}
