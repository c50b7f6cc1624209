// What travels away from the origin: packets of records with their paths, and each relay's manifest.
import { Reader } from '../world/reader.js';
import { Writer } from '../world/writer.js';
import { type RelayRecord, readRecords } from './records.js';

export const RELAY_VERSION = 1;
/** No message is longer, and a longer one is refused. */
export const MAX_MESSAGE_BYTES = 1 << 20;
/** A packet of this size leaves room for the longest path. */
export const MAX_PACKET_BYTES = MAX_MESSAGE_BYTES / 2;
export const MAX_RELAYS = 256;
export const MAX_NAME_LENGTH = 100;
const PATH_ROOM = MAX_MESSAGE_BYTES / 8;

const [PACKET, MANIFEST, KEYFRAME, START] = [0, 1, 2, 3];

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
  /** For a keyframe, which replaces the ticks before it: the tick after which its replay begins. */
  readonly since: number | undefined;
  /** Serials, as the first and one past the last of each run. */
  readonly runs: readonly (readonly [number, number])[];
}

/** The epoch tells one start of the origin from another. */
export interface Stamp {
  readonly epoch: number;
  readonly tick: number;
}

export interface Message extends Stamp {
  readonly size: number;
  /** Whether the relay is to forget all that came before. */
  readonly isStart: boolean;
  readonly packets: readonly Packet[];
  readonly manifest: Manifest | undefined;
}

/** Gathers what goes over one link into as few messages as the limit allows. */
export class MessageWriter {
  readonly #stamp: Stamp;
  readonly #messages: Uint8Array[] = [];
  readonly #writer = new Writer();
  /** A relay's name is spelt out once in a message. */
  readonly #names = new Map<string, number>();

  constructor(stamp: Stamp) {
    this.#stamp = stamp;
  }

  start(): void {
    this.#open(START, 0);
  }

  packet(serial: number, path: Path, chunks: readonly Uint8Array[]): this {
    const size = chunks.reduce((sum, { length }) => sum + length, 0);
    const writer = this.#open(PACKET, size);
    writer.number(serial);
    this.#path(path);
    writer.number(size);
    for (const chunk of chunks) writer.append(chunk);
    return this;
  }

  manifest({ since, runs }: Manifest): void {
    const writer = this.#open(since === undefined ? MANIFEST : KEYFRAME, 8 * runs.length);
    if (since !== undefined) writer.number(since);
    writer.number(runs.length);
    runs.forEach(([first, end], i) => {
      writer.number(first - (runs[i - 1]?.[1] ?? 0));
      writer.number(end - first);
    });
  }

  finish(): Uint8Array[] {
    const writer = this.#writer;
    if (writer.length > 0) this.#messages.push(writer.bytes.slice(0, writer.length));
    writer.length = 0;
    this.#names.clear();
    return this.#messages;
  }

  #open(kind: number, size: number): Writer {
    const writer = this.#writer;
    if (writer.length + size + PATH_ROOM > MAX_MESSAGE_BYTES) this.finish();
    if (writer.length === 0) {
      writer.number(RELAY_VERSION);
      writer.number(this.#stamp.epoch);
      writer.number(this.#stamp.tick);
    }
    writer.number(kind);
    return writer;
  }

  #path({ isForNode, next }: Path): void {
    const names = this.#names;
    this.#writer.number(2 * next.length + Number(isForNode));
    for (const [name, path] of next) {
      this.#writer.number(names.get(name) ?? names.size);
      if (!names.has(name)) {
        names.set(name, names.size);
        this.#writer.text(name);
      }
      this.#path(path);
    }
  }
}

/** One node's messages of one tick, by the neighbour that they go to. */
export class Mail {
  readonly #stamp: Stamp;
  readonly #writers = new Map<string, MessageWriter>();

  constructor(stamp: Stamp) {
    this.#stamp = stamp;
  }

  to(relay: string): MessageWriter {
    const writer = this.#writers.get(relay) ?? new MessageWriter(this.#stamp);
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
  reader.version(RELAY_VERSION);
  return reader;
}

/** Reads all of it, so that damage stops at the link on which it came. */
export function readMessage(data: Uint8Array | ArrayBuffer): Message {
  const reader = openMessage(data);
  const epoch = reader.number();
  const tick = reader.number();
  const names: string[] = [];
  const packets: Packet[] = [];
  let manifest: Manifest | undefined;
  let isStart = false;
  do {
    const kind = reader.number();
    if (kind === PACKET) packets.push(readPacket(reader, names));
    else if (kind === START) isStart = true;
    else if (kind <= KEYFRAME) manifest = readManifest(reader, kind === KEYFRAME);
    else throw reader.error('it holds a part of an unknown kind');
  } while (!reader.isAtEnd);
  return { epoch, tick, size: reader.bytes.length, isStart, packets, manifest };
}

function readPacket(reader: Reader, names: string[]): Packet {
  const serial = reader.number();
  const path = readPath(reader, names, new Set());
  const bytes = reader.sized();
  if (bytes.length > MAX_PACKET_BYTES) throw reader.error('a packet is too long');
  return { serial, path, bytes, records: readRecords(bytes) };
}

function readManifest(reader: Reader, isKeyframe: boolean): Manifest {
  const since = isKeyframe ? reader.number() : undefined;
  let end = 0;
  const runs = reader.list((): [number, number] => {
    const first = end + reader.number();
    end = first + reader.number();
    return [first, end];
  });
  return { since, runs };
}

function readPath(reader: Reader, names: string[], visited: Set<string>): Path {
  const head = reader.number();
  const next: [string, Path][] = [];
  while (next.length < Math.floor(head / 2)) {
    const index = reader.number();
    if (index === names.length) names.push(reader.text());
    const name = names[index];
    if (!(name?.length <= MAX_NAME_LENGTH) || visited.has(name) || visited.size === MAX_RELAYS)
      throw reader.error('a path is no tree of relays');
    next.push([name, readPath(reader, names, visited.add(name))]);
  }
  return { isForNode: head % 2 === 1, next };
}
