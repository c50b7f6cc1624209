// `arborcast relay` with `listen` and `dial`, and the example.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer, get as httpGet } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { freePort } from '../../bench/redis-server.js';
import { spawnRelay } from '../../examples/relays/spawn.js';
import { listen } from '../../src/adapters/ws/index.js';
import { Tickets } from '../../src/adapters/ws/tickets.js';
import { dial } from '../../src/client/index.js';
import { Origin, World } from '../../src/index.js';
import { isUnbroken, runGame, until } from '../support/live.js';
import { Witness } from '../support/virtual-net.js';

const SECRET = 'a secret for one test';
const run = (args, env = {}) =>
  new Promise((resolve) =>
    execFile(
      process.execPath,
      args,
      { timeout: 150_000, env: { ...process.env, ...env } },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    ),
  );

async function start(originOptions = { graceMs: 60_000 }) {
  const game = runGame(new World({ tileSize: 10 }));
  const inputs = [];
  game.world.on('input', (viewer, [byte]) => inputs.push(`${viewer} ${byte}`));
  const origin = new Origin(game.world, originOptions).on('error', () => {});
  const server = await listen(origin, { secret: SECRET });
  const metricsPort = await freePort();
  const flags = ['--origin', server.url, '--metrics-port', String(metricsPort)];
  const { child, url } = await spawnRelay('r', flags, SECRET);
  await until(() => expect(origin.stats().relays[0]?.isUp).toBe(true));
  for (const id of ['ann', 'bob']) origin.addViewer(id, { follow: 'e' });
  const witness = new Witness();
  const ann = dial(witness.view, () => server.ticket('ann'), { WebSocket });
  onTestFinished(() => {
    ann.close();
    child.kill('SIGKILL');
    return server.close();
  });
  const goesOn = async () => {
    const { tick } = game;
    await until(() => expect(Number(witness.events.at(-1))).toBeGreaterThan(tick + 5));
    inputs.length = 0;
    ann.send(Uint8Array.of(7));
    await until(() => expect(inputs).toContain('ann 7'));
    expect([isUnbroken(witness.events), witness.losses]).toEqual([true, 0]);
  };
  await goesOn();
  const get = (path) => fetch(url.replace('ws', 'http') + path);
  const metrics = async () => (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
  return { origin, server, child, url, ann, goesOn, get, metrics };
}

it('listens on loopback, and refuses a ticket that is missing, expired, altered or for another', async () => {
  const { server, url, goesOn, metrics } = await start();
  expect(url).toMatch(/^ws:\/\/127\.0\.0\.1:/);
  const claims = { to: 'r', role: 'client', id: 'bob' };
  const [body, signature] = new URL(server.ticket('bob')).searchParams.get('ticket').split('.');
  const altered = Buffer.from(String(Buffer.from(body, 'base64url')).replace('bob', 'ann'));
  const refused = [
    url,
    new Tickets(SECRET, -1).issue(url, claims),
    `${url}/?ticket=${altered.toString('base64url')}.${signature}`,
    new Tickets(SECRET).issue(url, { ...claims, to: 'another relay' }),
    new Tickets('some other long secret').issue(url, claims),
  ];
  for (const address of refused)
    expect(String(await once(new WebSocket(address), 'error'))).toMatch(/401/);
  await once(new WebSocket(`${url}/?ticket=${body}.${signature}`), 'message');
  await goesOn();
  expect(await metrics()).toMatch(/^arborcast_relay_refused_tickets_total 5$/m);
});

it('shows its health to anyone, also to one who offers HTTP/2, and its metrics only on their own port', async () => {
  const { url, get, metrics } = await start();
  await until(async () => expect((await get('/health')).status).toBe(200));
  const headers = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': '' };
  const [response] = await once(
    httpGet(`${url.replace('ws', 'http')}/health`, { headers }),
    'response',
  );
  expect([response.statusCode, await text(response)]).toEqual([200, 'ok\n']);
  expect((await get('/metrics')).status).toBe(404);
  expect(await metrics()).toMatch(
    /^arborcast_relay_link_received_bytes_total\{node="origin"\} [1-9]/m,
  );
});

it('starts beside a Kubernetes service of its name, and does not blame the secret for a port with 401 in it', async () => {
  const server = createServer();
  let port = 24_010;
  // Nothing must answer there, so a port is taken that this test could have had itself.
  while (
    await once(server.listen(port, '127.0.0.1'), 'listening').then(
      () => false,
      () => true,
    )
  )
    port++;
  await once(server.close(), 'close');
  const flags = ['relay', '--id', 'r', '--origin', `ws://127.0.0.1:${port}`];
  const env = { ...process.env, ARBORCAST_SECRET: SECRET, ARBORCAST_PORT: 'tcp://127.0.0.1:80' };
  const child = execFile(process.execPath, ['dist/cli/main.js', ...flags], { env });
  onTestFinished(() => child.kill('SIGKILL'));
  const [message] = await once(child.stderr, 'data');
  expect(message).toMatch(/ECONNREFUSED 127.0.0.1:2401\d\.\n$/);
});

it('closes only the socket that brings garbage or too much', async () => {
  const { server, url, goesOn } = await start();
  const asPeer = () => new Tickets(SECRET).issue(url, { to: 'r', role: 'link', id: 'peer' });
  const asBob = () => server.ticket('bob');
  for (const [ticket, messages, code] of [
    [asPeer, ['text'], 4004],
    [asPeer, [Buffer.alloc(2 ** 20 + 1)], 1009],
    [asBob, [Buffer.alloc(4097)], 4006],
    [asBob, [Buffer.alloc(2 ** 16)], 1009],
    [asBob, Array(2000).fill(Buffer.alloc(1)), 4006],
  ]) {
    const socket = new WebSocket(ticket()).on('error', () => {});
    await once(socket, 'open');
    for (const message of messages) socket.send(message);
    expect((await once(socket, 'close'))[0]).toBe(code);
    await goesOn();
  }
});

it('drains on SIGTERM, also through a second one, here to the origin itself, and then ends', async () => {
  const { origin, server, child, goesOn } = await start();
  // A client that does not follow its new ticket keeps the drain going.
  const bob = new WebSocket(server.ticket('bob'));
  await once(bob, 'message');
  const exit = once(child, 'exit');
  child.kill();
  await until(() => expect(origin.stats().relays[0].isDraining).toBe(true));
  child.kill();
  await goesOn();
  bob.close();
  expect((await exit)[0]).toBe(0);
  expect(origin.homeOf('ann')).toBe('origin');
  await goesOn();
});

it("a paused viewer's client can send input", async () => {
  const { origin, server } = await start();
  origin.world.viewer('bob').pause();
  const bob = dial(new Witness().view, () => server.ticket('bob'), { WebSocket });
  onTestFinished(() => bob.close());
  const heard = once(origin.world, 'input');
  await until(() => expect(bob.send(Uint8Array.of(1))).toBe(true));
  expect(await heard).toEqual(['bob', Uint8Array.of(1)]);
});

it('a client leaves a relay that has gone silent', async () => {
  const { origin, child, goesOn } = await start({});
  child.kill('SIGSTOP');
  await goesOn();
  expect(origin.homeOf('ann')).toBe('origin');
  child.kill('SIGCONT');
  await until(() => expect(origin.homeOf('ann')).toBe('r'));
  await goesOn();
});

it('a client gives up when another has connected as its viewer', async () => {
  const { server, goesOn, ann } = await start();
  const onReplaced = vi.fn();
  const first = dial(new Witness().view, () => server.ticket('bob'), { WebSocket, onReplaced });
  await until(() => expect(first.isConnected).toBe(true));
  await once(new WebSocket(server.ticket('bob')), 'message');
  await until(() => expect(onReplaced).toHaveBeenCalledOnce());
  await goesOn();
  expect([first.send(Uint8Array.of(1)), ann.isConnected]).toEqual([false, true]);
});

it('a client waits ever longer for a ticket that it cannot get, up to five seconds', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const times = [];
  const getTicket = () => Promise.reject(new Error(times.push(Date.now())));
  const session = dial(new Witness().view, getTicket, { WebSocket });
  await vi.advanceTimersByTimeAsync(120_000);
  session.close();
  const waits = times.slice(1).map((time, i) => time - times[i]);
  expect([waits[0] <= 100, waits.at(-1) > 3000, Math.max(...waits) <= 5000]).toEqual([
    true,
    true,
    true,
  ]);
  expect(vi.getTimerCount()).toBe(0);
});

