import { show, showAll } from '../../errors.js';
import { type Coordinates, isOnEarth } from '../../network/model/geography.js';
import { NOT_NEGATIVE, numeric, type Rule } from '../../options.js';
import { CHARGE, DEGREE, LIMIT } from '../../trees/problem/options.js';
import { isUnmeasured, isWord } from '../cells/kinds.js';
import { NAMES, nodeFinder, plainName, wordsOf } from '../cells/names.js';
import { commonMark, readNumbers, unitOf } from '../cells/numbers.js';
import { joinEnd } from '../links/ends.js';
import { isSummaryLabel } from '../links/summaries.js';
import { checkOneCurrency } from '../links/values.js';
import { fileError } from '../listing.js';
import type { ParseOptions } from '../options.js';
import { type Row, RowSplitter } from './rows.js';
import { belowTitles, checkWidth, trimColumns } from './table.js';

/** A leaf is a member that never forwards. An existing site is a relay that every plan keeps. */
const ROLES = ['root', 'member', 'leaf', 'relay', 'existing'] as const;
export type Role = (typeof ROLES)[number];

/** What a table says of one node. An empty cell says nothing. */
export interface NodeFacts {
  readonly role?: Role;
  readonly maxDegree?: number;
  readonly maxDelay?: number;
  readonly rent?: number;
  readonly hopDelay?: number;
  readonly capacity?: number;
  readonly weight?: number;
  readonly coordinates?: Coordinates;
}

export interface NodeTable {
  /** By the network's id, in the order of the table. */
  readonly nodes: ReadonlyMap<string, NodeFacts>;
  /** The rows whose names the network lacks. */
  readonly unknown: ReadonlyMap<string, NodeFacts>;
  /** The columns that were taken, and sentences on what was left out. */
  readonly columns: readonly string[];
  readonly notes: readonly string[];
}

const DEGREES = numeric('a number of signed degrees', Number.isFinite);
/** The names of a weight. Of several such columns, the kind that comes first here counts. */
const WEIGHTS = [
  /^weights?$/,
  /^(?:num|numberof|total|peak|concurrent|active|daily|monthly)*(?:players|users|ccu|dau|mau)$|^(?:player|user)count$/,
  /^pop(?:ulation)?$/,
];
/** Each column of numbers: its name once its words are joined, and what it may hold. */
const NUMBERS = {
  maxDegree: { name: /^(?:max(?:imum)?)?degree$/, rule: DEGREE },
  maxDelay: { name: /^max(?:imum)?(?:delay|latency)$/, rule: LIMIT },
  rent: { name: /^rent(?:usd|eur|gbp|per.*)?$/, rule: CHARGE },
  hopDelay: { name: /^hop(?:delay|latency)$/, rule: CHARGE },
  capacity: {
    name: /^(?:(?:player)?capacity(?:players)?|max(?:imum)?(?:players|users))$/,
    rule: LIMIT,
  },
  weight: {
    name: new RegExp(`^(?:${WEIGHTS.map(({ source }) => source).join('|')})$`),
    rule: NOT_NEGATIVE,
  },
  latitude: { name: new RegExp(`^(?:${NAMES.latitude.join('|')})$`), rule: DEGREES },
  longitude: { name: new RegExp(`^(?:${NAMES.longitude.join('|')})$`), rule: DEGREES },
} satisfies Record<string, { name: RegExp; rule: Rule }>;

type Column = keyof typeof NUMBERS | 'role';

function joinedName(name: string): string {
  return wordsOf(plainName(name)).join('');
}

function columnOf(name: string): Column | undefined {
  const joined = joinedName(name);
  return joined === 'role'
    ? joined
    : (Object.keys(NUMBERS) as (keyof typeof NUMBERS)[]).find((column) =>
        NUMBERS[column].name.test(joined),
      );
}

