import { showAll } from '../../errors.js';
import { checkSize } from '../../network/model/values.js';
import { isDateOrTime, isWord } from '../cells/kinds.js';
import { fieldsNamed, NAMES } from '../cells/names.js';
import { fileError, type Listing, NodeTableError, type TextReader } from '../listing.js';
import type { ParseOptions } from '../options.js';
import { isLinkHeader, isLinkList, LinkList } from './link-list.js';
import { readMatrix } from './matrix.js';
import { type Row, RowSplitter, SAMPLE_ROWS } from './rows.js';
import { belowTitles, type Table } from './table.js';

/** A list is passed on once this many rows are ready. As many more are held back, among which its footer is looked for. */
const BATCH_ROWS = 500;

/** Reads a list of links a few rows at a time, and a matrix whole. */
export class TableReader implements TextReader {
  format: 'links' | 'matrix' = 'matrix';
  readonly #options: ParseOptions;
  readonly #emit: (listing: Listing) => void;
  readonly #splitter: RowSplitter;
  #rows: Row[] = [];
  #hasBegun = false;
  #list: LinkList | undefined;

  constructor(head: string, options: ParseOptions, emit: (listing: Listing) => void) {
    this.#options = options;
    this.#emit = emit;
    this.#splitter = new RowSplitter(head, (cells) => this.#isHeader(cells), options.delimiter);
  }

  write(text: string): void {
    for (const row of this.#splitter.split(text, false)) this.#rows.push(row);
    const held = BATCH_ROWS + (this.#options.footer ?? 0);
    if (this.#rows.length < held + BATCH_ROWS) return;
    this.#begin();
    const rows = this.#rows;
    if (this.#list) this.#emit(this.#list.list(rows.splice(0, rows.length - held), false));
    else checkSize(rows.length, (rows.length * rows[0].cells.length) / 2);
  }

  end(): void {
    const rows = this.#rows.concat(this.#splitter.split('', true));
    this.#rows = rows.slice(0, Math.max(0, rows.length - (this.#options.footer ?? 0)));
    this.#begin();
    this.#emit(this.#list?.list(this.#rows, true) ?? readMatrix(this.#table, this.#options));
  }

  get #table(): Table {
    return { rows: this.#rows, delimiter: this.#splitter.delimiter };
  }

  #isHeader(cells: readonly string[]): boolean {
    return this.#options.format !== 'matrix' && isLinkHeader(cells, this.#options);
  }

  /** Drops the titles, and tells a list from a matrix. */
  #begin(): void {
    if (this.#hasBegun) return;
    this.#hasBegun = true;
    const options = this.#options;
    this.#rows = belowTitles(this.#rows, (cells) => this.#isHeader(cells));
    const { source, target, labels } = options;
    if (!this.#isHeader(this.#rows[0].cells) && (source ?? target ?? labels) === undefined)
      checkHasEnds(this.#rows.slice(0, SAMPLE_ROWS));
    this.format =
      options.format === 'links' || (!options.format && isLinkList(this.#table, options))
        ? 'links'
        : 'matrix';
    if (this.format === 'links') this.#list = new LinkList(this.#table, options);
  }
}

/** Refuses a table whose rows are places or points in time, and so name no two ends of a link. */
function checkHasEnds([{ cells: header, line }, ...body]: readonly Row[]): void {
  if ([NAMES.latitude, NAMES.longitude].every((names) => fieldsNamed(header, names).length > 0))
    throw new NodeTableError();
  const columns = header.map((_, i) => body.map(({ cells }) => cells[i] ?? ''));
  const hasTimes = body.length > 0 && columns.some((cells) => cells.every(isDateOrTime));
  const withNames = columns.filter((cells) =>
    cells.some((cell) => isWord(cell) && !isDateOrTime(cell)),
  );
  const isMatrix = withNames.some(
    (cells) => cells.filter((cell) => header.includes(cell)).length > 1,
  );
  if (hasTimes && withNames.length < 2 && !isMatrix)
    throw fileError(
      `the rows are times, and there is no pair of ends among ${showAll(header)}. Give each probe a row that says from where and to where, under a header such as time,source,target,delay. If two columns do say so, name them with \`source\` and \`target\`; if the times are nodes, say \`labels: true\`.`,
      line,
    );
}
