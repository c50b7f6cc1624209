// The pages as Chromium lays them out.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { Random } from '../../src/random.js';
import { CITY_COORDINATES, modelledCities } from '../../src/sim/cities.js';
import { describeInChromium } from '../support/chromium.js';
import { arborcast } from '../support/cli.js';
import { scratchFile, scratchFolder } from '../support/scratch.js';

const CITIES = modelledCities();
const csv = (name, rows) => scratchFile(name, rows.join('\n'));

function cities() {
  const ids = CITIES.nodes()
    .filter((_, i) => i < 14 || i % 3 === 0)
    .slice(0, 28);
  const places = ids.map((id) => [id, ...Object.values(CITY_COORDINATES.get(id))]);
  const delays = ids.map((a) => [a, ...ids.map((b) => CITIES.link(a, b)?.delay ?? '')]);
  return [
    csv('pings.csv', [['ms', ...ids], ...delays]),
    '--nodes',
    csv('nodes.csv', ['name,latitude,longitude', ...places]),
  ];
}

function players() {
  const random = new Random(1);
  const sites = CITIES.nodes().filter((_, i) => i % 8 === 1);
  const host = (city) => `gameserver-${city.replace(' ', '-')}.prod.example.com`;
  const homes = Array.from({ length: 200 }, () => random.sample(CITIES.nodes(), 1)[0]);
  const links = sites.flatMap((site) => [
    ['origin', host(site), CITIES.link('Frankfurt', site).delay, 20_000],
    ...homes.map((home, i) => [
      host(site),
      `player ${i}`,
      (CITIES.link(site, home)?.delay ?? 5) + random.below(20),
      5000 + random.below(9000),
    ]),
  ]);
  const roles = ['origin,root', ...homes.map((_, i) => `player ${i},leaf`)];
  return [
    csv('pings.csv', ['from,to,rtt,cost', ...links]),
    '--nodes',
    csv('nodes.csv', ['name,role', ...roles]),
  ];
}

/** Runs in the page: the texts that show, and what is wrong with where they stand. */
function inspect() {
  const faults = [];
  for (const svg of document.querySelectorAll('svg')) {
    const frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll('text')]
      .map((text) => ({ text: text.textContent, box: text.getBoundingClientRect() }))
      .filter(({ box }) => box.width > 0);
    for (const [i, { text, box: a }] of texts.entries()) {
      if (a.left < frame.left - 1 || a.right > frame.right + 1) faults.push(`${text} is cut`);
      for (const { text: other, box: b } of texts.slice(i + 1)) {
        const [across, down] = [
          Math.min(a.right, b.right) - Math.max(a.left, b.left),
          Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top),
        ];
        if (across > 1 && down > 1) faults.push(`${text} overlaps ${other}`);
      }
    }
  }
  if (document.documentElement.scrollWidth > innerWidth)
    faults.push('the page is wider than the screen');
  const shown = (selector) =>
    [...document.querySelectorAll(selector)]
      .filter((node) => node.getClientRects().length > 0)
      .map((node) => node.textContent);
  return {
    faults,
    pictured: shown('section:first-of-type svg text'),
    onMaps: shown('section:first-of-type .names text'),
    listed: shown('td:first-child'),
  };
}

describeInChromium('in Chromium', (browser) => {
  /** Writes a page, and inspects it wide and narrow. */
  async function look(...args) {
    const path = join(scratchFolder(), 'page.html');
    const run = arborcast(...args, '--json', '--html', path);
    const views = [];
    for (const width of [1200, 390]) {
      const page = await browser.open.newPage({ viewport: { width, height: 900 } });
      await page.goto(pathToFileURL(path).href);
      views.push(await page.evaluate(inspect));
      await page.close();
    }
    expect(views.flatMap(({ faults }) => faults)).toEqual([]);
    return { ...run, result: JSON.parse(run.stdout), views };
  }

  function forwardersAndLate({ edges, violations }) {
    const late = violations.map(({ node }) => node);
    expect(late.length).toBeGreaterThan(0);
    return [...new Set([...edges.map(([parent]) => parent), ...late])];
  }

  it('28 cities are all named on the map, and every forwarder and late member is listed', async () => {
    const { result, views } = await look(
      'compare',
      ...cities(),
      '--max-delay',
      '200',
      '--max-degree',
      '4',
    );
    const everyone = [result.root, ...result.members];
    expect(everyone).toHaveLength(28);
    expect(views[0].onMaps).toEqual(expect.arrayContaining(everyone));
    for (const { pictured, listed } of views) {
      expect(pictured).toEqual(expect.arrayContaining(everyone));
      expect(listed).toEqual(expect.arrayContaining(forwardersAndLate(result.results[0])));
    }
  });

  it('of 200 players on 8 relays, every forwarder and late member is pictured and listed', async () => {
    const { result, views } = await look(
      'compare',
      ...players(),
      '--max-delay',
      '330',
      '--max-degree',
      '40',
    );
    const names = forwardersAndLate(result.results[0]);
    for (const { pictured, listed } of views) {
      expect(listed).toEqual(expect.arrayContaining(names));
      expect(pictured).toEqual(
        expect.arrayContaining(names.map((id) => id.replace(/^gameserver-(.*)\.prod.*/, '…$1…'))),
      );
    }
  });

  it('a degree limit that is too low is answered with the least that would do', async () => {
    const { stderr } = await look('compare', ...players(), '--max-degree', '25');
    expect(stderr).toContain('Use auto with --max-degree 26.');
  });

  it('the chosen sites are named on their map', async () => {
    const { result, views } = await look('place', ...cities(), '--count', '5');
    for (const { onMaps } of views) expect(onMaps).toEqual(expect.arrayContaining(result.relays));
  });
});
