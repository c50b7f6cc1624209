// Both pages of the demo as Chromium plays them, with their figures counted again here.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { modelledCities } from '../src/sim/index.js';
import { describeInChromium } from './support/chromium.js';
import { flood } from './support/flood.js';

const SERVER = 'examples/demo/server.js';
const SCREENS = [
  [1366, 650],
  [390, 800],
];
const cities = modelledCities();
const linkOf = (a, b) => ({ delay: cities.link(a, b).delay / 2 });
const numbersIn = (text) =>
  text.match(/\d[\d,]*(\.\d+)?/g).map((digits) => Number(digits.replaceAll(',', '')));

/** Runs in the page: what is too small, too wide, without a name or, on a wide screen, below the fold. */
function layoutFaults() {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const isTiny = (node) =>
    node.textContent && Number.parseFloat(getComputedStyle(node).fontSize) < 11;
  const isBelowFold = (node) =>
    innerWidth > 900 && node.getBoundingClientRect().bottom > innerHeight;
  return [
    document.documentElement.scrollWidth > innerWidth ? 'too wide' : [],
    all('body *')
      .filter(isTiny)
      .map((node) => `${node.textContent} is tiny`),
    all('input, select').flatMap((control) =>
      control.labels.length > 0 ? [] : `${control.id} has no name`,
    ),
    all('.board, #map, table')
      .filter(isBelowFold)
      .map((node) => `${node.tagName} is below the fold`),
  ].flat();
}

it('the demo names a bad flag, without a stack trace', () => {
  const { status, stderr } = spawnSync(process.execPath, [SERVER, '--port', 'eighty'], {
    encoding: 'utf8',
  });
  expect([status, stderr.trim().split('\n')]).toEqual([
    1,
    [expect.stringMatching(/--port.*whole number/)],
  ]);
});

