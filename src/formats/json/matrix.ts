import type { Table } from '../tables/table.js';

/**
 * The table that some JSON amounts to: an array of rows of numbers, with `labels` if the file has a list of them; or
 * records as pandas writes a matrix, each with one text that is also the key of a number. Undefined if it is neither.
 */
export function tableIn(items: readonly unknown[], labels?: readonly string[]): Table | undefined {
  const toTable = (rows: readonly (readonly unknown[])[]): Table => ({
    rows: rows.map((cells, i) => ({ line: i + 1, cells: cells.map((cell) => String(cell ?? '')) })),
    delimiter: ',',
  });
  if (items.length > 0 && items.every(Array.isArray))
    return toTable(
      labels?.length === items.length
        ? [['', ...labels], ...items.map((row, i) => [labels[i], ...row])]
        : items,
    );

  const records = items.map((item) => new Map(Object.entries(item ?? {})));
  const keys = [...(records[0]?.keys() ?? [])];
  const texts = keys.filter((key) => typeof records[0].get(key) === 'string');
  if (
    texts.length !== 1 ||
    records.filter((record) => keys.includes(record.get(texts[0]))).length < 2
  )
    return undefined;
  const columns = [texts[0], ...keys.filter((key) => key !== texts[0])];
  return toTable([columns, ...records.map((record) => columns.map((key) => record.get(key)))]);
}
