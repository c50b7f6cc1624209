import { expect, it } from 'vitest';
import { Origin, Relay, World } from '../../src/index.js';
import { errorOf } from '../support/errors.js';
import { AT_ZERO, atEachHome, bytes, ticksFrom } from '../support/hosts.js';
import { MemoryBroker } from '../support/memory-broker.js';
import { lineOf, VirtualNet, Witness } from '../support/virtual-net.js';

const QUARTER = { tiers: [{ range: 1, share: 0.25 }] };
const updatesOf = ({ log }, id) =>
  log.filter((line) => line.startsWith(`update ${id} `)).map((line) => line.split(' ')[2]);

atEachHome('who sees what', (start) => {
  it('gives what is owned or comes through a channel at the full rate, and once', () => {
    const game = start(QUARTER);
    const clients = [
      game.join('owner'),
      game.join('member', { ...AT_ZERO, channels: ['party'] }),
      game.join('other'),
    ];
    game.run(41, (tick) =>
      game.world.set('pet', 15, 0, bytes(tick), { owner: 'owner', channels: ['party'] }),
    );
    expect(clients.map((client) => updatesOf(client, 'pet').length)).toEqual([40, 40, 10]);
  });

  it('updates a rider in the same ticks as its mount, wherever the game says that it is', () => {
    const game = start(QUARTER);
    const client = game.join('v');
    game.run(41, (tick) => {
      game.world.set('rider', 500, 0, bytes(tick), { parent: 'horse' });
      game.world.set('horse', 15, 0, bytes(tick));
    });
    expect(updatesOf(client, 'horse')).toHaveLength(10);
    expect(updatesOf(client, 'rider')).toEqual(updatesOf(client, 'horse'));
  });

  it('leaves an entity at its own position if its parent is missing, is removed or has it for a parent', () => {
    const game = start();
    const client = game.join('v');
    const seenAfter = (change) => game.run(1, change) ?? [...client.entities.keys()].sort().join();
    const set = (id, x, parent) => () => game.world.set(id, x, 0, bytes(id), { parent });
    const changes = [
      set('a', 0, 'b'),
      set('b', 500),
      set('c', 500, 'a'),
      set('b', 500, 'a'),
      set('b', 500, null),
      () => game.world.remove('b'),
    ];
    expect(changes.map(seenAfter)).toEqual(['a', '', '', 'a,c', '', 'a,c']);
  });

  it('keeps a whisper from the next viewer with the id', () => {
    const game = start();
    game.join('slot');
    game.world.emitTo({ viewer: 'slot' }, bytes('secret'));
    game.world.removeViewer('slot');
    game.addViewer('slot');
    game.wait(10);
    game.world.emitTo({ viewer: 'slot' }, bytes('welcome'));
    expect(game.open('slot').events).toEqual(['welcome']);
  });

  it('replays nothing of a channel or a space that the viewer has left', () => {
    const game = start();
    const viewer = game.addViewer('v', { ...AT_ZERO, channels: ['guild'], space: 'cave' });
    game.world.emitTo({ channel: 'guild' }, bytes('plan'));
    game.emit(1, { space: 'cave' });
    game.world.emitGlobal(bytes('news'));
    viewer.update({ channels: [], space: null });
    expect(game.open('v')).toMatchObject({ events: ['news'], losses: 1 });
  });
});

it('sends a channel down a tree, and only to the relays that have a member', () => {
  const relays = ['a', 'b', 'c'];
  const net = new VirtualNet({ tileSize: 10 }, { network: lineOf(relays) }, relays);
  net.run(3);
  const clients = relays.map((id) => {
    net.origin.addViewer(id, { channels: id === 'b' ? [] : ['guild'], pings: { [id]: 1 } });
    return net.connect(id, id);
  });
  net.run(3);
  net.run(5, (tick) =>
    net.world.setPrivate('bank', bytes(`gold ${tick}`), { channels: ['guild'] }),
  );
  const carriers = [...net.sent].filter(([, messages]) => Buffer.concat(messages).includes('gold'));
  expect(carriers.map(([link]) => link)).toEqual(['origin>a', 'a>c']);
  expect(clients.map(({ entities }) => entities.get('bank'))).toEqual([
    'gold 11',
    undefined,
    'gold 11',
  ]);
});