it.each([
  [[], '', /Set ARBORCAST_SECRET/],
  [[], 'short', /at least 16 characters/],
  [['--host', '0.0.0.0'], SECRET, /public address as --url/],
  [['--peer', 'us'], SECRET, /begins with ws:/],
  [['--url', 'ws://127.0.0.1:1/#x'], SECRET, /has no #/],
  [['--origin', 'redis://:hunter/2@127.0.0.1:1'], SECRET, /^(?!.*hunter).*percent-encoded/s],
])('refuses to start with %j and the secret %j', async (flags, secret, message) => {
  const env = { ARBORCAST_SECRET: secret, ARBORCAST_ID: 'r', ARBORCAST_ORIGIN: 'ws://127.0.0.1:1' };
  const { code, stderr } = await run(['dist/cli/main.js', 'relay', ...flags], env);
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
});

it('the example prints the egress of each node, and stops by itself', async () => {
  const { stdout } = await run(['examples/relays/main.js', '2']);
  const rates = [...stdout.matchAll(/sent +(\d+) kB/g)].map(([, rate]) => Number(rate));
  expect(rates).toHaveLength(4);
  expect(rates[0]).toBeLessThan(rates[1] + rates[2] + rates[3]);
});

it('is healthy, and so would drain, from its first tick on', async () => {
  const world = new World({ tileSize: 10 });
  const origin = new Origin(world).on('error', () => {});
  const server = await listen(origin, { secret: SECRET });
  const { child, url } = await spawnRelay('r', ['--origin', server.url], SECRET);
  onTestFinished(() => {
    child.kill('SIGKILL');
    return server.close();
  });
  const status = async () => (await fetch(`${url.replace('ws', 'http')}/health`)).status;
  expect(await status()).toBe(503);
  await vi.waitFor(
    () => {
      world.flush(performance.now());
      // A relay is up as soon as it is sent ticks, and streams once it has completed one.
      expect(origin.stats().relays[0]?.state).toBe('streaming');
    },
    { interval: 1, timeout: 60_000 },
  );
  expect(await status()).toBe(200);
});
