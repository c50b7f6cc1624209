import {
  AoiManager,
  bestConnected,
  buildTree,
  GroupManager,
  type GroupOptions,
  type Network,
  type Tree,
} from 'arborcast';
import { Random } from '../src/random.js';
import { drift } from './drift.js';
import { backend, cityGroups } from './instances.js';
import { mean, median, onceMs, report, usedBytes } from './measure.js';

const EVENTS = 2000;
const BOUNDS = { maxDegree: 4, maxStretch: 1.3 };

/** Groups that drift, and tiles that players cross. */
export async function groups(sweepMs: number): Promise<void> {
  const [{ network }] = await cityGroups();
  const pool = bestConnected(network, 30);
  const roots = [pool[0], ...new Random(1).sample(network.nodes(), 2)];
  const choices: [string, Partial<GroupOptions>][] = [
    ['repair', {}],
    ['rebuild, sph, f-kbl', { strategy: 'rebuild', algorithm: 'sph', reducer: 'f-kbl' }],
    ['rebuild, sph', { strategy: 'rebuild', algorithm: 'sph' }],
  ];
  const rows = roots.flatMap((root, seed) => {
    const { start, steps } = drift(
      network.nodes().filter((id) => id !== root),
      EVENTS,
      seed,
    );
    const fresh = steps.map(({ members }) =>
      buildTree(network, { root, members, relays: pool, ...BOUNDS }),
    );
    return choices.map(([name, choice]) => {
      const run = () => follow(network, { root, pool, ...BOUNDS, ...choice }, start, steps);
      run();
      const events = run();
      const ms = events.map((event) => event.ms);
      const met = events.filter((_, i) => fresh[i].violations.length === 0);
      return [
        `${name}; root ${root}`,
        mean(events.map(({ moved }) => moved)),
        mean(events.map(({ tree }, i) => tree.metrics.cost / fresh[i].metrics.cost)),
        100 * mean(met.map(({ tree }) => +(tree.violations.length > 0))),
        mean(ms) / sweepMs,
        median(ms) / sweepMs,
      ];
    });
  });
  report(`${EVENTS} joins and leaves: 35 to 55 members, a pool of 30, degree 4, stretch 1.3`, [
    ['strategy', 'new parents', 'cost / auto', '% missing a bound', 'mean sweeps', 'median sweeps'],
    ...rows,
  ]);
  tiles(sweepMs);
  fullRelays(sweepMs);
}

function follow(
  network: Network,
  options: GroupOptions,
  start: string[],
  steps: ReturnType<typeof drift>['steps'],
) {
  const manager = new GroupManager(network, options);
  for (const id of start) manager.join('g', id);
  return steps.map(({ joins, id }) => {
    const before = performance.now();
    const { added, removed } = joins ? manager.join('g', id) : manager.leave('g', id);
    const ms = performance.now() - before;
    const moved = added.filter(([, child]) => removed.some((edge) => edge[1] === child)).length;
    return { ms, moved, tree: manager.tree('g') as Tree };
  });
}

function tiles(sweepMs: number): void {
  const { network, players, relays } = backend({ players: 5000, relays: 8, pings: 8 });
  const manager = new GroupManager(network, { root: 'origin', pool: relays });
  const aoi = new AoiManager(manager, {
    tileSize: 1,
    range: 2,
    columns: 100,
    rows: 100,
    torus: true,
  });
  const random = new Random(1);
  const places = players.map(() => [random.below(100) + 0.5, random.below(100) + 0.5]);
  for (const [i, id] of players.entries()) aoi.move(id, places[i][0], places[i][1]);
  aoi.commit();
  const run = (ticks: number): number[] =>
    Array.from({ length: ticks }, () => {
      for (let crossing = 0; crossing < players.length / 100; crossing++) {
        const i = random.below(players.length);
        places[i][random.below(2)] += random.below(2) * 2 - 1;
        aoi.move(players[i], places[i][0], places[i][1]);
      }
      const before = performance.now();
      aoi.commit();
      return performance.now() - before;
    });
  run(1000);
  const early = usedBytes();
  const ms = run(9000);
  report('5,000 players on 100 × 100 tiles, 8 relays, range 2, 50 crossings a tick', [
    ['measure', 'figure'],
    ['commit, median sweeps', median(ms) / sweepMs],
    ['commit, mean sweeps', mean(ms) / sweepMs],
    ['MB gained from tick 1,000 to 10,000', (usedBytes() - early) / 1e6],
    ['tiles with a tree', String(manager.groups().length)],
  ]);
}

/** The commit in which all players arrive, and later ones in which some come and go. Few tiles leave most of the time to finding room. */
function fullRelays(sweepMs: number): void {
  const [count, relayCount] = [20_000, 20];
  const timesWith = (share: number): number[] => {
    const { network, players, relays } = backend({ players: count, relays: relayCount, pings: 5 });
    const maxDegree = (id: string): number =>
      id === 'origin' ? Infinity : 1 + (share * count) / relayCount;
    const aoi = new AoiManager(
      new GroupManager(network, { root: 'origin', pool: relays, maxDegree }),
      { tileSize: 1, range: 1 },
    );
    const random = new Random(1);
    const place = (id: string): void => aoi.move(id, 10 * random.float(), 10 * random.float());
    for (const id of players) place(id);
    const first = onceMs(() => aoi.commit());
    const later = Array.from({ length: 60 }, (_, tick) => {
      for (const id of players.slice(20 * tick, 20 * tick + 20)) aoi.remove(id);
      for (const id of players.slice(Math.max(0, 20 * tick - 20), 20 * tick)) place(id);
      return onceMs(() => aoi.commit());
    });
    return [first / sweepMs, median(later) / sweepMs];
  };
  timesWith(relayCount);
  report(`commit for ${count} players on ${relayCount} relays, in sweeps`, [
    ['room for', 'all arrive', '20 come and 20 go'],
    ['any number', ...timesWith(relayCount)],
    ['all', ...timesWith(1)],
    ['90% of them', ...timesWith(0.9)],
  ]);
}
