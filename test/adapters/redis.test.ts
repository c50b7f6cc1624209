import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Cluster, Redis } from 'ioredis';
import ioredis5 from 'ioredis-5';
import { expect, it, onTestFinished, vi } from 'vitest';
import { freePort, RedisServer } from '../../bench/redis-server.js';
import { spawnRelay } from '../../examples/relays/spawn.js';
import { attachOrigin, attachRelay } from '../../src/adapters/redis/index.js';
import { Origin, Relay, World } from '../../src/index.js';
import { describeRedis, isUnbroken, runGame, until } from '../support/live.js';
import { startCluster } from '../support/redis-cluster.js';
import { scratchFolder } from '../support/scratch.js';
import { Witness } from '../support/virtual-net.js';

async function startRedis(...flags) {
  const server = await new RedisServer().start(...flags);
  const client = new Redis(server.url).on('error', () => {});
  onTestFinished(async () => {
    client.disconnect();
    await server.stop();
  });
  return { server, client };
}

async function startOrigin(client, worldOptions, options, clock) {
  const errors = [];
  const world = new World({ tileSize: 10, ...worldOptions });
  const origin = new Origin(world, { graceMs: 60_000 }).on('error', (error) => errors.push(error));
  const attachment = await attachOrigin(origin, client, options);
  onTestFinished(() => attachment.close());
  return Object.assign(runGame(world, clock), { origin, attachment, errors });
}

/** A relay with one viewer of the same name. */
async function startRelay(client, { origin }, id, x, options) {
  const relay = new Relay().on('error', () => {});
  const attachment = await attachRelay(relay, id, client, options);
  onTestFinished(() => attachment.close());
  await until(() =>
    expect(origin.stats().relays).toContainEqual(expect.objectContaining({ id, isUp: true })),
  );
  origin.addViewer(id, { at: { x, y: 0 }, pings: { [id]: 1 } });
  const witness = new Witness();
  const connection = relay.connect(id, {
    send: (frame) => witness.receive(frame),
    onClose: (reason) => witness.closed.push(reason),
  });
  return Object.assign(witness, { client: connection, relay });
}

/** A second relay with the id of one that runs. */
async function startTwin(client, id) {
  const twin = new Relay();
  const attachment = await attachRelay(twin, id, client);
  onTestFinished(() => attachment.close());
  return twin;
}

const goesOn = async (game, witness) => {
  const { tick } = game;
  await until(() => expect(Number(witness.events.at(-1))).toBeGreaterThan(tick + 10));
  expect([isUnbroken(witness.events), witness.losses]).toEqual([true, 0]);
};