function columnsOf(header: readonly string[]): (Column | undefined)[] {
  const weight = WEIGHTS.find((kind) => header.some((name) => kind.test(joinedName(name))));
  return header.map((name) =>
    columnOf(name) === 'weight' && !weight?.test(joinedName(name)) ? undefined : columnOf(name),
  );
}

/** A table with a header. The names are in the column that has most of `ids`, which match in any case. Without `ids`, every row is a node. */
export function parseNodeTable(
  text: string,
  ids: readonly string[] | undefined,
  options: ParseOptions,
): NodeTable {
  const isHeader = (cells: readonly string[]): boolean => cells.length > 1 && cells.some(columnOf);
  const splitter = new RowSplitter(text, isHeader, options.delimiter);
  const all = belowTitles(splitter.split(text, true), isHeader);
  const [{ cells: header, line: headerLine }, ...rest] = trimColumns(all);
  const columns = columnsOf(header);
  checkHeader(header, columns, headerLine);
  const nodeOf = ids ? nodeFinder(ids) : (): undefined => undefined;
  const isFooter = ({ cells }: Row): boolean =>
    (cells.filter(Boolean).length === 1 ||
      cells.some(
        (cell, i) =>
          !columns[i] && isSummaryLabel(cell) && cells.slice(0, i).every((left) => left === ''),
      )) &&
    !cells.some((cell) => nodeOf(cell));
  const rows = rest.filter(
    (row) => !isFooter(row) && row.cells.some((cell, i) => cell !== header[i]),
  );
  for (const row of rows) checkWidth(row, header);
  const nameOf = findNames(rows, columns, ids && nodeOf);
  const cellsIn = (column: number): string[] => rows.map(({ cells }) => cells[column]);
  const figures = columns.flatMap((column, i) => (column && column !== 'role' ? cellsIn(i) : []));
  const notation = {
    delimiter: splitter.delimiter,
    decimal: options.decimal ?? commonMark(figures),
  };
  const numbers = columns.map((column, i) =>
    column && column !== 'role' ? readNumbers(cellsIn(i), (k) => rows[k].line, notation) : [],
  );
  if (columns.includes('rent')) checkOneCurrency(cellsIn(columns.indexOf('rent')).map(unitOf));

  const nodes = new Map<string, NodeFacts>();
  const unknown = new Map<string, NodeFacts>();
  for (const [k, row] of rows.entries()) {
    const facts = factsOf(
      row,
      header,
      columns,
      numbers.map((column) => column[k]),
    );
    const id = ids ? nodeOf(nameOf(row)) : nameOf(row);
    if (id === '') throw fileError('the row has no name.', row.line);
    if (id === undefined && facts.role && facts.role !== 'relay')
      throw fileError(
        `the ${facts.role} ${show(nameOf(row))} is not in the network, whose nodes are ${showAll(ids ?? [], 3)}.`,
        row.line,
      );
    if (id === undefined) unknown.set(nameOf(row), facts);
    else if (nodes.has(id) && JSON.stringify(nodes.get(id)) !== JSON.stringify(facts))
      throw fileError(`${show(id)} has another row further up.`, row.line);
    else nodes.set(id, facts);
  }
  const strangers = [...unknown.keys()];
  if (rows.length === 0) throw fileError('the header has no rows below it.', headerLine);
  if (nodes.size === 0)
    throw fileError(
      `The table names ${showAll(strangers, 3)}, but the nodes are ${showAll(ids ?? [], 3)}.`,
    );
  const roots = [...nodes].filter(([, { role }]) => role === 'root').map(([id]) => id);
  if (roots.length > 1) throw fileError(`A tree has one root, not ${showAll(roots)}.`);
  const unused = header.filter((_, i) => !columns[i] && !nameOf.columns.includes(i));
  return {
    nodes,
    unknown,
    columns: header.filter((name) => !unused.includes(name)),
    notes: [
      ...(unused.length > 0 ? [`Columns that are not used: ${showAll(unused)}.`] : []),
      ...(strangers.length > 0 ? [`Not in the network: ${showAll(strangers, 3)}.`] : []),
    ],
  };
}

