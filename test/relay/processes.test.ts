// The example's relay process, and the soak run.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { expect, it, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { Door } from '../../examples/relays/door.js';
import { spawnRelay } from '../../examples/relays/spawn.js';
import { attachLink } from '../../src/adapters/ws/index.js';
import { Origin, World } from '../../src/index.js';
import { describeRedis, isUnbroken, runGame, until } from '../support/live.js';
import { Witness } from '../support/virtual-net.js';

const SECRET = 'a secret for one test';
const stdoutOf = (...args) =>
  new Promise((resolve) =>
    execFile(process.execPath, args, { timeout: 100_000 }, (_, stdout) => resolve(stdout)),
  );

async function start(linkOptions) {
  const game = runGame(new World({ tileSize: 10 }));
  const origin = new Origin(game.world, { graceMs: 60_000 }).on('error', () => {});
  const door = new Door('origin', SECRET);
  const links = [];
  const link = (id, socket) => links.push(socket) && attachLink(origin, id, socket, linkOptions);
  const address = await door.listen('127.0.0.1', 0, { link });
  const { child, url } = await spawnRelay('r', ['--origin', address], { SECRET });
  onTestFinished(() => {
    door.close();
    child.kill('SIGKILL');
  });
  await until(() => expect(origin.stats().relays[0]?.isUp).toBe(true));
  origin.addViewer('ann', { follow: 'e' });
  const witness = new Witness();
  const enter = (role, id) => new WebSocket(door.invite('r', url, role, id));
  const ann = enter('player', 'ann').on('message', (frame) => witness.receive(frame));
  const goesOn = async () => {
    const { tick } = game;
    await until(() => expect(Number(witness.events.at(-1))).toBeGreaterThan(tick + 5));
    expect(isUnbroken(witness.events)).toBe(true);
  };
  await goesOn();
  return { door, links, child, url, enter, ann, goesOn };
}

it('the relay listens on loopback, checks who connects, and shuts down cleanly', async () => {
  const { door, child, url, enter, ann } = await start();
  expect(url).toMatch(/^ws:\/\/127\.0\.0\.1:/);
  for (const address of [
    url,
    door.invite('another relay', url, 'player', 'ann'),
    door.invite('r', url, 'player', 'bob').replace('bob', 'ann'),
    new Door('origin', 'some other long secret').invite('r', url, 'link', 'origin'),
  ])
    expect(String(await once(new WebSocket(address), 'error'))).toMatch(/401/);
  expect((await once(enter('player', 'bob'), 'close'))[0]).toBe(4003);

  const ends = [once(ann, 'close'), once(child, 'exit')];
  child.kill();
  expect((await Promise.all(ends)).map(([code]) => code)).toEqual([1001, 0]);
});

it('closes only the socket that brings garbage or too much', async () => {
  const { enter, goesOn, links } = await start();
  for (const [garbage, code] of [
    ['text', 4004],
    [Buffer.alloc(2 ** 20 + 1), 1009],
  ]) {
    const peer = enter('link', 'peer').on('error', () => {});
    await once(peer, 'open');
    peer.send(garbage);
    expect((await once(peer, 'close'))[0]).toBe(code);
  }
  await goesOn();
  expect(links).toHaveLength(1);
});

it('ends the link to a frozen relay, and catches it up when it thaws', async () => {
  const { child, links, goesOn } = await start({ maxStallMs: 600 });
  child.kill('SIGSTOP');
  await once(links[0], 'close');
  child.kill('SIGCONT');
  await goesOn();
});

it('the example prints the egress of each node, and stops by itself', async () => {
  const stdout = await stdoutOf('examples/relays/main.js', '2');
  const rates = [...stdout.matchAll(/sent +(\d+) kB/g)].map(([, rate]) => Number(rate));
  expect(rates).toHaveLength(4);
  expect(rates[0]).toBeLessThan(Math.min(...rates.slice(1)));
});

describeRedis('the soak run', () => {
  it('loses and doubles nothing, and leaves no ghost', async () => {
    const result = JSON.parse(
      await stdoutOf('--import', 'tsx', 'bench/soak/main.ts', '--json', '--players', '40'),
    );
    expect(result).toMatchObject({ lost: 0, duplicated: 0, ghosts: 0, faults: 7 });
    expect(result.delivered).toBeGreaterThan(10_000);
  });
});
