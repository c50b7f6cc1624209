import { show } from '../errors.js';
import { checkSize } from '../network/values.js';
import { fileError, type ListedLink, type Listing, type ParseOptions } from './listing.js';
import { LINK_LIST_ADVICE, splitLabels } from './matrix-labels.js';
import { numberReader } from './numbers.js';
import { isNoDelay, isUnmeasured, type Row, type Table } from './table.js';

/** Delays from the node of each row to the node of each column, with or without labels. */
export function readMatrix(table: Table, options: ParseOptions): Listing {
  const { columnIds, rowIds, body } = splitLabels(table.rows, options);
  checkSize(0, (columnIds.length * rowIds.length) / 2);
  const offsets = rowOffsets(body, rowIds, columnIds);
  const toNumber = numberReader(body, table.delimiter, options);

  function* links(): Generator<ListedLink> {
    for (const [i, { line, cells }] of body.entries()) {
      const source = rowIds[i];
      for (let j = 0; j < cells.length; j++) {
        const target = columnIds[offsets[i] + j];
        const delay = toNumber(cells[j]);
        if (typeof delay === 'number') {
          if (delay > 0) yield { source, target, directed: true, at: line, values: [delay] };
        } else if (!isUnmeasured(cells[j]) && !(source === target && isNoDelay(cells[j]))) {
          throw fileError(
            `the delay from ${show(source)} to ${show(target)} is ${show(cells[j])}, not a number. Leave it empty if it was not measured. ${LINK_LIST_ADVICE}`,
            line,
          );
        }
      }
    }
  }
  return { nodes: [...rowIds, ...columnIds], links: links(), fields: ['delay'], unit: 'line' };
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
  const fits = (length: (column: number) => number): boolean =>
    body.every(({ cells }, i) => cells.length === length(diagonal.get(rowIds[i]) ?? Number.NaN));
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
