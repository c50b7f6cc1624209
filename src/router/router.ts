import { EventEmitter } from 'eventemitter3';
import { drawEpoch } from '../epoch.js';
import { ArborcastError, type ErrorCode, show } from '../errors.js';
import type { NodeId } from '../ids.js';
import { callAll } from '../listeners.js';
import type { Endpoint } from '../replication/clients/connection.js';
import type { GroupRoute, Routes } from '../routes.js';
import { MAX_PAYLOAD_BYTES } from '../wire/limits.js';
import { Reader } from '../wire/reader.js';
import type { CloseReason } from '../wire/reasons.js';
import { GRACE_MS, type Host, Membership, SILENT_MS } from './membership.js';
import {
  BACKLOG_BYTES,
  encode,
  FARTHEST,
  HELLO,
  KINDS,
  MARK,
  MAX_NAME_LENGTH,
  MAX_RECORD_BYTES,
  MAX_STREAMS,
  MESSAGE,
  PING,
  PONG,
  PROTOCOL_VERSION,
  STATE,
  TIER,
} from './records.js';
import type { Thinning } from './thinning.js';
import type { Source } from './types.js';

export interface RouterOptions {
  readonly id: NodeId;
  /** How long messages are kept for a neighbour that has missed them, up to 15,000. Default: 4,000. */
  readonly historyMs?: number | undefined;
  /** A `Thinning`, which decides which states go how far. Default: all go everywhere at once. */
  readonly thinning?: Thinning | undefined;
}

export interface RouterEvents {
  /** At one end only: open a link to this peer. It comes again each second until there is one. */
  dial: [peer: string];
  /** Close the link to this peer: no tree needs it, or the router has given it up. */
  hangUp: [peer: string];
  message: [bytes: Uint8Array, source: Source];
  /** A key's state has been removed, its sender is gone, or this node has left the group. */
  removed: [source: Source];
  /** Some of a sender's messages will not come, or there is no room for one of its states. */
  lost: [source: Source];
}

export interface RouterLink {
  /** Takes each message that arrives. One that cannot be read closes the link. */
  receive(message: Uint8Array | ArrayBuffer): void;
  /** To be called when the connection has ended. */
  close(): void;
}

/** A node that a tree needs, or has lately needed, or that has a link. */
interface Peer {
  /** The groups whose routes name it, each with whether this end dials. */
  readonly groups: Map<Membership, boolean>;
  link?: Link | undefined;
  dialAt: number;
  hangUpAt: number;
}

interface Link {
  readonly endpoint: Endpoint;
  /** The bytes that it has been sent, and those that it has shown to have read. */
  sent: number;
  read: number;
  /** The number that the far end must echo, which it cannot guess, and what had been sent before that. */
  ping?: { readonly nonce: number; readonly sent: number } | undefined;
}

const VERSIONS_PER_EPOCH = 2 ** 40;
const REDIAL_MS = 1000;
/** A link that comes before its routes waits this long for them. */
const UNNEEDED_MS = 10_000;
const PING_BYTES = 65_536;
/** The most replays that one edge may ask for in a second. */
const MAX_REPLAYS = 16;

/** Carries a group's messages and states along its tree, over links that the game opens. It has no socket, timer or clock. */
export class Router extends EventEmitter<RouterEvents> {
  readonly id: string;
  readonly #host: Host;
  readonly #groups = new Map<string, Membership>();
  readonly #peers = new Map<string, Peer>();
  /** The epochs of the managers that have sent routes, in the order of their first routes. */
  readonly #epochs = new Set<number>();
  /** Routes up to this version say nothing new of a group that is not known here. */
  #settledVersion = -1;
  #lastTickMs: number | undefined;
  #sweepAt = 0;
  /** Calls of the game's own functions. They wait until the router's state is whole, and are made in order. */
  #calls: (() => void)[] = [];
  #isCalling = false;

