import { expect, it } from 'vitest';
import { World } from '../../src/index.js';
import { expectError } from '../support/errors.js';
import { AT_ZERO, atEachHome, bytes, HostedGame, ticksFrom } from '../support/hosts.js';
import { Witness } from '../support/virtual-net.js';

const THINNED = [
  ['a binding budget', { budget: { bytes: 1 } }],
  ['a tier of 25%', { tiers: [{ range: 1, share: 0.25 }] }],
];
const fail = () => JSON.parse('{');

atEachHome('events', (start, home) => {
  /** The connection takes frames for a while, and none of them arrives. */
  function hang(game, client, ticks) {
    client.receive = () => {};
    game.emit(ticks);
    delete client.receive;
  }

  it('replays what a connection that hung has lost, once', () => {
    const game = start();
    const client = game.join('v');
    game.emit(10);
    hang(game, client, 70);
    game.open('v', client);
    game.emit(10);
    expect(client).toMatchObject({ events: ticksFrom(1, 90), losses: 0 });
  });

  it('says so if it hung for longer than events are kept', () => {
    const game = start({ replayMs: 1000 });
    const client = game.join('v');
    hang(game, client, 70);
    game.open('v', client);
    expect([client.losses, client.events.at(-1)]).toEqual([1, '70']);
  });

  it('gives a reloaded page none twice, and those from after the old page had gone', () => {
    const game = start();
    const old = game.join('v');
    game.emit(20);
    old.client.close();
    game.emit(5);
    expect([old.events, game.open('v').events]).toEqual([ticksFrom(1, 20), ticksFrom(21, 25)]);
  });

  it.each([
    [5, 0],
    [15, 1],
  ])(
    'gives a first connection after %d s all of them, or says that some are lost',
    (seconds, losses) => {
      const game = start();
      game.addViewer('v');
      game.emit(20 * seconds);
      const { events, ...client } = game.open('v');
      expect([client.losses, events.length === 20 * seconds]).toEqual([losses, losses === 0]);
    },
  );

  it('tells no loss to a client in a quiet place, however long it has had no frame', () => {
    const game = start();
    game.join('busy');
    const client = game.join('quiet', { at: { x: 500, y: 0 } });
    game.emit(400);
    expect(game.open('quiet', client).losses).toBe(0);
  });

  it('tells of a restart, though the new server repeats the clock, the ids and the events', () => {
    const client = new Witness();
    for (const ticks of [10, 30]) {
      const game = start();
      game.addViewer('v');
      game.emit(ticks);
      game.open('v', client);
    }
    expect(client).toMatchObject({ events: [...ticksFrom(1, 10), ...ticksFrom(1, 30)], losses: 1 });
  });

  it('come after enters and updates, and before leaves, while the entity is still there', () => {
    const game = start();
    const client = game.join('v');
    game.run(1, () => game.world.set('orc', 0, 0, bytes('alive')));
    client.view.on('event', () => client.log.push(`with orc ${client.entities.get('orc')}`));
    game.world.emitAt(0, 0, bytes('scream'));
    game.world.set('orc', 0, 0, bytes('dead'));
    game.world.remove('orc');
    game.world.set('loot', 0, 0, bytes('gold'));
    game.run(1);
    expect(client.log.slice(1)).toEqual([
      'enter loot gold',
      'update orc dead',
      'event scream',
      'with orc dead',
      'leave orc',
    ]);
  });

  it('reach whoever has the entity that emits them, while it crosses borders', () => {
    const game = start({ hysteresis: 3 });
    const client = game.join('v');
    const [had, missed] = [[], []];
    for (let step = 0; step < 400; step++) {
      const [x, y] = [28 * Math.sin(step / 17), 28 * Math.cos(step / 29)];
      game.world.set('e', x, y, bytes(step));
      game.world.emitAt(x, y, bytes(step));
      game.run(1);
      if (client.entities.has('e')) (client.events.at(-1) === `${step}` ? had : missed).push(step);
    }
    expect([had.length > 50, missed]).toEqual([true, []]);
  });

  it('reports an onClose that throws, and leaves nothing half done', () => {
    const game = start();
    game.addViewer('v');
    let frames = 0;
    game.node(home).connect('v', { send: () => frames++, onClose: fail });
    game.emit(3);
    const before = frames;
    const client = game.open('v');
    game.emit(3);
    game.node(home).connect('nobody', { send: fail, onClose: fail });
    game.run(2);
    expect([frames, client.events, game.errors.map(({ name }) => name)]).toEqual([
      before,
      ticksFrom(4, 6),
      ['SyntaxError', 'SyntaxError'],
    ]);
  });
});

