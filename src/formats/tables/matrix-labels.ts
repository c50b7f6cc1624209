import { show } from '../../errors.js';
import { isNoDelay, isWholeNumber, isWord } from '../cells/kinds.js';
import { fileError } from '../listing.js';
import type { ParseOptions } from '../options.js';
import { countsFrom, isIndexed, type Labelled, matchLabels, valueIn } from './label-match.js';
import type { Row } from './rows.js';
import { trimColumns } from './table.js';

const LINK_LIST_ADVICE = "If this is a list of links, say `format: 'links'`.";

const NAMES_ROWS =
  /^(?:player|client|user|host|node|peer|server|id|name|from|source|src)(?:s|[_ ]?id)?$/i;

/** Parts a matrix into its delays and its labels, which may be on top, at the side, both or absent. */
export function splitLabels(table: readonly Row[], { labels }: ParseOptions): Labelled {
  const half = labels ? undefined : bareHalf(table);
  if (half) return half;
  // An empty column may belong to a node that nothing was measured to.
  const isSquare = table.every(({ cells }) => cells.length === table.length);
  const rows = isSquare ? table : trimColumns(table);
  const { cells: top, line } = rows[0];
  const labelled =
    (labels ?? hasLabels(rows))
      ? withLabels(rows, labels)
      : top.every(isWord)
        ? withLabelsOnTop(rows)
        : withoutLabels(rows);
  checkDistinct(labelled.columnIds, () => line);
  checkDistinct(labelled.rowIds, (i) => labelled.body[i].line);
  return matchLabels(labelled, labels === true);
}

const numbered = (count: number): string[] => Array.from({ length: count }, (_, i) => String(i));
const firstCells = (rows: readonly Row[]): string[] => rows.map(({ cells }) => cells[0]);
const otherCells = (rows: readonly Row[]): Row[] =>
  rows.map(({ line, cells }) => ({ line, cells: cells.slice(1) }));
const widthOf = (rows: readonly Row[]): number =>
  rows.reduce((most, { cells }) => Math.max(most, cells.length), 0);

/** Half a matrix with neither labels nor a diagonal. One of its rows was empty, and so is gone. */
function bareHalf(body: readonly Row[]): Labelled | undefined {
  const ids = numbered(body.length + 1);
  if (body.some(({ cells }) => cells.length !== ids.length || cells.some(isWord))) return undefined;
  if (body.every(({ cells }, i) => cells.findIndex(Boolean) === i + 1 && cells[i + 1] !== '0')) {
    return { columnIds: ids, rowIds: ids.slice(0, -1), body };
  }
  if (body.every(({ cells }, i) => cells.findLastIndex(Boolean) === i && cells[i] !== '0')) {
    return { columnIds: ids, rowIds: ids.slice(1), body };
  }
  return undefined;
}

/** Labels may be numbers, like the delays. */
function hasLabels(rows: readonly Row[]): boolean {
  const [{ cells: top, line }, ...rest] = rows;
  const areIds = (cells: readonly string[]): boolean =>
    cells.every(isWholeNumber) && new Set(cells).size === cells.length;
  if (
    isWord(top[0]) ||
    (top.length > 1 && top.slice(1).every(isWord)) ||
    (top[0] === '' && [...top, ...firstCells(rest)].some(isWord))
  )
    return true;
  // A header without a corner cell makes one row more than a square has.
  if (top[0] !== '') {
    const isHeader =
      countsFrom(0, top) || countsFrom(1, top) || firstCells(rest).join() === top.join();
    return isHeader && rest.length === top.length;
  }
  const header = top.slice(1);
  if (!areIds(header) || !areIds(firstCells(rest))) return false;

  // The empty first cell is a corner, or the start of an empty diagonal.
  const hasEmptyDiagonal = top.length === rows.length && rows.every(({ cells }, i) => !cells[i]);
  if (!hasEmptyDiagonal || countsFrom(0, header)) return true;
  if (header.length < 2) return false;
  if (header.length > 2 && countsFrom(1, header)) return true;
  throw fileError(
    'the first row and column may hold delays or numbers that label the nodes. Say `labels: true` or `labels: false`.',
    line,
  );
}

