import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { MAX_MESSAGE_BYTES, Network, Origin, Relay, World } from '../../src/index.js';
import { Crowd } from '../../src/sim/index.js';
import { MessageWriter, readMessage } from '../../src/wire/messages.js';
import { expectError } from '../support/errors.js';
import { bytes, ticksFrom } from '../support/hosts.js';
import { runs } from '../support/runs.js';
import { lineOf, VirtualNet } from '../support/virtual-net.js';

const RELAYS = ['a', 'b', 'c'];

/** Three relays in a chain, with one viewer at each of `homes`, named after it. */
function chain({ world = {}, origin = {}, homes = RELAYS } = {}) {
  const net = new VirtualNet(
    { tileSize: 10, ...world },
    { network: lineOf(RELAYS), ...origin },
    RELAYS,
  );
  net.run(3);
  const clients = {};
  for (const id of homes) {
    net.origin.addViewer(id, { at: { x: 0, y: 0 }, pings: { [id]: 1 } });
    clients[id] = net.connect(id, id);
  }
  net.run(3);
  net.play = (ticks) =>
    net.run(ticks, (tick) => {
      net.world.set('e', 0, 0, bytes(`state ${tick}`));
      net.world.emitAt(0, 0, bytes(tick));
    });
  net.carried = (link) => Buffer.concat(net.sent.get(link) ?? []).toString('latin1');
  return { net, clients };
}

describe('who gets what', () => {
  it('sends a tile once down the chain, and nothing to a relay that does not need it', () => {
    const { net, clients } = chain({ homes: ['a', 'c'] });
    net.origin.addViewer('afar', { at: { x: 500, y: 0 }, pings: { b: 1 } });
    net.connect('b', 'afar');
    net.play(5);
    expect(clients.c.entities).toEqual(new Map([['e', 'state 11']]));
    expect([...net.sent.keys()].filter((link) => net.carried(link).includes('state'))).toEqual([
      'origin>a',
      'a>c',
    ]);
  });

  it('sends a relay only the tiers that its viewers are in', () => {
    const { net } = chain({ world: { tiers: [{ range: 1, share: 0.25 }] }, homes: ['a', 'b'] });
    net.world.viewer('b').update({ at: { x: 15, y: 0 } });
    // A state of another length than the last travels whole.
    net.run(41, (tick) => net.world.set('e', 0, 0, bytes('state'.padEnd(5 + tick))));
    expect(['origin>a', 'a>b'].map((link) => net.carried(link).match(/state/g).length)).toEqual([
      41, 11,
    ]);
  });

  it("keeps what a mask hides out of a client's frames and their buffers", () => {
    const { net } = chain({ homes: ['a'] });
    net.world.viewer('a').update({ mask: 1 });
    net.origin.addViewer('blue', { at: { x: 0, y: 0 }, mask: 2, pings: { a: 1 } });
    let seen = '';
    net
      .node('a')
      .connect('blue', { send: (frame) => (seen += Buffer.from(frame.buffer).toString()) });
    net.run(5, () => {
      net.world.set('spy', 0, 0, bytes('red secret'), { mask: 1 });
      net.world.emitAt(0, 0, bytes('red whisper'), { mask: 1 });
      net.world.emitAt(0, 0, bytes('shout'));
    });
    expect(seen).toContain('shout');
    expect(seen).not.toMatch(/red|spy/);
  });

  it('refuses a client that the origin does not know, or has homed elsewhere, and ends one that it removes', () => {
    const { net, clients } = chain();
    const intruders = [
      net.connect('a', 'nobody'),
      net.connect('a', 'b'),
      net.connect('origin', 'nobody'),
    ];
    net.play(3);
    expect(intruders.map(({ closed, byTick }) => [closed, byTick.size])).toEqual(
      Array(3).fill([['refused'], 0]),
    );
    net.world.removeViewer('c');
    net.play(2);
    expect([clients.b.closed, clients.c.closed, clients.c.events.at(-1)]).toEqual([
      [],
      ['refused'],
      '9',
    ]);
    expect(net.node('c').stats()).toMatchObject({ viewers: 0, entities: 0 });
  });

  it('forwards on arrival, but makes no frame from half a tick', () => {
    const { net, clients } = chain();
    net.play(1);
    net.stall('origin', 'b');
    net.play(2);
    expect([clients.b.events, clients.c.events]).toEqual([['7'], ['7', '8', '9']]);
  });
});

