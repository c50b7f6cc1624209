// Which character parts the cells of a table.
import { isFailure } from '../cells/kinds.js';
import { looksNumeric } from '../cells/numbers.js';

/** In the order of preference. A comma comes late, since it may be a decimal mark beside any of the others. */
const DELIMITERS = ['\t', ';', '|', ',', ' '];
/** This many lines are looked at, at the start and again at the end. */
const SAMPLE_LINES = 25;

/**
 * The delimiter under which the lines look most like a table: first by a header that is as wide as most rows, then by the rows
 * that have a measurement in a cell of its own, then by the rows of equal width. A space stands for any run of white space.
 */
export function findDelimiter(
  lines: readonly string[],
  isHeader: (cells: readonly string[]) => boolean,
): string {
  const filled = lines.filter((line) => line.trim() !== '');
  const sample = filled
    .filter((_, i) => i < SAMPLE_LINES || i >= filled.length - SAMPLE_LINES)
    .map((line) =>
      line.replace(/"([^"]*)"/g, (_, cell) =>
        looksNumeric(cell) ? '0' : cell.replace(/[^\p{L}\p{N}]/gu, '_'),
      ),
    );
  const scores = DELIMITERS.map((delimiter) => {
    const rows = sample
      .map((line) =>
        delimiter === ' '
          ? line.trim().split(/\s+/)
          : line.split(delimiter).map((cell) => cell.trim()),
      )
      .filter(({ length }) => length > 1);
    const counts = rows.map((row) => rows.filter(({ length }) => length === row.length).length);
    const evenRows = Math.max(0, ...counts);
    const width = rows[counts.indexOf(evenRows)]?.length;
    // What parts cells is not also found at their edges, as commas are where a space follows each.
    const isClean =
      delimiter !== ' ' ||
      !rows.some(
        (cells) => cells.length === width && cells.some((cell) => /^[,;|]|[,;|]$/.test(cell)),
      );
    return [
      Number(
        isClean && evenRows > 1 && rows.some((cells) => cells.length === width && isHeader(cells)),
      ),
      isClean ? rows.filter((cells) => cells.some(isMeasurement)).length : 0,
      Number(width > 2 && isClean && 2 * evenRows > sample.length),
      evenRows,
    ];
  });
  const best = scores.reduce((a, b) => {
    const place = a.findIndex((score, i) => score !== b[i]);
    return b[place] > a[place] ? b : a;
  });
  return DELIMITERS[scores.indexOf(best)];
}

function isMeasurement(cell: string): boolean {
  return cell !== '' && (isFailure(cell) || (looksNumeric(cell) && !/\d \d(?!\d\d\b)/.test(cell)));
}
