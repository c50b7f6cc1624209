import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { readNetwork, readNodes } from '../../src/formats/index.js';
import { buildTree } from '../../src/index.js';
import { arborcast } from '../support/cli.js';
import { scratchFile } from '../support/scratch.js';

const [PINGS, PRICES] = ['pings', 'prices'].map((name) => `examples/fleet/${name}.csv`);
const NODES = 'fixtures/forwarding-nodes.csv';
const FLEET = [PINGS, '--costs', PRICES, '--nodes', NODES];
const network = await readNetwork(PINGS, { costs: PRICES });
const { nodes } = await readNodes(NODES, network);
const withRole = (role) => [...nodes.keys()].filter((id) => nodes.get(id).role === role);

it('a proof that needs the solver shows its progress', () => {
  const { stderr } = arborcast('tree', ...FLEET, '--max-delay', '330', '--effort', '0', '--prove');
  expect(stderr).toMatch(/Proving, \d+ s: the best tree costs[\s\S]*Proven: no tree within/);
});

it('tree takes roles and charges from the table of nodes, proves its tree, and lists the forwarders', () => {
  const { status, stdout, stderr } = arborcast(
    'tree',
    ...FLEET,
    '--max-delay',
    '330',
    '--max-hops',
    '3',
    '--prove',
    '--forwarders',
    '--json',
  );
  const { metrics, lowerBound, proof, forwarders, edges } = JSON.parse(stdout);
  const heuristic = buildTree(network, {
    root: 'Frankfurt',
    members: withRole('member'),
    relays: withRole('relay'),
    rent: (id) => nodes.get(id).rent,
    hopDelay: (id) => nodes.get(id).hopDelay,
    maxDelay: 330,
    maxHops: 3,
    effort: 10,
  });
  expect([status, proof, lowerBound, metrics.cost]).toEqual([
    0,
    'optimal',
    metrics.cost,
    expect.closeTo(heuristic.metrics.cost, 9),
  ]);
  expect(stderr).toMatch(/Proven: no tree within the bounds costs less/);
  expect(new Set(forwarders.map(({ node }) => node))).toEqual(
    new Set(edges.map(([parent]) => parent)),
  );
  expect(forwarders.map(({ serves }) => serves)).toEqual(
    forwarders.map(({ failure }) => failure?.cutOff.length ?? 15),
  );
});

it('tree says when no tree can meet the bounds, and gives the nearest', () => {
  const together = arborcast(
    'tree',
    ...FLEET,
    '--max-stretch',
    '1',
    '--max-degree',
    '2',
    '--prove',
  );
  expect([together.status, together.stderr]).toEqual([
    2,
    expect.stringContaining('Proven: no tree meets all the bounds.'),
  ]);
  const least = /takes ([\d.]+), so the limit must be at least that/.exec(
    arborcast('tree', ...FLEET, '--max-delay', '200').stderr,
  )[1];
  expect(
    [least - 0.01, least].map(
      (limit) => arborcast('tree', ...FLEET, '--max-delay', String(limit)).status,
    ),
  ).toEqual([2, 0]);
});

it('a flag holds for the nodes whose cell is empty, and only relays of the table forward', () => {
  const table = scratchFile(
    'n.csv',
    'name,role,max delay\nfrankfurt,root,\nTokyo,leaf,10\nParis,member,\nDubai,relay,',
  );
  const { violations, edges } = JSON.parse(
    arborcast('tree', PINGS, '--nodes', table, '--max-delay', '5', '--json').stdout,
  );
  expect(Object.fromEntries(violations.map(({ node, limit }) => [node, limit]))).toEqual({
    Tokyo: 10,
    Paris: 5,
  });
  expect(['Frankfurt', 'Paris', 'Dubai']).toEqual(
    expect.arrayContaining(edges.map(([parent]) => parent)),
  );
});

it('npm start poses a problem that tells the algorithms apart', () => {
  const [, , ...args] = JSON.parse(readFileSync('package.json', 'utf8')).scripts.start.split(' ');
  const built = JSON.parse(arborcast(...args, '--json').stdout).results.filter(
    ({ metrics }) => metrics,
  );
  expect(new Set(built.map(({ metrics }) => metrics.cost)).size).toBeGreaterThanOrEqual(8);
  expect(
    built.filter(({ violations }) => violations.length === 0).map(({ algorithm }) => algorithm),
  ).toEqual(['auto', 'dcsph']);
});

it('a repair rents nothing, and names the spare that would have to be rented', () => {
  const links = scratchFile(
    'l.csv',
    'from,to,rtt,cost\no,r,9,1\no,s,9,1\nr,x,9,1\nr,y,9,1\ns,x,20,1\ns,y,20,1',
  );
  const failureWith = (rent) => {
    const table = scratchFile(
      'n.csv',
      `name,role,rent\no,root,\nr,existing,\ns,relay,${rent}\nx,leaf,\ny,leaf,`,
    );
    return JSON.parse(arborcast('tree', links, '--nodes', table, '--forwarders', '--json').stdout)
      .forwarders[1].failure;
  };
  expect([failureWith(4), failureWith(0)]).toMatchObject([
    { detached: ['x', 'y'], spares: ['s'] },
    { detached: [], spares: [] },
  ]);
});

it('tree names the weights and the capacities as unused', () => {
  expect(arborcast('tree', PINGS, '--nodes', 'examples/fleet/nodes.csv').stderr).toMatch(
    /Not used: each node's weight and capacity\..* place /,
  );
});
