// The rows and the columns of a matrix may name different nodes, so a slip in a label would pass for one.
import { show, showAll } from '../../errors.js';
import { isNoDelay } from '../cells/kinds.js';
import { foldName } from '../cells/names.js';
import { fileError } from '../listing.js';
import type { Row } from './rows.js';

export interface Labelled {
  readonly columnIds: readonly string[];
  readonly rowIds: readonly string[];
  /** The rows without their labels. */
  readonly body: readonly Row[];
  readonly notes?: readonly string[];
}

/** A cell's number, roughly: good enough to compare cells by. NaN if it has none. */
export function valueIn(cell: string | undefined): number {
  return Number.parseFloat(cell?.replace(',', '.') ?? '');
}

export function countsFrom(first: number, cells: readonly string[]): boolean {
  return cells.every((cell, i) => cell === String(first + i));
}

/** Whether it is a square matrix whose rows or columns are only counted, as pandas and R write one. */
export function isIndexed(labelled: Labelled): boolean {
  return isSquare(labelled) && [labelled.rowIds, labelled.columnIds].some(isIndex);
}

/** Gives a node one id in its row and its column. Unless `isConfirmed`, it refuses labels that may not be nodes. */
export function matchLabels(labelled: Labelled, isConfirmed: boolean): Labelled {
  const { rowIds, body } = labelled;
  const columnIds = respell(labelled);
  if (isConfirmed) return { rowIds, columnIds, body };
  const [rows, columns] = [new Set(rowIds), new Set(columnIds)];
  const shared = rowIds.filter((id) => columns.has(id));
  if (isIndexed(labelled) && shared.length === 0 && isIndex(rowIds) !== isIndex(columnIds)) {
    const ids = isIndex(rowIds) ? columnIds : rowIds;
    return { rowIds: ids, columnIds: ids, body };
  }

  // Published tables spell a row out, as in `Ireland (eu-west-1)`, and head its column with the code alone.
  const endsInColumn = (id: string, i: number): boolean =>
    id
      .split(/[\s()[\]]+/)
      .slice(1)
      .includes(columnIds[i]);
  if (rowIds.length === columnIds.length && rowIds.length > 1 && rowIds.every(endsInColumn))
    return {
      rowIds: columnIds,
      columnIds,
      body,
      notes: ['Each row is taken for the column whose label is part of its own.'],
    };

  // A row and a column that meet on an empty diagonal, among others that agree, are two spellings of one node.
  const odd = isSquare(labelled)
    ? [...rowIds.keys()].filter((i) => !columns.has(rowIds[i]) && !rows.has(columnIds[i]))
    : [];
  if (odd.length >= shared.length && odd.length > 0) {
    throw fileError(
      `the row ${show(rowIds[odd[0]])} and the column ${show(columnIds[odd[0]])} meet on an empty diagonal. Spell them alike, or say \`labels: true\` if they are two nodes.`,
      body[odd[0]].line,
    );
  }
  const notes = odd.map(
    (i) => `The column ${show(columnIds[i])} is taken for the row ${show(rowIds[i])}.`,
  );
  for (const i of odd) columnIds[i] = rowIds[i];

  const matched = { rowIds, columnIds, body };
  const matchedColumns = new Set(columnIds);
  const lone = [
    rowIds.filter((id) => !matchedColumns.has(id)),
    columnIds.filter((id) => !rows.has(id)),
  ];
  if (shared.length + odd.length === 0)
    notes.push(
      `The rows and the columns name different nodes. The columns are ${showAll(columnIds)}.`,
    );
  for (const [i, ids] of lone.entries())
    if (ids.length > 0 && ids.length < shared.length)
      notes.push(`Only a ${i === 0 ? 'row' : 'column'} names ${showAll(ids, 5)}.`);
  return { ...matched, notes };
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
