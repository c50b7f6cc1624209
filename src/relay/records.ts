// The records in which an origin tells a relay what has changed. docs/wire-format.md specifies them.
import { ArborcastError } from '../errors.js';
import { fold, type Tile } from '../interest/tiling.js';
import { checkOptions } from '../options.js';
import type { Cell, Cells } from '../world/cells.js';
import { type Entity, type GameEvent, type Mask, PUBLIC } from '../world/entity.js';
import { writeUpdate } from '../world/news.js';
import { Reader } from '../world/reader.js';
import { encodeId } from '../world/scene.js';
import { STAGE_RULES, Stage, type StageOptions } from '../world/stage.js';
import { MAX_PAYLOAD_BYTES, UPDATE } from '../world/wire.js';
import { Writer } from '../world/writer.js';

/** A record begins with `4 * subject + kind`. The subject is a handle, or says which other record it is. */
const [THINNED, PUT, OTHER] = [1, 2, 3];
const [GONE, EVENT, SEAT, UNSEAT, EARLIER, REPLAY, SETUP] = [0, 1, 2, 3, 4, 5, 6];

/** A run of records is cut once it is this long, so that it always fits a message. */
const CHUNK_BYTES = 1 << 18;
const MAX_INDICES = 1 << 14;

/** The tiers up to `had` had the state before this tick, and those up to `served` have it after. */
export interface Reach {
  readonly had: number;
  readonly served: number;
}

/** Where a viewer looks from and what it may see. `claim` names its client's connection to the relay. */
export interface Seating {
  readonly id: string;
  readonly claim: number;
  readonly tile: Tile | undefined;
  readonly mask: number;
  readonly isPaused: boolean;
  readonly lostThrough: number;
}

/** Without a tile, an entity or event is global. An update without a reach is for all tiers. */
export type RelayRecord =
  | { kind: 'update'; handle: number; reach: Reach | undefined; state: Uint8Array }
  | {
      kind: 'put';
      handle: number;
      reach: Reach;
      id: string;
      tile: Tile | undefined;
      mask: Mask;
      state: Uint8Array;
    }
  | { kind: 'gone'; handle: number }
  | { kind: 'event'; order: number; tile: Tile | undefined; mask: Mask; bytes: Uint8Array }
  | ({ kind: 'seat' } & Seating)
  | { kind: 'unseat'; id: string; claim: number }
  | { kind: 'earlier'; tick: number; bytes: Uint8Array }
  | { kind: 'replay'; indices: number[] }
  | { kind: 'setup'; stage: Stage };

/** Writes all the records of one tick, and hands them out in chunks that last until `clear`. */
export class RecordWriter {
  readonly #cells: Cells;
  readonly #writer = new Writer();
  #chunks: Uint8Array[] = [];
  #start = 0;

  constructor(cells: Cells) {
    this.#cells = cells;
  }

  clear(): void {
    this.#writer.length = this.#start = 0;
  }

  /** What has been written since the last call. */
  take(): Uint8Array[] {
    this.#cut(0);
    const chunks = this.#chunks;
    this.#chunks = [];
    return chunks;
  }

  update(entity: Entity): void {
    if (entity.had < 0 && entity.cadence.isSettled) {
      this.#cut(CHUNK_BYTES);
      writeUpdate(this.#writer, entity);
      return;
    }
    this.#open(entity.handle, THINNED);
    this.#reach(entity);
    this.#writer.sized(entity.state);
  }

  put(entity: Entity): void {
    this.#open(entity.handle, PUT);
    this.#reach(entity);
    this.#writer.sized(entity.idBytes);
    this.#tile(this.#cells.tileOf(entity.cell as Cell));
    this.#mask(entity.mask);
    this.#writer.sized(entity.state);
  }

  gone({ handle }: Entity): void {
    this.#open(GONE, OTHER).number(handle);
  }

  event(cell: Cell, { order, mask, bytes }: GameEvent): void {
    this.#open(EVENT, OTHER).number(order);
    this.#tile(this.#cells.tileOf(cell));
    this.#mask(mask);
    this.#writer.sized(bytes);
  }

  seat({ id, claim, tile, mask, isPaused, lostThrough }: Seating): void {
    const writer = this.#open(SEAT, OTHER);
    writer.text(id);
    writer.number(claim);
    this.#tile(tile);
    writer.number(mask >>> 0);
    writer.number(Number(isPaused));
    writer.number(lostThrough);
  }

  unseat(id: string, claim: number): void {
    this.#open(UNSEAT, OTHER).text(id);
    this.#writer.number(claim);
  }

  earlier({ tick, bytes }: GameEvent): void {
    this.#open(EARLIER, OTHER).number(tick);
    this.#writer.sized(bytes);
  }

  /** Which of this tick's earlier events are for the viewer that was seated last. */
  replay(indices: readonly number[]): void {
    for (let from = 0; from < indices.length; from += MAX_INDICES) {
      const part = indices.slice(from, from + MAX_INDICES);
      this.#open(REPLAY, OTHER).number(part.length);
      for (const index of part) this.#writer.number(index);
    }
  }

  setup(options: StageOptions): void {
    this.#open(SETUP, OTHER).text(JSON.stringify(options));
  }

  #open(subject: number, kind: number): Writer {
    this.#cut(CHUNK_BYTES);
    this.#writer.number(4 * subject + kind);
    return this.#writer;
  }

