import { expect, it } from 'vitest';
import { Network } from '../../src/index.js';
import { Crowd, overlayOf, simulateAoi } from '../../src/sim/index.js';
import { arborcast } from '../support/cli.js';

it('derives an overlay with a penalty for each router passed, and hops as its cost', () => {
  const routers = Network.fromLinks(
    [
      [0, 1, 2],
      [1, 2, 3],
      [0, 2, 9],
      [3, 4, 1],
    ].map(([source, target, delay]) => ({ source, target, delay })),
  );
  expect(overlayOf(routers, { clients: [0, 2, 3], penalty: 0.5 }).links()).toEqual([
    { source: '0', target: '2', delay: 5.5, cost: 2 },
  ]);
});

it.each(['walk', 'waypoint'])('keeps a %s on the map and at its speed', (movement) => {
  const crowd = new Crowd({ players: 50, side: 4, speed: 2, movement });
  const wrapped = (delta) => Math.min(Math.abs(delta), 4 - Math.abs(delta));
  const strides = Array.from({ length: 200 }, () => {
    const [x, y] = [[...crowd.x], [...crowd.y]];
    crowd.step(0.1);
    expect([...crowd.x, ...crowd.y].filter((value) => value < 0 || value > 4)).toEqual([]);
    return x.map((_, i) => Math.hypot(wrapped(crowd.x[i] - x[i]), wrapped(crowd.y[i] - y[i])));
  }).flat();
  expect(Math.max(...strides)).toBeCloseTo(0.2, 9);
  expect(strides.sort((a, b) => a - b)[2500]).toBeCloseTo(0.2, 9);
});

it("repeats with its seed, and shows the paper's main result", () => {
  const run = () =>
    simulateAoi({ algorithms: ['spt', 'sph'], reducers: ['f-cm'], events: 600 }).runs.map(
      ({ bySize }) => {
        const { ms, ...figures } = bySize.find(({ from }) => from === 40);
        return figures;
      },
    );
  const [spt, sph] = run();
  expect(sph.totalDelay).toBeLessThan(spt.totalDelay);
  expect(sph.diameter).toBeGreaterThan(spt.diameter);
  expect(run()).toEqual([spt, sph]);
});

it('runs from the command line, on a file too', () => {
  const flags = ['--events', '50', '--algorithms', 'auto,exact', '--reducers', 'none'];
  const { runs } = JSON.parse(
    arborcast('simulate', 'aoi', 'fixtures/regions.csv', '--json', ...flags).stdout,
  );
  expect(runs.map(({ strategy, error }) => error?.code ?? strategy)).toEqual([
    'rebuild',
    'repair',
    'rebuild',
  ]);
  expect(arborcast('simulate', 'aoi', ...flags).stdout).toMatch(/exact is limited/);
  expect(arborcast('simulate', 'aoi', '--reducers', 'tiny').stderr).toMatch(
    /reducers must be a list of some of spg/,
  );
});

it('compares trees with a central server and a full mesh, as a count by hand does', () => {
  // On a torus of 2 × 2 tiles at range 1, each of four players sees the three others.
  const ids = ['a', 'b', 'c', 'd'];
  const network = Network.fromMatrix(
    ids,
    ids.map((_, i) => ids.map((_, j) => 10 * Math.abs(i - j))),
  );
  const scenario = { network, algorithms: ['spt'], reducers: ['cm'], events: 5, maxConnections: 2 };
  const [central, mesh, trees, limited] = simulateAoi(scenario).architectures;
  expect(central).toMatchObject({
    meanUpload: 1,
    mostConnections: 1,
    serverUpload: 12,
    meanDelay: 20,
  });
  expect(mesh).toMatchObject({
    meanUpload: 3,
    meanConnections: 3,
    worstDelay: 30,
    serverUpload: 0,
  });
  expect(trees).toMatchObject({ meanUpload: 3, worstDelay: 30, undelivered: 0 });
  expect(limited).toMatchObject({ meanUpload: 3, mostConnections: 2, undelivered: 0 });
});
