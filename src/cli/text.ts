import { printable } from '../errors.js';
import type { Metrics } from '../trees/result/measure.js';

/** A number to about four significant digits, and never in exponent form. */
export function formatNumber(value: number): string {
  if (Number.isInteger(value) || Math.abs(value) >= 1000) return value.toFixed(0);
  // `toLocaleString` would do, but its first call takes as long as building most trees.
  return value.toFixed(Math.min(100, 3 - Math.floor(Math.log10(Math.abs(value)))));
}

/** Two numbers that differ, such as a value and the limit that it misses, with as many digits as tell them apart. */
export function formatApart(value: number, limit: number): [value: string, limit: string] {
  let texts = [value, limit].map((number) =>
    String(number).length <= 7 && number >= 1 ? String(number) : formatNumber(number),
  );
  const isInOrder = (): boolean =>
    Math.sign(Number(texts[0]) - Number(texts[1])) === Math.sign(value - limit);
  for (let decimals = 1; !isInOrder() && decimals <= 20; decimals++)
    texts = [value, limit].map((number) => number.toFixed(decimals));
  return [texts[0], texts[1]];
}

/** A number above 0, rounded up to `digits` significant digits, so that it can be typed back in as a limit. */
export function roundedUp(value: number, digits = 4): number {
  const scale = 10 ** (digits - 1 - Math.floor(Math.log10(value)));
  return Number((Math.ceil(value * scale * (1 - 1e-12)) / scale).toPrecision(12));
}

/** A share from 0 to 1, rounded down so that it never claims too much. */
export function formatShare(share: number): string {
  return `${Math.floor(1000 * share + 1e-7) / 10}%`;
}

/** Ids as a phrase, such as `a, b and c`. */
export function formatNames(ids: readonly string[], most = 12): string {
  const names = ids.slice(0, most).map(printable);
  const last = ids.length > most ? `${ids.length - most} more` : names.pop();
  return names.length > 0 ? `${names.join(', ')} and ${last}` : (last ?? '');
}

export function describeMetrics({
  cost,
  delay,
  diameter,
  degree,
  relays,
  rent,
  hops,
}: Metrics): string {
  const ofWhich = rent > 0 ? ` (rent ${formatNumber(rent)})` : '';
  return `cost ${formatNumber(cost)}${ofWhich}, worst delay ${formatNumber(delay)}, diameter ${formatNumber(diameter)}, degree ${degree}, hops ${hops}, relays ${relays}`;
}

/** A count with its noun, such as `1 link` or `2 links`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Says something on stderr, and returns it for a page to repeat. */
export function say(note: string): string {
  console.error(note);
  return note;
}

/**
 * Aligned columns: the first `labels` and the last `lastLabels` to the left, the rest to the right. A row with fewer cells
 * than the header ends in a remark, which runs on across the columns.
 */
export function formatTable(
  rows: readonly (readonly string[])[],
  labels = 1,
  lastLabels = 0,
): string {
  const columns = rows[0].length;
  const isRemark = (row: readonly string[], i: number): boolean =>
    row.length < columns && i === row.length - 1;
  const widths = rows[0].map((_, i) =>
    rows.reduce((most, row) => Math.max(most, isRemark(row, i) ? 0 : (row[i]?.length ?? 0)), 0),
  );
  const pad = (cell: string, i: number, row: readonly string[]): string =>
    i < labels || i >= columns - lastLabels || isRemark(row, i)
      ? cell.padEnd(widths[i])
      : cell.padStart(widths[i]);
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}
