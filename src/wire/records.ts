// Writes and reads the records in which an origin tells a relay what has changed. docs/wire-format.md specifies them.
import type { Audience } from '../interest/audience.js';
import { readDelta, type VersionedBytes, writeDelta } from './deltas.js';
import {
  readAudience,
  readOptionalNumber,
  readPayload,
  readPlace,
  readTexts,
  writeAudience,
  writeOptionalNumber,
  writePlace,
} from './fields.js';
import type { InputAck } from './input.js';
import { Reader } from './reader.js';
import { type CloseReason, REASONS, readReason } from './reasons.js';
import type {
  EntityPut,
  GameEvent,
  Grant,
  InputState,
  RelayAddress,
  RelayRecord,
  SentTiers,
  ViewerState,
} from './record-types.js';
import { Writer } from './writer.js';

/** A record begins with the varint `4 * subject + kind`. The first two are updates for all tiers, with a handle. */
const [DELTA, STATE, DETAILED, OTHER] = [0, 1, 2, 3];
/** Added to twice the handle in the subject of a detailed record. */
const [DETAILED_UPDATE, PUT] = [0, 1];
/** The flags of a detailed update. */
const [IS_WHOLE, HAS_CELL, HAS_PRIORITY] = [1, 2, 4];
/** The flags of an event. */
const [HAS_BEFORE, EXPIRES] = [1, 2];
/** The subjects of the other records. */
const [GONE, EVENT, GRANT, VIEWER, REVOKE, PAST_EVENT, REPLAY, SUBSCRIPTION, SETTINGS] = [
  0, 1, 2, 3, 4, 5, 6, 7, 8,
];
const [INPUT_STATE, REDIRECT, PEERS, LAST_EVENT, ACK] = [9, 10, 11, 12, 13];

/** A run of records is cut once it is this long, so that it fits a packet even if the longest record ends it. */
const CHUNK_BYTES = 1 << 17;
const MAX_INDICES_IN_RECORD = 1 << 14;

/** What an update is written from. */
interface ChangedEntity extends VersionedBytes, SentTiers {
  readonly handle: number;
  /** Each with the tick in which it last changed. */
  readonly cell: number;
  readonly cellTick: number;
  readonly priority: number;
  readonly priorityTick: number;
}

/** Writes all the records of one tick, and hands them out in chunks that last until `clear`. */
export class RecordWriter {
  readonly #lastTier: number;
  readonly #writer = new Writer();
  #chunks: Uint8Array[] = [];
  #chunkStart = 0;

  constructor(lastTier: number) {
    this.#lastTier = lastTier;
  }

  /** The bytes written since the last `clear`. */
  get length(): number {
    return this.#writer.length;
  }

  clear(): void {
    this.#writer.length = this.#chunkStart = 0;
  }

  /** What has been written since the last call. */
  take(): Uint8Array[] {
    this.#cutIfLongerThan(0);
    const chunks = this.#chunks;
    this.#chunks = [];
    return chunks;
  }

  /** Writes an update for relays that hold the state of `sinceTick` or a later one. */
  update(entity: ChangedEntity, sinceTick: number): void {
    const { handle, sentTierBefore, sentTier } = entity;
    const hasCell = entity.cellTick > sinceTick;
    const hasPriority = entity.priorityTick > sinceTick;
    const flags = (hasCell ? HAS_CELL : 0) | (hasPriority ? HAS_PRIORITY : 0);
    const isPlain = flags === 0 && sentTierBefore < 0 && sentTier === this.#lastTier;
    this.#cutIfLongerThan(CHUNK_BYTES);
    const writer = this.#writer;
    if (!isPlain) writer.varint(4 * (2 * handle + DETAILED_UPDATE) + DETAILED);
    // Whether it is a delta shows only once that has been tried, and is then set in this varint's lowest bit.
    const flagsAt = writer.length;
    writer.varint(isPlain ? 4 * handle + DELTA : 8 * (sentTierBefore + 1) + flags);
    if (!isPlain) writer.varint(sentTier + 1);
    if (hasCell) writer.varint(entity.cell);
    if (hasPriority) writeOptionalNumber(writer, entity.priority, 1);
    if (writeDelta(writer, entity, sinceTick)) return;
    writer.bytes[flagsAt] += isPlain ? STATE - DELTA : IS_WHOLE;
    writer.sized(entity.state);
  }

  put(entity: EntityPut): void {
    const writer = this.#open(2 * entity.handle + PUT, DETAILED);
    writer.varint(entity.sentTierBefore + 1);
    writer.varint(2 * (entity.sentTier + 1) + Number(entity.rootHandle > 0));
    if (entity.rootHandle > 0) {
      writer.varint(entity.rootHandle);
      writer.varint(entity.depth);
    }
    writer.varint(2 * entity.cell + Number(entity.isRemoved));
    writeOptionalNumber(writer, entity.priority, 1);
    writer.sized(entity.idBytes);
    writeAudience(writer, entity.audience);
    writer.sized(entity.state);
  }

