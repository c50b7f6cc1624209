// The numbers in one field of a listing.
import { show, showAll } from '../../errors.js';
import { greatCircleKm } from '../../network/model/geography.js';
import { findField } from '../cells/names.js';
import { decimal, readNumbers, unitOf } from '../cells/numbers.js';
import { fileError, type Listing, type Position } from '../listing.js';
import type { ParseOptions } from '../options.js';
import { waysToWeigh } from './fields.js';

/** Light in fibre. */
const KM_PER_MS = 200;

/** For each link, the number that it has under `name`; or whatever stands there instead. */
export function valuesOf(
  listing: Listing,
  name: string,
  option: 'delay' | 'cost',
  options: ParseOptions,
): unknown[] {
  const { links, positions, delimiter, countedIn } = listing;
  const field = findField(listing.fields, name);
  if (field >= 0) {
    const cells = links.map(({ values }) => values[field]);
    if (listing.kind === 'topology') return cells.map(decimal);
    if (option === 'cost') checkOneCurrency(cells.map(unitOf));
    const lineOf = (i: number): number | undefined =>
      countedIn === 'line' ? links[i].at : undefined;
    return readNumbers(cells, lineOf, { delimiter, decimal: options.decimal });
  }
  if (name === 'hops') return links.map(() => 1);
  if (name !== 'distance' || !positions?.size) throw noFieldError(listing, name, option);
  const unplaced = listing.nodes.filter((id) => !positions.has(id));
  if (unplaced.length > 0) {
    throw fileError(
      `These nodes have no coordinates: ${showAll(unplaced, 50)}. Give them some, or use \`${option}: 'hops'\`.`,
    );
  }
  return links.map(({ source, target }) =>
    distance(positions.get(source) as Position, positions.get(target) as Position),
  );
}

export function noFieldError(listing: Listing, name: string, option: 'delay' | 'cost'): Error {
  const lacks = name === 'distance' ? 'coordinates' : `column or attribute ${show(name)}`;
  return fileError(`The file has no ${lacks}. ${waysToWeigh(listing, option)}`);
}

export function checkOneCurrency(currencies: Iterable<string | undefined>): void {
  const units = [...new Set(currencies)].filter(Boolean);
  if (units.length > 1)
    throw fileError(`The costs are in ${showAll(units)}. Use one unit throughout.`);
}

/** On Earth, the one-way delay in ms of a straight fibre; in a plane, the length. */
function distance(a: Position, b: Position): number {
  if ('latitude' in a && 'latitude' in b) return greatCircleKm(a, b) / KM_PER_MS;
  if ('x' in a && 'x' in b) return Math.hypot(a.x - b.x, a.y - b.y);
  throw fileError('Some nodes have a latitude and longitude, others x and y. Use one kind.');
}
