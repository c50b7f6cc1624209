import { element } from './page.js';
import { TABLE_WIDTHS } from './style.js';

/** A generous width of one character, the padding of a cell, and the margins of the page, in pixels. */
const PIXELS = { character: 9.5, cell: 20, margins: 32 } as const;
/** A cell of words may wrap at this many characters. */
const WRAP_AT = 20;
/** A long table shows this many rows, and folds the rest away. */
const SHOWN_ROWS = 12;

type Rows = readonly (readonly string[])[];

/** The first `labels` and the last `lastLabels` columns hold words. A row with fewer cells than the header ends in a remark. */
export function table([header, ...rows]: Rows, labels = 1, lastLabels = 0): Node {
  const isWords = (column: number): boolean =>
    column < labels || column >= header.length - lastLabels;
  const characters = header.map((title, i) => {
    const longest = rows.reduce(
      (most, cells) => Math.max(most, cells.length === header.length ? cells[i].length : 0),
      0,
    );
    return Math.max(
      isWords(i) ? Math.min(WRAP_AT, longest) : longest,
      ...title.split(' ').map(({ length }) => length),
    );
  });
  const needed = characters.reduce(
    (sum, count) => sum + count * PIXELS.character + PIXELS.cell,
    PIXELS.margins,
  );
  const titles = header.map((title, i) =>
    element(
      'th',
      isWords(i) ? { class: 'words', style: `min-width: ${characters[i]}ch` } : {},
      title,
    ),
  );
  const body = element('tbody', {});
  for (const cells of rows) {
    const made = cells.map((cell, i) => {
      const span = i === cells.length - 1 ? header.length - i : 1;
      if (span > 1) return element('td', { class: 'words', colspan: String(span) }, cell);
      return element(
        'td',
        { ...(isWords(i) && { class: 'words' }), 'data-label': header[i] },
        cell,
      );
    });
    body.append(element('tr', {}, ...made));
  }
  return element(
    'table',
    { class: `needs-${TABLE_WIDTHS.find((width) => width >= needed)}` },
    element('thead', {}, element('tr', {}, ...titles)),
    body,
  );
}

/** A table whose first rows matter most. If it is long, the others are a click away. */
export function foldedTable([header, ...rows]: Rows, labels = 1, lastLabels = 0): Node[] {
  if (rows.length <= 2 * SHOWN_ROWS) return [table([header, ...rows], labels, lastLabels)];
  const [first, rest] = [rows.slice(0, SHOWN_ROWS), rows.slice(SHOWN_ROWS)].map((part) =>
    table([header, ...part], labels, lastLabels),
  );
  return [
    first,
    element(
      'details',
      {},
      element('summary', {}, `The other ${rows.length - SHOWN_ROWS} rows`),
      rest,
    ),
  ];
}
