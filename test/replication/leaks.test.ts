import { expect, it } from 'vitest';
import { View, World } from '../../src/index.js';
import { AT_ZERO, atEachHome, bytes, HostedGame } from '../support/hosts.js';
import { Witness } from '../support/virtual-net.js';

const SECRET = bytes('secret');
const RED = { ...AT_ZERO, mask: 1 };

atEachHome('nothing leaks', (start, home) => {
  it('keeps the mask of an entity that is removed and set within a tick', () => {
    const game = start();
    const client = game.join('v');
    game.run(1, () => game.world.set('spy', 0, 0, SECRET, { mask: 1 }));
    game.world.remove('spy');
    game.world.set('spy', 0, 0, SECRET);
    game.run(2);
    expect(client.entities.size).toBe(0);
  });

  it("ends an entity's owner with its removal, also if its id is set again within the tick", () => {
    const game = start();
    const [owner, member] = [game.join('owner'), game.join('m', { ...AT_ZERO, channels: ['c'] })];
    game.run(1, () => game.world.setPrivate('bag', bytes('mine'), { owner: 'owner' }));
    game.world.remove('bag');
    game.world.setPrivate('bag', SECRET, { channels: ['c'] });
    game.run(2);
    expect([owner.log, member.log]).toEqual([
      ['enter bag mine', 'leave bag'],
      ['enter bag secret'],
    ]);
  });

  it.each([0, 1])('shows a reused id to the same viewers with %d flushes between', (flushes) => {
    const game = start();
    const [owner, near] = [game.join('owner', { at: { x: 900, y: 0 } }), game.join('near')];
    game.run(1, () => game.world.set('e', 0, 0, bytes('old'), { owner: 'owner', space: 'cave' }));
    game.world.remove('e');
    game.run(flushes);
    game.world.set('e', 0, 0, bytes('new'));
    game.run(2);
    expect([owner.log, near.log]).toEqual([['enter e old', 'leave e'], ['enter e new']]);
  });

  it("gives a removed entity's events to those who had it, and its successor's to those who have that", () => {
    const game = start();
    const [owner, bystander] = [game.join('owner', { at: { x: 900, y: 0 } }), game.join('b')];
    game.run(1, () => game.world.setPrivate('e', bytes('mine'), { owner: 'owner' }));
    game.world.emitFrom('e', SECRET);
    game.world.remove('e');
    game.world.set('e', 0, 0, bytes('open'));
    game.world.emitFrom('e', bytes('hello'));
    game.run(2);
    expect([owner.events, bystander.events]).toEqual([['secret'], ['hello']]);
  });

  it("keeps a replaced child's event in the space that its parent has just entered", () => {
    const game = start();
    const bystander = game.join('b');
    game.world.set('hero', 0, 0, bytes('hero'));
    game.run(1, () => game.world.set('gun', 0, 0, bytes('gun'), { parent: 'hero' }));
    game.world.set('hero', 0, 0, bytes('hero'), { space: 'crypt' });
    game.world.emitFrom('gun', SECRET);
    game.world.remove('gun');
    game.world.set('gun', 0, 0, bytes('another'));
    game.run(2);
    expect(bystander.events).toEqual([]);
  });

  it.each([0, 1, 10])(
    'closes a connection whose viewer is replaced %d ms after it was made',
    (ms) => {
      const game = start();
      game.addViewer('slot3');
      game.run(3, () => game.world.set('spy', 0, 0, SECRET, { mask: 1 }));
      const old = game.connect(home, 'slot3');
      game.wait(ms);
      game.world.removeViewer('slot3');
      game.addViewer('slot3', RED);
      game.run(3);
      expect([old.entities.size, old.closed]).toEqual([0, ['refused']]);
      expect(game.open('slot3').entities.size).toBe(1);
    },
  );

  it('takes the client of a reused id before the next tick', () => {
    const game = start();
    game.join('slot3');
    game.world.removeViewer('slot3');
    game.addViewer('slot3');
    game.wait(5);
    game.world.set('e', 0, 0, bytes('here'));
    const client = game.open('slot3');
    expect([client.entities.size, client.closed]).toEqual([1, []]);
  });

  it('replays nothing under a mask bit that the viewer has lost, and says that it is missing', () => {
    const game = start();
    const viewer = game.addViewer('v', RED);
    game.emit(1, { mask: 1 });
    game.emit(1);
    viewer.update({ mask: 0 });
    game.run(100);
    expect(game.open('v')).toMatchObject({ events: ['2'], losses: 1 });
  });

  it('gives a last state only to those whom its mask admits', () => {
    const game = start();
    const [red, plain] = [game.join('red', RED), game.join('plain')];
    game.run(1, () => game.world.set('e', 0, 0, bytes('open')));
    game.world.set('e', 0, 0, SECRET, { mask: 1 });
    game.world.remove('e');
    game.run(1);
    expect([red.log.slice(1), plain.log.slice(1)]).toEqual([
      ['update e secret', 'leave e'],
      ['leave e'],
    ]);
  });
});

it.each([
  ['has a grant', 3],
  ['still waits for its grant', 0],
])('closes a connection that %s when a restarted origin reuses its id', (_, ticks) => {
  const game = new HostedGame('relay');
  game.addViewer('slot3');
  const old = game.connect('relay', 'slot3');
  game.run(ticks);
  game.startOrigin({ tileSize: 10 }, {});
  game.wait(10);
  game.world.flush(0);
  game.addViewer('slot3', RED);
  game.run(5, () => game.world.set('spy', 0, 0, SECRET, { mask: 1 }));
  expect([game.origin.assign('slot3'), old.entities.size, old.closed]).toEqual([
    'relay',
    0,
    ['refused'],
  ]);
});

it("refuses an earlier origin's client at a relay that has heard from neither, even if the refusal is lost", () => {
  const game = new HostedGame('relay');
  game.addViewer('slot3');
  game.startRelay('relay');
  const old = game.connect('relay', 'slot3', new Witness());
  game.startOrigin({ tileSize: 10 }, {});
  game.wait(10);
  game.world.flush(0);
  game.addViewer('slot3', RED);
  game.link('origin', 'relay');
  game.run(5, () => game.world.set('spy', 0, 0, SECRET, { mask: 1 }));
  expect([old.entities.size, old.closed]).toEqual([0, ['refused']]);
});

it("does not replay an owner's event to another viewer that reconnects in the same tick", () => {
  const world = new World({ tileSize: 10 });
  const heard = { owner: [], other: [] };
  const views = Object.keys(heard).map((id) => {
    const view = new View().on('event', ([byte]) => heard[id].push(byte));
    const viewer = world.addViewer(id, { at: { x: 0, y: 0 }, mask: 1 });
    return { viewer, connect: () => world.connect(id, { send: (frame) => view.receive(frame) }) };
  });
  world.set('e', 0, 0, Uint8Array.of(0), { mask: 1, owner: 'owner' });
  world.flush(0);
  world.emitFrom('e', Uint8Array.of(7));
  world.flush(50);
  for (const { viewer, connect } of views) {
    viewer.update({ mask: 2 });
    connect();
  }
  world.flush(100);
  expect(heard).toEqual({ owner: [7], other: [] });
});
