import { type Command, InvalidArgumentError, Option } from 'commander';
import Papa from 'papaparse';
import { decimal } from '../formats/cells/numbers.js';
import { FORMATS, PARSE_RULES, TIME_UNITS } from '../formats/options.js';
import type { ReadOptions } from '../formats/read.js';
import { CHANCE, COUNT, INTEGER, POSITIVE, type Rule } from '../options.js';
import {
  CHARGE,
  CONSTRAINT_RULES,
  DEGREE,
  LIMIT,
  OBJECTIVES,
  type Objective,
} from '../trees/problem/options.js';

/** What every command that plans for a group takes. */
export interface GroupFlags extends ReadOptions {
  readonly root?: string;
  /** Ids, or how many to draw. */
  readonly members?: string[] | number;
  readonly relays?: string[];
  readonly nodes?: string[];
  readonly coordinates?: string;
  readonly effort?: number;
  readonly seed: number;
  readonly json?: true;
}

export interface TreeFlags extends GroupFlags {
  readonly senders?: 'all' | string[];
  readonly leaves?: string[];
  readonly server?: string;
  readonly maxDelay?: number;
  readonly maxStretch?: number;
  readonly maxDegree?: number;
  readonly maxHops?: number;
  readonly rent?: number;
  readonly hopDelay?: number;
  readonly minimize?: Objective;
  readonly prove?: true;
  /** In seconds. */
  readonly timeLimit?: number;
}

/** The exit status of a result that misses a limit. */
export const MISSED_A_LIMIT = 2;

const DELIMITER_NAMES = new Map(Object.entries({ tab: '\t', '\\t': '\t', space: ' ' }));

export const HTML_FLAG = ['--html <file>', 'also write a page with charts'] as const;

/** Parses a number for the library option that has this rule. */
export function numberFlag({ accepts, expected }: Rule): (text: string) => number {
  return (text) => {
    const value = decimal(text);
    if (accepts(value)) return value as number;
    throw new InvalidArgumentError(`It must be ${expected}.`);
  };
}

/** Ids with commas between them; one that holds a comma is quoted, as in CSV. A repeated flag adds to them. */
export function ids(text: string, earlier: string[] | number = []): string[] {
  if (typeof earlier === 'number') throw new InvalidArgumentError('Give either a count or ids.');
  const cells = Papa.parse<string[]>(text, { delimiter: ',' }).data.flat();
  return [...earlier, ...cells.map((cell) => cell.trim()).filter(Boolean)];
}

/** A share from 0 to 1, which may be written as a percentage. */
export function shareFlag(text: string): number {
  const number = decimal(text.replace(/%$/, ''));
  const share = typeof number === 'number' && text.endsWith('%') ? number / 100 : number;
  if (CHANCE.accepts(share)) return share as number;
  throw new InvalidArgumentError('It must be a share such as 0.95 or 95%.');
}

/** Several values for one column mean any of them. */
function whereFlag(text: string, earlier: Record<string, string[]> = {}): Record<string, string[]> {
  const [, column, value] = /^([^=]+)=(.*)$/s.exec(text)?.map((part) => part.trim()) ?? [];
  if (column === undefined)
    throw new InvalidArgumentError('It must be a column and its value, such as kind=rtt.');
  return {
    ...earlier,
    [column]: [...(Object.hasOwn(earlier, column) ? earlier[column] : []), value],
  };
}

/** `meanings` says what the root and the relays are to this command. */
export function addGroupFlags(
  command: Command,
  meanings: { root: string; relays: string },
): Command {
  return command
    .optionsGroup('Group:')
    .option(
      '--nodes <file>',
      'a table of name and any of role, players, capacity, rent, max degree, max delay, hop delay, latitude, longitude; may be repeated',
      (path, earlier: string[] = []) => [...earlier, path],
    )
    .option('--root <id>', meanings.root)
    .option(
      '--members <ids|n>',
      'ids such as A,B,C, or a number to draw; "7," is the id 7 (default: every node)',
      (text, earlier: string[] | number | undefined) =>
        earlier === undefined && /^\d+$/.test(text) ? Number(text) : ids(text, earlier),
    )
    .option('--relays <ids>', meanings.relays, ids)
    .option('--coordinates <file>', 'a table of name, latitude and longitude, to draw on a map')
    .option(
      '--effort <factor>',
      'how long to search (default: 1)',
      numberFlag(CONSTRAINT_RULES.effort),
    )
    .option('--seed <n>', 'seeds every random choice', numberFlag(INTEGER), 1);
}