describe('homes', () => {
  it('goes by the delay from the origin within the capacities, and falls back to the origin', () => {
    const { net } = chain({ origin: { capacity: (id) => (id === 'a' ? 1 : 2) }, homes: [] });
    const homeFor = (id, pings) => net.origin.addViewer(id, { pings }) && net.origin.assign(id);
    // The relays are 11, 21 and 31 from the origin.
    expect([1, 2, 3, 4].map((id) => homeFor(id, { a: 20, b: 15 }))).toEqual([
      'a',
      'b',
      'b',
      'origin',
    ]);
    expect([homeFor(5, { c: 10, origin: 30 }), homeFor(6, { c: 10, origin: 32 })]).toEqual([
      'origin',
      'c',
    ]);
    net.world.removeViewer(1);
    expect([net.origin.assign(2), net.origin.assign(4)]).toEqual(['b', 'a']);
  });

  it('spreads viewers without pings evenly', () => {
    const { net } = chain({ homes: [] });
    for (let id = 0; id < 9; id++) net.origin.addViewer(id);
    expect(net.origin.stats().relays.map(({ viewers }) => viewers)).toEqual([3, 3, 3]);
  });

  it('does not let the relays below a dead one wait for the timeout, or count them as down', () => {
    const { net, clients } = chain();
    const down = [];
    net.origin.on('down', (id) => down.push(id));
    net.stall('origin', 'a');
    net.play(2);
    net.kill('a');
    net.play(2);
    net.wait(20);
    expect(clients.c.entities).toEqual(new Map([['e', 'state 10']]));
    expect(clients.c.events).toEqual(ticksFrom(7, 10));
    expect(down).toEqual(['a']);
  });

  it('moves the viewers of a dead relay after the grace, and replays their events there', () => {
    const { net, clients } = chain();
    const log = [];
    net.origin.on('down', (id) => log.push(['down', id, net.ticks]));
    net.origin.on(
      'move',
      (id, home) => log.push([id, home, net.ticks]) && net.connect(home, id, clients[id]),
    );
    net.play(4);
    net.kill('b');
    net.play(70);
    expect(log).toEqual([
      ['down', 'b', 11],
      ['b', 'origin', 72],
    ]);
    for (const { events, losses } of Object.values(clients))
      expect([events, losses]).toEqual([ticksFrom(7, 80), 0]);
  });
});

