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
    expect(stderr).toMatch(/modelled[\s\S]*59 members: every other node/);
  });

  it('adds a row for each function of a plugin, and says what is wrong with one', () => {
    const plugin = scratchFile(
      'mine #1.mjs',
      `export const star = ({ root, members }) => members.map((id) => [root, id]);
       export const loop = ({ root }) => [[root, root]];
       export const setting = 3;
       export default () => { throw new RangeError('oops'); };`,
    );
    const { status, stdout } = arborcast('compare', '--plugin', plugin, '--minimize', 'delay');
    const figuresOf = (name) => new RegExp(`^${name} +(.*?) +[\\d.]+$`, 'm').exec(stdout)[1];
    expect([status, figuresOf('star')]).toEqual([0, figuresOf('sspt')]);
    expect(stdout).toMatch(/^loop +no result: .*edge from "(.+)" to "\1"/m);
    expect(stdout).toMatch(/^mine #1 +no result: It threw RangeError: oops, in line 4/m);
  });

  it('takes the functions of a CommonJS plugin', () => {
    const plugin = scratchFile(
      'mine.cjs',
      'module.exports = { star: (r) => r.members.map((id) => [r.root, id]) };',
    );
    expect(arborcast('compare', '--plugin', plugin).stdout).toMatch(/^star +\d/m);
  });

  it.each([
    ['export const sph = () => [];', /already an algorithm "sph"/],
    ['export const size = 3;', /exports no function/],
    ['export function (', /cannot be loaded \(SyntaxError/],
  ])('refuses the plugin %j', (text, message) => {
    const { status, stderr } = arborcast('compare', '--plugin', scratchFile('mine.mjs', text));
    expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
  });

  it('gives an algorithm that cannot run a row that says why', () => {
    const { status, stdout } = arborcast('compare', 'fixtures/regions.csv', '--max-degree', '1');
    expect(status).toBe(0);
    expect(stdout).toMatch(
      /^mddbst +no result: No tree can keep within the degree limits. Raise --max-degree/m,
    );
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
  it('holds the bound between any two with --senders all', () => {
    const file = scratchFile('line.csv', 'source,target,delay\na,b,10\nb,c,10\n');
    const run = (...flags) =>
      arborcast('tree', file, '--root', 'b', '--max-delay', '15', '--json', ...flags);
    expect([run().status, run('--senders', 'a').status]).toEqual([0, 2]);
    const { violations } = JSON.parse(run('--senders', 'all').stdout);
    expect(violations.map(({ node, value }) => `${node} ${value}`)).toEqual(['a 20', 'c 20']);
  });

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
        'cost 7, worst delay 108, diameter 121, degree 3, hops 3, relays 2',
        'The cost is optimal.',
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
    expect(Object.keys(JSON.parse(stdout))).toEqual([
      'root',
      'edges',
      'metrics',
      'violations',
      'unattainable',
    ]);
    expect(JSON.parse(stdout).violations).toEqual([
      { node: 'Tokyo', bound: 'delay', value: 236, limit: 210 },
    ]);
  });

  it('says what it read', () => {
    const log = scratchFile(
      'log.csv',
      'from,to,rtt\na,b,1 s\na,b,40 ms\na,b,50 ms\na,b,timeout\nb,a,100 ms',
    );
    expect(arborcast('tree', log).stderr.split('\n').slice(1, 4)).toEqual([
      'Links run from "from" to "to". The delay is "rtt", in ms, converted from s where need be. The cost is the delay.',
      'Of 5 rows, 1 were skipped as failed probes, and 2 were repeats, merged by their median.',
      'The delay differs by direction on 1 link, by a median of 100.0%; most from "b" to "a", 100 against 50 back.',
    ]);
    const cost = (...flags) =>
      JSON.parse(arborcast('tree', log, '--json', ...flags).stdout).metrics.cost;
    expect([cost(), cost('--symmetric'), cost('--aggregate', 'max')]).toEqual([50, 75, 1000]);
  });

  it('exports each edge as CSV and DOT, and keeps ids as text', () => {
    const links = scratchFile(
      'a.json',
      JSON.stringify([{ from: 'a"\\', to: '=1+1', rtt: 2.5, cost: 7 }]),
    );
    expect(arborcast('tree', links, '--csv').stdout).toBe(
      `parent,child,delay,cost,role,rent,arrival\n"a""\\","'=1+1",2.5,7,member,0,2.5\n`,
    );
    expect(arborcast('tree', links, '--dot').stdout).toContain(
      '"a\\"\\\\" -> "=1+1" [delay="2.5", cost="7"',
    );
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
  ['tree fixtures/pings.csv --time-limit 3', /--time-limit is for --prove/],
  ['tree fixtures/equator.graphml --names city', /Use --names with one of/],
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
    const { stdout, stderr } = arborcast(
      'compare',
      dataPath(file),
      ...flags,
      '--members',
      '10',
      '--json',
    );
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
