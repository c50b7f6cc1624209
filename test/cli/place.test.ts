import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { readNetwork, readNodes } from '../../src/formats/index.js';
import { chooseRelays } from '../../src/index.js';
import { arborcast } from '../support/cli.js';
import { scratchFile } from '../support/scratch.js';

const [PINGS, NODES] = ['pings', 'nodes'].map((name) => `examples/fleet/${name}.csv`);
const csv = (rows) => scratchFile('table.csv', rows.split(/ +/).join('\n'));

function place(...args) {
  const { status, stdout, stderr } = arborcast('place', ...args, '--json');
  return { status, stderr, ...JSON.parse(stdout || '{}') };
}

it('gives the plan of the library, and those for the numbers of sites round it', async () => {
  const network = await readNetwork(PINGS);
  const { nodes } = await readNodes(NODES, network);
  const withRole = (role) => [...nodes.keys()].filter((id) => nodes.get(id).role === role);
  const best = (count) =>
    chooseRelays(network, {
      count,
      root: 'Frankfurt',
      members: withRole('leaf'),
      candidates: withRole('relay'),
      weight: (id) => nodes.get(id).weight,
      capacity: 3000,
    });
  const { relays, homes, curve } = place(PINGS, '--nodes', NODES, '--count', '3');
  expect([relays, homes]).toEqual([best(3).relays, Object.fromEntries(best(3).homes)]);
  expect(curve.map(({ count, mean }) => [count, mean])).toEqual(
    [2, 3, 4].map((count) => [count, best(count).mean]),
  );
});

it('routes through no player, and through no site that is not rented', () => {
  const links = csv(
    'from,to,rtt o,east,200 o,west,60 o,x,10 x,east,10 west,x,50 east,y,10 west,y,50 o,hub,1 hub,east,1',
  );
  const nodes = csv('name,role o,root east,relay west,relay hub,relay x,leaf y,leaf');
  expect(place(links, '--nodes', nodes, '--count', '1')).toMatchObject({
    relays: ['west'],
    mean: 60,
  });
});

it('lets the root serve members', () => {
  const links = csv(
    'from,to,rtt o,x,5 o,y,150 o,east,100 east,x,100 east,y,10 o,west,20 west,x,20 west,y,150',
  );
  expect(place(links, '--root', 'o', '--relays', 'east,west', '--count', '1')).toMatchObject({
    homes: { x: 'o', y: 'east' },
    mean: 57.5,
  });
});

it.each([
  [60, 0],
  [35, 2],
])('keeps to a limit of %d by member as far as it can, with status %d', (limit, status) => {
  const links = csv('from,to,rtt p,city,10 p,town,90 q,city,30 q,town,40');
  const nodes = csv(
    `name,role,max_delay,players p,relay,, q,relay,, city,leaf,${limit},100 town,leaf,${limit},10`,
  );
  expect(place(links, '--nodes', nodes, '--count', '1')).toMatchObject({
    relays: ['q'],
    worst: 40,
    status,
  });
});

it.each([
  [
    ['--capacity', '1000', '--count', '2'],
    /Missed: .* above its capacity of 1000\.[\s\S]*lack room for 5900/,
  ],
  [
    ['--target-delay', '100', '--target-share', '95%', '--count', '2'],
    /Missed: 37% of the weight is on target, not 95%\.\nNo plan can meet this target\..* 37% would be on target.* a delay of 2\d\d ms/,
  ],
])('gives the nearest plan and status 2 for %s', (flags, message) => {
  const players = scratchFile('p.csv', readFileSync(NODES, 'utf8').replaceAll(',3000,', ',,'));
  const { status, stdout } = arborcast('place', PINGS, '--nodes', players, ...flags);
  expect([status, stdout]).toEqual([2, expect.stringMatching(message)]);
});

it.each(['players', 'Population', 'Peak CCU', 'weight'])(
  'takes the rows of a table with %s for the members',
  (column) => {
    const table = scratchFile('c.csv', `city,${column}\nParis,50\nTokyo,900\nSeoul,40`);
    expect(place(PINGS, '--nodes', table, '--count', '1').homes).toEqual({
      Paris: 'Tokyo',
      Tokyo: 'Tokyo',
      Seoul: 'Tokyo',
    });
  },
);

it('joins a table of cities and one of sites, and keeps an existing site', () => {
  const tables = [
    'city,population,players Paris,2e6,50 Tokyo,1e7,9',
    'site,role,rent Miami,existing,5 Seoul,relay,7 London,relay,9',
  ];
  const plan = place(PINGS, ...tables.flatMap((rows) => ['--nodes', csv(rows)]), '--count', '2');
  expect([plan.relays, plan.cost.total]).toEqual([['London', 'Miami'], 14]);
});

it('takes only servers for candidates where the players have pinged nothing else', () => {
  const links = csv('from,to,rtt p,x,10 p,y,10 p,z,10 q,x,20 q,y,5');
  const { stderr, relays } = place(links, '--nodes', csv('city,players x,1 y,900'), '--count', '3');
  expect([stderr, relays]).toEqual([expect.stringContaining('Sites: 2 candidates'), ['p', 'q']]);
});

it('models delays from a table of coordinates, and says so', () => {
  const table = csv(
    'id,city,players,lat,lon 1,Oslo,500,59.91,10.75 2,Bergen,100,60.39,5.32 3,Lima,300,-12.05,-77.04',
  );
  const { status, stdout } = arborcast('place', table, '--count', '2');
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(
      /^Rent 2 sites: Oslo and Lima\.[\s\S]*worst 17\.7\d ms[\s\S]*modelled from distance/,
    ),
  ]);
});

it('rents no site that serves nobody, and its page opens with the answer', () => {
  const page = scratchFile('plan.html', '');
  const { relays, sites } = place(PINGS, '--nodes', NODES, '--count', '5', '--html', page);
  expect(relays.map((id) => sites[id].load > 0)).toEqual([true, true, true, true]);
  expect(readFileSync(page, 'utf8').split('<svg')[0]).toMatch(
    /Rent 4 sites.*least mean delay.*4 sites do as well as 5.*One site more would not help.*With one site fewer \(drop Miami\)/,
  );
});

it.each([
  [['--count', '2', '--per-weight', '3'], /The links have no prices/],
  [['--count', '2', '--target-share', '0.9'], /needs a --target-delay/],
  [['--minimize', 'cost'], /Give a --rent, or the traffic as --per-weight and --per-relay/],
  [
    ['--count', '1', '--nodes', 'city,players Paris,5 Tokio,9'],
    /gives a weight to "Tokio", which the network lacks/,
  ],
])('refuses %s', (flags, message) => {
  const { status, stderr } = place(
    PINGS,
    ...flags.map((flag) => (flag.includes(' ') ? csv(flag) : flag)),
  );
  expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
});
