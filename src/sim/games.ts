import type { TierOption } from '../filter/tiers.js';

const MIB = 2 ** 20;

/** A game to simulate. Lengths are in tiles. */
export interface Game {
  readonly players: number;
  readonly side: number;
  readonly range: number;
  readonly tickMs: number;
  readonly messageBytes: number;
  /** The bytes that the game may send in ten minutes. */
  readonly quota: number;
  /** The share of the players who keep to the central 4 × 4 tiles. */
  readonly flocking: number;
  readonly tiers?: TierOption;
}

/**
 * The first two are DynFilter's experiments. The slides give no message sizes and no rate for the
 * MMORPG; these reproduce their unfiltered demand. Verdun's article gives only players and rates.
 */
export const GAMES = {
  fps: {
    players: 150,
    side: 10,
    range: 2,
    tickMs: 50,
    messageBytes: 190,
    quota: 8000 * MIB,
    flocking: 0,
  },
  mmorpg: {
    players: 250,
    side: 20,
    range: 2,
    tickMs: 250,
    messageBytes: 370,
    quota: 10_000 * MIB,
    flocking: 0.5,
  },
  verdun: {
    players: 32,
    side: 6,
    range: 1,
    tickMs: 50,
    messageBytes: 72,
    quota: 200 * MIB,
    flocking: 0,
    tiers: 'verdun-10',
  },
} as const satisfies Record<string, Game>;

export type GameName = keyof typeof GAMES;
