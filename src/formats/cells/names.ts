import { showAll } from '../../errors.js';
import { fileError, type Position } from '../listing.js';
import { decimal } from './numbers.js';

/** The names that columns and attributes go by, as `plainName` spells them. */
export const NAMES = {
  source: ['source', 'from', 'src', 'origin'],
  target: ['target', 'to', 'dst', 'dest', 'destination'],
  latitude: ['latitude', 'lat'],
  longitude: ['longitude', 'long', 'lon', 'lng'],
};

/** The words of a name in lower case: `avgRtt`, `avg_rtt` and `Avg RTT` all have `avg` and `rtt`. */
export function wordsOf(name: string): string[] {
  return (
    name
      .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}

/** A name in lower case and without its unit: `RTT (ms)` and `rtt_ms` are both `rtt`. */
export function plainName(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/(?<=\w)(?: ?[([][^()[\]]*[)\]]|[_ -]?ms)$/, '');
}

/** A key that is equal for two ids that differ only in case, or in how accents and spaces are encoded. */
export function foldName(id: string): string {
  return id.normalize('NFKC').toLowerCase();
}

/** Makes the function that finds the node which another file means by a name: spelt exactly, or else but for case and accents' encoding. */
export function nodeFinder(ids: readonly string[]): (name: string) => string | undefined {
  const exact = new Set(ids);
  const folded = new Map(ids.map((id) => [foldName(id), id]));
  return (name) => (exact.has(name) ? name : folded.get(foldName(name)));
}

/** The places of the fields that go by one of `names`. */
export function fieldsNamed(fields: readonly string[], names: readonly string[]): number[] {
  return fields.flatMap((field, i) => (names.includes(plainName(field)) ? [i] : []));
}

/** The name that an option stands for by default, if there is one. Several are an error. */
export function onlyOne(names: readonly string[], option: string): string | undefined {
  if (names.length < 2) return names[0];
  throw fileError(
    `The ${option} could be any of ${showAll(names)}. Choose one with \`${option}\`.`,
  );
}

/** The place of the field that a user asked for, spelt exactly or nearly so; or −1. */
export function findField(fields: readonly string[], name: string): number {
  const exact = fields.indexOf(name);
  if (exact >= 0) return exact;
  const folded = name.trim().toLowerCase();
  const near = fields.flatMap((field, i) =>
    [field.toLowerCase(), plainName(field)].includes(folded) ? [i] : [],
  );
  return near.length === 1 ? near[0] : -1;
}

/** The position that a node's attributes give it, if any. */
export function positionFrom(attributes: Iterable<[string, unknown]>): Position | undefined {
  const entries = [...attributes];
  const [latitude, longitude, x, y] = [NAMES.latitude, NAMES.longitude, ['x'], ['y']].map((names) =>
    decimal(entries.find(([name]) => names.includes(plainName(name)))?.[1]),
  );
  if (typeof latitude === 'number' && typeof longitude === 'number') return { latitude, longitude };
  return typeof x === 'number' && typeof y === 'number' ? { x, y } : undefined;
}
