import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Router } from 'arborcast';
import { expect, it } from 'vitest';
import { peersUnderQuota } from '../../bench/routers/quota.js';
import { HELLO } from '../../src/router/records.js';
import { describeData } from '../support/data.js';

it('keeps its memory flat over a million messages from 10,000 senders who come and go', () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const usedMegabytes = () => {
    collect();
    collect();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return (heapUsed + arrayBuffers) / 1e6;
  };
  const hub = new Router({ id: 'hub' });
  const routesTo = (node, version, dials, accepts) => ({
    node,
    version,
    isComplete: false,
    groups: [{ group: 'g', isMember: true, isRoot: false, dials, accepts, distance: 0 }],
  });
  let count = 0;
  hub.on('message', () => count++);
  const used = [];
  for (let i = 0; i < 10_000; i++) {
    const id = `sender${i}`;
    const sender = new Router({ id, historyMs: 0 });
    const queue = [];
    hub.apply(routesTo('hub', i, [], [id]));
    sender.apply(routesTo(id, i, ['hub'], []));
    // Of all that the hub has for a newcomer, the sender needs only its hello.
    const ends = [
      hub.link(id, { send: (record) => record[0] % 8 === HELLO && queue.push([1, record]) }),
      sender.link('hub', { send: (record) => queue.push([0, record]) }),
    ];
    sender.publishState('g', id, new Uint8Array(20));
    for (let message = 0; message < 100; message++) sender.publish('g', new Uint8Array(20));
    for (const [end, record] of queue) ends[end].receive(record);
    ends[0].close();
    hub.tick(2000 * i);
    if (i === 1000 || i === 9999) used.push(usedMegabytes());
  }
  expect(count).toBe(1_010_000);
  expect(used[1] - used[0]).toBeLessThan(0.5);
});

describeData('on measured hosts', () => {
  it('ends just within a quota of half the demand, and every last state arrives', async () => {
    const scenario = { size: 40, side: 5, seconds: 30 };
    const quota = (await peersUnderQuota(scenario)).bytes / 2;
    const { bytes, staleStates } = await peersUnderQuota({ ...scenario, quota });
    expect(staleStates).toBe(0);
    expect(bytes / quota).toBeGreaterThanOrEqual(0.95);
    expect(bytes / quota).toBeLessThanOrEqual(1);
  });
});
