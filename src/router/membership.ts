import { drawEpoch } from '../replication/epoch.js';
import type { GroupRoute } from '../routes.js';
import {
  encode,
  FARTHEST,
  HELLO,
  MARK,
  MAX_HISTORY_BYTES,
  MAX_KEYS,
  MAX_STATE_BYTES,
  MAX_STREAMS,
  MESSAGE,
  PROTOCOL_VERSION,
  STATE,
} from './records.js';

/** A sender that has published no message for this long sends a mark, to show that it is still there. */
const HEARTBEAT_MS = 5000;
/** A stream that has not been heard of for this long is forgotten, with its states. */
const FORGET_MS = 30_000;
/** One that is nearly that old is not learnt anew, or neighbours would remind each other of it for ever. */
const STALE_MS = 20_000;
/** From this age on, some nodes may not know of a stream. Its states then give way to those of any other. */
export const SILENT_MS = 15_000;
/** What a former neighbour had sent is still taken for this long. */
export const GRACE_MS = 1000;
/** Two states of one key count as simultaneous if they were published within this time. */
const SIMULTANEOUS_MS = 250;
/** What a history entry counts for beside its payload. */
const ENTRY_BYTES = 64;
/** A forged version must not lead to one that no neighbour can read. */
const MAX_VERSION = 2 ** 48;

/** The time of the tick that follows something. Until that tick, it is the time of the last. */
export interface Moment {
  at: number;
}

/** Something that had this `age` when it came to this node. An age is thus never too high. */
interface Aged {
  readonly moment: Moment;
  readonly age: number;
}

/** The messages of one sender in one group, numbered from 1. A sender that restarts begins another. */
export interface Stream {
  readonly id: number;
  readonly sender: string;
  readonly owner: Membership;
  /** The highest number that this node has accepted, and the highest that has left its history. */
  mark: Entry;
  gone: Entry;
  heardAt: number;
}

/** A message; or without a payload, word that all up to this number are gone. */
interface Entry extends Aged {
  readonly id: number;
  readonly number: number;
  payload?: Uint8Array | undefined;
  /** The next in the history, while it is in that. */
  next?: Entry | undefined;
}

/** The latest state of a key. Without a payload it has been removed. */
export interface State extends Aged {
  readonly stream: Stream;
  readonly key: string;
  readonly version: number;
  /** The farthest tier that is due to get it. */
  readonly tier: number;
  readonly payload: Uint8Array | undefined;
}

/** This node's end of one edge of the tree, on one link. */
export interface Edge {
  readonly peer: string;
  /** Drawn by each end. Records are taken only once the peer has echoed ours, since it replays from our marks then. */
  readonly token: number;
  peerToken: number;
  isConfirmed: boolean;
  /** The peer's marks when it said hello. Nothing is sent before that. */
  marks?: Map<number, number>;
  /** The nearest tier of a member behind the peer, if it has told of one. */
  tier?: number;
  /** When the routes stopped naming the peer. */
  droppedAt: number;
  /** The replays that it has asked for since the last sweep. */
  replays: number;
}

/** What a `Thinning` does for a router. */
export interface Pacer {
  /** Takes over a new state, or without a payload a removal, and has the membership publish it when it is due. */
  publish(membership: Membership, key: string, payload: Uint8Array | undefined): void;
  tick(nowMs: number): void;
  /** Before the node gives up its part in a group. */
  onLeave(membership: Membership): void;
  /** After the group's route, its edges or their tiers have changed. */
  onEdges(membership: Membership, host: Host): void;
  /** Before a state of so many bytes goes on to the edges that are due. */
  onState(
    membership: Membership,
    state: State,
    known: State | undefined,
    bytes: number,
    from?: Edge,
  ): void;
  onSent(bytes: number): void;
}