describeRedis('on Redis', () => {
  it('subscribes each relay to just the occupied tiles and tiers that its viewers see', async () => {
    const { client } = await startRedis();
    const game = await startOrigin(client, { columns: 9, rows: 1 });
    const witness = await startRelay(client, game, 'a:*', 0);
    for (const x of [15, 75, 85]) game.world.set(x, x, 0, Buffer.from('prop'));
    const tiles = async () =>
      (await client.pubsub('CHANNELS', 'arborcast:tile:*,*')).map((name) => name.slice(15)).sort();
    await until(async () => expect(await tiles()).toEqual(['0,0:0', '0,0:1', '1,0:1']));

    const spy = client.duplicate();
    onTestFinished(() => spy.disconnect());
    const heard = new Set();
    await spy.on('pmessage', (_, channel) => heard.add(channel)).psubscribe('arborcast:[rt]*');
    await until(() =>
      expect([...heard].sort()).toEqual(['arborcast:relay:a%3A%2A', 'arborcast:tile:0,0:1']),
    );
    await goesOn(game, witness);

    game.world.viewer('a:*').update({ at: { x: 85, y: 0 } });
    await until(async () => expect(await tiles()).toEqual(['7,0:1', '8,0:0', '8,0:1']));
    expect([witness.entities.size, game.errors]).toEqual([2, []]);
  });

  it('carries channels and spaces under their names, to the relays that have a member', async () => {
    const { client } = await startRedis();
    const game = await startOrigin(client);
    const [member, other] = [
      await startRelay(client, game, 'a', 0),
      await startRelay(client, game, 'b', 0),
    ];
    game.world.viewer('a').update({ channels: ['guild:*'], space: 'cave 1' });
    game.world.set('bat', 0, 0, Buffer.from('bat'), { space: 'cave 1', range: 3 });
    const channels = ['channel:guild%3A%2A', 'space:cave%201:tile:0,0,3:0'].map(
      (name) => `arborcast:${name}`,
    );
    await until(async () =>
      expect(await client.pubsub('NUMSUB', ...channels)).toEqual([channels[0], 1, channels[1], 1]),
    );
    game.world.setPrivate('bank', Buffer.from('gold'), { channels: ['guild:*'] });
    game.world.setPrivate('bag', Buffer.from('sword'), { owner: 'a' });
    await until(() => expect([...member.entities.keys()].sort()).toEqual(['bag', 'bank', 'bat']));
    expect([...other.entities.keys()]).toEqual(['e']);
  });

  it('loses no event to a restart of Redis, or to garbage on its channels', async () => {
    const { server, client } = await startRedis();
    const game = await startOrigin(client);
    const witness = await startRelay(client, game, 'a', 0);
    await goesOn(game, witness);
    await server.stop();
    await server.start();
    await goesOn(game, witness);
    for (const channel of ['origin', 'relay:a', 'tile:0,0:1'])
      await client.publish(`arborcast:${channel}`, '\x02a\x02no');
    await goesOn(game, witness);
    expect(game.origin.stats().relays).toHaveLength(1);
  });

  it('hears only the newer of two relays with one id, and says so', async () => {
    const { client } = await startRedis();
    const game = await startOrigin(client);
    const witness = await startRelay(client, game, 'a', 0);
    await goesOn(game, witness);
    const twin = await startTwin(client, 'a');
    witness.client.close();
    twin.connect('a', { send: (frame) => witness.receive(frame) });
    const before = game.origin.stats().relays[0].bytes;
    await goesOn(game, witness);
    await until(() =>
      expect(game.errors.map(String)).toEqual([expect.stringMatching(/Two relays/)]),
    );
    expect(game.origin.stats().relays[0].bytes - before).toBeLessThan(twin.stats().bytes + 1000);
  });

  it('keeps worlds apart whose clients differ only in keyPrefix', async () => {
    const { client } = await startRedis();
    for (const keyPrefix of ['one:', 'two:']) {
      const prefixed = client.duplicate({ keyPrefix, lazyConnect: true });
      const game = await startOrigin(prefixed, { budget: { bytes: 1e9 } });
      await goesOn(game, await startRelay(prefixed, game, 'a', 0));
      expect(game.errors).toEqual([]);
    }
    expect((await client.keys('*')).sort()).toEqual([
      'one:arborcast:budget',
      'two:arborcast:budget',
    ]);
  });

  it('refuses a second origin under one name, but not one that follows a dead origin', async () => {
    const { client } = await startRedis();
    const starts = await Promise.allSettled([startOrigin(client), startOrigin(client)]);
    expect(starts.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    const game = starts.find(({ value }) => value).value;
    const witness = await startRelay(client, game, 'a', 0);
    await expect(startOrigin(client)).rejects.toMatchObject({
      code: 'INVALID_ID',
      message: expect.stringMatching(/own name/),
    });
    await goesOn(game, witness);

    await game.attachment.close();
    const dead = client.duplicate();
    onTestFinished(() => dead.disconnect());
    await dead.subscribe('arborcast:claim');
    expect((await startOrigin(client)).errors).toEqual([]);
  });

  it('refuses a view of 72 MB by its stated limit, before Redis has had it', async () => {
    const { client } = await startRedis();
    const game = await startOrigin(client);
    await startRelay(client, game, 'a', 0);
    for (let id = 0; id < 1200; id++) game.world.set(id, 0, 0, Buffer.alloc(60_000, id));
    const { tick } = game;
    await until(() => expect(game.tick).toBeGreaterThan(tick + 200));
    expect(game.errors).toEqual([expect.objectContaining({ code: 'TOO_LARGE' })]);
    expect(game.origin.homeOf('a')).toBe('origin');
    expect(Number(/total_net_input_bytes:(\d+)/.exec(await client.info('stats'))[1])).toBeLessThan(
      1e6,
    );
  });

  it('reports each outage, also after Redis has run out of memory', async () => {
    const { server, client } = await startRedis();
    const { errors } = await startOrigin(client, { budget: { bytes: 1e9 } });
    await client.config('SET', 'maxmemory', 1);
    await until(() => expect(errors).toHaveLength(1));
    for (const count of [2, 3]) {
      await server.stop();
      await until(() => expect(errors).toHaveLength(count));
      await server.start();
      await until(async () =>
        expect(await client.pubsub('CHANNELS')).toContain('arborcast:origin'),
      );
    }
    expect(errors.map(({ code }) => code)).toEqual(['INVALID_STATE', 'UNREACHABLE', 'UNREACHABLE']);
    expect(errors[0].message).toMatch(/OOM.*raise its maxmemory/);
  });

  it("notices a relay's end without waiting for the timeout", async () => {
    const { client } = await startRedis();
    const { world } = runGame(new World({ tileSize: 10 }));
    const origin = new Origin(world, { timeoutMs: 1e9 });
    const feed = await attachOrigin(origin, client);
    onTestFinished(() => feed.close());
    const fed = await attachRelay(new Relay(), 'a', client);
    await until(() => expect(origin.stats().relays[0]?.isUp).toBe(true));
    await fed.close();
    await until(() => expect(origin.stats().relays[0].state).toBe('offline'));
  });

  it('rejects if no sentinel can be reached', async () => {
    const sentinels = [{ host: '127.0.0.1', port: await freePort() }];
    const client = new Redis({ sentinels, name: 'primary', lazyConnect: true });
    await expect(startOrigin(client)).rejects.toMatchObject({ code: 'UNREACHABLE' });
  });

  it('says what a user must be allowed, and needs no more', async () => {
    const { client } = await startRedis();
    await client.acl('SETUSER', 'game', 'on', '>pw', '+@connection', '+info', 'resetchannels');
    const user = client.duplicate({ username: 'game', password: 'pw', lazyConnect: true });
    const { name, message } = await startOrigin(user).catch((error) => error);
    expect([name, message]).toEqual([
      'ArborcastError',
      expect.stringMatching(/NOPERM.*"arborcast:\*"/),
    ]);
    await client.acl(
      'SETUSER',
      'game',
      ...message.match(/\+@?[\w|]+/g),
      '~arborcast:*',
      '&arborcast:*',
    );
    const game = await startOrigin(user, { budget: { bytes: 1e9 } });
    await goesOn(game, await startRelay(user, game, 'a', 0));
    expect(game.errors).toEqual([]);
  });

  it('works with ioredis 5, through a restart', async () => {
    const { server } = await startRedis();
    const client = new ioredis5.Redis(server.url, { lazyConnect: true });
    const game = await startOrigin(client, { budget: { bytes: 1e9 } });
    const witness = await startRelay(client, game, 'a', 0);
    await server.stop();
    await server.start();
    await goesOn(game, witness);
  });

  it.each([
    [6, Cluster],
    [5, ioredis5.Cluster],
  ])(
    'works on a cluster with ioredis %i, also when its slot moves to another node',
    async (_, Client) => {
      const { nodes, moveSlot } = await startCluster();
      const client = new Client([{ host: '127.0.0.1', port: nodes[0].options.port }], {
        lazyConnect: true,
      });
      onTestFinished(() => client.disconnect());
      const game = await startOrigin(client, { budget: { bytes: 1e9 } });
      const witness = await startRelay(client, game, 'a', 0);
      await goesOn(game, witness);
      await until(async () => expect(await client.get('{arborcast}:budget')).toMatch(/usedBytes/));
      await expect(startOrigin(client)).rejects.toMatchObject({ code: 'INVALID_ID' });
      await moveSlot('{arborcast}:budget');
      await goesOn(game, witness);

      const url = `redis://127.0.0.1:${nodes[1].options.port}`;
      const { child } = await spawnRelay(
        'b',
        ['--origin', url, '--cluster'],
        'a secret for one test',
      );
      onTestFinished(() => child.kill('SIGKILL'));
      await until(() => expect(game.origin.stats().relays[1]?.isUp).toBe(true));
      child.kill();
      await until(() => expect(child.exitCode).toBe(0));
    },
  );

  it('rejects with the cause if a cluster has failed, or refuses the user', async () => {
    const { nodes } = await startCluster();
    const causeFor = (redisOptions) => {
      const address = { host: '127.0.0.1', port: nodes[0].options.port };
      const client = new Cluster([address], { lazyConnect: true, redisOptions });
      return startOrigin(client).catch(({ message }) => message);
    };
    for (const node of nodes)
      for (const command of ['info', 'slots'])
        await node.acl('SETUSER', command, 'on', '>pw', '~*', '&*', '+@all', `-cluster|${command}`);
    expect(await causeFor({ username: 'info', password: 'wrong' })).toMatch(/WRONGPASS/);
    for (const username of ['info', 'slots'])
      expect(await causeFor({ username, password: 'pw' })).toMatch(`'cluster|${username}'`);

    const slot = await nodes[0].cluster('KEYSLOT', 'another key');
    for (const node of nodes) await node.cluster('DELSLOTS', slot);
    expect(await causeFor({})).toMatch(/CLUSTERDOWN|state is fail/);
  });

  it('joins a cluster over TLS whose certificate has only a host name', async () => {
    const folder = scratchFolder();
    const [key, certificate] = ['key.pem', 'certificate.pem'].map((name) => join(folder, name));
    const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost'.split(' ');
    execFileSync('openssl', [...request, '-keyout', key, '-out', certificate], { stdio: 'ignore' });
    const port = await freePort();
    const flags = {
      'tls-port': port,
      'tls-cert-file': certificate,
      'tls-key-file': key,
      'tls-ca-cert-file': certificate,
      'tls-auth-clients': 'no',
      'tls-cluster': 'yes',
      'cluster-enabled': 'yes',
      'cluster-port': await freePort(),
      'cluster-announce-ip': '127.0.0.1',
      'cluster-announce-port': port,
      dir: folder,
    };
    const { client } = await startRedis(
      ...Object.entries(flags).flatMap(([name, value]) => [`--${name}`, String(value)]),
    );
    await client.cluster('ADDSLOTSRANGE', 0, 16_383);
    await until(async () => expect(await client.cluster('INFO')).toMatch(/cluster_state:ok/));
    vi.stubEnv('NODE_EXTRA_CA_CERTS', certificate);
    onTestFinished(() => vi.unstubAllEnvs());
    const args = ['--origin', `rediss://localhost:${port}`, '--cluster'];
    const { child } = await spawnRelay('b', args, 'a secret for one test');
    onTestFinished(() => child.kill('SIGKILL'));
    expect(await client.pubsub('SHARDCHANNELS')).toEqual(['{arborcast}:relay:b']);
  });

  it('follows a planned failover, although the demoted primary keeps its clients', async () => {
    const old = await startRedis('--dir', scratchFolder(), '--repl-diskless-sync-delay', '0');
    const next = await startRedis(
      '--dir',
      scratchFolder(),
      '--replicaof',
      '127.0.0.1',
      String(old.server.port),
    );
    await until(async () => expect(await old.client.info('replication')).toMatch(/state=online/));
    const game = await startOrigin(old.client);
    const witness = await startRelay(old.client, game, 'a', 0);
    await next.client.replicaof('NO', 'ONE');
    await old.client.replicaof('127.0.0.1', next.server.port);
    await goesOn(game, await startRelay(next.client, game, 'b', 0));
    await goesOn(game, witness);
    expect(game.errors.map(String)).toEqual([expect.stringMatching(/has become a replica/)]);
  });

  it('refuses an origin that comes back after another has taken its name', async () => {
    const { client } = await startRedis();
    await client.acl('SETUSER', 'first', 'on', '>pw', '~*', '&*', '+@all');
    const user = client.duplicate({ username: 'first', password: 'pw', lazyConnect: true });
    const first = await startOrigin(user);
    await client.acl('SETUSER', 'first', 'off');
    await client.client('KILL', 'USER', 'first');
    const second = await startOrigin(client);
    const witness = await startRelay(client, second, 'a', 0);
    await client.acl('SETUSER', 'first', 'on');
    await until(() => expect(first.errors.at(-1)).toMatchObject({ code: 'INVALID_ID' }));
    await goesOn(second, witness);
    expect([first.origin.stats().relays, second.errors]).toEqual([[], []]);
  });

  it('blames nobody for a pause of 3.5 s of its own, but does notice a server that is silent', async () => {
    const { client } = await startRedis();
    const game = await startOrigin(client);
    const witness = await startRelay(client, game, 'a', 0);
    game.origin.on('down', (relay) => game.errors.push(relay));
    game.step();
    await new Promise(setImmediate);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3500);
    await goesOn(game, witness);
    expect(game.errors).toEqual([]);
    await client.client('PAUSE', 15_000);
    await until(() => expect(game.errors.map(String).join()).toMatch(/gone silent/));
  });

  it('lets the clients of a relay go when another has taken its id', async () => {
    const { client } = await startRedis();
    const game = await startOrigin(client);
    const witness = await startRelay(client, game, 'a', 0);
    await goesOn(game, witness);
    const twin = await startTwin(client, 'a');
    await until(() => expect(twin.stats().tick).toBeGreaterThan(0));
    let nowMs = 0;
    await until(() => {
      nowMs += 10_000;
      witness.relay.checkFeed(nowMs);
      expect(witness.closed).toEqual(['unfed']);
    });
  });

  it('asks for an ioredis that has sharded channels and a timeout', () => {
    expect(JSON.parse(readFileSync('package.json')).peerDependencies.ioredis).toMatch(
      /^\^5\.4\.1 /,
    );
  });

  it('says so if a plain client is given a node of a cluster', async () => {
    const { nodes } = await startCluster();
    const starts = nodes.map((node, i) =>
      startOrigin(node, {}, { name: `world ${i}` }).catch((error) => error),
    );
    for (const { name, message } of await Promise.all(starts))
      expect([name, message]).toEqual(['ArborcastError', expect.stringMatching(/Pass a Cluster/)]);
  });

  it('keeps worlds with different names apart', async () => {
    const { client } = await startRedis();
    const games = [];
    for (const name of ['x', 'x:relay']) {
      const game = await startOrigin(client, {}, { name });
      games.push([game, await startRelay(client, game, 'a', 0, { name })]);
    }
    for (const [game, witness] of games) await goesOn(game, witness);
  });

  it("carries the spending over a restart of the origin, whatever the game's clock", async () => {
    const { client } = await startRedis();
    const budget = { bytes: 1e9, periodMs: 3_600_000 };
    const first = await startOrigin(client, { budget });
    await goesOn(first, await startRelay(client, first, 'a', 0));
    first.stop();
    await first.attachment.close();
    const before = first.world.saveBudget();
    const stored = JSON.parse(await client.get('arborcast:budget'));
    expect(stored).toMatchObject({ version: 2, usedBytes: before.usedBytes });
    expect(Math.abs(stored.timeMs - Date.now())).toBeLessThan(60_000);

    const second = await startOrigin(client, { budget }, {}, () => performance.now() + 1e8);
    await until(() => expect(second.origin.stats().relays[0]?.isUp).toBe(true));
    const after = second.world.saveBudget();
    expect(after.usedBytes).toBe(before.usedBytes + second.world.stats().bytes);
    expect(after.timeMs - after.periodStartMs).toBeGreaterThan(
      before.timeMs - before.periodStartMs,
    );
    expect(after.timeMs - after.periodStartMs).toBeLessThan(60_000);
  });

  it('takes up the spending that version 0.1 has left under the key', async () => {
    const { client } = await startRedis();
    const [periodStartMs, timeMs] = [Date.now() - 600_000, Date.now() - 1000];
    await client.set(
      'arborcast:budget',
      JSON.stringify({ version: 1, periodStartMs, timeMs, usedBytes: 123_456 }),
    );
    await startOrigin(client, { budget: { bytes: 1e9, periodMs: 3_600_000 } });
    await until(async () => {
      const stored = JSON.parse(await client.get('arborcast:budget'));
      expect(stored).toMatchObject({
        version: 2,
        usedBytes: 123_456,
        periodStartMs: expect.closeTo(periodStartMs, -3),
      });
    });
  });

  it.each(['not JSON', 'null', '{"version":3}'])(
    'leaves a budget key that holds %s as it is',
    async (text) => {
      const { client } = await startRedis();
      await client.set('arborcast:budget', text);
      await expect(startOrigin(client, { budget: { bytes: 1 } })).rejects.toThrow(
        /holds no saved spending/,
      );
      expect(await client.get('arborcast:budget')).toBe(text);
    },
  );

  it('fails at once if the server is not there', async () => {
    const { server, client } = await startRedis();
    await server.stop();
    await expect(startOrigin(client)).rejects.toThrow(/Redis cannot be reached.*ECONNREFUSED/);
  });
});
