// The messages that travel away from the origin: packets of records with their paths, and each relay's
// manifest. docs/wire-format.md specifies them.
import { MAX_MESSAGE_BYTES, MAX_RELAY_NAME_LENGTH, MAX_RELAYS, MESSAGE_VERSION } from './limits.js';
import { Reader } from './reader.js';
import type { RelayRecord } from './record-types.js';
import { readRecords } from './records.js';
import { Writer } from './writer.js';

/** A packet of this size leaves room in its message for the longest path. */
export const MAX_PACKET_BYTES = MAX_MESSAGE_BYTES / 2;
const MAX_PATH_BYTES = MAX_MESSAGE_BYTES / 8;

/** The kinds of a message's parts. */
const [PACKET, MANIFEST, KEYFRAME, START, REMOVALS, PING, PONG] = [0, 1, 2, 3, 4, 5, 6];

/** What a node does with a packet. A packet carries its whole path, so no relay keeps a tree. */
export interface Path {
  readonly isForNode: boolean;
  readonly next: readonly (readonly [relay: string, Path])[];
}

export const ENDS_HERE: Path = { isForNode: true, next: [] };

export interface Packet {
  /** Its number within the tick. */
  readonly serial: number;
  readonly path: Path;
  readonly bytes: Uint8Array;
  readonly records: readonly RelayRecord[];
}

/** The packets that make up a tick for one relay. */
export interface Manifest {
  /** The time that was given to the tick's `flush`. */
  readonly timeMs: number;
  /** Only for a keyframe, which replaces the ticks before it: the last tick that the origin knows the relay has completed. */
  readonly since: number | undefined;
  /** Serials, as the first and one past the last of each run. */
  readonly runs: readonly (readonly [number, number])[];
}

export interface MessageHeader {
  /** Differs from one start of the origin to the next. */
  readonly epoch: number;
  readonly tick: number;
}

export type Probe = 'ping' | 'pong';

export interface Message extends MessageHeader {
  readonly size: number;
  /** Whether the relay is to forget all that came before. */
  readonly isStart: boolean;
  /** How many viewers the origin has removed so far; 0 if the message does not say. */
  readonly removals: number;
  /** Between two relays, to measure their link. */
  readonly probe: Probe | undefined;
  readonly packets: readonly Packet[];
  readonly manifest: Manifest | undefined;
}

/** Gathers what goes over one link into as few messages as the limit allows. */
export class MessageWriter {
  readonly #header: MessageHeader;
  readonly #messages: Uint8Array[] = [];
  readonly #writer = new Writer();
  /** A relay's name is spelt out once in a message. */
  readonly #names = new Map<string, number>();

  constructor(header: MessageHeader) {
    this.#header = header;
  }

  start(): void {
    this.#open(START, 0);
  }

  probe(probe: Probe): this {
    this.#open(probe === 'ping' ? PING : PONG, 0);
    return this;
  }

  removals(count: number): this {
    this.#open(REMOVALS, 0).varint(count);
    return this;
  }

  packet(serial: number, path: Path, chunks: readonly Uint8Array[]): this {
    const size = chunks.reduce((sum, { length }) => sum + length, 0);
    const writer = this.#open(PACKET, size);
    writer.varint(serial);
    this.#path(path);
    writer.varint(size);
    for (const chunk of chunks) writer.append(chunk);
    return this;
  }

  manifest({ timeMs, since, runs }: Manifest): void {
    const writer = this.#open(since === undefined ? MANIFEST : KEYFRAME, 8 * runs.length);
    if (since !== undefined) writer.varint(since);
    writer.float64(timeMs);
    writer.varint(runs.length);
    runs.forEach(([first, end], i) => {
      writer.varint(first - (runs[i - 1]?.[1] ?? 0));
      writer.varint(end - first);
    });
  }

  finish(): Uint8Array[] {
    const writer = this.#writer;
    if (writer.length > 0) this.#messages.push(writer.finish());
    writer.length = 0;
    this.#names.clear();
    return this.#messages;
  }

