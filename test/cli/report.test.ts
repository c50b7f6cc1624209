import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseHTML } from 'linkedom';
import { SaxesParser } from 'saxes';
import { expect, it } from 'vitest';
import { shortNames } from '../../src/cli/report/short-names.js';
import { arborcast } from '../support/cli.js';
import { scratchFile, scratchFolder } from '../support/scratch.js';

/** Runs a command with `--html` or `--svg`, and reads what it wrote. */
function draw(kind, ...args) {
  const path = join(scratchFolder(), `out.${kind}`);
  const run = arborcast(...args, `--${kind}`, path);
  expect(run.stderr).toContain(`Wrote ${path}`);
  const text = readFileSync(path, 'utf8');
  expect(text).not.toMatch(/NaN|undefined|(?:src|href)=|url\(|@import/);
  const { document } = parseHTML(kind === 'svg' ? `<html><body>${text}</body></html>` : text);
  const all = (selector) => [...document.querySelectorAll(selector)];
  return { ...run, text, all, texts: (selector) => all(selector).map((node) => node.textContent) };
}

const REGIONS = ['fixtures/regions.csv', '--root', 'Frankfurt'];
const MAP = ['--coordinates', 'fixtures/coordinates.csv'];

it('shows every tree once, marks the best trade-offs, and gives code that builds the advised one', () => {
  const page = draw('html', 'compare', ...REGIONS, ...MAP, '--max-delay', '240', '--json');
  const results = JSON.parse(page.stdout).results.filter(({ metrics }) => metrics);
  const drawn = page.texts('h3').flatMap((names) => names.split(', '));
  expect(drawn.sort()).toEqual(results.map(({ algorithm }) => algorithm).sort());
  expect(page.all('.card').every((card) => card.querySelector('[aria-label=geo]'))).toBe(true);

  const valid = results.filter(({ violations }) => violations.length === 0);
  const beats = (a, b) =>
    a.cost <= b.cost && a.delay <= b.delay && a.cost + a.delay < b.cost + b.delay;
  const front = valid.filter((a) => !valid.some((b) => beats(b.metrics, a.metrics)));
  const marked = page
    .texts('.wide circle[fill="#2563eb"] title')
    .flatMap((names) => names.split(', '));
  expect(marked.sort()).toEqual(front.map(({ algorithm }) => algorithm).sort());

  expect(page.stderr).toContain(
    'Use auto. No tree here with a worst delay of at most 240 is cheaper.',
  );
  const code = page.texts('pre')[0].replace('(tree.edges)', '(JSON.stringify(tree.edges))');
  const { stdout } = spawnSync(process.execPath, ['--input-type=module'], { input: code });
  expect(JSON.parse(stdout)).toEqual(results[0].edges);
});

it('advises the least late tree when no tree can be in time, and names the cause', () => {
  const { stderr } = arborcast('compare', ...REGIONS, '--max-delay', '100');
  expect(stderr).toMatch(
    /Use auto\. No tree here has a worst delay of at most 100\..* the fastest route to "\w+" takes 236,/,
  );
  expect(arborcast('compare', scratchFile('z.csv', ',A,B\nA,0,0\nB,0,0')).stderr).toMatch(
    /error: The file has no links/,
  );
  const twins = scratchFile('t.csv', 'from,to,rtt\nOslo,Paris,1\nparis,Oslo,2');
  expect(arborcast('tree', twins).stderr).toContain('"Paris" and "paris" are taken for two nodes.');
});

it('sets nodes as far right as their delay, where there are no coordinates', () => {
  const { all, stdout } = draw('svg', 'tree', ...REGIONS, '--algorithm', 'spt');
  const dots = all('[aria-label=dot] circle').map((dot) => [
    Number(dot.textContent.split(': ')[1]),
    Number(dot.getAttribute('cx')),
  ]);
  const [[, left], [delay, x]] = dots.toReversed();
  expect([dots.length, stdout]).toEqual([6, expect.stringContaining('cost ')]);
  for (const dot of dots) expect((dot[1] - left) / (x - left)).toBeCloseTo(dot[0] / delay, 1);
});

it("draws a map from a file's own coordinates, and says which nodes lack them", () => {
  expect(draw('svg', 'tree', 'fixtures/equator.graphml', '--delay', 'distance').text).toContain(
    '"geo"',
  );
  const rows = readFileSync('fixtures/coordinates.csv', 'utf8').toUpperCase().split('\n');
  const some = draw(
    'svg',
    'tree',
    ...REGIONS,
    '--coordinates',
    scratchFile('c.csv', rows.slice(0, 6).join('\n')),
  );
  expect(some.stderr).toContain(
    'No coordinates for "Tokyo". They and their edges are not on the map.',
  );
  const [map, diagram] = some.all('[aria-label=link]').map((edges) => edges.children.length);
  expect([map < 5, diagram]).toEqual([true, 5]);
  const town = rows.map((row, i) => (i > 0 ? row.replace(/,.*/, `,50.1${i},8.6`) : row)).join('\n');
  expect(
    draw('svg', 'tree', ...REGIONS, '--coordinates', scratchFile('c.csv', town)).stderr,
  ).toContain('too close together');
  const few = draw(
    'svg',
    'tree',
    ...REGIONS,
    '--coordinates',
    scratchFile('c.csv', rows.slice(0, 3).join('\n')),
  );
  expect([few.stderr.includes('So there is no map.'), few.text.includes('"geo"')]).toEqual([
    true,
    false,
  ]);
});

it('keeps ids as text in a page, a picture and the terminal', () => {
  const ids = [
    '<script>a</script>',
    '"><img x=1>',
    ']]>&amp;\u00a0',
    '\u001b[2J\uFFFF\uD800',
    '</pre></svg>',
  ];
  const links = ids.slice(1).map((target) => ({ source: ids[0], target, delay: 5 }));
  const file = scratchFile('<b>.json', JSON.stringify(links));
  const page = draw('html', 'compare', file);
  expect(page.all('script, img, b')).toEqual([]);
  expect(page.texts('.card text')).toEqual(expect.arrayContaining([ids[0], ids[1], ids[4]]));

  const picture = draw('svg', 'tree', file);
  const texts = [];
  const parser = new SaxesParser({ xmlns: true });
  parser.on('text', (text) => texts.push(text));
  parser.write(picture.text).close();
  expect(texts).toEqual(expect.arrayContaining([...ids.slice(0, 3), '\\u001b[2J\\uffff\\ud800']));
  expect(page.stdout + page.stderr + picture.stdout + picture.stderr).not.toContain('\u001b');
});

it('gives code that builds a proven tree with limits by node', () => {
  const fleet = [
    'examples/fleet/pings.csv',
    '--costs',
    'examples/fleet/prices.csv',
    '--nodes',
    'examples/fleet/nodes.csv',
  ];
  const page = draw('html', 'tree', ...fleet, '--max-hops', '2', '--prove', '--json');
  const code = page.texts('pre')[0].replace('(tree.edges)', '(JSON.stringify(tree.edges))');
  const { stdout } = spawnSync(process.execPath, ['--input-type=module'], { input: code });
  expect(JSON.parse(stdout)).toEqual(JSON.parse(page.stdout).edges);
});

it('shortens long names so that they still differ', () => {
  const hosts = ['frankfurt', 'frankfurt-2', 'oslo'].map(
    (city) => `gameserver-${city}.prod.example.com`,
  );
  expect([...shortNames([...hosts, 'ann']).values()]).toEqual([
    '…frankfurt…',
    '…frankfurt-2…',
    '…oslo…',
    'ann',
  ]);
  const alike = [1, 2].map((middle) => `${'x'.repeat(30)}${middle}${'y'.repeat(30)}`);
  expect(new Set(shortNames([...alike, ...hosts]).values()).size).toBe(5);
});

it('draws a root alone', () => {
  for (const where of [[], MAP])
    expect(
      draw('html', 'compare', ...REGIONS, '--members', '0', ...where).all('.card circle'),
    ).toHaveLength(1);
});

it('plots the simulations', () => {
  const aoi = draw(
    'html',
    'simulate',
    'aoi',
    '--events',
    '200',
    '--json',
    '--algorithms',
    'spt,sph',
    '--reducers',
    'spg,cm',
  );
  expect(aoi.all('.card [aria-label=line] path')).toHaveLength(2 * 6 * 2);
  const { bySize } = JSON.parse(aoi.stdout).runs[0];
  const [card] = aoi.all('.card');
  const [, mesh] = JSON.parse(aoi.stdout).architectures;
  expect(aoi.texts('td')).toEqual(
    expect.arrayContaining(['full mesh', mesh.meanUpload.toFixed(1)]),
  );
  expect(aoi.text).toContain(
    `Means over the ${bySize.reduce((sum, { events }) => sum + events, 0)} of 200 joins`,
  );
  expect(
    [...card.querySelectorAll('[aria-label=dot]')].map(({ children }) => children.length),
  ).toEqual(
    [true, false].map(
      (isSound) => 2 * bySize.filter(({ events }) => events >= 10 === isSound).length,
    ),
  );
  const small = draw('html', 'simulate', 'aoi', 'fixtures/regions.csv', '--events', '40');
  expect(small.stderr + small.text).not.toMatch(/warning|⚠/i);

  const quota = draw('html', 'simulate', 'fps', '--seconds', '3', '--json');
  const { ratios } = JSON.parse(quota.stdout).runs[2];
  const heat = quota.all('.card').find((card) => card.textContent.startsWith('star, density'));
  expect([...heat.querySelectorAll('title')].map(({ textContent }) => textContent)).toEqual(
    ratios.flatMap((row, y) => row.map((ratio, x) => `${x},${y}: ${Math.round(100 * ratio)}%`)),
  );
  expect(quota.texts('h3')).toContain('trees: so far');
});

it('overwrites no table, and finds a bad path before it works', () => {
  const table = scratchFile('pings.csv', 'precious');
  expect(arborcast('compare', '--html', table).stderr).toMatch(/^error: --html would overwrite/);
  expect(readFileSync(table, 'utf8')).toBe('precious');
  expect(arborcast('simulate', 'fps', '--html', 'no/such/folder.html').stderr).toMatch(
    /^error: --html cannot write/,
  );
  const strangers = scratchFile('c.csv', 'name,lat,lon\nOslo,59.9,10.7');
  expect(arborcast('tree', ...REGIONS, '--coordinates', strangers).stderr).toMatch(
    /names "Oslo", but the nodes are "Frankfurt"/,
  );
});

const PINGS = 'examples/fleet/pings.csv';

it('says that degrees rank first, and describes the chart as it is, when every tree is late', () => {
  const { text } = draw(
    'html',
    'compare',
    PINGS,
    '--max-delay',
    '150',
    '--max-degree',
    '2',
    '--effort',
    '0.1',
  );
  expect(text).toMatch(/Degree limits rank first[\s\S]*Every tree is red/);
  expect(text).not.toContain('blue');
});

it('names the column, and the room that is lacking, when the limits of a table allow no tree', () => {
  const rows = [
    'name,role,max degree',
    'Frankfurt,root,2',
    'Miami,relay,3',
    ...['Paris', 'Tokyo', 'Seoul', 'Madrid', 'Bogota'].map((id) => `${id},leaf,`),
  ];
  for (const command of ['compare', 'tree']) {
    const { stderr } = arborcast(command, PINGS, '--nodes', scratchFile('n.csv', rows.join('\n')));
    expect(stderr).toMatch(/Raise the column "max degree".* no room for 2 of the members/);
    expect(stderr).not.toContain('--max-degree');
  }
});

it('tells a miss from its limit, and the children of a near relay from those of the root', () => {
  const links = scratchFile('l.csv', 'from,to,rtt\no,r,0.4\nr,x,256.7\no,y,100');
  const { stdout, texts, all } = draw(
    'html',
    'tree',
    links,
    '--root',
    'o',
    '--members',
    'x,y',
    '--max-delay',
    '257.05',
  );
  expect(stdout).toContain('has delay 257.1, above 257.05');
  expect(texts('td')).toEqual(expect.arrayContaining(['257.1', '257.05']));
  const xOf = (id) =>
    all('.narrow [aria-label=dot] circle')
      .find((dot) => dot.textContent.startsWith(id))
      .getAttribute('cx');
  expect(xOf('r') - xOf('o')).toBeGreaterThan(7);
});

it('labels an id that Graphviz would take for one of its own', () => {
  const { stdout } = arborcast('tree', scratchFile('l.csv', 'from,to,rtt\na,%x,3'), '--dot');
  expect(stdout).toContain('"%x" [style=solid, label="%x"]');
});

it('shows a steady rate over units that have no whole number of ticks', () => {
  const { runs } = JSON.parse(
    arborcast('simulate', 'fps', '--seconds', '10', '--players', '40', '--json').stdout,
  );
  const { used, usedByUnit } = runs[0];
  expect(usedByUnit.reduce((sum, bytes) => sum + bytes)).toBe(used);
  for (const [i, bytes] of usedByUnit.slice(1).entries())
    expect(Math.abs(bytes / usedByUnit[i] - 1)).toBeLessThan(0.06);
});

it('gives each series of a chart its own colour, each axis several ticks, and a failed algorithm no entry', () => {
  const { all, texts } = draw(
    'html',
    ...'simulate aoi --players 40 --events 100 --algorithms spt,sph,exact --strategies rebuild,repair --reducers spg'.split(
      ' ',
    ),
  );
  expect(
    all('details')
      .slice(0, 1)
      .map((part) => [...part.querySelectorAll('span')].map(({ textContent }) => textContent)),
  ).toEqual([['spt', 'sph']]);
  expect(texts('.caption')[0]).toContain('No result from exact');
  for (const axis of all('[aria-label="y-axis tick label"]'))
    expect(axis.children.length).toBeGreaterThan(1);
  for (const lines of all('[aria-label=line]'))
    expect(new Set([...lines.children].map((line) => line.getAttribute('stroke'))).size).toBe(
      lines.children.length,
    );
});
