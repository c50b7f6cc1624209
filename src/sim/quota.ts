import { TreeFanout } from '../fanout/fanout.js';
import { DynFilter } from '../filter/dynfilter.js';
import type { Shortfall } from '../filter/shortfall.js';
import { Tiers } from '../filter/tiers.js';
import { AoiManager } from '../groups/aoi.js';
import { GroupManager } from '../groups/manager.js';
import { tileName } from '../interest/tiling.js';
import { Network } from '../network/model/network.js';
import {
  CHANCE,
  checkOptions,
  checkValue,
  FUNCTION,
  INTEGER,
  oneOf,
  POSITIVE,
  type Rules,
  wholeBetween,
} from '../options.js';
import { Random } from '../random.js';
import { bestConnected } from '../reducers/pool.js';
import { Audience, type Experience, type Sighting } from './audience.js';
import { modelledCities } from './cities.js';
import { Crowd } from './crowd.js';
import { GAMES, type Game, type GameName } from './games.js';
import {
  HALF_LIFE_SOURCES,
  type HalfLifeSource,
  halfLifeTraffic,
  type Packet,
} from './half-life.js';

export const LOADS = ['steady', 'ramp', 'flocking'] as const;

export interface QuotaScenario {
  readonly players?: number | undefined;
  /** The period, all of which is simulated. Default: 600. */
  readonly seconds?: number | undefined;
  /** Bytes for the period. Default: the game's, in proportion to the seconds. */
  readonly quota?: number | undefined;
  /** `ramp`: the players arrive over the first half. `flocking`: 30% more of them rush to the centre in the middle third. */
  readonly load?: (typeof LOADS)[number] | undefined;
  /** The share of the players who keep to the centre, outside that rush. */
  readonly flocking?: number | undefined;
  /** Default: one message of the game's size from each player in each tick. */
  readonly source?: HalfLifeSource | undefined;
  readonly seed?: number | undefined;
  readonly onProgress?: ((done: number, total: number) => void) | undefined;
}

export const QUOTA_RULES: Rules<QuotaScenario> = {
  players: wholeBetween(1, 2000),
  seconds: wholeBetween(1, 86_400),
  quota: POSITIVE,
  load: oneOf(LOADS),
  flocking: CHANCE,
  source: oneOf(HALF_LIFE_SOURCES),
  seed: INTEGER,
  onProgress: FUNCTION,
};

const TOPOLOGIES = ['star', 'trees'] as const;
const FILTERS = ['none', 'uniform', 'density'] as const;
const UNITS = 30;
const RELAYS = ['New York', 'Sao Paulo', 'Singapore', 'Tokyo'];
const TILES_PER_SECOND = 0.1;

export interface QuotaRun extends Experience {
  readonly topology: (typeof TOPOLOGIES)[number];
  readonly filter: (typeof FILTERS)[number];
  /** Bytes on billed links: in all, and in each unit. */
  readonly used: number;
  readonly usedByUnit: readonly number[];
  /** The worst that the filter reported, if it could not always meet the quota. */
  readonly shortfall: Shortfall | undefined;
  /** Each tile's ratio at the end, by row and column. */
  readonly ratios: readonly (readonly number[])[];
}

export interface QuotaReport {
  readonly quota: number;
  readonly seconds: number;
  /** Over the star: the bytes with the density filter, and with no thinning of any kind. */
  readonly used: number;
  readonly unfiltered: number;
  readonly runs: readonly QuotaRun[];
}

/** Plays one period of a game with no filter, a uniform one and DynFilter, over a star and over relay trees. */
export function simulateQuota(name: GameName, scenario: QuotaScenario = {}): QuotaReport {
  checkValue('The game', name, oneOf(Object.keys(GAMES)));
  checkOptions('simulateQuota', scenario, QUOTA_RULES);
  const game: Game = GAMES[name];
  const { players = game.players, seconds = 600, seed = 1, load = 'steady', source } = scenario;
  const { quota = (game.quota * seconds) / 600, flocking = game.flocking } = scenario;
  const periodMs = 1000 * seconds;
  const ids = Array.from({ length: players }, (_, i) => `player${i}`);
  const centre = { x: game.side / 2 - 2, y: game.side / 2 - 2, side: 4 };
  const crowd = new Crowd({
    players,
    side: game.side,
    speed: TILES_PER_SECOND,
    hotspots: [centre],
    flocking,
    seed,
  });
  for (let second = 0; second < 600; second++) crowd.step(1);
  const flows = ids.map(
    (_, i) =>
      new Flow(
        source
          ? halfLifeTraffic(source, seed + i)
          : () => ({ gapMs: game.tickMs, bytes: game.messageBytes }),
      ),
  );
  const managers = TOPOLOGIES.map((topology) => managerFor(topology, game, ids, seed));
  const rigs = TOPOLOGIES.flatMap((topology, i) =>
    FILTERS.map((filter) => new Rig(topology, filter, managers[i], game, quota, periodMs)),
  );

  for (let now = 0; now < periodMs; now += game.tickMs) {
    const share = now / periodMs;
    scenario.onProgress?.(now, periodMs);
    crowd.flocking =
      load === 'flocking' && share > 1 / 3 && share < 2 / 3
        ? Math.min(1, flocking + 0.3)
        : flocking;
    crowd.step(game.tickMs / 1000);
    const present =
      load === 'ramp' ? Math.min(players, Math.ceil(players * (0.1 + 1.8 * share))) : players;
    const truth = ids
      .slice(0, present)
      .map((_, player) => ({ player, x: crowd.x[player], y: crowd.y[player] }));
    for (const aoi of managers) {
      for (const { player, x, y } of truth) aoi.move(ids[player], x, y);
      aoi.commit();
    }
    const tiles = truth.map(({ player }) => managers[0].tileOf(ids[player]) as string);
    for (const sighting of truth) {
      const { player } = sighting;
      const bytes = flows[player].bytesUntil(now);
      if (bytes > 0)
        for (const { fanout } of rigs) fanout.publish(ids[player], tiles[player], bytes, sighting);
    }
    const units = [share * UNITS, Math.min(1, (now + game.tickMs) / periodMs) * UNITS];
    for (const rig of rigs) rig.flush(now, units, truth, tiles);
  }
  const runs = rigs.map((rig) => rig.result(game));
  return {
    quota,
    seconds,
    used: runs[FILTERS.indexOf('density')].used,
    unfiltered: runs[FILTERS.indexOf('none')].used,
    runs,
  };
}

