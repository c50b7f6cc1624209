import { getHeapStatistics } from 'node:v8';
import { AoiManager, GroupManager, TreeFanout } from 'arborcast';
import { Random } from '../src/random.js';
import { backend } from './instances.js';
import { medianMs, report } from './measure.js';

/** The question that every node asks of every update: to whom do I send this? */
export async function forwarding(): Promise<void> {
  const { network, players, relays } = backend({ players: 200, relays: 8, pings: 8 });
  const aoi = new AoiManager(new GroupManager(network, { root: 'origin', pool: relays }), {
    tileSize: 1,
    range: 2,
  });
  const random = new Random(1);
  for (const id of players) aoi.move(id, 10 * random.float(), 10 * random.float());
  aoi.commit();
  const fanout = new TreeFanout(aoi, { tiers: [{ range: 2, share: 0.5 }] });
  for (const id of players) fanout.publish(id, aoi.tileOf(id) as string, 100, undefined);
  const updates = fanout.flush(0);
  const nodes = ['origin', ...relays];
  const decide = (): number => {
    let sends = 0;
    for (let i = 0; i < updates.length; i++) {
      for (let j = 0; j < nodes.length; j++) sends += fanout.forward(updates[i], nodes[j]).length;
    }
    return sends;
  };
  const decisions = updates.length * nodes.length;
  const ms = medianMs(decide, 300);
  globalThis.gc?.();
  const before = getHeapStatistics().used_heap_size;
  for (let round = 0; round < 10_000; round++) decide();
  const bytes = getHeapStatistics().used_heap_size - before;
  report('Forwarding: 200 players, 8 relays', [
    ['measure', 'figure'],
    ['million decisions a second', decisions / ms / 1000],
    ['bytes allocated for each', bytes / (10_000 * decisions)],
  ]);
}
