import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { expect, onTestFinished } from 'vitest';
import { freePort, RedisServer } from '../../bench/redis-server.js';
import { until } from './live.js';

const SLOTS = [
  [0, 5460],
  [5461, 10_922],
  [10_923, 16_383],
];

/** A Redis Cluster of three primaries on loopback, until the test ends. `nodes` are plain clients of each. */
export async function startCluster() {
  const folder = mkdtempSync(join(tmpdir(), 'arborcast-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const nodes = [];
  for (const [i, slots] of SLOTS.entries()) {
    const busPort = await freePort();
    const flags = {
      'cluster-enabled': 'yes',
      'cluster-port': busPort,
      dir: folder,
      'cluster-config-file': `${i}.conf`,
    };
    const server = await new RedisServer().start(
      ...Object.entries(flags).flatMap(([name, value]) => [`--${name}`, String(value)]),
    );
    const node = new Redis(server.url).on('error', () => {});
    onTestFinished(() => {
      node.disconnect();
      return server.stop();
    });
    await node.cluster('ADDSLOTSRANGE', ...slots);
    await node.cluster('SET-CONFIG-EPOCH', i + 1);
    for (const other of nodes) await other.cluster('MEET', '127.0.0.1', server.port, busPort);
    nodes.push(node);
  }
  for (const node of nodes)
    await until(async () => expect(await node.cluster('INFO')).toMatch(/cluster_state:ok/));

  /** Gives a key's slot to the next node, as a resharding does. */
  const moveSlot = async (key) => {
    const slot = await nodes[0].cluster('KEYSLOT', key);
    const index = SLOTS.findIndex(([, last]) => slot <= last);
    const [from, to] = [nodes[index], nodes[(index + 1) % 3]];
    const [fromId, toId] = await Promise.all([from.cluster('MYID'), to.cluster('MYID')]);
    await to.cluster('SETSLOT', slot, 'IMPORTING', fromId);
    await from.cluster('SETSLOT', slot, 'MIGRATING', toId);
    await from.migrate('127.0.0.1', to.options.port, key, 0, 5000);
    for (const node of [to, from]) await node.cluster('SETSLOT', slot, 'NODE', toId);
  };
  return { nodes, moveSlot };
}