/** What a membership needs of its router. */
export interface Host {
  readonly id: string;
  readonly historyMs: number;
  readonly streams: Map<number, Stream>;
  /** The time of the last tick, how long that was after the one before, and the moment of all that happens until the next. */
  now: number;
  step: number;
  moment: Moment;
  send(peer: string, record: Uint8Array): void;
  tell(event: 'message' | 'lost' | 'removed', source: Source, payload?: Uint8Array): void;
  readonly pacer: Pacer | undefined;
}

/** Where a message or a state comes from. */
export interface Source {
  readonly group: string;
  readonly sender: string;
  /** Undefined for a message. */
  readonly key?: string;
}

/**
 * One node's part in one group. It holds to three rules:
 *
 * 1. A message is accepted only above its stream's mark, so a cycle of old and new edges does no harm.
 * 2. An edge carries nothing until the peer's marks have come. It then replays the history above them, and goes live. So each
 *    edge carries each stream in order and without a gap, and nothing needs sorting.
 * 3. A number is only ever skipped by a mark record, which says how old the last skipped message is. That tells a
 *    member whether it has lost anything.
 */
export class Membership {
  readonly group: string;
  route: GroupRoute | undefined;
  version = -1;
  /** When the node became a member; infinite while it is none. */
  joinedAt = Infinity;
  /** When it ceased to have any part in the group; infinite while it has one. */
  leftAt = Infinity;
  readonly edges = new Map<string, Edge>();
  readonly states = new Map<string, State>();
  #stateBytes = 0;
  readonly #streams = new Set<Stream>();
  #own: Stream | undefined;
  /** The ends of the history. */
  #oldest: Entry | undefined;
  #newest: Entry | undefined;
  #historyBytes = 0;
  readonly #host: Host;

  constructor(host: Host, group: string) {
    this.#host = host;
    this.group = group;
  }

  /** Begins an edge, for a peer that the routes name and that has a link. */
  open(peer: string): void {
    const edge = {
      peer,
      token: drawEpoch(),
      peerToken: 0,
      isConfirmed: false,
      droppedAt: Infinity,
      replays: 0,
    };
    this.edges.set(peer, edge);
    this.#sayHello(edge);
  }