describeInChromium('the demo', (browser) => {
  const server = {};
  beforeAll(async () => {
    server.child = spawn(process.execPath, [SERVER, '--port', '0', '--seconds', '240']);
    [server.url] = /http:\S+/.exec(await once(server.child.stdout, 'data'));
  });
  afterAll(() => server.child?.kill());

  async function open(path, [width, height], prepare?) {
    const page = await browser.open.newPage({ viewport: { width, height } });
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    prepare?.(page);
    await page.goto(server.url + path);
    return page;
  }

  /** Holds the table to the tree that the map shows, and returns its rows as numbers. */
  async function recountTrees(page) {
    const { edges, members, rows, allEdges, players } = await page.evaluate(() => ({
      edges: [...document.querySelectorAll('.edge')].map(({ dataset }) => [
        dataset.from,
        dataset.to,
      ]),
      members: [...document.querySelectorAll('#map .member')].map(({ textContent }) => textContent),
      rows: [...document.querySelectorAll('#figures tr')].map((row) =>
        [...row.querySelectorAll('td')].map(({ textContent }) => textContent).join(' '),
      ),
      allEdges: game.groups.groups().flatMap((tile) => game.groups.tree(tile).edges),
      players: game.players,
    }));
    const hops = members.flatMap((id) => flood(linkOf, edges, id));
    const [far, next, ...rest] = members
      .map((id) => linkOf(id, 'Frankfurt').delay)
      .sort((a, b) => b - a);
    const neighboursOf = (id) =>
      new Set(allEdges.filter((edge) => edge.includes(id)).flat()).size - 1;
    const figures = rows.map(numbersIn);
    expect(members.length).toBeGreaterThan(2);
    expect(figures.slice(0, 3)).toEqual(
      [
        [
          hops.reduce((sum, { link }) => sum + link.delay / members.length, 0),
          rest.reduce((a, b) => a + b, far + next),
        ],
        [
          Math.max(...hops.filter(({ to }) => members.includes(to)).map(({ delay }) => delay)),
          far + next,
        ],
        [Math.max(...players.map(neighboursOf)), 1],
      ].map((row) => row.map(Math.round)),
    );
    return { edges, connections: figures[2][0], made: figures[3], lost: figures[4] };
  }

  it.each(SCREENS)('plays the trees at %i × %i', async (...screen) => {
    const page = await open('', screen);
    await page.waitForSelector('#map .message');
    await page.getByRole('button', { name: 'Pause' }).click();
    const skipAhead = async (ms) => {
      await page.evaluate((time) => game.run(time), ms);
      await page.getByRole('button', { name: '2,2' }).click();
    };
    await skipAhead(2000);
    await recountTrees(page);
    expect(await page.evaluate(layoutFaults)).toEqual([]);

    await page.getByRole('button', { name: 'Add 5 players' }).click();
    for (let i = 0; i < 5; i++) {
      await page.getByRole('button', { name: 'Kill the busiest relay' }).click();
      await skipAhead(1000);
    }
    await skipAhead(6000);
    const { edges, made, lost } = await recountTrees(page);
    expect(await page.locator('#walkers circle').count()).toBe(30);
    expect(edges.flat()).not.toContain('Frankfurt');
    expect([lost[0], lost[1] > 0]).toEqual([0, true]);
    // All that was published has arrived on the trees, but for what is on its way and what was for those who have left.
    expect(made[0] / (made[1] + lost[1])).toBeCloseTo(0.98, 1);

    await page.getByRole('button', { name: 'Restart the relays' }).click();
    await page.getByLabel("A player's connections").selectOption('4');
    await page.getByRole('button', { name: 'Remove 5' }).click();
    expect((await recountTrees(page)).connections).toBeLessThanOrEqual(4);
    await page.getByLabel("A player's connections").selectOption('any');
    await page.getByLabel('Algorithm').selectOption('spt');
    await skipAhead(500);
    expect((await recountTrees(page)).connections).toBeGreaterThan(4);
  });

  it.each(SCREENS)('plays the budget at %i × %i', async (...screen) => {
    const reports = [];
    const page = await open('budget', screen, (opened) =>
      opened.on('websocket', (socket) =>
        socket.on(
          'framereceived',
          ({ payload }) => typeof payload === 'string' && reports.push(JSON.parse(payload)),
        ),
      ),
    );
    const slider = page.getByRole('slider', { name: "The server's budget" });
    const read = () =>
      page.evaluate(() => ({
        texts: ['period', 'budget-effect', 'budget-value'].map(
          (id) => document.getElementById(id).textContent,
        ),
        slider: Number(document.getElementById('budget').value),
        cells: [...document.querySelectorAll('#tiles span')].map(({ textContent }) => textContent),
      }));
    const setBudget = async (kilobytes) => {
      await slider.fill(String(kilobytes));
      await expect
        .poll(() => reports.filter(({ budget }) => budget === 1000 * kilobytes).length, {
          timeout: 20_000,
        })
        .toBeGreaterThan(2);
      const { texts, cells } = await read();
      const [[periodSeconds, , used, quota], [sent, unlimited, saved = 0]] = texts.map(numbersIn);
      const report = reports.findLast(({ all }) => Math.abs(all.sent / 1000 - sent) <= 0.5);
      expect([quota, used]).toEqual([
        (kilobytes * periodSeconds) / 1000,
        expect.closeTo(report.period.used / 1e6, 0.9),
      ]);
      expect(Math.abs(saved - 100 * (1 - sent / unlimited))).toBeLessThan(1);
      expect(texts[1].includes('nothing is dropped')).toBe(saved === 0);
      for (const { column, row, ratio } of report.tiles)
        expect(Number(cells[12 * row + column])).toBe(Math.round(100 * ratio));
      return report;
    };

    await setBudget(660);
    // What a period has left depends on the budgets before, so this looks at all reports in which tiles are thinned in part.
    const isPartly = ({ tiles }) =>
      tiles.some(({ ratio }) => ratio > 0.1) && tiles.some(({ ratio }) => ratio < 0.6);
    const mean = (tiles) => tiles.reduce((sum, { ratio }) => sum + ratio, 0) / tiles.length;
    const thinsCrowdsMore = (report) => {
      const tiles = report.tiles.toSorted((a, b) => b.entities - a.entities);
      return isPartly(report) && mean(tiles.slice(0, 5)) > 1.2 * mean(tiles.slice(-20));
    };
    await expect.poll(() => reports.some(thinsCrowdsMore), { timeout: 40_000 }).toBe(true);
    expect(await page.evaluate(layoutFaults)).toEqual([]);

    await setBudget(screen[0] > 900 ? 640 : 1100);
    await page.reload();
    await expect.poll(() => slider.isEnabled(), { timeout: 20_000 }).toBe(true);
    const { texts, slider: value } = await read();
    expect([value, numbersIn(texts[2])[0]]).toEqual(Array(2).fill(screen[0] > 900 ? 640 : 1100));
  });
});