describe('outages', () => {
  it.each([
    ['time', {}, { replayMs: 500 }, 41],
    ['size', { maxQueuedBytes: 18 * 5 }, {}, 46],
  ])("tells the client of events that are past the window's %s", (_, world, origin, firstKept) => {
    const { net, clients } = chain({ world, origin });
    net.play(4);
    net.cut('origin', 'c');
    net.play(40);
    net.link('origin', 'c');
    net.wait(10);
    net.play(5);
    expect(clients.c.losses).toBe(1);
    expect(clients.c.events.filter((tick) => tick > 10 && tick <= 50)).toEqual(
      ticksFrom(firstKept - (firstKept === 41), 50),
    );
  });

  it('sends a stalled relay no more than a timeout of ticks, even if it reads a little', () => {
    const { net, clients } = chain({ origin: { graceMs: 1e9, replayMs: 1e9 } });
    const before = net.sent.get('origin>a').length;
    net.stall('origin', 'a');
    for (let round = 0; round < 10; round++) {
      net.play(30);
      net.wire('origin', 'a').held.shift()();
      net.wait(10);
      net.wire('origin', 'a').held.pop()();
    }
    expect(net.sent.get('origin>a').length - before).toBeLessThan(25);
    expect(clients.c.events).toEqual(ticksFrom(7, 306));
    net.unstall('origin', 'a');
    net.play(3);
    expect(clients.a.events).toEqual(ticksFrom(7, 309));
  });

  it('starts over with an origin that has restarted, and tells the clients', () => {
    const { net, clients } = chain();
    net.play(30);
    net.startOrigin({ tileSize: 10, range: 2 }, {});
    net.run(3);
    const closed = Object.values(clients).map((client) => client.closed.length);
    net.origin.addViewer('a', { at: { x: 0, y: 0 }, pings: { a: 1 } });
    net.connect('a', 'a', clients.a);
    net.run(3, () => net.world.set('new', 25, 0, bytes('world')));
    expect([clients.a.entities, clients.a.losses]).toEqual([new Map([['new', 'world']]), 1]);
    expect([closed, net.errors]).toEqual([[1, 1, 1], []]);
  });

  it('tells a client of a restart even if the new origin has passed its last tick', () => {
    const { net, clients } = chain({ homes: ['a'] });
    net.play(5);
    for (const id of RELAYS) net.kill(id);
    net.startOrigin({ tileSize: 10 }, {});
    net.origin.addViewer('a', { at: { x: 0, y: 0 } });
    net.play(30);
    net.connect('origin', 'a', clients.a);
    net.play(1);
    expect([clients.a.losses, clients.a.events]).toEqual([1, ticksFrom(7, 42)]);
  });

  it.each([
    ['by their links', ['a'], true],
    ["by the game's clock", RELAYS, false],
  ])("moves nobody for the origin's own pause, with relays timed %s", (_, relays, hasClock) => {
    const net = new VirtualNet({ tileSize: 10 }, {}, []);
    if (hasClock) net.clock = () => net.now;
    for (const id of relays) net.startRelay(id);
    net.run(3);
    net.origin.addViewer('v', { at: { x: 0, y: 0 } });
    const client = net.connect(net.origin.assign('v'), 'v');
    net.run(3);
    const log = [];
    for (const name of ['down', 'move']) net.origin.on(name, (id) => log.push([name, id]));
    for (let tick = 1; tick <= 100; tick++) {
      net.world.emitGlobal(bytes(tick));
      net.world.flush(net.now + 50 * tick);
    }
    net.wait(50);
    expect([log, client.events]).toEqual([[], ticksFrom(1, 100)]);
  });

  it('moves the viewers in the end when every relay stays silent', () => {
    const { net } = chain();
    const moves = [];
    net.origin.on('move', (_, home) => moves.push(home));
    for (const id of RELAYS) net.stall('origin', id);
    net.run(20 * 15);
    expect(moves).toEqual(['origin', 'origin', 'origin']);
  });

  it.each([
    ['the same events', () => 0, 1],
    ['events of their own', (i) => 100 * i, 12],
  ])(
    'takes in a crowd that needs a replay of %s without flooding the link',
    (_, placeOf, megabytes) => {
      const { net, clients } = chain({ homes: ['a'] });
      const crowd = Array.from({ length: 50 }, (_, i) => i);
      for (const i of crowd)
        net.origin.addViewer(i, { at: { x: 500 + placeOf(i), y: 0 }, pings: { a: 1 } });
      for (const x of new Set(crowd.map(placeOf)))
        for (let i = 0; i < 10; i++) net.world.emitAt(500 + x, 0, Buffer.alloc(20_000, 'x'));
      net.play(1);
      const witnesses = crowd.map((i) => net.connect('a', i));
      let total = 0;
      for (let tick = 0; tick < 15; tick++) {
        net.sent.clear();
        net.play(1);
        expect(net.carried('origin>a').length).toBeLessThan(1.3e6);
        total += net.carried('origin>a').length;
      }
      expect(total).toBeLessThan(megabytes * 1e6);
      expect(witnesses.map(({ events }) => events.length)).toEqual(crowd.map(() => 10));
      expect(clients.a.events).toEqual(ticksFrom(7, 22));
    },
  );

  it('moves the viewers of a relay that answers but completes no tick', () => {
    const { net } = chain({ origin: { network: undefined } });
    const { receive } = net.wire('origin', 'a').ends.a;
    net.wire('origin', 'a').ends.a.receive = (message) => {
      const stamp = readMessage(message);
      const hollow = new MessageWriter(stamp);
      hollow.manifest(stamp.manifest);
      receive(hollow.finish()[0]);
    };
    const moves = [];
    net.origin.on('move', (...move) => moves.push(move));
    net.play(90);
    expect(moves).toEqual([['a', 'origin']]);
  });

  it("keeps an entity that returns to its old tile in a keyframe's own tick", () => {
    const { net, clients } = chain({ homes: ['a'] });
    net.play(2);
    net.cut('origin', 'a');
    net.run(2, () => net.world.set('e', 15, 0, bytes('away')));
    net.link('origin', 'a');
    net.wait(10);
    net.play(3);
    expect(clients.a.entities).toEqual(new Map([['e', 'state 13']]));
  });

  it('waits longer for each keyframe, until one gets through a slow link', () => {
    const { net, clients } = chain({ homes: ['a'], origin: { graceMs: 60_000 } });
    net.world.set('large', 0, 0, Buffer.alloc(60_000));
    net.delay = (_from, _to, { length }) => (length > 60_000 ? 2500 : 5);
    net.link('origin', 'a');
    net.play(200);
    expect(net.origin.stats().relays[0].isUp).toBe(true);
    expect(net.carried('origin>a').length).toBeLessThan(3 * 60_000);
    expect(clients.a.events).toEqual(ticksFrom(7, 206));
  });

  it('brings all seated viewers back in one keyframe, and charges what was sent unheard', () => {
    const { net } = chain({ homes: [] });
    const witnesses = Array.from({ length: 20 }, (_, i) => {
      net.origin.addViewer(i, { at: { x: 100 * i, y: 0 }, pings: { a: 1 } });
      return net.connect('a', i);
    });
    const shout = () =>
      witnesses.forEach((_, i) => void net.world.emitAt(100 * i, 0, Buffer.alloc(10_000)));
    net.run(3);
    net.wire('origin', 'a').ends.origin.receive = () => {};
    net.run(2, shout);
    net.cut('origin', 'a');
    net.run(15, shout);
    net.link('origin', 'a');
    net.wait(10);
    net.run(1);
    expect(witnesses.map(({ events }) => events.length)).toEqual(witnesses.map(() => 17));
    expect(net.origin.stats().relays[0].bytes).toBe(net.node('a').stats().bytes);
  });

  it("goes on serving the origin's own clients after a listener throws", () => {
    const { net, clients } = chain({ homes: ['origin'] });
    net.origin.addViewer('faulty');
    net.origin.connect('faulty', { send: () => JSON.parse('{') });
    net.origin.once('error', (error) => {
      throw error;
    });
    expect(() => net.play(1)).toThrow(SyntaxError);
    net.play(5);
    expect(clients.origin).toMatchObject({ events: ticksFrom(7, 12), losses: 0 });
  });

  it('keeps a paused viewer connected past its queue, and tells it of the loss', () => {
    const { net, clients } = chain({ world: { maxQueuedBytes: 200 } });
    net.world.viewer('a').pause();
    net.play(15);
    net.world.viewer('a').resume();
    net.play(1);
    expect(clients.a).toMatchObject({ closed: [], losses: 1, events: ticksFrom(11, 22) });
  });

  it('ends a client that stalls past its queue, and replays to it when it returns', () => {
    const { net, clients } = chain({ world: { maxQueuedBytes: 200 } });
    clients.a.client.isStalled = true;
    net.play(5);
    clients.a.client.isStalled = false;
    net.play(1);
    expect(clients.a.events).toEqual(ticksFrom(7, 12));
    clients.a.client.isStalled = true;
    net.play(15);
    expect(clients.a.closed).toEqual(['overflow']);
    net.connect('a', 'a', clients.a);
    net.play(2);
    expect([clients.a.losses, clients.a.events.at(-1)]).toEqual([1, '29']);
  });
});

