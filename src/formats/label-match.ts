// The rows and the columns of a matrix may name different nodes, so a slip in a label would pass for one.
import { show } from '../errors.js';
import { fileError } from './listing.js';
import { foldName, plainName } from './names.js';
import { isNoDelay, type Row } from './table.js';

export interface Labelled {
  readonly columnIds: readonly string[];
  readonly rowIds: readonly string[];
  /** The rows without their labels. */
  readonly body: readonly Row[];
}

const SUMMARY =
  /^(?:(?:grand )?totals?|total général|sum|average|avg|mean|median|gesamt(?:ergebnis)?|summe|mittelwert|moyenne):?$/;
/** These may as well be players. */
const PERHAPS_SUMMARY = /^(?:all|min(?:imum)?|max(?:imum)?|count|samples|std(?:dev)?):?$/;

export function countsFrom(first: number, cells: readonly string[]): boolean {
  return cells.every((cell, i) => cell === String(first + i));
}

/** Whether it is a square matrix whose rows or columns are only counted, as pandas and R write one. */
export function isIndexed(labelled: Labelled): boolean {
  return isSquare(labelled) && [labelled.rowIds, labelled.columnIds].some(isIndex);
}

/** Gives a node one id in its row and its column. Unless `isConfirmed`, it refuses labels that look like a slip. */
export function matchLabels(labelled: Labelled, isConfirmed: boolean): Labelled {
  const { rowIds, body } = labelled;
  const columnIds = respell(labelled);
  if (isConfirmed) return { rowIds, columnIds, body };
  const [rows, columns] = [new Set(rowIds), new Set(columnIds)];
  if (
    isIndexed(labelled) &&
    !rowIds.some((id) => columns.has(id)) &&
    isIndex(rowIds) !== isIndex(columnIds)
  ) {
    const ids = isIndex(rowIds) ? columnIds : rowIds;
    return { rowIds: ids, columnIds: ids, body };
  }

  const summary = findSummary({ rowIds, columnIds, body });
  if (summary !== undefined)
    throw fileError(
      `${show(summary)} looks like a summary, not a node. Remove it, or say --labels if it is a node.`,
    );
  const odd = isSquare(labelled)
    ? rowIds.findIndex((id, i) => !columns.has(id) && !rows.has(columnIds[i]))
    : -1;
  if (odd >= 0) {
    throw fileError(
      `the row ${show(rowIds[odd])} and the column ${show(columnIds[odd])} meet on an empty diagonal. Spell them alike, or say --labels if they are two nodes.`,
      body[odd].line,
    );
  }
  return { rowIds, columnIds, body };
}

function isIndex(ids: readonly string[]): boolean {
  return countsFrom(0, ids) || countsFrom(1, ids);
}

/** Whether it has the shape of delays among one set of nodes. */
function isSquare({ rowIds, columnIds, body }: Labelled): boolean {
  return (
    rowIds.length > 1 &&
    rowIds.length === columnIds.length &&
    body.every(({ cells }, i) => isNoDelay(cells[i] ?? ''))
  );
}

/** A column whose label differs from a row's only in case, or in how accents and spaces are encoded, is that row's. */
function respell({ rowIds, columnIds }: Labelled): string[] {
  const rows = new Set(rowIds);
  const columns = new Set(columnIds);
  const rowsOnly = new Map(rowIds.filter((id) => !columns.has(id)).map((id) => [foldName(id), id]));
  return columnIds.map((id) => {
    const row = rows.has(id) ? undefined : rowsOnly.get(foldName(id));
    if (row !== undefined) rowsOnly.delete(foldName(id));
    return row ?? id;
  });
}

function findSummary({ rowIds, columnIds, body }: Labelled): string | undefined {
  const isNode = (id: string): boolean =>
    isNoDelay(body[rowIds.indexOf(id)]?.cells[columnIds.indexOf(id)]);
  const like = (words: RegExp): string[] =>
    [...rowIds, ...columnIds].filter((id) => words.test(plainName(id)) && !isNode(id));
  const [summary] = like(SUMMARY);
  const doubtful = like(PERHAPS_SUMMARY);
  if (summary !== undefined || doubtful.length === 0) return summary;
  const [rows, columns] = [rowIds, columnIds].map((ids) =>
    ids
      .filter((id) => !doubtful.includes(id))
      .sort()
      .join('\n'),
  );
  return rows === columns ? doubtful[0] : undefined;
}
