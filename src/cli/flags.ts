import { type Command, InvalidArgumentError, Option } from 'commander';
import Papa from 'papaparse';
import { decimal } from '../formats/numbers.js';
import { FORMATS } from '../formats/parse.js';
import type { ReadOptions } from '../formats/read.js';
import { INTEGER, type Rule } from '../options.js';
import { CONSTRAINT_RULES, DEGREE, OBJECTIVES, type Objective } from '../trees/options.js';

export interface GroupFlags {
  readonly root?: string;
  /** Ids, or how many to draw. */
  readonly members?: string[] | number;
  readonly relays?: string[];
  readonly leaves?: string[];
  readonly server?: string;
  readonly maxDelay?: number;
  readonly maxStretch?: number;
  readonly maxDegree?: number;
  readonly minimize?: Objective;
  readonly effort?: number;
  readonly seed: number;
}

export type TreeFlags = GroupFlags &
  ReadOptions & { readonly json?: true; readonly coordinates?: string };

export const HTML_FLAG = ['--html <file>', 'also write a page with charts'] as const;
export const COORDINATES_FLAG = [
  '--coordinates <file>',
  'a table of name, latitude and longitude, to draw on a map',
] as const;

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

export function addGroupFlags(command: Command): Command {
  return command
    .optionsGroup('Group:')
    .option('--root <id>', 'the sender (default: the first terminal, member or node)')
    .option(
      '--members <ids|n>',
      'ids such as A,B,C, or a number to draw ("7," is the id 7)',
      (text, earlier: string[] | number | undefined) =>
        earlier === undefined && /^\d+$/.test(text) ? Number(text) : ids(text, earlier),
    )
    .option('--relays <ids>', 'the non-members that may forward (default: all; "" for none)', ids)
    .option('--leaves <ids>', 'nodes that never forward', ids)
    .option('--server <id>', 'the hub for sspt (default: the root)')
    .option('--seed <n>', 'seeds every random choice', numberFlag(INTEGER), 1)
    .optionsGroup('Bounds:')
    .option(
      '--max-delay <delay>',
      'from the root to each member',
      numberFlag(CONSTRAINT_RULES.maxDelay),
    )
    .option(
      '--max-stretch <factor>',
      "the same, as a multiple of the farthest member's fastest route",
      numberFlag(CONSTRAINT_RULES.maxStretch),
    )
    .option('--max-degree <n>', 'neighbours of a node, its parent included', numberFlag(DEGREE))
    .optionsGroup('For auto:')
    .addOption(new Option('--minimize <what>', 'default: cost').choices(OBJECTIVES))
    .option('--effort <factor>', 'search work (default: 1)', numberFlag(CONSTRAINT_RULES.effort));
}

export function addFileFlags(command: Command): Command {
  return command
    .optionsGroup('Reading the file:')
    .addOption(new Option('--format <name>', 'default: told from the text').choices(FORMATS))
    .option('--source <column>', 'the column with one end of each link')
    .option('--target <column>', 'the column with the other end')
    .option('--delay <name>', 'the column or attribute with the delay; or hops, or distance')
    .option('--cost <name>', 'likewise for the cost (default: "cost", else the delay)')
    .option('--labels', "a matrix's first row and column are labels")
    .option('--no-labels', 'they are delays')
    .addOption(new Option('--decimal <mark>', 'the decimal mark').choices(['point', 'comma']))
    .option('--encoding <name>', 'the text encoding (default: utf-8)');
}
