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

function cities(count = 28) {
  const ids = CITIES.nodes()
    .filter((_, i) => count > 28 || i < 14 || i % 3 === 0)
    .slice(0, count);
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

/** Runs in the page: the texts that show, and what is wrong with where they stand and how they look. */
function inspect() {
  const isShown = (node) => node.checkVisibility();
  const shown = (selector) => [...document.querySelectorAll(selector)].filter(isShown);
  const textsOf = (selector) => shown(selector).map((node) => node.textContent);
  const seen = {
    pictured: textsOf('section:first-of-type svg text'),
    onMaps: textsOf('section:first-of-type .names text'),
    captions: textsOf('.pictures .caption').join(' '),
    loadsAt: [...document.querySelectorAll('h2')].find(
      ({ textContent }) => textContent === 'Forwarders',
    )?.offsetTop,
  };
  const folded = [...document.querySelectorAll('details:not([open])')];
  for (const details of folded) details.open = true;

  const faults = [];
  for (const svg of shown('svg')) {
    const frame = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll('text')].map((text) => ({
      text: text.textContent,
      box: text.getBoundingClientRect(),
    }));
    for (const [i, { text, box: a }] of texts.entries()) {
      if (a.left < frame.left - 1 || a.right > frame.right + 1) faults.push(`${text} is cut`);
      for (const { text: other, box: b } of texts.slice(i + 1)) {
        const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
        const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
        if (across > 1 && down > 1) faults.push(`${text} overlaps ${other}`);
      }
    }
  }
  if (document.documentElement.scrollWidth > innerWidth)
    faults.push('the page is wider than the screen');
  for (const cell of shown('td')) {
    const isWhole =
      cell.getBoundingClientRect().right <= innerWidth && cell.scrollWidth <= cell.clientWidth + 1;
    const hasTitle =
      isShown(cell.closest('table').tHead) ||
      cell.colSpan > 1 ||
      getComputedStyle(cell, '::before').content.length > 2;
    if (!isWhole || !hasTitle) faults.push(`the cell ${cell.textContent} cannot be read`);
  }

  // The luminance and the contrast ratio are those of WCAG 2.
  const luminance = (colour) =>
    colour
      .match(/[\d.]+/g)
      .slice(0, 3)
      .map((value) => value / 255)
      .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4))
      .reduce((sum, value, i) => sum + value * [0.2126, 0.7152, 0.0722][i], 0);
  const paper = luminance(getComputedStyle(document.body).backgroundColor);
  const check = (what, colour, least, ground = paper) => {
    const [dark, light] = [luminance(colour), ground].sort((a, b) => a - b);
    if ((light + 0.05) / (dark + 0.05) < least) faults.push(`${what} is too faint`);
  };
  for (const node of shown('h1, h2, h3, p, pre, summary, th, td'))
    check(node.textContent, getComputedStyle(node).color, 4.5);
  for (const cell of shown('td'))
    check(cell.dataset.label, getComputedStyle(cell, '::before').color, 4.5);
  for (const text of shown('svg text')) {
    const tiles = [...text.closest('svg').querySelectorAll('[aria-label=cell] rect')];
    const ground =
      tiles.length > 0
        ? Math.min(...tiles.map((tile) => luminance(getComputedStyle(tile).fill)))
        : paper;
    check(text.textContent, getComputedStyle(text).fill, 4.5, ground);
  }
  for (const dot of shown('section:first-of-type :is(.key, [aria-label=dot]) circle'))
    check('a dot', getComputedStyle(dot).stroke, 3);
  const listed = textsOf('td:first-child');
  for (const details of folded) details.open = false;
  return { ...seen, faults, isDark: paper < 0.1, listed };
}

const SCREENS = [
  { width: 1200, theme: 'light' },
  { width: 390, theme: 'light' },
  { width: 390, theme: 'dark' },
  { width: 800, theme: 'automatic dark' },
];

describeInChromium('in Chromium', (browser) => {
  /** Writes a page, and inspects it on each of the screens. */
  async function look(...args) {
    const path = join(scratchFolder(), 'page.html');
    const run = arborcast(...args, '--json', '--html', path);
    const views = [];
    const page = await browser.open.newPage();
    const devTools = await page.context().newCDPSession(page);
    await page.goto(pathToFileURL(path).href);
    for (const { width, theme } of SCREENS) {
      await page.setViewportSize({ width, height: 900 });
      await page.emulateMedia({ colorScheme: theme === 'dark' ? theme : 'light' });
      await devTools.send('Emulation.setAutoDarkModeOverride', {
        enabled: theme === 'automatic dark',
      });
      views.push(await page.evaluate(inspect));
    }
    await page.close();
    expect(views.map(({ faults, isDark }) => [faults, isDark])).toEqual(
      SCREENS.map(({ theme }) => [[], theme !== 'light']),
    );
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

  it('of 200 players on 8 relays, every forwarder is pictured, and every node is listed', async () => {
    const { result, views } = await look(
      'compare',
      ...players(),
      '--max-delay',
      '330',
      '--max-degree',
      '40',
    );
    const names = [...new Set(result.results[0].edges.map(([parent]) => parent))];
    for (const { pictured, listed } of views) {
      expect(listed).toEqual(expect.arrayContaining([...names, ...result.members]));
      expect(pictured).toEqual(
        expect.arrayContaining(names.map((id) => id.replace(/^gameserver-(.*)\.prod.*/, '…$1…'))),
      );
    }
  });

  it('a degree limit that is too low is answered with the least that would do', async () => {
    const { stderr } = await look('compare', ...players(), '--max-degree', '25');
    expect(stderr).toContain('Use auto with --max-degree 26.');
  });

  it('where most players are late, the loads stay near the top, and the counts are true', async () => {
    const { result, views } = await look('tree', ...players(), '--max-delay', '60');
    const late = result.violations.map(({ node }) => node);
    const trueCounts = result.edges.map(([relay]) => {
      const leaves = result.edges.filter(
        ([parent, id]) => parent === relay && id.startsWith('player'),
      );
      return [leaves.length, leaves.filter(([, id]) => late.includes(id)).length].join();
    });
    expect(late.length).toBeGreaterThan(150);
    for (const { pictured, loadsAt } of views) {
      const crowds = pictured.flatMap(
        (text) => /^(\d+) members(?: in all)?, (\d+) late$/.exec(text)?.slice(1).join() ?? [],
      );
      expect([crowds.length > 3, loadsAt < 2000]).toEqual([true, true]);
      expect(trueCounts).toEqual(expect.arrayContaining(crowds));
    }
  });

  it('every site and member of a plan is named on its map, or below it', async () => {
    const { result, views } = await look(
      'place',
      ...cities(60),
      '--root',
      'London',
      '--count',
      '5',
      '--capacity',
      '12',
      '--rent',
      '9',
      '--effort',
      '0.1',
    );
    for (const { onMaps, captions } of views) {
      expect(onMaps).toEqual(expect.arrayContaining(['London', ...result.relays]));
      expect(
        Object.keys(result.homes).filter(
          (id) => !onMaps.includes(id) && !captions.includes(`${id}, `),
        ),
      ).toEqual([]);
    }
  });

  it.each([
    'fps --seconds 3 --players 30',
    'aoi --players 40 --events 100 --algorithms spt,sph,exact --strategies rebuild,repair --reducers spg',
  ])('the page of simulate %s can be read', async (command) => {
    const { views } = await look('simulate', ...command.split(' '));
    expect(views[1].listed.length).toBeGreaterThan(3);
  });
});
