import { LOAD_RULES, type LoadOptions } from '../network/model/values.js';
import { BOOLEAN, CHANCE, COUNT, oneOf, type Rules, rule, TEXT } from '../options.js';

export const FORMATS = ['matrix', 'links', 'json', 'atlas', 'graphml', 'brite', 'stp'] as const;
export type Format = (typeof FORMATS)[number];

export const TIME_UNITS = ['s', 'ms', 'us', 'ns'] as const;
export type TimeUnit = (typeof TIME_UNITS)[number];

/** A percentile is written like `p95`. */
export type Aggregate = 'median' | 'mean' | 'min' | 'max' | `p${number}`;

type Wanted = string | number | boolean;

export interface ParseOptions extends LoadOptions {
  /** Default: told from the text. */
  readonly format?: Format | undefined;
  /** The column that holds the start of each link; or several, whose cells are joined by colons. */
  readonly source?: string | readonly string[] | undefined;
  /** The column or columns that hold the end of each link. */
  readonly target?: string | readonly string[] | undefined;
  /** The column or attribute that holds the delay; or `hops`, or `distance`. */
  readonly delay?: string | undefined;
  /** The column or attribute that holds the cost. Default: the one whose name speaks of a cost or a price, else the delay. */
  readonly cost?: string | undefined;
  /** Takes only the rows of a log that have these values in these columns. An array means any of its values. */
  readonly where?: Readonly<Record<string, Wanted | readonly Wanted[]>> | undefined;
  /** The largest share of its probes that a link may lose without being left out. Default: 0.5. */
  readonly maxLoss?: number | undefined;
  /** What repeated probes from one node to another become. Default: `median`. */
  readonly aggregate?: Aggregate | undefined;
  /** Takes 0 in a table or a log for a delay, and not for a failed probe. */
  readonly keepZeros?: boolean | undefined;
  /** The unit of delays that state none. */
  readonly unit?: TimeUnit | undefined;
  /** The attribute by which to name the nodes of a GraphML or JSON graph, in place of their ids. */
  readonly names?: string | undefined;
  /** Whether the first column of a matrix has labels that are all nodes, where that is in doubt. */
  readonly labels?: boolean | undefined;
  /** The number of rows at the end of a table that are not data. Default: told from the table. */
  readonly footer?: number | undefined;
  /** The character between a table's cells; a space stands for any run of white space. Default: told from the text. */
  readonly delimiter?: string | undefined;
  /** The decimal mark of a table, where its numbers leave that open. */
  readonly decimal?: 'point' | 'comma' | undefined;
}

const COLUMNS = rule(
  'the name of a column, or an array of such names',
  (value) =>
    TEXT.accepts(value) || (Array.isArray(value) && value.length > 0 && value.every(TEXT.accepts)),
);

export const PARSE_RULES: Rules<ParseOptions> = {
  format: oneOf(FORMATS),
  source: COLUMNS,
  target: COLUMNS,
  delay: TEXT,
  cost: TEXT,
  where: rule(
    "an object of columns and their values, such as { kind: 'rtt' }",
    (value) =>
      typeof value === 'object' &&
      value !== null &&
      !(Symbol.iterator in value) &&
      Object.values(value)
        .flat()
        .every((wanted) => ['string', 'number', 'boolean'].includes(typeof wanted)),
  ),
  maxLoss: CHANCE,
  aggregate: rule(
    'median, mean, min, max, or a percentile such as p95',
    (value) =>
      typeof value === 'string' && /^(?:median|mean|min|max|p(?:100|\d\d?(?:\.\d+)?))$/.test(value),
  ),
  keepZeros: BOOLEAN,
  unit: oneOf(TIME_UNITS),
  ...LOAD_RULES,
  names: TEXT,
  labels: BOOLEAN,
  footer: COUNT,
  delimiter: rule(
    'one character other than a quote or a line break',
    (value) => typeof value === 'string' && /^[^"\r\n\uFEFF]$/.test(value),
  ),
  decimal: oneOf(['point', 'comma']),
};
