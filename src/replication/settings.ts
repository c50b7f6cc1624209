import { rangeOf, TIERS, type TierOption, Tiers } from '../filter/tiers.js';
import { Relevance } from '../interest/relevance.js';
import { GRID_RULES, type GridOptions, Tiling } from '../interest/tiling.js';
import { NOT_NEGATIVE, POSITIVE, type Rules, wholeBetween } from '../options.js';
import { MAX_PAYLOAD_BYTES } from '../wire/limits.js';

/** The options of a world that its relays need too. */
export interface ReplicationOptions extends GridOptions {
  /** Rates by distance. The range defaults to theirs. */
  readonly tiers?: TierOption | undefined;
  /** The bytes counted for each frame's transport headers. Default: 56, for WebSocket over TCP and IPv4. */
  readonly overhead?: number | undefined;
  /** The most that is kept of one viewer's events; each counts 16 bytes more. Default: 256 KiB. */
  readonly maxQueuedBytes?: number | undefined;
  /** The longest input that a client may send. Default: 4,096. */
  readonly maxInputBytes?: number | undefined;
  /** How many it may send in a second; each counts once more for each 256 bytes. Default: 240. */
  readonly maxInputsPerSecond?: number | undefined;
}

export const REPLICATION_RULES: Rules<ReplicationOptions> = {
  ...GRID_RULES,
  tiers: TIERS,
  overhead: NOT_NEGATIVE,
  maxQueuedBytes: NOT_NEGATIVE,
  maxInputBytes: wholeBetween(0, MAX_PAYLOAD_BYTES),
  maxInputsPerSecond: POSITIVE,
};

export const DEFAULT_INPUT_LIMITS = { maxInputBytes: 4096, maxInputsPerSecond: 240 } as const;

/** The replication options with their defaults, and the geometry that follows from them. */
export class Settings {
  readonly options: ReplicationOptions;
  readonly tiling: Tiling;
  readonly tiers: Tiers;
  readonly relevance: Relevance;
  readonly overhead: number;
  readonly maxQueuedBytes: number;
  readonly maxInputBytes: number;
  readonly maxInputsPerSecond: number;

  constructor(options: ReplicationOptions) {
    const {
      tiers,
      overhead = 56,
      maxQueuedBytes = 2 ** 18,
      maxInputBytes = DEFAULT_INPUT_LIMITS.maxInputBytes,
      maxInputsPerSecond = DEFAULT_INPUT_LIMITS.maxInputsPerSecond,
      ...grid
    } = options;
    this.options = options;
    this.tiling = new Tiling({ ...grid, range: grid.range ?? rangeOf(tiers) });
    this.tiers = new Tiers(tiers, this.tiling.range);
    this.relevance = new Relevance(this.tiling, this.tiers);
    this.overhead = overhead;
    this.maxQueuedBytes = maxQueuedBytes;
    this.maxInputBytes = maxInputBytes;
    this.maxInputsPerSecond = maxInputsPerSecond;
  }
}