  /** `marks` has each stream's id and then its mark. */
  onHello(edge: Edge, token: number, echo: number, marks: Map<number, number>): void {
    edge.isConfirmed ||= echo === edge.token;
    if (token === edge.peerToken || edge.droppedAt < Infinity) return;
    edge.peerToken = token;
    edge.marks = marks;
    edge.tier = 0;
    edge.replays++;
    const send = (record: Uint8Array): void => this.#host.send(edge.peer, record);
    this.#sayHello(edge);
    for (const stream of this.#streams) send(this.#recordOf(stream, stream.gone));
    for (let entry = this.#oldest; entry; entry = entry.next) {
      const stream = this.#host.streams.get(entry.id);
      if (stream && entry.number > (marks.get(entry.id) ?? 0)) send(this.#recordOf(stream, entry));
    }
    for (const state of this.states.values()) send(this.#recordOfState(state));
  }

  /** Word of a stream: that it exists, that its sender was there `idle` ms ago, and that all up to `number` are gone. */
  onMark(from: Edge, id: number, sender: string, number: number, age: number, idle: number): void {
    const { now, streams } = this.#host;
    if (!streams.has(id) && idle > STALE_MS) return;
    if (!streams.has(id) && this.#streams.size >= MAX_STREAMS) {
      this.#tell('lost', sender);
      return;
    }
    const stream = streams.get(id) ?? this.#addStream(id, sender, now - idle - HEARTBEAT_MS);
    if (stream.owner !== this || stream === this.#own) return;
    const isNews = now - idle > stream.heardAt + HEARTBEAT_MS / 2;
    this.accept(stream, number, age, undefined, from);
    if (isNews) this.#hear(stream, now - idle, from);
  }

  publish(payload: Uint8Array): void {
    const stream = this.#ownStream();
    this.accept(stream, stream.mark.number + 1, 0, payload);
  }

  /** Takes a message, or without a payload a skip, if it is above the stream's mark. */
  accept(stream: Stream, number: number, age: number, payload?: Uint8Array, from?: Edge): void {
    const { now, step, moment } = this.#host;
    if (number <= stream.mark.number || (from && stream === this.#own)) return;
    if (payload && number > stream.mark.number + 1)
      this.accept(stream, number - 1, age, undefined, from);
    const entry = { id: stream.id, number, moment, age, payload };
    stream.mark = entry;
    if (payload) stream.heardAt = Math.max(stream.heardAt, now - age);
    if (this.#oldest && this.#newest) this.#newest.next = entry;
    else this.#oldest = entry;
    this.#newest = entry;
    this.#historyBytes += ENTRY_BYTES + (payload?.length ?? 0);
    this.#flood(
      this.#recordOf(stream, entry),
      from,
      (edge) => !payload || number > (edge.marks?.get(stream.id) ?? 0),
    );
    if (now + step - age >= this.joinedAt)
      this.#tell(payload ? 'message' : 'lost', stream.sender, payload);
    this.trimHistory();
  }

  hasRoomFor(key: string, payload: Uint8Array | undefined): boolean {
    const known = this.states.get(key);
    const bytes = this.#stateBytes + (payload?.length ?? 0) - (known?.payload?.length ?? 0);
    return bytes <= MAX_STATE_BYTES && (known !== undefined || this.states.size < MAX_KEYS);
  }

  /** Publishes a state for the tiers up to one. It stands for `count` new states; with 0, it is the last one again. */
  publishState(key: string, payload: Uint8Array | undefined, tier: number, count: number): void {
    const known = this.states.get(key);
    const stream = this.#ownStream();
    const version = Math.min(MAX_VERSION, (known?.version ?? 0) + count);
    if (count > 0 || known?.stream === stream)
      this.acceptState({ stream, key, version, tier, payload, moment: this.#host.moment, age: 0 });
  }

  /** Takes a state if it is later than its key's, or the same for a farther tier. One from a neighbour goes on in the record that it came in. */
  acceptState(state: State, from?: Edge, record = this.#recordOfState(state)): void {
    const { key, stream, version, payload } = state;
    const known = this.states.get(key);
    const order = known
      ? +this.#isSilent(known.stream) - +this.#isSilent(stream) ||
        version - known.version ||
        stream.id - known.stream.id
      : 1;
    if (known && (order < 0 || (order === 0 && state.tier <= known.tier))) return;
    // A node may publish before it has heard of a key's earlier states, as after a restart. Its own must then win.
    const isOvertaken =
      from &&
      known &&
      known.stream === this.#own &&
      (stream.sender === this.#host.id || state.age > this.#ageOf(known) + SIMULTANEOUS_MS);
    if (isOvertaken && version < MAX_VERSION) {
      this.acceptState({ ...known, version: version + 1, tier: FARTHEST });
      return;
    }
    if (!this.hasRoomFor(key, payload)) {
      this.#tell('lost', stream.sender, undefined, key);
      return;
    }
    this.#stateBytes += (payload?.length ?? 0) - (known?.payload?.length ?? 0);
    this.states.set(key, state);
    this.#host.pacer?.onState(this, state, known, record.length, from);
    this.#flood(record, from, ({ tier = 0 }) => tier <= state.tier);
    if (from && order > 0 && (payload || known?.payload)) this.tellState(state);
  }

  tellState({ stream, key, payload }: State): void {
    if (stream !== this.#own)
      this.#tell(payload ? 'message' : 'removed', stream.sender, payload, key);
  }

  /** It is announced first if it is new, or has been quiet. */
  #ownStream(): Stream {
    const { id, now } = this.#host;
    this.#own ??= this.#addStream(
      drawEpoch() * 2 ** 18 + (drawEpoch() % 2 ** 18),
      id,
      now - HEARTBEAT_MS,
    );
    if (now - this.#own.heardAt >= HEARTBEAT_MS) this.#hear(this.#own, now);
    return this.#own;
  }

  trimHistory(): void {
    const { now, historyMs, streams } = this.#host;
    for (let entry = this.#oldest; entry; entry = this.#oldest) {
      if (this.#historyBytes <= MAX_HISTORY_BYTES && now - entry.moment.at <= historyMs) break;
      const stream = streams.get(entry.id);
      if (stream) stream.gone = entry;
      this.#oldest = entry.next;
      this.#historyBytes -= ENTRY_BYTES + (entry.payload?.length ?? 0);
      entry.payload = entry.next = undefined;
    }
  }

  /** About once a second: shows that this sender is still there, and forgets what is old; with `isFinal`, all. */
  sweep(isFinal: boolean): void {
    const { now, streams } = this.#host;
    const own = this.#own;
    if (own && this.leftAt === Infinity) this.#ownStream();
    for (const stream of this.#streams) {
      if (!isFinal && now - stream.heardAt < FORGET_MS) continue;
      this.#streams.delete(stream);
      streams.delete(stream.id);
      if (stream === own) this.#own = undefined;
    }
    for (const state of this.states.values()) {
      const { stream, key, payload } = state;
      if (this.#streams.has(stream) && (payload || now - state.moment.at < FORGET_MS)) continue;
      this.states.delete(key);
      this.#stateBytes -= payload?.length ?? 0;
      if (payload) this.#tell('removed', stream.sender, undefined, key);
    }
    for (const edge of this.edges.values()) edge.replays = 0;
  }

  #addStream(id: number, sender: string, heardAt: number): Stream {
    const start = { id, number: 0, moment: this.#host.moment, age: 0 };
    const stream = { id, sender, owner: this, mark: start, gone: start, heardAt };
    this.#streams.add(stream);
    this.#host.streams.set(id, stream);
    return stream;
  }

  /** Passes on that a sender was there at some time. After a long silence, neighbours may have passed over its states. */
  #hear(stream: Stream, at: number, from?: Edge): void {
    const wasSilent = this.#isSilent(stream);
    stream.heardAt = at;
    this.#flood(this.#recordOf(stream, stream.mark, true), from);
    for (const state of wasSilent ? this.states.values() : [])
      if (state.stream === stream) this.#flood(this.#recordOfState(state), from);
  }

  #isSilent({ heardAt }: Stream): boolean {
    return this.#host.now - heardAt > SILENT_MS;
  }

  #sayHello({ peer, token, peerToken }: Edge): void {
    const marks = [...this.#streams].flatMap(({ id, mark }) => [id, mark.number]);
    this.#host.send(
      peer,
      encode(HELLO, PROTOCOL_VERSION, [this.group, token, peerToken, ...marks]),
    );
  }

  #flood(record: Uint8Array, from?: Edge, isFor?: (edge: Edge) => boolean): void {
    for (const edge of this.edges.values())
      if (edge !== from && edge.marks && edge.droppedAt === Infinity && (isFor?.(edge) ?? true))
        this.#host.send(edge.peer, record);
  }

  #tell(
    event: 'message' | 'lost' | 'removed',
    sender: string,
    payload?: Uint8Array,
    key?: string,
  ): void {
    const { group } = this;
    if (this.joinedAt < Infinity && (key !== undefined || sender !== this.#host.id))
      this.#host.tell(
        event,
        key === undefined ? { group, sender } : { group, sender, key },
        payload,
      );
  }

  #recordOf({ id, sender, heardAt }: Stream, entry: Entry, isMark = !entry.payload): Uint8Array {
    const fields = [entry.number, this.#ageOf(entry)];
    return isMark
      ? encode(MARK, id, [this.group, sender, ...fields, Math.round(this.#host.now - heardAt)])
      : encode(MESSAGE, id, fields, entry.payload);
  }

  #recordOfState(state: State): Uint8Array {
    const { stream, version, tier, key, payload } = state;
    return encode(
      STATE,
      stream.id,
      [version, this.#ageOf(state), 2 * tier + (payload ? 0 : 1), key],
      payload,
    );
  }

  #ageOf({ moment, age }: Aged): number {
    return Math.min(2 ** 40, Math.round(this.#host.now - moment.at + age));
  }
}