function withoutLabels(body: readonly Row[]): Labelled {
  const ids = numbered(widthOf(body));
  if (ids.length > 1 && ids.length === body.length) return { columnIds: ids, rowIds: ids, body };
  const odd = body.find(({ cells }) => cells.length !== body[0].cells.length) ?? body[0];
  throw fileError(
    `a matrix without labels must be square and at least 2 × 2, but this one has ${body.length} rows and a row of ${odd.cells.length} cells. Is the file cut short? ${LINK_LIST_ADVICE}`,
    odd.line,
  );
}

function withLabelsOnTop([{ cells: top, line }, ...body]: readonly Row[]): Labelled {
  if (body.length === top.length) return { columnIds: top, rowIds: top, body };
  throw fileError(
    `${top.length} labels stand above ${body.length} rows. Is the file cut short, is its column of labels empty, or is this a title?`,
    line,
  );
}

function withLabels(rows: readonly Row[], isConfirmed: boolean | undefined): Labelled {
  const [{ cells: top, line }, ...rest] = rows;
  if (rest.length === 0) throw fileError('the header has no rows below it.', line);
  const side = firstCells(rest);
  const sideIsWords = side.some(isWord);

  const topIsDelays = isWord(top[0]) && !top.slice(1).some(isWord) && sideIsWords;
  if (topIsDelays && !isConfirmed) {
    const ids = firstCells(rows);
    if (widthOf(rows) === ids.length + 1)
      return { columnIds: ids, rowIds: ids, body: otherCells(rows) };
    throw fileError(
      `the first row may hold delays or numbers that label the columns. Say \`labels: true\` if they are labels. ${LINK_LIST_ADVICE}`,
      line,
    );
  }

  const lacksCorner =
    top[0] !== '' &&
    (side.includes(top[0]) || rest.every(({ cells }) => cells.length > top.length));
  const columnIds = lacksCorner ? top : top.slice(1);
  const sideIsLabels =
    top[0] === '' || sideIsWords || side.every((cell) => columnIds.includes(cell));
  // A node's ping to itself may have been measured, and is then the least of its row.
  const isDiagonal = ({ cells }: Row, i: number): boolean =>
    isNoDelay(cells[i]) ||
    (rest.length === top.length && cells.every((cell) => !(valueIn(cell) < valueIn(cells[i]))));
  if (!sideIsLabels && !isConfirmed && (rest.every(isDiagonal) || !side.every(isWholeNumber)))
    return withLabelsOnTop(rows);
  const labelled = { columnIds, rowIds: side, body: otherCells(rest) };
  // Numbered players with pings to a few relays look just like a list of links.
  const isNumbered =
    !sideIsLabels || (!sideIsWords && columnIds.every(isWord) && !isIndexed(labelled));
  const saysSo = NAMES_ROWS.test(top[0]) && top.length > 3 && rest.length !== top.length;
  if (isNumbered && !saysSo && !isConfirmed) {
    throw fileError(
      'this may be a list of links, a matrix whose rows are numbered, or one with labels only on top. Say `source`, `target` and `delay` for the first, `labels: true` for the second, or `labels: false` for the third.',
      line,
    );
  }
  return labelled;
}

function checkDistinct(ids: readonly string[], lineOf: (index: number) => number): void {
  const seen = new Set<string>();
  ids.forEach((id, i) => {
    if (id === '') throw fileError('a label is empty. Every row and column needs one.', lineOf(i));
    if (seen.has(id)) {
      throw fileError(`the label ${show(id)} appears twice. ${LINK_LIST_ADVICE}`, lineOf(i));
    }
    seen.add(id);
  });
}
