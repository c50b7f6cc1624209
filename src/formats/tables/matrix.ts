import { show } from '../../errors.js';
import { checkSize } from '../../network/model/values.js';
import { isNoDelay, isWord } from '../cells/kinds.js';
import { foldName } from '../cells/names.js';
import { looksNumeric } from '../cells/numbers.js';
import { fileError, type ListedLink, type Listing } from '../listing.js';
import type { ParseOptions } from '../options.js';
import { splitFooter } from './footer.js';
import { splitLabels } from './matrix-labels.js';
import type { Row } from './rows.js';
import type { Table } from './table.js';

/** Delays from the node of each row to the node of each column, with or without labels. */
export function readMatrix(table: Table, options: ParseOptions): Listing {
  const top = table.rows[0].cells;
  const columns = new Set(top.filter(Boolean).map(foldName));
  const isData = ({ cells }: Row): boolean => {
    const [label, ...rest] = cells.slice(cells.findIndex(Boolean));
    // Between spaces, a sentence has many cells, and some may be numbers.
    const isSentence = rest.some(isWord) && cells.length !== top.length;
    return (
      columns.has(foldName(label)) ||
      !isWord(label) ||
      (rest.some((cell) => cell !== '' && !isWord(cell)) && !isSentence)
    );
  };
  const { rows, notes } = splitFooter(table.rows, isData, [0], options);
  const tidy = withLabelsFirst(rows);
  const { columnIds, rowIds, body, notes: labelNotes = [] } = splitLabels(tidy.rows, options);
  checkSize(0, (columnIds.length * rowIds.length) / 2);
  const offsets = rowOffsets(body, rowIds, columnIds);
  const links: ListedLink[] = [];
  for (const [i, { line, cells }] of body.entries()) {
    for (const [j, cell] of cells.entries()) {
      const target = columnIds[offsets[i] + j];
      if (cell !== '')
        links.push({ source: rowIds[i], target, directed: true, at: line, values: [cell] });
    }
  }
  return {
    kind: 'probes',
    nodes: [...rowIds, ...columnIds],
    links,
    fields: ['delay'],
    countedIn: 'line',
    delimiter: table.delimiter,
    heading: columnIds.includes(top[0]) || rowIds.includes(top[0]) ? '' : top[0],
    notes: [...labelNotes, ...tidy.notes, ...notes],
  };
}

/** Moves the column that repeats the labels on top to the front, and leaves out other columns that hold only text. */
function withLabelsFirst(rows: readonly Row[]): { rows: readonly Row[]; notes: string[] } {
  const [{ cells: top }, ...body] = rows;
  const isText = (i: number): boolean =>
    body.some(({ cells }) => isWord(cells[i])) && !body.some(({ cells }) => looksNumeric(cells[i]));
  const texts = body.every(({ cells }) => cells.length === top.length)
    ? [...top.keys()].filter(isText)
    : [];
  const labels = texts.find((i) => body.filter(({ cells }) => top.includes(cells[i])).length > 1);
  if (labels === undefined) return { rows, notes: [] };
  const remarks = texts.filter(
    (i) => i !== labels && !body.some(({ cells }) => cells[labels] === top[i]),
  );
  // An unnamed column before the labels is empty, or counts the rows as pandas does.
  const order = [
    labels,
    ...[...top.keys()].filter(
      (i) => i !== labels && !remarks.includes(i) && (i > labels || top[i] !== ''),
    ),
  ];
  return {
    rows: rows.map(({ line, cells }) => ({ line, cells: order.map((i) => cells[i]) })),
    notes: remarks.map((i) => `The column ${show(top[i])} holds only text, and is left out.`),
  };
}

/** The column at which each row starts. Rows must be full, or all cut off at the diagonal. */
function rowOffsets(
  body: readonly Row[],
  rowIds: readonly string[],
  columnIds: readonly string[],
): number[] {
  const width = columnIds.length;
  const odd = body.findIndex(({ cells }) => cells.length !== width);
  if (odd < 0) return body.map(() => 0);

  const diagonal = new Map(columnIds.map((id, j) => [id, j]));
  // Half a matrix may lack the column of its last row, or that of its first.
  const placeOf = (i: number): number =>
    diagonal.get(rowIds[i]) ?? (i === 0 ? -1 : i === body.length - 1 ? width : Number.NaN);
  const fits = (length: (column: number) => number): boolean =>
    body.every(({ cells }, i) => cells.length <= width && cells.length === length(placeOf(i)));
  const lowerWithDiagonal =
    fits((j) => j + 1) && body.every(({ cells }) => isNoDelay(cells.at(-1)));
  const upperWithDiagonal =
    fits((j) => width - j) && body.every(({ cells }) => isNoDelay(cells[0]));
  if (lowerWithDiagonal || fits((j) => j)) return body.map(() => 0);
  if (upperWithDiagonal || fits((j) => width - j - 1)) {
    return body.map(({ cells }) => width - cells.length);
  }
  const { line, cells } = body[odd];
  throw fileError(
    `the row of ${show(rowIds[odd])} has ${cells.length} cells for ${width} columns. Is the file cut short, or a delimiter missing or extra?`,
    line,
  );
}
