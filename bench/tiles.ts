import * as present from 'arborcast';
import { Random } from '../src/random.js';
import { crowdScenario, type Library } from './group-scenarios.js';
import { backend } from './instances.js';
import { mean, median, onceMs, report, usedBytes } from './measure.js';
import { released } from './released.js';

const CROWDS = 7;

/** Trees for tiles whose players are homed leaves, beside the released version. */
export async function tiles(): Promise<void> {
  const libraries = [present, await released()];
  const crowds: Figures[][] = [];
  for (let seed = 0; seed < CROWDS; seed++)
    crowds.push([await crowd(libraries[0], seed), await crowd(libraries[1], seed)]);
  const typical = (i: number): Figures =>
    Object.fromEntries(
      Object.keys(crowds[0][i]).map((name) => [
        name,
        median(crowds.slice(1).map((pair) => pair[i][name])),
      ]),
    );
  compare(
    'The first crowd in a process: 5,000 players on 30 × 30 tiles, with 21 servers',
    crowds[0],
  );
  compare(`The median of ${CROWDS - 1} more`, [typical(0), typical(1)]);
  compare(
    '5,000 players on 100 × 100 tiles, 8 relays, range 2, 50 crossings a tick',
    libraries.map(walk),
  );
  for (const [room, share] of [
    ['any number', 20],
    ['all', 1],
    ['90% of them', 0.9],
  ] as const)
    compare(
      `20,000 players on 20 relays with room for ${room}`,
      libraries.map((library) => fullRelays(library, share)),
    );
}

type Figures = Record<string, number>;

function compare(title: string, [ours, theirs]: readonly Figures[]): void {
  report(title, [
    ['measure', 'present', 'released', 'ratio'],
    ...Object.keys(ours).map((name) => [
      name,
      ours[name],
      theirs[name],
      (ours[name] / theirs[name]).toFixed(3),
    ]),
  ]);
}

async function crowd(library: Library, seed: number): Promise<Figures> {
  const { network, groups, aoi, servers, pool } = await crowdScenario(library, seed);
  const meanOf = (metric: 'cost' | 'delay'): number =>
    mean(groups.groups().map((name) => groups.tree(name)?.metrics[metric] ?? 0));
  const random = new Random(seed);
  const jitter = (): void => {
    for (const [i, a] of servers.entries()) {
      for (const b of servers.slice(0, i)) {
        const delay = network.link(a, b)?.delay ?? 0;
        groups.setLink(a, b, { delay: delay * (0.95 + 0.1 * random.float()), oneWay: true });
        const back = network.link(b, a)?.delay ?? 0;
        groups.setLink(b, a, { delay: back * (0.95 + 0.1 * random.float()), oneWay: true });
      }
    }
  };
  const arrival = onceMs(() => aoi.commit());
  const firstCost = meanOf('cost');
  const later = Array.from({ length: 100 }, () => onceMs(() => aoi.commit()));
  const [cost, delay] = [meanOf('cost'), meanOf('delay')];
  // The released version has no batch.
  const jitterMs = onceMs(() => (library === present ? groups.batch(jitter) : jitter()));
  const [busiest] = pool.toSorted(
    (a, b) => groups.neighbours(b).length - groups.neighbours(a).length,
  );
  return {
    'all arrive, ms': arrival,
    "a tile's cost then": firstCost,
    'each of the next 100 commits, ms': mean(later),
    "a tile's cost after those": cost,
    "a tile's worst delay": delay,
    'all links among the servers move by up to 5%, ms': jitterMs,
    'the busiest relay fails, ms': onceMs(() => groups.fail(busiest)),
  };
}

function walk(library: Library): Figures {
  const { network, players, relays } = backend({ players: 5000, relays: 8, pings: 8 }, 1, library);
  const manager = new library.GroupManager(network, { root: 'origin', pool: relays });
  const aoi = new library.AoiManager(manager, {
    tileSize: 1,
    range: 2,
    columns: 100,
    rows: 100,
    torus: true,
  });
  const random = new Random(1);
  const places = players.map(() => [random.below(100) + 0.5, random.below(100) + 0.5]);
  const empty = usedBytes();
  for (const [i, id] of players.entries()) aoi.move(id, places[i][0], places[i][1]);
  const first = onceMs(() => aoi.commit());
  const run = (ticks: number): number[] =>
    Array.from({ length: ticks }, () => {
      for (let crossing = 0; crossing < players.length / 100; crossing++) {
        const i = random.below(players.length);
        places[i][random.below(2)] += random.below(2) * 2 - 1;
        aoi.move(players[i], places[i][0], places[i][1]);
      }
      return onceMs(() => aoi.commit());
    });
  run(1000);
  const early = usedBytes();
  const ms = median(run(3000));
  const late = usedBytes();
  aoi.commit();
  return {
    'all arrive, ms': first,
    'a commit, ms': ms,
    'MB after 1,000 ticks': (early - empty) / 1e6,
    'MB after 4,000': (late - empty) / 1e6,
  };
}

/** The commit in which all players arrive, and later ones in which some come and go. Few tiles leave most of the time to finding room. */
function fullRelays(library: Library, share: number): Figures {
  const [count, relayCount] = [20_000, 20];
  const { network, players, relays } = backend(
    { players: count, relays: relayCount, pings: 5 },
    1,
    library,
  );
  const maxDegree = (id: string): number =>
    id === 'origin' ? Infinity : 1 + (share * count) / relayCount;
  const groups = new library.GroupManager(network, { root: 'origin', pool: relays, maxDegree });
  const aoi = new library.AoiManager(groups, { tileSize: 1, range: 1 });
  const random = new Random(1);
  const place = (id: string): void => aoi.move(id, 10 * random.float(), 10 * random.float());
  for (const id of players) place(id);
  const first = onceMs(() => aoi.commit());
  const later = Array.from({ length: 60 }, (_, tick) => {
    for (const id of players.slice(20 * tick, 20 * tick + 20)) aoi.remove(id);
    for (const id of players.slice(Math.max(0, 20 * tick - 20), 20 * tick)) place(id);
    return onceMs(() => aoi.commit());
  });
  return {
    'all arrive, ms': first,
    '20 come and 20 go, ms': median(later),
    'players without a home': players.filter(
      (id) => aoi.tileOf(id) && groups.neighbours(id).length === 0,
    ).length,
    'missed bounds': groups
      .groups()
      .reduce((sum, name) => sum + (groups.tree(name)?.violations.length ?? 0), 0),
  };
}