  gone(handle: number): void {
    this.#open(GONE, OTHER).varint(handle);
  }

  event(event: GameEvent): void {
    this.#open(EVENT, OTHER);
    this.#eventBody(event);
  }

  pastEvent(event: GameEvent): void {
    this.#open(PAST_EVENT, OTHER).varint(event.tick);
    this.#eventBody(event);
  }

  grant({ viewer, connectionId, grantId, firstTick, lostThrough, sentThrough }: Grant): void {
    const writer = this.#open(GRANT, OTHER);
    writer.text(viewer);
    for (const value of [connectionId, grantId, firstTick, lostThrough, sentThrough])
      writer.varint(value);
  }

  viewer({
    viewer,
    place,
    mask,
    channels,
    isPaused,
    isSuperseded,
    bytesPerSecond,
    followed,
    cell,
  }: ViewerState): void {
    const writer = this.#open(VIEWER, OTHER);
    writer.text(viewer);
    writePlace(writer, place);
    writer.varint(mask >>> 0);
    writer.varint(4 * cell + 2 * Number(isSuperseded) + Number(isPaused));
    writer.varint(followed);
    writeOptionalNumber(writer, bytesPerSecond, Infinity);
    writer.varint(Number(channels !== undefined));
    if (channels) writer.texts(channels);
  }

  revoke(viewer: string, connectionId: number, reason: CloseReason): void {
    this.#open(REVOKE, OTHER).text(viewer);
    this.#writer.varint(connectionId);
    this.#writer.varint(REASONS.indexOf(reason));
  }

  lastEvent(bytes: Uint8Array): void {
    this.#open(LAST_EVENT, OTHER).sized(bytes);
  }

  ack(grantId: number, { settled, lostBelow }: InputAck): void {
    const writer = this.#open(ACK, OTHER);
    for (const value of [grantId, settled, lostBelow]) writer.varint(value);
  }

  replay(indices: readonly number[]): void {
    for (let from = 0; from < indices.length; from += MAX_INDICES_IN_RECORD) {
      const part = indices.slice(from, from + MAX_INDICES_IN_RECORD);
      this.#open(REPLAY, OTHER).varint(part.length);
      for (const index of part) this.#writer.varint(index);
    }
  }

  subscription(channel: string, isWanted: boolean): void {
    this.#open(SUBSCRIPTION, OTHER).text(channel);
    this.#writer.varint(Number(isWanted));
  }

  inputState({ takesInput, startId, received }: InputState): void {
    const writer = this.#open(INPUT_STATE, OTHER);
    for (const value of [Number(takesInput), startId, received]) writer.varint(value);
  }

  redirect(viewer: string, address: string): void {
    this.#open(REDIRECT, OTHER).text(viewer);
    this.#writer.text(address);
  }

  peers(peers: readonly RelayAddress[]): void {
    this.#open(PEERS, OTHER).varint(peers.length);
    for (const { id, address } of peers) for (const text of [id, address]) this.#writer.text(text);
  }

  settings(json: string, maxUnfedMs: number): void {
    this.#open(SETTINGS, OTHER).text(json);
    this.#writer.float64(maxUnfedMs);
  }

  #open(subject: number, kind: number): Writer {
    this.#cutIfLongerThan(CHUNK_BYTES);
    this.#writer.varint(4 * subject + kind);
    return this.#writer;
  }

  #cutIfLongerThan(limit: number): void {
    const { bytes, length } = this.#writer;
    if (length - this.#chunkStart <= limit) return;
    this.#chunks.push(bytes.subarray(this.#chunkStart, length));
    this.#chunkStart = length;
  }

  #eventBody({ order, audiences, audienceBefore, source, expiryMs, bytes }: GameEvent): void {
    const writer = this.#writer;
    writer.varint(order);
    writer.varint(source);
    const expires = expiryMs < Infinity;
    writer.varint(
      4 * audiences.length + (expires ? EXPIRES : 0) + (audienceBefore ? HAS_BEFORE : 0),
    );
    if (expires) writer.float64(expiryMs);
    for (const audience of audiences) writeAudience(writer, audience);
    if (audienceBefore) writeAudience(writer, audienceBefore);
    writer.sized(bytes);
  }
}

/** States, deltas and ids are views of `bytes`. An update for all tiers has an infinite `sentTier`. */
export function readRecords(bytes: Uint8Array, tick: number): RelayRecord[] {
  const reader = new Reader(bytes, 'message');
  const records: RelayRecord[] = [];
  while (!reader.isAtEnd) {
    const head = reader.varint();
    const subject = Math.floor(head / 4);
    records.push(
      head % 4 === OTHER ? readOther(reader, subject, tick) : readEntity(reader, subject, head % 4),
    );
  }
  return records;
}

