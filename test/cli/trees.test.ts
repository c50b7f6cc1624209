import { describe, expect, it } from 'vitest';
import { dataPath } from '../../bench/data.js';
import { algorithms } from '../../src/index.js';
import { arborcast } from '../support/cli.js';
import { describeData } from '../support/data.js';
import { scratchFile } from '../support/scratch.js';

describe('compare', () => {
  it('runs on the built-in cities, and says that they are modelled', () => {
    const { status, stdout, stderr } = arborcast('compare');
    expect(status).toBe(0);
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => line.split(' ')[0]),
    ).toEqual(['algorithm', ...algorithms]);
    expect(stderr).toMatch(/modelled[\s\S]*20 members, drawn/);
  });

  it('gives an algorithm that cannot run a row that says why', () => {
    const { status, stdout } = arborcast('compare', 'fixtures/regions.csv', '--max-degree', '1');
    expect(status).toBe(0);
    expect(stdout).toMatch(/^mddbst +no result: mddbst found no tree within the degree limits/m);
    expect(stdout).toMatch(/^sspt .* 1 degree/m);
  });

  it("takes a file's terminals as the group", () => {
    const { root, members, results } = JSON.parse(
      arborcast('compare', 'fixtures/triangle.stp', '--json').stdout,
    );
    expect([root, members]).toEqual(['2', ['1', '3']]);
    expect(results.find(({ algorithm }) => algorithm === 'adh').metrics.cost).toBe(9);
  });
});

describe('tree', () => {
  it('draws the tree', () => {
    expect(
      arborcast('tree', 'fixtures/pings.csv', '--root', 'origin', '--members', 'zoë, ana').stdout,
    ).toBe(
      [
        'origin (root)  0',
        '└─ relay-eu (relay)  8.500',
        '   ├─ zoë  30',
        '   └─ relay-us (relay)  89.50',
        '      └─ ana  108',
        '',
        'cost 7, worst delay 108, diameter 121, degree 3, relays 2',
        '',
      ].join('\n'),
    );
  });

  it('exits with 2 when it misses a bound', () => {
    const { status, stdout } = arborcast(
      'tree',
      'fixtures/regions.csv',
      '--max-delay',
      '210',
      '--algorithm',
      'spt',
      '--json',
    );
    expect(status).toBe(2);
    expect(Object.keys(JSON.parse(stdout))).toEqual(['root', 'edges', 'metrics', 'violations']);
    expect(JSON.parse(stdout).violations).toEqual([
      { node: 'Tokyo', bound: 'delay', value: 237, limit: 210 },
    ]);
  });

  it('tells a count from an id', () => {
    const edges = (members) =>
      JSON.parse(arborcast('tree', 'fixtures/triangle.stp', '--members', members, '--json').stdout)
        .edges;
    expect(edges('3,')).toEqual([['2', '3']]);
    expect(edges('3')).toHaveLength(3);
  });

  it('lets no id drive the terminal', () => {
    const { stdout, stderr } = arborcast('tree', scratchFile('a.csv', 'from,to,rtt\n\x1b[2Ja,b,1'));
    expect(stdout + stderr).not.toContain('\x1b');
    expect(stdout).toContain('\\u001b[2Ja');
  });
});

it.each([
  ['tree absent.csv', /absent.csv: The file cannot be read/],
  ['compare --root Atlantis', /root "Atlantis" is not in the network/],
  ['simulate aoi --delay hops', /--delay is for reading a file/],
  ['compare --delay hops', /--delay is for reading a file/],
  ['compare --members Atlantis --members Tokyo', /"Atlantis"/],
  ['compare --members 600', /only 59 nodes/],
  ['compare --max-dealy 3', /unknown option '--max-dealy'[\s\S]*--max-delay/],
  ['compare --max-degree many', /--max-degree.*whole number/],
  ['tree fixtures/pings.csv --algorithm best', /--algorithm.*sph/],
  ['compare fixtures/pings.csv --members origin,ana --relays relay-eu', /to the member "ana"/],
])('%s fails with a message and no stack trace', (line, message) => {
  const { status, stdout, stderr } = arborcast(...line.split(' '));
  expect([status, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

describeData('compare on public data', () => {
  it.each([
    ['latency/wondernetwork-cities.csv', 242],
    ['latency/PlanetLabData_1', 490],
    ['latency/SeattleData_1', 99],
    ['latency/aws-regions-p50.json', 33],
    ['topology/router-waxman-10000.brite', 10_000],
    ['topology/router-waxman-20.brite', 20],
    ['topology/as-waxman-50.brite', 50],
    ['topology/Abilene.graphml --delay distance', 11],
    ['topology/Cogentco.graphml --delay hops', 197],
    ['steiner/steinlib-b/b01.stp', 50],
    ['steiner/pace-2018/instance001.gr', 53],
  ])('reads %s', (line, nodes) => {
    const [file, ...flags] = line.split(' ');
    const { stdout, stderr } = arborcast('compare', dataPath(file), ...flags, '--json');
    expect(stderr).toContain(` ${nodes} nodes`);
    const failed = JSON.parse(stdout).results.filter(
      ({ algorithm, error }) => error && algorithm !== 'exact',
    );
    expect(failed).toEqual([]);
  });

  it('refuses what has no delays to give', () => {
    expect(
      arborcast('compare', dataPath('topology/Cogentco.graphml'), '--delay', 'distance').stderr,
    ).toMatch(/no coordinates: "144", "147"/);
    expect(arborcast('compare', dataPath('latency/wondernetwork-coordinates.csv')).stderr).toMatch(
      /not a network/,
    );
  });
});
