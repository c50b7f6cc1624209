import { show, showAll } from '../errors.js';
import { fileError, type Listing, type ParseOptions } from './listing.js';
import { fieldsNamed, findField, NAMES, SPEAKS_OF_DELAY } from './names.js';
import { numberReader } from './numbers.js';
import { checkWidth, type Table, trimColumns } from './table.js';

/** Whether a row names the columns of both ends of a link, or one that the options ask for. */
export function namesEnds(cells: readonly string[], { source, target }: ParseOptions): boolean {
  const asked = [source, target].filter((name) => name !== undefined);
  return asked.length > 0
    ? asked.every((name) => findField(cells, name) >= 0)
    : [NAMES.source, NAMES.target].every((names) => fieldsNamed(cells, names).length > 0);
}

/** Whether a table's header, or the options, speak of links rather than of a matrix. */
export function isLinkList({ rows: [{ cells: header }] }: Table, options: ParseOptions): boolean {
  return (
    options.source !== undefined ||
    options.target !== undefined ||
    namesEnds(header, options) ||
    // The corner of a matrix may well say `RTT`, and each of its columns too.
    header.slice(1).filter((name) => SPEAKS_OF_DELAY.test(name)).length === 1 ||
    fieldsNamed(
      header.slice(1),
      NAMES.delay.filter((name) => name !== 'ms'),
    ).length > 0 ||
    (options.delay !== undefined && findField(header, options.delay) >= 0)
  );
}

/** A header, then one link a row. */
export function readLinkList(table: Table, options: ParseOptions): Listing {
  const [{ cells: header, line: headerLine }, ...rest] = trimColumns(table.rows);
  const [source, target] = findEnds(header, options, headerLine);
  // Files that were joined end to end repeat their header.
  const rows = rest.filter(({ cells }) => cells.some((cell, i) => cell !== header[i]));
  const columns = [...header.keys()].filter((i) => i !== source && i !== target);
  const links = rows.map(({ line, cells }) => {
    checkWidth({ line, cells }, header);
    const blank = [source, target].find((i) => cells[i] === '');
    if (blank !== undefined) throw fileError(`the column ${show(header[blank])} is empty.`, line);
    const values = columns.map((i) => cells[i]);
    return { source: cells[source], target: cells[target], directed: true, at: line, values };
  });
  return {
    nodes: [],
    links,
    fields: columns.map((i) => header[i]),
    unit: 'line',
    numbers: (field) =>
      numberReader(
        links.map(({ at, values }) => ({ line: at, cells: [values[field]] })),
        table.delimiter,
        options,
      ),
  };
}

function findEnds(header: readonly string[], options: ParseOptions, line: number): number[] {
  const ends = (['source', 'target'] as const).map((end) => {
    const name = options[end];
    if (name === undefined) {
      const named = fieldsNamed(header, NAMES[end]);
      return named.length === 1 ? named[0] : -1;
    }
    const column = findField(header, name);
    if (column >= 0) return column;
    throw fileError(`there is no column ${show(name)}. The header has ${showAll(header)}.`, line);
  });

  // Beside the weights there may be just enough columns left for the ends.
  const weights = [
    ...fieldsNamed(header, [...NAMES.delay, ...NAMES.cost]),
    ...[options.delay, options.cost].map((name) => (name ? findField(header, name) : -1)),
  ];
  const left = [...header.keys()].filter((i) => !ends.includes(i) && !weights.includes(i));
  if (left.length === ends.filter((end) => end < 0).length) {
    for (const column of left) ends[ends.indexOf(-1)] = column;
  }
  if (ends.includes(-1) || ends[0] === ends[1]) {
    throw fileError(
      `name the two columns that hold the ends of a link with --source and --target. The header has ${showAll(header)}.`,
      line,
    );
  }
  return ends;
}
