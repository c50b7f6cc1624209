import { expect, it } from 'vitest';
import { expectError } from '../support/errors.js';
import { AT_ZERO, atEachHome, bytes, ticksFrom } from '../support/hosts.js';

atEachHome('an event', (start, home) => {
  const EMITS = {
    emitAt: (world, event, options) => world.emitAt(0, 0, event, options),
    emitGlobal: (world, event, options) => world.emitGlobal(event, options),
    emitFrom: (world, event, options) => world.emitFrom('e', event, options),
    emitTo: (world, event, options) => world.emitTo({ viewer: 'v' }, event, options),
  };

  it.each(Object.keys(EMITS))('of %s expires while it waits, which is no loss', (name) => {
    const game = start({ replayMs: 1000 });
    game.world.set('e', 0, 0, bytes('x'));
    const client = game.join('v');
    const ticks = [];
    client.view.on('event', (_, { tick }) => ticks.push(tick));
    client.client.close();
    game.run(40, (tick) => EMITS[name](game.world, bytes(tick), { ttlMs: 200 }));
    game.open('v', client);
    // A relay asks the origin first, which takes a tick.
    const live = ticksFrom(home === 'relay' ? 44 : 43, 45);
    expect([client.events, ticks.map(String), client.losses]).toEqual([live, live, 0]);
    expectError(() => EMITS[name](game.world, bytes(''), { ttlMs: -1 }), 'INVALID_OPTION', /ttlMs/);
  });

  it('that has expired takes no room from those that last', () => {
    const game = start({ maxQueuedBytes: 2000 });
    const client = game.join('v');
    client.client.isStalled = true;
    game.run(50, (tick) => {
      game.world.emitAt(0, 0, bytes(tick));
      game.world.emitAt(0, 0, Buffer.alloc(300), { ttlMs: 0 });
    });
    client.client.isStalled = false;
    game.run(2);
    expect(client).toMatchObject({ events: ticksFrom(6, 55), losses: 0, closed: [] });
  });

  it('comes with the state of its entity, in any tier', () => {
    const game = start({ tiers: [{ range: 1, share: 0.1 }] });
    const client = game.join('v');
    const states = [];
    client.view.on('event', () => states.push(client.entities.get('e')));
    game.run(100, (tick) => {
      game.world.set('e', 15, 0, bytes(tick));
      if (tick % 7 === 0) game.world.emitFrom('e', bytes(tick));
    });
    expect([states.length, states]).toEqual([15, client.events]);
  });

  it('for a viewer that is removed in the same tick arrives before the close', () => {
    const game = start();
    game.world.set('e', 0, 0, bytes('x'));
    const client = game.join('v');
    client.view.on('event', () => client.log.push(`closed: ${client.closed}`));
    game.world.emitTo({ viewer: 'v' }, bytes('kicked'));
    game.world.removeViewer('v');
    game.run(2);
    expect([client.log, client.closed, client.losses]).toEqual([
      ['enter e x', 'event kicked', 'closed: '],
      ['refused'],
      0,
    ]);
  });

  /** Events of 5,000 bytes a second, for a viewer of 4,000 among ten moving entities. */
  const overload = (game, ticks) =>
    game.run(ticks, (tick) => {
      for (const id of ticksFrom(1, 10)) game.world.set(id, 0, 0, bytes(tick));
      game.world.emitAt(0, 0, bytes(String(tick).padStart(250)));
    });
  const CAPPED = { ...AT_ZERO, bytesPerSecond: 4000 };

  it('waits behind the frames if its share is used up, and comes once also through a reconnect', () => {
    const game = start({ replayMs: 60_000 });
    const client = game.join('v', CAPPED);
    overload(game, 200);
    expect(Number(client.entities.get('1')) - Number(client.events.at(-1))).toBeGreaterThan(40);
    game.open('v', client);
    game.run(500);
    expect([client.events.map((event) => event.trim()), client.losses]).toEqual([
      ticksFrom(6, 205),
      0,
    ]);
  });

  it('that a cap has held back arrives before its viewer is closed', () => {
    const game = start();
    const client = game.join('v', CAPPED);
    overload(game, 100);
    game.world.removeViewer('v');
    game.run(2);
    expect([client.events.length, client.closed]).toEqual([100, ['refused']]);
  });

  it('that cannot be kept any longer ends the connection, and the next is told of the loss', () => {
    const game = start({ maxQueuedBytes: 10_000 });
    const client = game.join('v', CAPPED);
    overload(game, 300);
    expect(client.closed).toEqual(['overflow']);
    game.open('v', client);
    expect(client.losses).toBe(1);
  });
});