atEachHome('states', (start) => {
  it.each(THINNED)('brings the last one before the leave, under %s', (_, thinning) => {
    const game = start(thinning);
    game.world.on('shortfall', () => {});
    const client = game.join('v');
    for (let ticks = 5; ticks < 13; ticks++) {
      game.run(ticks, (tick) => game.world.set('orc', 15, 0, bytes(tick)));
      game.run(ticks % 2, () => game.world.set('orc', 15, 0, bytes('dead')));
      game.world.set('orc', 15, 0, bytes('dead'));
      game.world.remove('orc');
      game.run(1);
      expect(client.log.slice(-2)).toEqual(['update orc dead', 'leave orc']);
    }
  });

  it.each(THINNED)(
    'opens a door no later than a mover beside it is updated, under %s',
    (_, thinning) => {
      const game = start(thinning);
      game.world.on('shortfall', () => {});
      const client = game.join('v');
      for (const [round, ticks] of [200, 201, 202, 203, 20, 11].entries()) {
        client.log.length = 0;
        game.world.set('door', 15, 0, bytes(round));
        game.run(ticks, (tick) => game.world.set('mover', 15, 0, bytes(tick)));
        expect(client.log.slice(0, 2)).toContain(`${round > 0 ? 'update' : 'enter'} door ${round}`);
      }
    },
  );

  it('lets a viewer follow an entity that is global too', () => {
    const game = start();
    const client = game.join('v', { follow: 'king' });
    game.world.set('far', 500, 0, bytes('tower'));
    for (const x of [0, 500]) {
      game.world.set('king', x, 0, bytes(x));
      game.world.setGlobal('king', bytes(x));
      game.run(1);
    }
    expect([...client.entities.keys()]).toEqual(['king', 'far']);
  });
});

it('reports an onClose that throws when a link is replaced, brings garbage or fails', () => {
  const game = new HostedGame('relay');
  let sent = 0;
  game.origin.link('other', { send: () => sent++, onClose: fail });
  game.origin.link('other', { send: () => sent++, onClose: fail }).receive(bytes('garbage'));
  game.node('relay').link('origin', { send: fail, onClose: fail });
  game.run(3);
  expect([sent, game.errors.map(({ name }) => name)]).toEqual([
    0,
    ['SyntaxError', 'SyntaxError', 'ArborcastError', 'SyntaxError', 'SyntaxError'],
  ]);
});

it('keeps a viewer without a send through an overflow, and takes no client for one with a send', () => {
  const game = new HostedGame('world', { maxQueuedBytes: 100 });
  const client = game.join('v');
  client.client.isStalled = true;
  game.emit(10);
  expect([client.closed, game.open('v', client).losses]).toEqual([['overflow'], 1]);

  const world = new World({ tileSize: 10 });
  world.addViewer('own', { ...AT_ZERO, send() {} });
  expectError(() => world.connect('own', { send() {} }), 'INVALID_ID', /send of its own/);
});

it('makes one frame for all viewers who are told the same', () => {
  const world = new World({ tileSize: 10 });
  const frames = new Set();
  for (const x of [0, 500]) world.set(x, x, 0, bytes(x));
  const viewers = ticksFrom(1, 50).map((id) =>
    world.addViewer(id, { ...AT_ZERO, send: (frame) => frames.add(frame) }),
  );
  world.flush(0);
  for (const viewer of viewers) viewer.update({ at: { x: 500, y: 0 } });
  world.flush(50);
  expect([frames.size, world.stats().frames]).toEqual([2, 100]);
});
