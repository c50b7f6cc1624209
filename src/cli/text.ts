import type { Metrics } from '../trees/tree.js';

/** A number to about four significant digits, and never in exponent form. */
export function formatNumber(value: number): string {
  if (Number.isInteger(value) || Math.abs(value) >= 1000) return value.toFixed(0);
  return value.toLocaleString('en-US', {
    minimumSignificantDigits: 4,
    maximumSignificantDigits: 4,
  });
}

export function describeMetrics({ cost, delay, diameter, degree, relays }: Metrics): string {
  return `cost ${formatNumber(cost)}, worst delay ${formatNumber(delay)}, diameter ${formatNumber(diameter)}, degree ${degree}, relays ${relays}`;
}

/**
 * Aligned columns: the first `labels` to the left, the rest to the right. A row with fewer cells
 * than the header ends in a remark, which runs on across the columns.
 */
export function formatTable(rows: readonly (readonly string[])[], labels = 1): string {
  const columns = rows[0].length;
  const isRemark = (row: readonly string[], i: number): boolean =>
    row.length < columns && i === row.length - 1;
  const widths = rows[0].map((_, i) =>
    Math.max(...rows.map((row) => (isRemark(row, i) ? 0 : (row[i]?.length ?? 0)))),
  );
  const pad = (cell: string, i: number, row: readonly string[]): string =>
    i < labels || isRemark(row, i) ? cell.padEnd(widths[i]) : cell.padStart(widths[i]);
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}