/** One player's packets. Of several within a tick the latest wins, as with any state. */
class Flow {
  readonly #next: () => Packet;
  #dueMs = Number.NaN;

  constructor(next: () => Packet) {
    this.#next = next;
  }

  bytesUntil(nowMs: number): number {
    let bytes = 0;
    for (this.#dueMs ||= nowMs; this.#dueMs <= nowMs; ) {
      const packet = this.#next();
      bytes = packet.bytes;
      this.#dueMs += packet.gapMs;
    }
    return bytes;
  }
}

/** Each player lives in one of the modelled cities. For trees, relays stand in four cities far apart. */
function managerFor(
  topology: QuotaRun['topology'],
  game: Game,
  players: readonly string[],
  seed: number,
): AoiManager {
  const cities = modelledCities();
  const [root] = bestConnected(cities, 1);
  const pool = topology === 'star' ? [] : RELAYS;
  const random = new Random(seed);
  const names = cities.nodes();
  const delay = (a: string, b: string): number => cities.link(a, b)?.delay ?? 5;
  const hosts = [root, ...pool];
  const network = Network.fromLinks([
    ...hosts.flatMap((source) =>
      pool.map((target) => ({ source, target, delay: delay(source, target) })),
    ),
    ...players.flatMap((source) => {
      const city = names[random.below(names.length)];
      const target = hosts.reduce((a, b) => (delay(city, b) < delay(city, a) ? b : a));
      return { source, target, delay: delay(city, target) };
    }),
  ]);
  const { side, range, tiers } = game;
  const grid = { tileSize: 1, range, columns: side, rows: side, globalGroup: tiers !== undefined };
  return new AoiManager(new GroupManager(network, { root, pool }), grid);
}

/** One filter over one topology. */
class Rig {
  readonly fanout: TreeFanout<Sighting>;
  readonly #names: Pick<QuotaRun, 'topology' | 'filter'>;
  readonly #filter: DynFilter | undefined;
  readonly #audience: Audience;
  readonly #usedByUnit: number[] = new Array(UNITS).fill(0);
  #shortfall: Shortfall | undefined;

  constructor(
    topology: QuotaRun['topology'],
    filter: QuotaRun['filter'],
    aoi: AoiManager,
    game: Game,
    bytes: number,
    periodMs: number,
  ) {
    this.#names = { topology, filter };
    this.#filter =
      filter === 'none'
        ? undefined
        : new DynFilter({ bytes, periodMs, weighting: filter, strict: false });
    const tiers =
      filter === 'none' && game.tiers
        ? [
            { range: game.range, share: 1 },
            { range: Infinity, share: 1 },
          ]
        : game.tiers;
    this.fanout = new TreeFanout(aoi, { filter: this.#filter, tiers });
    this.#audience = new Audience(this.fanout, new Tiers(tiers, game.range).shares.length);
  }

  /** The tick lasts from one point in the units to another. Its bytes are spread over them, since a unit seldom has a whole number of ticks. */
  flush(
    nowMs: number,
    [from, until]: readonly number[],
    truth: readonly Sighting[],
    tiles: readonly string[],
  ): void {
    const before = this.fanout.billedBytes;
    this.#audience.flush(nowMs, truth, tiles);
    const bytesUntil = (point: number): number =>
      Math.round(
        ((this.fanout.billedBytes - before) * (Math.min(until, Math.max(from, point)) - from)) /
          (until - from),
      );
    for (let unit = Math.floor(from); unit < until; unit++)
      this.#usedByUnit[unit] += bytesUntil(unit + 1) - bytesUntil(unit);
    const shortfall = this.#filter?.shortfall;
    if (shortfall && shortfall.leastBytesPerSecond > (this.#shortfall?.leastBytesPerSecond ?? 0))
      this.#shortfall = shortfall;
  }

  result({ side, tickMs }: Game): QuotaRun {
    const axis = Array.from({ length: side }, (_, i) => i);
    return {
      ...this.#names,
      used: this.fanout.billedBytes,
      usedByUnit: this.#usedByUnit,
      ...this.#audience.summary(tickMs),
      shortfall: this.#shortfall,
      ratios: axis.map((row) =>
        axis.map((column) => this.#filter?.ratio(tileName(column, row)) ?? 0),
      ),
    };
  }
}
