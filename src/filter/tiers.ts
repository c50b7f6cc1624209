import { ArborcastError } from '../errors.js';
import { rule } from '../options.js';

/** A ring of tiles round a player, out to `range`, from which it gets `share` of the updates. */
export interface Tier {
  readonly range: number;
  readonly share: number;
}

/** Verdun's rings: 100% in one's own tile, 50% within range, and 10% or 30% from everywhere else. */
const PRESETS = { 'verdun-10': 0.1, 'verdun-30': 0.3 } as const;

export type VerdunPreset = keyof typeof PRESETS;
export type TierOption = readonly Tier[] | VerdunPreset;

export const VERDUN_PRESETS = Object.keys(PRESETS) as VerdunPreset[];
const MAX_TIERS = 16;

export const TIERS = rule(
  `${VERDUN_PRESETS.join(', ')}, or up to ${MAX_TIERS} of { range, share } with rising whole ranges and shares that fall from at most 1 to above 0`,
  (value) =>
    VERDUN_PRESETS.includes(value as VerdunPreset) ||
    (Array.isArray(value) &&
      value.length > 0 &&
      value.length <= MAX_TIERS &&
      value.every((tier, i) => {
        const { range = -1, share = 1 } = value[i - 1] ?? {};
        return (
          Math.floor(tier?.range) === tier?.range &&
          tier.range > range &&
          tier.share > 0 &&
          tier.share <= share
        );
      })),
);

/** The range of the last tier that has one, if tiers are listed. */
export function rangeOf(option: TierOption | undefined): number | undefined {
  return typeof option === 'object'
    ? (option.findLast(({ range }) => range < Infinity)?.range ?? 0)
    : undefined;
}

/** The rings, numbered outwards. Tier 0 is always the own tile, which gets everything. */
export class Tiers {
  readonly shares: readonly number[];
  readonly last: number;
  /** Whether the last tier has no end. */
  readonly isUnlimited: boolean;
  /** Whether every tier gets every update, the quota aside. */
  readonly isFull: boolean;
  /** The tier at each distance, up to the grid's range. */
  readonly #tiers: readonly number[];

  constructor(option: TierOption | undefined, range: number) {
    if ((rangeOf(option) ?? range) !== range) {
      throw new ArborcastError(
        'INVALID_OPTION',
        `The tiers reach ${rangeOf(option)} tiles but the range is ${range}. Make them agree.`,
      );
    }
    if (typeof option === 'object' && option[0].range === 0 && option[0].share < 1) {
      throw new ArborcastError(
        'INVALID_OPTION',
        "A player's own tile is never thinned: give it the share 1.",
      );
    }
    const listed =
      typeof option === 'string'
        ? [
            { range, share: 0.5 },
            { range: Infinity, share: PRESETS[option] },
          ]
        : (option ?? [{ range, share: 1 }]);
    const rings = [{ range: 0, share: 1 }, ...listed.filter((tier) => tier.range > 0)];
    this.shares = rings.map(({ share }) => share);
    this.last = rings.length - 1;
    this.isFull = this.shares[this.last] === 1;
    this.isUnlimited = rings[this.last].range === Infinity;
    this.#tiers = Array.from({ length: range + 1 }, (_, distance) =>
      rings.findIndex((ring) => ring.range >= distance),
    );
  }

  /** The tier at a distance in tiles; infinite if that is out of sight. */
  at(distance: number): number {
    if (distance < this.#tiers.length) return this.#tiers[distance];
    return this.isUnlimited ? this.last : Infinity;
  }
}
