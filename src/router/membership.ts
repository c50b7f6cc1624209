import { drawEpoch } from '../epoch.js';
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
import type { Aged, Edge, Entry, Moment, News, Source } from './types.js';

/** A sender sends a mark this often as its heartbeat, to show that it is still there. */
const HEARTBEAT_MS = 5000;
/** A stream that has not been heard of for this long is forgotten, with its states. */
const FORGET_MS = 30_000;
/** One that is nearly that old is not learnt anew, or neighbours would remind each other of it for ever. */
const STALE_MS = 28_000;
/** From this age on, some nodes may not know of a stream or its versions. Its states are then ranked by their age. */
export const SILENT_MS = 15_000;
/** What a former neighbour had sent is still taken for this long. */
export const GRACE_MS = 1000;
/** Two states of one key count as simultaneous if they were published within this time. */
const SIMULTANEOUS_MS = 250;
/** What a history entry counts for beside its payload. */
const ENTRY_BYTES = 64;
/** A forged version or age must not lead to one that no neighbour can read. */
const MAX_FIELD = 2 ** 48;
/** How often one state is sent again above an older one's version, so that forged ones cannot have it sent without end. */
const MAX_RAISES = 8;

/** The messages of one sender in one group, numbered from 1. A sender that restarts begins another. */
export interface Stream {
  readonly id: number;
  readonly sender: string;
  readonly owner: Membership;
  /** The highest number that this node has accepted, and the highest that has left its history. */
  mark: Entry;
  gone: Entry;
  /** The last sign that its sender was there, and the number of its last heartbeat. */
  heard: Aged;
  beat: number;
  /** The moment in which its messages wait for the next tick. */
  heldIn?: Moment;
}

/** The latest state of a key. Without a payload it has been removed. */
export interface State extends Aged {
  readonly stream: Stream;
  readonly key: string;
  readonly version: number;
  /** The farthest tier that is due to get it. */
  readonly tier: number;
  readonly payload: Uint8Array | undefined;
  /** How often this node has raised its version. */
  readonly raises?: number;
}

/** What a `Thinning` does for a router. */
export interface Pacer {
  /** Takes over a new state, or without a payload a removal, and has the membership publish it when it is due. */
  publish(membership: Membership, key: string, payload: Uint8Array | undefined): void;
  tick(nowMs: number): void;
  /** Called before the node gives up its part in a group. */
  onLeave(membership: Membership): void;
  /** Called after the group's route, its edges or their tiers have changed. */
  onEdges(membership: Membership, host: Host): void;
  /** Called before a state goes on to the edges that are due. */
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
  /** The time of the last tick, the moment of all that happens until the next, and what waits for that. */
  now: number;
  moment: Moment;
  readonly held: (() => void)[];
  send(peer: string, record: Uint8Array): void;
  tell(news: News, source: Source): void;
  readonly pacer: Pacer | undefined;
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
  /** The neighbours that the route names. */
  named = new Set<string>();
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

