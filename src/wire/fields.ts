// The fields that several relay records share. Each reader refuses what is past a limit.
import {
  type Access,
  type Audience,
  EVERYWHERE,
  NO_ANCESTORS,
  NO_CHANNELS,
  type Place,
  type Relatives,
} from '../interest/audience.js';
import { MAX_RANGE } from '../interest/tiling.js';
import { MAX_PAYLOAD_BYTES } from './limits.js';
import type { Reader } from './reader.js';
import type { Writer } from './writer.js';

/** The first varint of a place. From `TILE` on, it is `TILE + 2 * range`, plus 1 if a space is named. */
const [NO_PLACE, ANY_PLACE, TILE] = [0, 1, 2];
/** The bits that say which fields of an audience follow its place. */
const [HAS_MASK, HAS_OWNER, HAS_CHANNELS, HAS_ANCESTORS, HAS_RELATIVES] = [1, 2, 4, 8, 16];

export function writePlace(writer: Writer, place: Audience['place']): void {
  if (typeof place !== 'object') {
    writer.varint(place ? ANY_PLACE : NO_PLACE);
    return;
  }
  writer.varint(TILE + 2 * place.range + Number(place.space !== undefined));
  writer.zigzag(place.column);
  writer.zigzag(place.row);
  if (place.space !== undefined) writer.text(place.space);
}

export function readPlace(reader: Reader): Place | typeof EVERYWHERE | undefined {
  const head = reader.varint();
  if (head < TILE) return head === ANY_PLACE ? EVERYWHERE : undefined;
  const range = Math.floor((head - TILE) / 2);
  if (range > MAX_RANGE) throw reader.error('a range is too large');
  const column = reader.zigzag();
  const row = reader.zigzag();
  return { column, row, space: head % 2 === 1 ? reader.text() : undefined, range };
}

export function writeAudience(writer: Writer, audience: Audience): void {
  const { place, ancestors, relatives } = audience;
  writePlace(writer, place);
  const familyFields = (ancestors.length > 0 ? HAS_ANCESTORS : 0) | (relatives ? HAS_RELATIVES : 0);
  writeAccess(writer, audience, familyFields);
  if (ancestors.length > 0) writer.varint(ancestors.length);
  for (const access of ancestors) writeAccess(writer, access, 0);
  if (!relatives) return;
  writer.varint(relatives.range);
  writer.texts(relatives.owners);
  writer.texts(relatives.channels);
}

function writeAccess(writer: Writer, { mask, owner, channels }: Access, moreFields: number): void {
  writer.varint(
    (mask === null ? 0 : HAS_MASK) |
      (owner === undefined ? 0 : HAS_OWNER) |
      (channels.length === 0 ? 0 : HAS_CHANNELS) |
      moreFields,
  );
  if (mask !== null) writer.varint(mask >>> 0);
  if (owner !== undefined) writer.text(owner);
  if (channels.length > 0) writer.texts(channels);
}

export function readAudience(reader: Reader): Audience {
  const place = readPlace(reader);
  const fields = reader.varint();
  const { mask, owner, channels } = readAccess(reader, fields);
  const ancestors =
    fields & HAS_ANCESTORS ? reader.list(() => readAccess(reader, reader.varint())) : NO_ANCESTORS;
  const relatives = fields & HAS_RELATIVES ? readRelatives(reader, place) : undefined;
  return { place, mask, owner, channels, ancestors, relatives };
}

function readAccess(reader: Reader, fields: number): Access {
  return {
    mask: fields & HAS_MASK ? reader.varint() | 0 : null,
    owner: fields & HAS_OWNER ? reader.text() : undefined,
    channels: fields & HAS_CHANNELS ? readTexts(reader) : NO_CHANNELS,
  };
}

function readRelatives(reader: Reader, place: Audience['place']): Relatives {
  const range = reader.varint();
  if (typeof place !== 'object' || range > MAX_RANGE)
    throw reader.error('a family has no tile, or too large a range');
  return { range, owners: readTexts(reader), channels: readTexts(reader) };
}

/** A number above 0 that mostly has one value: 0 for that value, or 1 and a float. */
export function writeOptionalNumber(writer: Writer, value: number, usual: number): void {
  writer.varint(Number(value !== usual));
  if (value !== usual) writer.float64(value);
}

export function readOptionalNumber(reader: Reader, usual: number): number {
  const value = reader.varint() === 0 ? usual : reader.float64();
  if (value <= 0) throw reader.error('a rate or a priority is not above 0');
  return value;
}

export function readTexts(reader: Reader): string[] {
  return reader.list(() => reader.text());
}

/** A state, an event or an id, as a view of the data. */
export function readPayload(reader: Reader): Uint8Array {
  const bytes = reader.sized();
  if (bytes.length > MAX_PAYLOAD_BYTES)
    throw reader.error('a state, an event or an id is too long');
  return bytes;
}
