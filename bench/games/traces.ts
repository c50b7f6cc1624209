import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import Papa from 'papaparse';
import { dataPath } from '../data.js';

export const TRACES = ['4on4', 'wipeout'];

/** Integer types, narrowest first: the name, the bytes, and the least and most that it holds. */
const TYPES = [
  ['uint8', 1, 0, 2 ** 8 - 1],
  ['int8', 1, -(2 ** 7), 2 ** 7 - 1],
  ['uint16', 2, 0, 2 ** 16 - 1],
  ['int16', 2, -(2 ** 15), 2 ** 15 - 1],
  ['uint32', 4, 0, 2 ** 32 - 1],
  ['int32', 4, -(2 ** 31), 2 ** 31 - 1],
] as const;

export interface Trace {
  readonly fields: { name: string; type: string; bytes: number }[];
  readonly ticks: { ms: number; players: { id: string; values: number[] }[] }[];
}

/** A QuakeWorld match. Each field is the narrowest integer that holds it, with x, y and z in eighths. */
export function readTrace(name: string): Trace {
  const text = gunzipSync(readFileSync(dataPath('games', `quakeworld-${name}.csv.gz`))).toString();
  const { data: rows, meta } = Papa.parse<Record<string, number>>(text, {
    header: true,
    dynamicTyping: true,
    skipEmptyLines: true,
  });
  const names = (meta.fields ?? []).filter((field) => !['tick', 'id', 'ms'].includes(field));
  const scaled = (row: Record<string, number>, field: string): number =>
    Math.round(row[field] * ('xyz'.includes(field) ? 8 : 1));
  const fields = names.map((field) => {
    const holds = ([, , least, most]: (typeof TYPES)[number]) =>
      rows.every((row) => scaled(row, field) >= least && scaled(row, field) <= most);
    const [type, bytes] = TYPES.find(holds) ?? TYPES[5];
    return { name: field, type, bytes };
  });
  const ticks: Trace['ticks'] = [];
  for (const row of rows) {
    ticks[row.tick] ??= { ms: row.ms, players: [] };
    ticks[row.tick].players.push({
      id: String(row.id),
      values: names.map((field) => scaled(row, field)),
    });
  }
  return { fields, ticks: ticks.flat() };
}

export function stateOf({ fields }: Trace, values: readonly number[]): Uint8Array {
  return Uint8Array.from(
    fields.flatMap(({ bytes }, i) =>
      Array.from({ length: bytes }, (_, byte) => values[i] >> (8 * byte)),
    ),
  );
}