  #cut(beyond: number): void {
    const { bytes, length } = this.#writer;
    if (length - this.#start <= beyond) return;
    this.#chunks.push(bytes.subarray(this.#start, length));
    this.#start = length;
  }

  #reach({ had, cadence }: Entity): void {
    this.#writer.number(had + 1);
    this.#writer.number(cadence.served + 1);
  }

  #tile(tile: Tile | undefined): void {
    this.#writer.number(tile ? 1 + fold(tile.column) : 0);
    if (tile) this.#writer.number(fold(tile.row));
  }

  #mask(mask: Mask): void {
    this.#writer.number(mask === PUBLIC ? 0 : 1 + (mask >>> 0));
  }
}

/** The payloads are views of `bytes`. */
export function readRecords(bytes: Uint8Array): RelayRecord[] {
  const reader = new Reader(bytes, 'message');
  const records: RelayRecord[] = [];
  while (!reader.isAtEnd) {
    const head = reader.number();
    const subject = Math.floor(head / 4);
    records.push(
      head % 4 === OTHER ? readOther(reader, subject) : readState(reader, subject, head % 4),
    );
  }
  return records;
}

function readState(reader: Reader, handle: number, kind: number): RelayRecord {
  if (kind === UPDATE)
    return { kind: 'update', handle, reach: undefined, state: readPayload(reader) };
  const reach = { had: reader.number() - 1, served: reader.number() - 1 };
  if (kind === THINNED) return { kind: 'update', handle, reach, state: readPayload(reader) };
  const id = readId(reader);
  return {
    kind: 'put',
    handle,
    reach,
    id,
    tile: readTile(reader),
    mask: readMask(reader),
    state: readPayload(reader),
  };
}

function readOther(reader: Reader, subject: number): RelayRecord {
  switch (subject) {
    case GONE:
      return { kind: 'gone', handle: reader.number() };
    case EVENT:
      return {
        kind: 'event',
        order: reader.number(),
        tile: readTile(reader),
        mask: readMask(reader),
        bytes: readPayload(reader),
      };
    case SEAT:
      return {
        kind: 'seat',
        id: readId(reader),
        claim: reader.number(),
        tile: readTile(reader),
        mask: reader.number() >>> 0,
        isPaused: reader.number() > 0,
        lostThrough: reader.number(),
      };
    case UNSEAT:
      return { kind: 'unseat', id: readId(reader), claim: reader.number() };
    case EARLIER:
      return { kind: 'earlier', tick: reader.number(), bytes: readPayload(reader) };
    case REPLAY:
      return { kind: 'replay', indices: reader.list(() => reader.number()) };
    case SETUP:
      return readSetup(reader);
    default:
      throw reader.error('it holds a record of an unknown kind');
  }
}

function readSetup(reader: Reader): RelayRecord {
  const json = reader.text();
  try {
    // JSON writes a tier's unlimited range as null.
    const options = JSON.parse(json, (_, value) => value ?? Infinity);
    checkOptions('The setup', options, STAGE_RULES);
    return { kind: 'setup', stage: new Stage(options) };
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof ArborcastError)) throw error;
    throw reader.error("it does not hold a world's options");
  }
}

function readPayload(reader: Reader): Uint8Array {
  const bytes = reader.sized();
  if (bytes.length > MAX_PAYLOAD_BYTES) throw reader.error('a state or an event is too long');
  return bytes;
}

export function readId(reader: Reader): string {
  const id = reader.text();
  encodeId(id);
  return id;
}

function readTile(reader: Reader): Tile | undefined {
  const first = reader.number();
  return first === 0 ? undefined : { column: unfold(first - 1), row: unfold(reader.number()) };
}

function readMask(reader: Reader): Mask {
  const number = reader.number();
  return number === 0 ? PUBLIC : (number - 1) >>> 0;
}

function unfold(number: number): number {
  return (number >>> 1) ^ -(number & 1);
}