describe('messages', () => {
  it('splits a large tick into messages within the limit', () => {
    const { net, clients } = chain();
    const state = (i) => Buffer.alloc(65_535, 97 + (i % 26));
    for (let i = 0; i < 60; i++) net.world.set(i, 0, 0, state(i));
    net.run(2);
    net.link('origin', 'b');
    net.run(3);
    for (const { entities } of Object.values(clients))
      expect(
        Array.from({ length: 60 }, (_, i) => entities.get(`${i}`) === state(i).toString()),
      ).not.toContain(false);
    const sizes = [...net.sent.values()].flat().map(({ length }) => length);
    expect(Math.max(...sizes)).toBeGreaterThan(MAX_MESSAGE_BYTES / 2);
    expect([Math.max(...sizes) <= MAX_MESSAGE_BYTES, net.errors]).toEqual([true, []]);
  });

  it.each([
    ['a', 'origin', Uint8Array.of(9, 9), /version 9/],
    ['origin', 'a', bytes('\x03garbage'), /cannot be read/],
    ['a', 'b', new Uint8Array(MAX_MESSAGE_BYTES + 1), /limit is 1048576/],
    ['a', 'b', Uint8Array.of(3, 1, 99, 3), /takes "origin" for its origin/],
  ])('closes only the link from %s to %s on garbage', (from, to, garbage, message) => {
    const { net, clients } = chain();
    const wire = net.wire(from, to);
    wire.ends[to].receive(garbage);
    net.play(40);
    expect([wire.closed, net.errors.map(String)]).toEqual([
      ['invalid'],
      [expect.stringMatching(message)],
    ]);
    expect(clients.c.events).toEqual(ticksFrom(7, 46));
  });

  it('charges nothing for a status of another epoch', () => {
    const { net, clients } = chain();
    const status = [3, 255, 255, 255, 255, 15, 1, 0, 0, 0, 255, 255, 255, 127, 0, 0, 0];
    net.wire('a', 'origin').ends.origin.receive(Uint8Array.from(status));
    net.play(40);
    for (const { events } of Object.values(clients)) expect(events).toEqual(ticksFrom(7, 46));
    expect(net.world.stats().bytes).toBeLessThan(1e6);
  });

  it.each([
    ['manifest', [1, ...Array(9).fill(0)]],
    ['start', [3]],
  ])('takes a %s of another epoch for a restart, and then finds back to its origin', (_, part) => {
    const { net, clients } = chain();
    net.wire('origin', 'a').ends.a.receive(Uint8Array.of(3, 128, 128, 128, 128, 16, 1, ...part));
    net.play(20);
    net.connect('a', 'a', clients.a);
    net.play(20);
    expect(clients.a.closed).toEqual(['refused']);
    for (const { events } of Object.values(clients)) expect(events).toEqual(ticksFrom(7, 46));
  });

  it('reports a relay that takes another node for its origin, and an onClose that throws', () => {
    const { net } = chain();
    net.relays.set('c', new Relay({ origin: 'elsewhere' }));
    net.link('origin', 'c');
    net.node('a').connect('nobody', { send() {}, onClose: () => JSON.parse('{') });
    net.run(120);
    expect(net.errors.map(String)).toEqual([
      expect.stringMatching(/JSON/),
      expect.stringMatching(/has said nothing/),
    ]);
  });

  it('reads a damaged message, or closes its link and changes nothing, and never throws', () => {
    const { net: source } = chain({ world: { tiers: [{ range: 1, share: 0.5 }] } });
    source.world.viewer('a').update({ follow: 'e', channels: ['party'], bytesPerSecond: 2000 });
    source.run(2, (tick) =>
      source.world.set('pet', 12, 0, bytes(`pet ${tick}`), {
        owner: 'a',
        channels: ['party'],
        priority: 2,
      }),
    );
    source.world.emitFrom('pet', bytes('bark'));
    source.world.remove('pet');
    source.connect('a', 'a');
    source.play(3);
    let refused = 0;
    const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
    const replay = (node, from, messages, victim, edits) => {
      const errors = [];
      const link = node.on('error', (error) => errors.push(error)).link(from, { send() {} });
      for (const _ of [1, 2]) node.connect('a', { send() {} });
      const state = () => ({ ...(node.world ?? node).stats(), links: undefined });
      for (const [i, message] of messages.entries()) {
        const copy = message.slice();
        if (i === victim % messages.length)
          for (const [at, byte] of edits) copy[at % copy.length] = byte;
        const before = state();
        link.receive(copy);
        for (const error of errors.splice(0)) {
          expect([error.name, state()]).toEqual(['ArborcastError', before]);
          refused++;
        }
        node.world?.flush(i);
      }
    };
    fc.assert(
      fc.property(fc.nat(), damage, (victim, edits) => {
        replay(new Relay(), 'origin', source.sent.get('origin>a'), victim, edits);
        replay(
          new Origin(new World({ tileSize: 1 })),
          'a',
          source.sent.get('a>origin'),
          victim,
          edits,
        );
      }),
      runs(10),
    );
    expect(refused).toBeGreaterThan(1000);
  });

  it('has the bytes that the wire format gives', () => {
    const { net } = chain({ homes: ['a', 'b'] });
    net.run(2, (tick) => net.world.set('e', 0, 0, Uint8Array.of(tick)));
    const message = net.sent.get('origin>a').at(-1);
    // The version, an epoch, tick 8; a packet for a and b with one update; the manifest with the time 350.
    expect(Buffer.from(message).toString('hex')).toMatch(
      /^03(?:..){4}080000030001620103050108010000000000e07540010001$/,
    );
    expect(readMessage(message).manifest.runs).toEqual([[0, 1]]);
  });
});