function readEntity(reader: Reader, subject: number, kind: number): RelayRecord {
  const handle = kind === DETAILED ? Math.floor(subject / 2) : subject;
  if (handle === 0) throw reader.error('an entity has no handle');
  if (kind !== DETAILED) {
    const change = kind === DELTA ? readDelta(reader) : readPayload(reader);
    return {
      kind: 'update',
      handle,
      sentTierBefore: -1,
      sentTier: Infinity,
      cell: undefined,
      priority: undefined,
      change,
    };
  }
  const head = reader.varint();
  if (subject % 2 === DETAILED_UPDATE) {
    const sentTier = reader.varint() - 1;
    const cell = head & HAS_CELL ? reader.varint() : undefined;
    const priority = head & HAS_PRIORITY ? readOptionalNumber(reader, 1) : undefined;
    const change = head & IS_WHOLE ? readPayload(reader) : readDelta(reader);
    return {
      kind: 'update',
      handle,
      sentTierBefore: Math.floor(head / 8) - 1,
      sentTier,
      cell,
      priority,
      change,
    };
  }
  const tiersAndFamily = reader.varint();
  const [rootHandle, depth] =
    tiersAndFamily % 2 === 1 ? [reader.varint(), reader.varint()] : [0, 0];
  const cellAndRemoval = reader.varint();
  return {
    kind: 'put',
    handle,
    sentTierBefore: head - 1,
    sentTier: Math.floor(tiersAndFamily / 2) - 1,
    rootHandle,
    depth,
    cell: cellAndRemoval >>> 1,
    isRemoved: cellAndRemoval % 2 === 1,
    priority: readOptionalNumber(reader, 1),
    idBytes: readPayload(reader),
    audience: readAudience(reader),
    state: readPayload(reader),
  };
}

function readOther(reader: Reader, subject: number, tick: number): RelayRecord {
  switch (subject) {
    case GONE:
      return { kind: 'gone', handle: reader.varint() };
    case EVENT:
      return { kind: 'event', event: readEvent(reader, tick) };
    case PAST_EVENT:
      return { kind: 'past event', event: readEvent(reader, Math.min(tick, reader.varint())) };
    case GRANT:
      return {
        kind: 'grant',
        viewer: reader.text(),
        connectionId: reader.varint(),
        grantId: reader.varint(),
        firstTick: reader.varint(),
        lostThrough: reader.varint(),
        sentThrough: reader.varint(),
      };
    case VIEWER:
      return readViewer(reader);
    case REVOKE:
      return {
        kind: 'revoke',
        viewer: reader.text(),
        connectionId: reader.varint(),
        reason: readReason(reader),
      };
    case LAST_EVENT:
      return { kind: 'last event', bytes: readPayload(reader) };
    case ACK:
      return {
        kind: 'ack',
        grantId: reader.varint(),
        settled: reader.varint(),
        lostBelow: reader.varint(),
      };
    case REPLAY:
      return { kind: 'replay', indices: reader.list(() => reader.varint()) };
    case SUBSCRIPTION:
      return { kind: 'subscription', channel: reader.text(), isWanted: reader.varint() > 0 };
    case INPUT_STATE:
      return {
        kind: 'input state',
        takesInput: reader.varint() > 0,
        startId: reader.varint(),
        received: reader.varint(),
      };
    case REDIRECT:
      return { kind: 'redirect', viewer: reader.text(), address: reader.text() };
    case PEERS:
      return {
        kind: 'peers',
        peers: reader.list(() => ({ id: reader.text(), address: reader.text() })),
      };
    case SETTINGS:
      return { kind: 'settings', json: reader.text(), maxUnfedMs: reader.float64() };
    default:
      throw reader.error('it holds a record of an unknown kind');
  }
}

function readEvent(reader: Reader, tick: number): GameEvent {
  const order = reader.varint();
  const source = reader.varint();
  const head = reader.varint();
  const expiryMs = head & EXPIRES ? reader.float64() : Infinity;
  const audiences: Audience[] = [];
  while (audiences.length < Math.floor(head / 4)) audiences.push(readAudience(reader));
  const audienceBefore = head & HAS_BEFORE ? readAudience(reader) : undefined;
  const bytes = readPayload(reader).slice();
  return { tick, order, bytes, audiences, audienceBefore, source, expiryMs };
}

function readViewer(reader: Reader): RelayRecord {
  const viewer = reader.text();
  const place = readPlace(reader);
  if (typeof place === 'string') throw reader.error('a viewer is everywhere');
  const mask = reader.varint() | 0;
  const cellAndPause = reader.varint();
  return {
    kind: 'viewer',
    viewer,
    place,
    mask,
    cell: cellAndPause >>> 2,
    isSuperseded: (cellAndPause & 2) !== 0,
    isPaused: cellAndPause % 2 === 1,
    followed: reader.varint(),
    bytesPerSecond: readOptionalNumber(reader, Infinity),
    channels: reader.varint() > 0 ? readTexts(reader) : undefined,
  };
}
