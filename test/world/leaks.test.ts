import { expect, it } from 'vitest';
import { VirtualNet } from '../support/virtual-net.js';

const at = { x: 0, y: 0 };
const SECRET = Buffer.from('secret');

function start() {
  const net = new VirtualNet({ tileSize: 10 }, {}, ['a']);
  net.run(3);
  return net;
}

it('keeps the mask of an entity that is removed and set within a tick', () => {
  const net = start();
  net.origin.addViewer('v', { at });
  const client = net.connect('a', 'v');
  net.run(3, () => net.world.set('spy', 0, 0, SECRET, { mask: 1 }));
  net.world.remove('spy');
  net.world.set('spy', 0, 0, SECRET);
  net.run(3);
  expect(client.entities.size).toBe(0);
});

it('replays nothing under a mask bit that the viewer has lost', () => {
  const net = start();
  const viewer = net.origin.addViewer('v', { at, mask: 1 });
  net.run(3, () => net.world.emitAt(0, 0, SECRET, { mask: 1 }));
  viewer.update({ mask: 0 });
  net.run(100);
  const client = net.connect('a', 'v');
  net.run(3);
  expect(client.events).toEqual([]);
});

it('closes a connection whose viewer is replaced while it waits for the origin', () => {
  const net = start();
  net.origin.addViewer('slot3', { at });
  net.run(3, () => net.world.set('spy', 0, 0, SECRET, { mask: 1 }));
  const client = net.connect('a', 'slot3');
  net.world.removeViewer('slot3');
  net.origin.addViewer('slot3', { at, mask: 1 });
  net.run(3);
  expect([client.entities.size, client.closed]).toEqual([0, ['refused']]);
});