export function addTreeFlags(command: Command): Command {
  return addGroupFlags(command, {
    root: 'the sender (default: the first terminal, member or node)',
    relays: 'the non-members that may forward (default: all; "" for none)',
  })
    .option(
      '--senders <ids|all>',
      'who sends; all is the root and the members, and "all," the id all (default: the root)',
      (text, earlier: 'all' | string[] | undefined) =>
        text === 'all' || earlier === 'all' ? 'all' : ids(text, earlier),
    )
    .option('--leaves <ids>', 'nodes that never forward', ids)
    .option('--server <id>', 'the hub for sspt (default: the root)')
    .optionsGroup('Bounds and charges:')
    .option('--max-delay <delay>', 'from a sender to each member', numberFlag(LIMIT))
    .option(
      '--max-stretch <factor>',
      'the same, as a multiple of the longest of their fastest routes',
      numberFlag(CONSTRAINT_RULES.maxStretch),
    )
    .option('--max-degree <n>', 'neighbours of a node, its parent included', numberFlag(DEGREE))
    .option('--max-hops <n>', 'edges from a sender to each member', numberFlag(DEGREE))
    .option('--rent <cost>', 'added for each relay that is used', numberFlag(CHARGE))
    .option(
      '--hop-delay <delay>',
      'added at each node that forwards, but the sender',
      numberFlag(CHARGE),
    )
    .addOption(new Option('--minimize <what>', 'for auto (default: cost)').choices(OBJECTIVES))
    .optionsGroup('Proof:')
    .option(
      '--prove',
      'find the cheapest tree within the bounds and prove it so; needs the package highs',
    )
    .option('--time-limit <seconds>', 'for the proof (default: 60)', numberFlag(POSITIVE));
}

export function addFileFlags(command: Command): Command {
  return command
    .optionsGroup('Reading the file:')
    .option('--costs <file>', 'a matrix or a list of what each link costs')
    .option('--symmetric', "take the mean of each link's two directions")
    .option('--directed', 'a link that is given in one direction exists in that direction only')
    .option('--no-directed', 'it stands for both')
    .addOption(new Option('--format <name>', 'default: told from the text').choices(FORMATS))
    .option(
      '--source <columns>',
      'the column with the start of each link, or several such as cloud,region',
    )
    .option('--target <columns>', 'the column or columns with the end of each link')
    .option('--delay <name>', 'the column or attribute with the delay; or hops, or distance')
    .option('--cost <name>', 'the one with the cost (default: a cost or a price, else the delay)')
    .option('--where <column=value>', 'take only such rows of a log; may be repeated', whereFlag)
    .option(
      '--max-loss <share>',
      'leave out a link that loses more of its probes (default: 0.5)',
      shareFlag,
    )
    .option(
      '--aggregate <how>',
      'of repeated probes: median (default), mean, min, max, or such as p95',
      (text) => {
        if (PARSE_RULES.aggregate.accepts(text)) return text;
        throw new InvalidArgumentError(`It must be ${PARSE_RULES.aggregate.expected}.`);
      },
    )
    .option('--keep-zeros', 'take 0 for a delay, not for a failed probe')
    .addOption(new Option('--unit <unit>', 'of delays that state none').choices(TIME_UNITS))
    .option('--names <attribute>', 'name the nodes by this attribute, such as label')
    .option('--labels', "a matrix's first row and column are labels")
    .option('--no-labels', 'its first column holds delays')
    .option('--footer <rows>', 'the number of rows at the end that are not data', numberFlag(COUNT))
    .option(
      '--delimiter <character>',
      'between the cells of a table; or tab, or space',
      (text) => DELIMITER_NAMES.get(text) ?? text,
    )
    .addOption(new Option('--decimal <mark>', 'the decimal mark').choices(['point', 'comma']))
    .option('--encoding <name>', 'the text encoding (default: utf-8)');
}

/** A message of the library, with each option that it names in backticks written as a flag. Quoted text stays as it is. */
export function inFlags(message: string): string {
  return message.replace(
    /"[^"]*"|`(\w+)(?:: '?([\w-]+)'?)?`/g,
    (match, option?: string, value?: string) => {
      if (option === undefined) return match;
      const flag = option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
      if (value === 'false') return `--no-${flag}`;
      return value === undefined || value === 'true' ? `--${flag}` : `--${flag} ${value}`;
    },
  );
}