function checkHeader(
  header: readonly string[],
  columns: readonly (Column | undefined)[],
  line: number,
): void {
  if (!columns.some(Boolean) || columns.every(Boolean)) {
    throw fileError(
      `expected a header with a name and any of role, weight, capacity, rent, max degree, max delay, hop delay, latitude and longitude, not ${showAll(header)}.`,
      line,
    );
  }
  const twice = header.filter(
    (_, i) => columns[i] && columns.indexOf(columns[i]) !== columns.lastIndexOf(columns[i]),
  );
  if (twice.length > 0) throw fileError(`${showAll(twice)} say the same. Keep one.`, line);
  if (columns.includes('latitude') !== columns.includes('longitude'))
    throw fileError('a latitude and a longitude go together, and the header has only one.', line);
  const inverted = header.find(
    (name, i) => columns[i]?.endsWith('itude') && /[([]°? ?(?:w|s|west|south)[)\]]$/i.test(name),
  );
  if (inverted !== undefined)
    throw fileError(
      `${show(inverted)} counts the other way. North and east must be positive.`,
      line,
    );
}

/** Makes the function that gives a row's name: from the column, or the two side by side, that names most nodes. Without `nodeOf`, every distinct text counts. */
function findNames(
  rows: readonly Row[],
  columns: readonly (Column | undefined)[],
  nodeOf: ((name: string) => string | undefined) | undefined,
) {
  const free = [...columns.keys()].filter((i) => !columns[i]);
  const choices = [...free.map((i) => [i]), ...free.slice(1).map((i, k) => [free[k], i])].map(
    (places) =>
      Object.assign(({ cells }: Row): string => joinEnd(places.map((i) => cells[i])), {
        columns: places,
      }),
  );
  const counts = choices.map((nameOf) =>
    nodeOf
      ? rows.filter((row) => nodeOf(nameOf(row)) !== undefined).length
      : new Set(rows.map(nameOf)).size +
        0.5 * Number(nameOf.columns.length === 1 && rows.some((row) => isWord(nameOf(row)))),
  );
  return choices[counts.indexOf(Math.max(...counts))];
}

function factsOf(
  { cells, line }: Row,
  header: readonly string[],
  columns: readonly (Column | undefined)[],
  values: readonly unknown[],
): NodeFacts {
  const numbers: { [Name in keyof typeof NUMBERS]?: number } = {};
  let role: Role | undefined;
  for (const [i, column] of columns.entries()) {
    if (!column || isUnmeasured(cells[i])) continue;
    const refuse = (expected: string) =>
      fileError(`${show(header[i])} must be ${expected}, not ${show(cells[i])}.`, line);
    if (column === 'role') {
      role = ROLES.find((name) => name === cells[i].toLowerCase());
      if (!role) throw refuse(`one of ${ROLES.join(', ')}`);
      continue;
    }
    const value = /^(?:inf(?:inity)?|∞|unlimited)$/i.test(cells[i]) ? Infinity : values[i];
    if (!NUMBERS[column].rule.accepts(value)) throw refuse(NUMBERS[column].rule.expected);
    // A delay is in the network's unit, and nothing here converts it.
    const unit = unitOf(cells[i]) ?? /[_ ([](s|sec|seconds)[)\]]?$/i.exec(header[i])?.[1];
    if (column.endsWith('Delay') && unit && unit.toLowerCase() !== 'ms')
      throw refuse("a plain number in the unit of the network's delays");
    numbers[column] = value as number;
  }
  const { latitude, longitude, ...facts } = numbers;
  if (latitude === undefined && longitude === undefined) return { ...facts, ...(role && { role }) };
  if (latitude === undefined || longitude === undefined || !isOnEarth({ latitude, longitude }))
    throw fileError(
      `${latitude ?? 'nothing'} and ${longitude ?? 'nothing'} are not a latitude and a longitude in signed degrees.`,
      line,
    );
  return { ...facts, ...(role && { role }), coordinates: { latitude, longitude } };
}
