import { ArborcastError } from '../errors.js';
import { Tiling } from '../interest/tiling.js';
import {
  COUNT,
  checkOptions,
  checkValue,
  oneOf,
  POSITIVE,
  POSITIVE_COUNT,
  type Rules,
  required,
} from '../options.js';
import { VERDUN_PRESETS, type VerdunPreset } from './tiers.js';

export interface VerdunOptions {
  /** The side of a red cell, in the game's units. */
  readonly cellSize: number;
  /** The size of the map in red cells, counted from 0. */
  readonly columns: number;
  readonly rows: number;
  /** The side of a blue cell, in red cells. Default: 3. */
  readonly blueSize?: number | undefined;
  /** How many red cells a player subscribes to in each direction beyond its own. Default: 0. */
  readonly range?: number | undefined;
  /** Default: `verdun-10`. */
  readonly preset?: VerdunPreset | undefined;
}

const RULES: Rules<VerdunOptions> = {
  cellSize: required(POSITIVE),
  columns: required(POSITIVE_COUNT),
  rows: required(POSITIVE_COUNT),
  blueSize: POSITIVE_COUNT,
  range: COUNT,
  preset: oneOf(VERDUN_PRESETS),
};

const MAX_GROUPS = 250;
/** Ten updates in a row go to All, the Blue cell or the Red cell. The second is the article's own. */
const SCHEDULES: Record<VerdunPreset, string> = {
  'verdun-10': 'ARBRBRBRBR',
  'verdun-30': 'ARBRARBRAR',
};

/**
 * Hergaarden's culling for a hosted server that offers nothing but interest groups: the sender picks
 * a group for each update. Group 0 is everyone; then come the blue cells, then the red ones.
 */
export class VerdunGroups {
  /** The number of groups in use. */
  readonly count: number;
  readonly #tiling: Tiling;
  readonly #schedule: string;
  readonly #columns: number;
  readonly #blueSize: number;
  readonly #firstRed: number;

  constructor(options: VerdunOptions) {
    checkOptions('VerdunGroups', options, RULES);
    const { cellSize, columns, rows, blueSize = 3, range = 0, preset = 'verdun-10' } = options;
    this.#firstRed = 1 + Math.ceil(columns / blueSize) * Math.ceil(rows / blueSize);
    this.count = this.#firstRed + columns * rows;
    if (this.count > MAX_GROUPS) {
      throw new ArborcastError(
        'TOO_LARGE',
        `This map needs ${this.count} interest groups, and there are ${MAX_GROUPS}. Use larger cells.`,
      );
    }
    this.#tiling = new Tiling({ tileSize: cellSize, columns, rows, range });
    this.#schedule = SCHEDULES[preset];
    this.#columns = columns;
    this.#blueSize = blueSize;
  }

  /** The group for a sender's update number `sequence`, counted from 0. */
  groupFor(x: number, y: number, sequence: number): number {
    checkValue('sequence', sequence, COUNT);
    const { column, row } = this.#tiling.locate(x, y);
    const slot = this.#schedule[sequence % this.#schedule.length];
    return slot === 'A' ? 0 : slot === 'B' ? this.#blue(column, row) : this.#red(column, row);
  }

  /** The groups that a player subscribes to, ascending. A red cell brings its blue cell with it. */
  subscriptions(x: number, y: number): number[] {
    const groups = new Set([0]);
    this.#tiling.forEachAround(this.#tiling.locate(x, y), undefined, (column, row) =>
      groups.add(this.#blue(column, row)).add(this.#red(column, row)),
    );
    return [...groups].sort((a, b) => a - b);
  }

  #blue(column: number, row: number): number {
    const size = this.#blueSize;
    return 1 + Math.floor(row / size) * Math.ceil(this.#columns / size) + Math.floor(column / size);
  }

  #red(column: number, row: number): number {
    return this.#firstRed + row * this.#columns + column;
  }
}
