import { show, showAll } from '../errors.js';
import { type Coordinates, isOnEarth } from '../network/geography.js';
import { fileError, type ParseOptions } from './listing.js';
import { fieldsNamed, NAMES } from './names.js';
import { numberReader } from './numbers.js';
import { checkWidth, isUnmeasured, parseTable, trimColumns } from './table.js';

const AXES = [NAMES.latitude, NAMES.longitude];

/** A table with a header, and a latitude and a longitude column. The names are in the column that has most nodes. */
export function parseCoordinates(
  text: string,
  options: ParseOptions,
  isNode: (name: string) => boolean,
): Map<string, Coordinates> {
  const isHeader = (cells: readonly string[]): boolean =>
    AXES.every((names) => fieldsNamed(cells, names).length === 1);
  const table = parseTable(text, isHeader);
  const [{ cells: header, line: headerLine }, ...rest] = trimColumns(table.rows);
  if (!isHeader(header) || header.length < 3) {
    throw fileError(
      `expected a header such as name,latitude,longitude, not ${showAll(header)}.`,
      headerLine,
    );
  }
  const axes = AXES.map((names) => fieldsNamed(header, names)[0]);
  const inverted = axes.find((i) => /[([]°? ?(?:w|s|west|south)[)\]]$/i.test(header[i]));
  if (inverted !== undefined)
    throw fileError(
      `${show(header[inverted])} counts the other way. North and east must be positive.`,
      headerLine,
    );
  for (const row of rest) checkWidth(row, header);
  const counts = header.map((_, i) =>
    axes.includes(i) ? -1 : rest.filter(({ cells }) => isNode(cells[i])).length,
  );
  const name = counts.indexOf(Math.max(...counts));
  const rows = rest
    .filter(({ cells }) => !isHeader(cells))
    .map(({ line, cells }) => ({ line, id: cells[name], cells: axes.map((i) => cells[i]) }))
    .filter(({ cells }) => !cells.every(isUnmeasured));
  const toNumber = numberReader(rows, table.delimiter, options);

  const places = new Map<string, Coordinates>();
  for (const { line, id, cells } of rows) {
    const [latitude, longitude] = cells.map(toNumber);
    if (
      typeof latitude !== 'number' ||
      typeof longitude !== 'number' ||
      !isOnEarth({ latitude, longitude })
    )
      throw fileError(
        `${showAll(cells)} are not a latitude and a longitude in signed degrees.`,
        line,
      );
    const earlier = places.get(id);
    if (earlier && (earlier.latitude !== latitude || earlier.longitude !== longitude))
      throw fileError(`${show(id)} has other coordinates further up.`, line);
    places.set(id, { latitude, longitude });
  }
  if (places.size === 0) throw fileError('The file has no coordinates.');
  return places;
}