  #open(kind: number, size: number): Writer {
    const writer = this.#writer;
    if (writer.length + size + MAX_PATH_BYTES > MAX_MESSAGE_BYTES) this.finish();
    if (writer.length === 0) {
      writer.varint(MESSAGE_VERSION);
      writer.varint(this.#header.epoch);
      writer.varint(this.#header.tick);
    }
    writer.varint(kind);
    return writer;
  }

  #path({ isForNode, next }: Path): void {
    const names = this.#names;
    this.#writer.varint(2 * next.length + Number(isForNode));
    for (const [name, path] of next) {
      this.#writer.varint(names.get(name) ?? names.size);
      if (!names.has(name)) {
        names.set(name, names.size);
        this.#writer.text(name);
      }
      this.#path(path);
    }
  }
}

/** One node's messages of one tick, by the neighbour that they go to. */
export class Outbox {
  readonly #header: MessageHeader;
  readonly #writers = new Map<string, MessageWriter>();

  constructor(header: MessageHeader) {
    this.#header = header;
  }

  to(relay: string): MessageWriter {
    const writer = this.#writers.get(relay) ?? new MessageWriter(this.#header);
    this.#writers.set(relay, writer);
    return writer;
  }

  /** Passes a packet on to the next nodes of its path. */
  forward(serial: number, path: Path, chunks: readonly Uint8Array[]): void {
    for (const [relay, rest] of path.next) this.to(relay).packet(serial, rest, chunks);
  }

  finish(): [relay: string, Uint8Array][] {
    return [...this.#writers].flatMap(([relay, writer]) =>
      writer.finish().map((message): [string, Uint8Array] => [relay, message]),
    );
  }
}

/** A reader of a copy of the data, past its version. */
export function openMessage(data: Uint8Array | ArrayBuffer): Reader {
  const given = new Reader(data, 'message');
  if (given.bytes.length > MAX_MESSAGE_BYTES)
    throw given.error(`it has ${given.bytes.length} bytes, and the limit is ${MAX_MESSAGE_BYTES}`);
  const reader = new Reader(given.bytes.slice(), 'message');
  reader.checkVersion(reader.varint(), MESSAGE_VERSION);
  return reader;
}

/** Reads all of it, so that damage stops at the link on which it came. */
export function readMessage(data: Uint8Array | ArrayBuffer): Message {
  const reader = openMessage(data);
  const epoch = reader.varint();
  const tick = reader.varint();
  const names: string[] = [];
  const packets: Packet[] = [];
  let manifest: Manifest | undefined;
  let isStart = false;
  let removals = 0;
  let probe: Probe | undefined;
  do {
    const kind = reader.varint();
    if (kind === PACKET) packets.push(readPacket(reader, names, tick));
    else if (kind === START) isStart = true;
    else if (kind === REMOVALS) removals = reader.varint();
    else if (kind === PING || kind === PONG) probe = kind === PING ? 'ping' : 'pong';
    else if (kind <= KEYFRAME) manifest = readManifest(reader, kind === KEYFRAME);
    else throw reader.error('it holds a part of an unknown kind');
  } while (!reader.isAtEnd);
  return { epoch, tick, size: reader.bytes.length, isStart, removals, probe, packets, manifest };
}

function readPacket(reader: Reader, names: string[], tick: number): Packet {
  const serial = reader.varint();
  const path = readPath(reader, names, new Set());
  const bytes = reader.sized();
  if (bytes.length > MAX_PACKET_BYTES) throw reader.error('a packet is too long');
  return { serial, path, bytes, records: readRecords(bytes, tick) };
}

function readManifest(reader: Reader, isKeyframe: boolean): Manifest {
  const since = isKeyframe ? reader.varint() : undefined;
  const timeMs = reader.float64();
  let end = 0;
  const runs = reader.list((): [number, number] => {
    const first = end + reader.varint();
    end = first + reader.varint();
    return [first, end];
  });
  return { timeMs, since, runs };
}

function readPath(reader: Reader, names: string[], visited: Set<string>): Path {
  const head = reader.varint();
  const next: [string, Path][] = [];
  while (next.length < Math.floor(head / 2)) {
    const index = reader.varint();
    if (index === names.length) names.push(reader.text());
    const name = names[index];
    if (
      !(name?.length <= MAX_RELAY_NAME_LENGTH) ||
      visited.has(name) ||
      visited.size === MAX_RELAYS
    )
      throw reader.error('a path is no tree of relays');
    next.push([name, readPath(reader, names, visited.add(name))]);
  }
  return { isForNode: head % 2 === 1, next };
}