  /** Joins, leaves or stays. A new member is told the states, and one that leaves that they are gone. */
  follow(route: GroupRoute | undefined, hasPart: boolean | undefined): void {
    const { now } = this.#host;
    const wasMember = this.joinedAt < Infinity;
    const isMember = !!route?.isMember;
    // What it knew before it was away is out of date. Its neighbours replay what holds now.
    if (hasPart && this.leftAt < Infinity)
      for (const state of this.states.values()) if (state.stream !== this.#own) this.#forget(state);
    this.route = route;
    // Only members are told anything, so one that leaves counts as a member until it has been told.
    this.joinedAt = Math.min(this.joinedAt, now);
    if (isMember !== wasMember)
      for (const state of this.states.values())
        if (state.payload) this.#tellState(state, isMember ? state.payload : undefined);
    if (!isMember) this.joinedAt = Infinity;
    this.leftAt = hasPart ? Infinity : Math.min(this.leftAt, now);
  }

  /** Begins an edge, for a peer that the routes name and that has a link. */
  open(peer: string): void {
    const edge = {
      peer,
      token: drawEpoch(),
      peerToken: 0,
      droppedAt: Infinity,
      replays: 0,
    };
    this.edges.set(peer, edge);
    this.#sayHello(edge);
  }

  /** `marks` has the peer's mark for each stream's id. */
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

  /**
   * Word of a stream: that it exists, that its sender was there `idle` ms ago, and that all up to `number` are gone.
   * `beat` counts the sender's heartbeats from 1, and is 0 in any other mark.
   */
  onMark(from: Edge, id: number, sender: string, [number, age, idle, beat]: number[]): void {
    const { streams } = this.#host;
    let stream = streams.get(id);
    const isNews =
      !stream || beat > stream.beat || idle + HEARTBEAT_MS / 2 < this.#ageOf(stream.heard);
    if (!stream) {
      if (idle > STALE_MS) return;
      if (this.#streams.size >= MAX_STREAMS) this.#tell('lost', sender);
      else if (beat < 2) stream = this.#addStream(id, sender, idle);
      else {
        // A later heartbeat of an unknown stream: this node has forgotten it, as when a link has stalled.
        // A hello with a new token makes the peer replay the stream and its states.
        from.token = drawEpoch();
        from.isConfirmed = false;
        from.replays++;
        this.#sayHello(from);
      }
    }
    if (stream?.owner !== this || stream === this.#own) return;
    this.accept(stream, number, age, undefined, from);
    if (isNews) this.#hear(stream, idle, beat, from);
  }

  publish(payload: Uint8Array): void {
    const stream = this.#ownStream();
    this.accept(stream, stream.mark.number + 1, 0, payload);
  }

  /** Takes a message, or without a payload a skip, if it is above the stream's mark. */
  accept(stream: Stream, number: number, age: number, payload?: Uint8Array, from?: Edge): void {
    const host = this.#host;
    const { moment } = host;
    if (number <= stream.mark.number || (from && stream === this.#own)) return;
    if (payload && number > stream.mark.number + 1)
      this.accept(stream, number - 1, age, undefined, from);
    const entry = { id: stream.id, number, moment, age, payload };
    stream.mark = entry;
    if (payload && from && age < this.#ageOf(stream.heard)) stream.heard = entry;
    if (this.#oldest && this.#newest) this.#newest.next = entry;
    else this.#oldest = entry;
    this.#newest = entry;
    this.#historyBytes += ENTRY_BYTES + (payload?.length ?? 0);
    this.#flood(
      this.#recordOf(stream, entry),
      from,
      (edge) => !payload || number > (edge.marks?.get(stream.id) ?? 0),
    );
    const isSinceJoining = (): boolean => host.now - age >= this.joinedAt;
    const tell = (): unknown => isSinceJoining() && this.#tell(payload ?? 'lost', stream.sender);
    // One that looks older than the membership may not be: only the next tick tells how late it is.
    if (from && this.joinedAt < Infinity && !isSinceJoining()) stream.heldIn = moment;
    if (stream.heldIn === moment) host.held.push(tell);
    else tell();
    this.#trimHistory();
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
    const version = Math.min(MAX_FIELD, (known?.version ?? 0) + count);
    if (count > 0 || known?.stream === stream)
      this.acceptState({ stream, key, version, tier, payload, moment: this.#host.moment, age: 0 });
  }

  /** Takes a state if it is later than its key's, or the same for a farther tier. */
  acceptState(state: State, from?: Edge): void {
    const { key, stream, version, payload } = state;
    const known = this.states.get(key);
    const youngerBy = known ? this.#ageOf(known) - state.age : 0;
    const isByAge =
      known &&
      known.stream !== stream &&
      Math.abs(youngerBy) > SIMULTANEOUS_MS &&
      Math.max(this.#ageOf(known.stream.heard), this.#ageOf(stream.heard)) > SILENT_MS;
    const byVersion = known ? version - known.version || stream.id - known.stream.id : 1;
    const order = isByAge ? youngerBy : byVersion;
    if (known && (order < 0 || (order === 0 && state.tier <= known.tier))) return;
    // A node may publish before it has heard of a key's earlier states, as after a restart. Its own must then win.
    const isOvertaken =
      from &&
      known &&
      known.stream === this.#own &&
      (stream.sender === this.#host.id || youngerBy < -SIMULTANEOUS_MS);
    const raises = (known?.raises ?? 0) + 1;
    if (isOvertaken && version < MAX_FIELD && raises <= MAX_RAISES) {
      this.acceptState({ ...known, version: version + 1, tier: FARTHEST, raises });
      return;
    }
    if (!this.hasRoomFor(key, payload)) {
      this.#tell('lost', stream.sender, key);
      return;
    }
    this.#stateBytes += (payload?.length ?? 0) - (known?.payload?.length ?? 0);
    this.states.set(key, state);
    const record = this.#recordOfState(state);
    this.#host.pacer?.onState(this, state, known, record.length, from);
    this.#flood(record, from, ({ tier = 0 }) => tier <= state.tier);
    if (from && order > 0 && (payload || known?.payload)) this.#tellState(state, payload);
  }

  #forget(state: State): void {
    this.states.delete(state.key);
    this.#stateBytes -= state.payload?.length ?? 0;
    if (state.payload) this.#tellState(state);
  }

  #tellState({ stream, key }: State, payload?: Uint8Array): void {
    if (stream !== this.#own) this.#tell(payload ?? 'removed', stream.sender, key);
  }

  /** It sends a heartbeat first, if one is due. */
  #ownStream(): Stream {
    this.#own ??= this.#addStream(
      drawEpoch() * 2 ** 18 + (drawEpoch() % 2 ** 18),
      this.#host.id,
      HEARTBEAT_MS,
    );
    const own = this.#own;
    if (this.#ageOf(own.heard) >= HEARTBEAT_MS) this.#hear(own, 0, own.beat + 1);
    return own;
  }

  #trimHistory(): void {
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
    this.#trimHistory();
    if (this.#own && this.leftAt === Infinity) this.#ownStream();
    for (const stream of this.#streams) {
      if (!isFinal && this.#ageOf(stream.heard) < FORGET_MS) continue;
      this.#streams.delete(stream);
      streams.delete(stream.id);
    }
    for (const state of this.states.values())
      if (!this.#streams.has(state.stream) || (!state.payload && now - state.moment.at > FORGET_MS))
        this.#forget(state);
    for (const edge of this.edges.values()) {
      edge.replays = 0;
      if (now - edge.droppedAt > GRACE_MS) this.edges.delete(edge.peer);
    }
  }

  #addStream(id: number, sender: string, age: number): Stream {
    const start = { id, number: 0, moment: this.#host.moment, age };
    const stream = { id, sender, owner: this, mark: start, gone: start, heard: start, beat: 0 };
    this.#streams.add(stream);
    this.#host.streams.set(id, stream);
    return stream;
  }

  /** Passes on that a sender was there `age` ms ago. */
  #hear(stream: Stream, age: number, beat: number, from?: Edge): void {
    stream.heard = { moment: this.#host.moment, age };
    stream.beat = Math.max(stream.beat, beat);
    this.#flood(this.#recordOf(stream, stream.mark, true, beat), from);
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

  #tell(news: News, sender: string, key?: string): void {
    if (this.joinedAt < Infinity && (key !== undefined || sender !== this.#host.id))
      this.#host.tell(news, { group: this.group, sender, key });
  }

  #recordOf(
    { id, sender, heard }: Stream,
    entry: Entry,
    isMark = !entry.payload,
    beat = 0,
  ): Uint8Array {
    const fields = [entry.number, this.#ageOf(entry)];
    return isMark
      ? encode(MARK, id, [this.group, sender, ...fields, this.#ageOf(heard), beat])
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
    return Math.min(MAX_FIELD, Math.round(this.#host.now - moment.at + age));
  }
}