it('keeps names apart on a broker, whatever characters they have', () => {
  const names = ['a', 'a:tile:0,0:1', '*', 'a.b >', '%2A', 'é', ''];
  const broker = new MemoryBroker();
  const world = new World({ tileSize: 10 });
  const origin = new Origin(world);
  const relay = new Relay();
  broker.attach(origin, { relay });
  broker.run(world, 3);
  const clients = names.map((name, id) => {
    const client = new Witness();
    origin.addViewer(id, { ...AT_ZERO, space: name, channels: [name] });
    relay.connect(id, { send: (frame) => client.receive(frame) });
    return client;
  });
  broker.run(world, 10, () => {
    for (const name of names) {
      world.emitAt(0, 0, bytes(`in ${name}`), { space: name });
      world.emitTo({ channel: name }, bytes(`on ${name}`));
    }
  });
  expect(clients.map(({ events }) => events)).toEqual(
    names.map((name) =>
      Array(10)
        .fill([`in ${name}`, `on ${name}`])
        .flat(),
    ),
  );
  const channels = [...broker.published.keys()].filter((channel) =>
    /^(space|channel):/.test(channel),
  );
  expect(channels.filter((channel) => /^[\w%:,-]+$/.test(channel))).toHaveLength(2 * names.length);
});

it('counts private bytes against the quota, and thins the rest to make room for them', () => {
  const bytes = 6e6;
  const world = new World({ tileSize: 1, budget: { bytes, periodMs: 20_000 } });
  const ids = ticksFrom(1, 20);
  let sent = 0;
  for (const id of ids)
    world.addViewer(id, {
      follow: id,
      channels: ['all'],
      send: ({ length }) => (sent += length + 56),
    });
  for (let tick = 0; tick < 400; tick++) {
    const state = new Uint8Array(40).fill(tick);
    for (const id of ids) {
      world.set(id, id % 2, (id >> 1) % 2, state);
      world.setPrivate(`bag ${id}`, state, { owner: id });
    }
    world.setPrivate('roster', new Uint8Array(100).fill(tick), { channels: ['all'] });
    world.flush(50 * tick);
  }
  expect(world.stats().budget.used).toBe(sent);
  expect(sent / bytes).toSatisfy((share) => share > 0.98 && share <= 1);
});

it('sends the others the same bytes when one viewer has a range of 10', () => {
  const [without, withScope] = [0, 10].map((range) => {
    const world = new World({ tileSize: 1 });
    const frames = [];
    world.addViewer('v', { ...AT_ZERO, send: (frame) => frames.push(frame.slice()) });
    world.addViewer('sniper', { ...AT_ZERO, range, send() {} });
    for (let tick = 0; tick < 5; tick++) {
      for (let x = 0; x < 10; x++) world.set(x, x, 0, bytes(tick));
      world.flush(tick);
    }
    return frames.slice(1);
  });
  expect([withScope.length, withScope]).toEqual([4, without]);
});

it('follows a chain of 100,000 parents', () => {
  const world = new World({ tileSize: 1 });
  for (let i = 0; i < 100_000; i++) world.set(i, i, 0, bytes(''), { parent: i + 1 });
  world.flush(0);
  expect(world.stats().tiles).toEqual([
    { column: 99_999, row: 0, entities: 100_000, viewers: 0, ratio: 0 },
  ]);
});

const STATE = bytes('new');
it.each([
  [(world) => world.set('e', 0, 0, STATE, { channels: 'party' }), /channels must be an array/],
  [(world) => world.set('e', 0, 0, STATE, { channels: [{}] }), /string or a number/],
  [
    (world) => world.set('e', 0, 0, STATE, { channels: ticksFrom(1, 257) }),
    /can have 256 channels/,
  ],
  [(world) => world.set('e', 0, 0, STATE, { mask: null, space: 'x'.repeat(257) }), /limit is 256/],
  [(world) => world.set('e', 0, 0, STATE, { range: 51 }), /from 0 to 50/],
  [(world) => world.set('new', 0, 0, STATE, { owner: '\ud800' }), /surrogate/],
  [
    (world) => world.setGlobal('e', STATE, { space: 'cave' }),
    /without a position has no option "space"/,
  ],
  [
    (world) => world.viewer('v').update({ mask: 0, channels: ticksFrom(1, 1001) }),
    /can have 1000 channels/,
  ],
  [
    (world) => world.viewer('v').update({ at: { x: 99, y: 0 }, channels: ['é'.repeat(129)] }),
    /258 bytes/,
  ],
  [(world) => world.emitTo({}, STATE), /either \{ viewer \} or \{ channel \}/],
  [(world) => world.emitTo({ viewer: 'v', channel: 'c' }, STATE), /either/],
  [(world) => world.emitTo({ viewer: 'v' }, STATE, { mask: 1 }), /takes no mask/],
])('refuses bad input %#, and changes nothing', (call, message) => {
  const world = new World({ tileSize: 10 });
  world.addViewer('v', { ...AT_ZERO, mask: 1, send() {} });
  world.set('e', 0, 0, bytes('old'), { mask: 1 });
  world.flush(0);
  const before = world.stats();
  expect(errorOf(() => call(world)).message).toMatch(message);
  world.flush(1);
  expect(world.stats()).toEqual(before);
});