it('keeps all that the origin and the relays send within one budget', () => {
  const spend = (budget) => {
    const net = new VirtualNet(
      { tileSize: 1, range: 2, budget },
      { network: lineOf(RELAYS) },
      RELAYS,
      () => 60,
    );
    const crowd = new Crowd({ players: 60, side: 6, speed: 0.2 });
    let sent = 0;
    net.run(4);
    for (let id = 0; id < 60; id++) {
      net.origin.addViewer(id, { follow: id });
      net.node(net.origin.assign(id)).connect(id, { send: ({ length }) => (sent += length + 56) });
    }
    net.run(1196, (tick) => {
      crowd.step(0.05);
      for (let id = 0; id < 60; id++)
        net.world.set(id, crowd.x[id], crowd.y[id], Buffer.alloc(16, tick));
    });
    return [...net.sent.values()].flat().reduce((sum, { length }) => sum + length + 56, sent);
  };
  const quota = 0.6 * spend(undefined);
  const share = spend({ bytes: quota, periodMs: 60_000 }) / quota;
  expect(share).toBeGreaterThan(0.97);
  expect(share).toBeLessThanOrEqual(1);
});

it('names what is wrong with its input', () => {
  const world = new World({ tileSize: 1 });
  const network = Network.fromLinks([{ source: 'origin', target: 'a', delay: 1 }]);
  expectError(() => new Origin(world, { network, id: 'o' }), 'UNKNOWN_NODE', /origin "o"/);
  const origin = new Origin(world, { network });
  expectError(() => new Origin(world), 'INVALID_OPTION', /no Origin yet/);
  expectError(() => origin.drain('b'), 'UNKNOWN_NODE', /no relay "b"/);
  expectError(() => origin.link('origin', { send() {} }), 'INVALID_ID', /origin's id/);
  expectError(() => origin.addViewer('v', { pings: new Map() }), 'INVALID_OPTION', /plain object/);
  expectError(() => origin.assign('v'), 'INVALID_ID', /no viewer "v"/);
  expectError(
    () => new Relay().link('x'.repeat(101), { send() {} }),
    'INVALID_ID',
    /101 characters/,
  );
});
