import { expect, it } from 'vitest';
import { Relay } from '../../src/index.js';
import { AT_ZERO, bytes, ticksFrom } from '../support/hosts.js';
import { lineOf, VirtualNet } from '../support/virtual-net.js';

/** Three relays in a chain, each with one viewer of its own name. */
function chain() {
  const relays = ['a', 'b', 'c'];
  const net = new VirtualNet({ tileSize: 10 }, { network: lineOf(relays) }, relays, () => 20);
  net.run(5);
  const clients = relays.map((id) => {
    net.origin.addViewer(id, { ...AT_ZERO, pings: { [id]: 1 } });
    return net.connect(id, id);
  });
  const play = (ticks) => net.run(ticks, (tick) => net.world.set('e', 0, 0, bytes(tick)));
  play(20);
  return { net, clients, play };
}

it.each([
  ['its link closes', 'origin', (net) => net.cut('origin', 'a')],
  [
    'it redials before its old link is seen to close',
    'origin',
    (net) => net.link('origin', 'a', false),
  ],
  [
    'it restarts before any of its links is seen to close',
    'origin',
    (net) => {
      net.relays.set('a', new Relay());
      net.link('origin', 'a', false);
    },
  ],
  ['its link to the next relay closes', 'b', (net) => net.cut('a', 'b')],
  ['its link to the next relay is replaced', 'b', (net) => net.link('a', 'b', false)],
])('the relays below one that forwards go on within 0.25 s when %s', (_, silent, fail) => {
  const { net, clients, play } = chain();
  const downs = [];
  net.origin.on('down', (relay) => downs.push(relay));
  net.stall('a', silent);
  play(1);
  fail(net);
  play(5);
  expect(Number(clients[2].entities.get('e'))).toBeGreaterThanOrEqual(net.ticks - 1);
  play(40);
  expect(downs.filter((relay) => relay !== 'a')).toEqual([]);
});

it('shows who feeds whom, and how much', () => {
  const { net, play } = chain();
  play(100);
  const { links } = net.origin.stats();
  expect(links.map(({ from, to }) => `${from}>${to}`).sort()).toEqual([
    'a>b',
    'b>c',
    'origin>a',
    'origin>b',
    'origin>c',
  ]);
  for (const { from, to, bytes } of links) {
    // Probes have four bytes, and are not counted.
    const messages = net.sent.get(`${from}>${to}`).filter(({ length }) => length > 4);
    const carried = messages.reduce((sum, { length }) => sum + length + 56, 0);
    const { receivedBytes } = net
      .node(to)
      .stats()
      .links.find(({ node }) => node === from);
    for (const counted of [bytes, receivedBytes])
      expect(counted / carried).toSatisfy((share) => share > 0.85 && share <= 1);
  }
});

it('spreads players over relays that are nearly as good, also by rebalance', () => {
  const relays = ['a', 'b', 'c', 'd'];
  const loadsAfter = (early) => {
    const net = new VirtualNet({ tileSize: 10 }, {}, early);
    net.run(3);
    for (const id of ticksFrom(1, 1000))
      net.origin.addViewer(id, { pings: { a: 30, b: 31, c: 32, d: 33, far: 60 } });
    for (const id of [...relays, 'far']) if (!net.node(id)) net.startRelay(id);
    net.run(3);
    net.origin.rebalance();
    expect(net.origin.rebalance()).toBe(0);
    return net.origin.stats().relays.map(({ viewers }) => viewers);
  };
  expect(loadsAfter([...relays, 'far'])).toEqual([250, 250, 250, 250, 0]);
  expect(loadsAfter(['a']).map((load) => Math.round(load / 50))).toEqual([5, 5, 5, 5, 0]);
});

it('names a relay whose id the network lacks', () => {
  const net = new VirtualNet({ tileSize: 10 }, { network: lineOf(['eu']) }, ['eu', 'EU']);
  net.run(40);
  expect(net.errors).toMatchObject([
    { code: 'UNKNOWN_NODE', message: expect.stringMatching(/"EU"/) },
  ]);
});