  constructor(options: RouterOptions) {
    super();
    const { id, historyMs = 4000, thinning, ...unknown } = options ?? {};
    for (const name in unknown) check(false, 'id, historyMs or thinning', name);
    check(historyMs >= 0 && historyMs <= 15_000, 'historyMs from 0 to 15000', historyMs);
    check(!thinning || thinning.takePacer, 'a Thinning', thinning);
    this.id = nameOf(id);
    this.#host = {
      id: this.id,
      historyMs,
      streams: new Map(),
      now: 0,
      moment: { at: 0 },
      held: [],
      send: (peer, record) => this.#send(peer, record),
      tell: (news, source) =>
        this.#calls.push(() =>
          news instanceof Uint8Array
            ? this.emit('message', news.slice(), source)
            : this.emit(news, source),
        ),
      pacer: thinning?.takePacer(),
    };
  }

  /** Takes what the manager's `routes` or `routesOf` gave for this node: in any order, and any number of times. */
  apply(routes: Routes): void {
    check(
      routes?.node === this.id && routes.version >= 0 && Array.isArray(routes.groups),
      'routes for this node',
      routes?.node,
    );
    const { epoch } = routes;
    const version =
      routes.version + VERSIONS_PER_EPOCH * [...this.#epochs.add(epoch)].indexOf(epoch);
    for (const route of routes.groups) {
      const { group } = route;
      if (!this.#groups.has(group) && version > this.#settledVersion)
        this.#groups.set(group, new Membership(this.#host, group));
      const membership = this.#groups.get(group);
      if (membership) this.#follow(membership, version, route);
    }
    if (routes.isComplete) {
      for (const membership of this.#groups.values()) this.#follow(membership, version);
      this.#settledVersion = Math.max(this.#settledVersion, version);
    }
    this.#dial();
    this.#makeCalls();
  }

  /** Takes a reliable, ordered connection to a peer that the game has authenticated. It replaces any earlier one. */
  link(other: NodeId, endpoint: Endpoint): RouterLink {
    const id = nameOf(other);
    check(typeof endpoint?.send === 'function', 'a send function', endpoint?.send);
    const peer = this.#peerOf(id);
    const link: Link = { endpoint, sent: 0, read: 0 };
    this.#close(id, peer.link, 'replaced');
    peer.link = link;
    for (const membership of peer.groups.keys()) membership.open(id);
    this.#makeCalls();
    return {
      receive: (message) => {
        try {
          if (peer.link === link) this.#receive(id, link, new Reader(message, 'record'));
        } catch {
          this.#close(id, link, 'invalid');
        }
        this.#makeCalls();
      },
      close: () => {
        this.#close(id, link);
        this.#makeCalls();
      },
    };
  }

  /** Sends a message to the other members. Returns false, and sends nothing, if this node has no part in the group. */
  publish(group: NodeId, bytes: Uint8Array): boolean {
    const payload = copyOf(bytes);
    const membership = this.#partIn(group);
    membership?.publish(payload);
    this.#makeCalls();
    return membership !== undefined;
  }

  /** Publishes a state, of which only the latest of each key counts. It returns what `publish` does. */
  publishState(group: NodeId, key: NodeId, bytes: Uint8Array): boolean {
    return this.#setState(group, key, copyOf(bytes));
  }

  removeState(group: NodeId, key: NodeId): boolean {
    return this.#setState(group, key);
  }

  /** To be called 20 times a second or so, with any clock in ms. */
  tick(nowMs: number): void {
    check(Number.isFinite(nowMs), 'a time in ms', nowMs);
    const host = this.#host;
    host.moment.at = host.now += Math.max(0, nowMs - (this.#lastTickMs ?? nowMs));
    this.#lastTickMs = nowMs;
    callAll(host.held.splice(0));
    const { now } = host;
    host.moment = { at: now };
    host.pacer?.tick(now);
    if (now >= this.#sweepAt) this.#sweep(now);
    for (const [id, peer] of this.#peers) {
      if (peer.groups.size > 0 || now < peer.hangUpAt) continue;
      if (peer.link) this.#calls.push(() => this.emit('hangUp', id));
      else this.#peers.delete(id);
      peer.hangUpAt = now + UNNEEDED_MS;
    }
    this.#dial();
    this.#makeCalls();
  }

  #sweep(now: number): void {
    this.#sweepAt = now + 1000;
    for (const [group, membership] of this.#groups) {
      // Its own stream must end before the others forget it, or they would take its return for a loss.
      const isFinal = now - membership.leftAt >= SILENT_MS;
      membership.sweep(isFinal);
      if (!isFinal) continue;
      this.#groups.delete(group);
      this.#settledVersion = Math.max(this.#settledVersion, membership.version);
    }
  }

  /** Without a route, the node has no part in the group. */
  #follow(membership: Membership, version: number, route?: GroupRoute): void {
    if (version <= membership.version) return;
    const { now, pacer } = this.#host;
    const { dials = [], accepts = [], isMember, isRoot } = route ?? {};
    const named = new Set([...dials, ...accepts]);
    const hasPart = isMember || isRoot || named.size > 0;
    if (!hasPart) pacer?.onLeave(membership);
    for (const id of membership.named) {
      if (named.has(id)) continue;
      const peer = this.#peerOf(id);
      const edge = membership.edges.get(id);
      peer.groups.delete(membership);
      peer.hangUpAt = now + GRACE_MS;
      if (edge) edge.droppedAt = now;
    }
    for (const id of named) {
      const peer = this.#peerOf(id);
      if (peer.link && !peer.groups.has(membership)) membership.open(id);
      peer.groups.set(membership, false);
    }
    for (const id of dials) this.#peerOf(id).groups.set(membership, true);

    membership.named = named;
    membership.version = version;
    membership.follow(route, hasPart);
    pacer?.onEdges(membership, this.#host);
  }

  #dial(): void {
    const { now } = this.#host;
    for (const [id, peer] of this.#peers) {
      if (peer.link || now < peer.dialAt || ![...peer.groups.values()].includes(true)) continue;
      peer.dialAt = now + REDIAL_MS;
      this.#calls.push(() => this.emit('dial', id));
    }
  }

  /** Throws for a record that no router would send. One that is only out of date is passed over. */
  #receive(peer: string, link: Link, reader: Reader): void {
    const host = this.#host;
    const next = (): number => reader.varint();
    const head = next();
    const kind = head % KINDS;
    const number = Math.floor(head / KINDS);
    const name = (): string => nameOf(reader.text());
    const payload = (): Uint8Array => copyOf(reader.bytes.subarray(reader.offset));
    check(kind <= PONG && reader.bytes.length <= MAX_RECORD_BYTES);
    if (kind === PING || kind === PONG) {
      reader.end();
      if (kind === PING) this.#send(peer, encode(PONG, number));
      else if (link.ping?.nonce === number) {
        link.read = link.ping.sent;
        link.ping = undefined;
      }
      return;
    }
    const stream = host.streams.get(number);
    const membership = kind <= STATE ? stream?.owner : this.#groups.get(reader.text());
    const edge = membership?.edges.get(peer);
    check(kind !== HELLO || number === PROTOCOL_VERSION);
    if (!membership || !edge || host.now - edge.droppedAt > GRACE_MS) return;
    if (kind === HELLO) {
      const token = next();
      const echo = next();
      const marks = new Map<number, number>();
      while (!reader.isAtEnd) marks.set(next(), next());
      check(marks.size <= MAX_STREAMS + 1 && edge.replays < MAX_REPLAYS);
      membership.onHello(edge, token, echo, marks);
    } else if (!edge.isConfirmed) return;
    else if (kind === TIER) edge.tier = number;
    else if (kind === MARK)
      membership.onMark(edge, number, name(), [next(), next(), next(), next()]);
    else if (stream && kind === MESSAGE) membership.accept(stream, next(), next(), payload(), edge);
    else if (stream) {
      const version = next();
      const age = next();
      const flags = next();
      membership.acceptState(
        {
          stream,
          key: name(),
          version,
          tier: (flags >> 1) & FARTHEST,
          payload: flags & 1 ? undefined : payload(),
          moment: host.moment,
          age,
        },
        edge,
      );
    }
    if (kind > MARK) host.pacer?.onEdges(membership, host);
  }

  #setState(group: NodeId, keyId: NodeId, payload?: Uint8Array): boolean {
    const key = nameOf(keyId);
    const membership = this.#partIn(group);
    if (!membership) return false;
    check(membership.hasRoomFor(key, payload), 'a group with room', group, 'TOO_LARGE');
    if (this.#host.pacer) this.#host.pacer.publish(membership, key, payload);
    else membership.publishState(key, payload, FARTHEST, 1);
    this.#makeCalls();
    return true;
  }

  #partIn(group: NodeId): Membership | undefined {
    const membership = this.#groups.get(nameOf(group));
    return membership?.leftAt === Infinity ? membership : undefined;
  }

  #peerOf(id: string): Peer {
    const peer = this.#peers.get(id) ?? {
      groups: new Map(),
      dialAt: 0,
      hangUpAt: this.#host.now + UNNEEDED_MS,
    };
    this.#peers.set(id, peer);
    return peer;
  }

  #send(id: string, record: Uint8Array): void {
    const peer = this.#peers.get(id);
    const link = peer?.link;
    if (!link) return;
    link.sent += record.length;
    if (link.sent - link.read > BACKLOG_BYTES * (peer.groups.size + 1)) {
      this.#close(id, link, 'overflow');
      return;
    }
    this.#host.pacer?.onSent(record.length);
    this.#calls.push(() => {
      try {
        if (peer.link === link) link.endpoint.send(record);
      } catch {
        this.#close(id, link, 'failed');
      }
    });
    if (link.ping || link.sent - link.read < PING_BYTES) return;
    link.ping = { nonce: drawEpoch(), sent: link.sent };
    this.#send(id, encode(PING, link.ping.nonce));
  }

  /** Forgets a link, unless another has replaced it. With a reason, the game is told to close it. */
  #close(id: string, link: Link | undefined, reason?: CloseReason): void {
    const peer = this.#peers.get(id);
    if (!link || peer?.link !== link) return;
    peer.link = undefined;
    for (const membership of this.#groups.values())
      if (membership.edges.delete(id)) this.#host.pacer?.onEdges(membership, this.#host);
    if (reason) this.#calls.push(() => link.endpoint.onClose?.(reason));
    if (reason && reason !== 'replaced') this.#calls.push(() => this.emit('hangUp', id));
  }

  #makeCalls(): void {
    if (this.#isCalling) return;
    this.#isCalling = true;
    try {
      callAll(this.#calls);
    } finally {
      this.#calls = [];
      this.#isCalling = false;
    }
  }
}

function check(
  isRight: unknown,
  expected?: string,
  value?: unknown,
  code: ErrorCode = 'INVALID_OPTION',
): void {
  if (!isRight) throw new ArborcastError(code, `Expected ${expected}, not ${show(value)}.`);
}

/** Like `toId`, which would bring all the rules for options into a client. */
function nameOf(id: unknown): string {
  const name = typeof id === 'number' ? String(id) : id;
  check(
    typeof name === 'string' && name.length <= MAX_NAME_LENGTH && !/\p{Cs}/u.test(name),
    'a name of up to 256 characters',
    id,
  );
  return name as string;
}

function copyOf(bytes: Uint8Array): Uint8Array {
  check(bytes instanceof Uint8Array, 'a Uint8Array', bytes);
  check(bytes.length <= MAX_PAYLOAD_BYTES, 'up to 65535 bytes', bytes.length, 'TOO_LARGE');
  return new Uint8Array(bytes);
}
