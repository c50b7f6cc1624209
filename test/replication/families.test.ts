import { expect, it } from 'vitest';
import { AT_ZERO, atEachHome, bytes, ticksFrom } from '../support/hosts.js';

const TIERS = [{ range: 2, share: 0.1 }];
const padded = (tick) => bytes(String(tick).padStart(4, '0').repeat(8));
const idsOf = ({ entities }) => [...entities.keys()].sort();

/** Counts a client's frames, and those after which some rider is not in step with its mount. */
function watchPairs(client, pairs) {
  const count = { frames: 0, split: 0 };
  client.view.on('frame', () => {
    const { entities } = client;
    count.frames++;
    if (pairs.some((id) => entities.get(`mount ${id}`) !== entities.get(`rider ${id}`)))
      count.split++;
  });
  return count;
}

atEachHome('a family', (start) => {
  const ride = ({ world }, id, x, tick, options) => {
    world.set(`rider ${id}`, x, 5, padded(tick), { parent: `mount ${id}`, ...options });
    world.set(`mount ${id}`, x, 5, padded(tick));
  };

  it('hides the gun of a masked hero, and what the gun emits', () => {
    const game = start();
    const [friend, foe] = [1, 2].map((mask) => game.join(mask, { ...AT_ZERO, mask }));
    game.world.set('hero', 0, 0, bytes('h'), { mask: 1 });
    game.world.set('gun', 0, 0, bytes('g'), { parent: 'hero' });
    game.world.set('scope', 0, 0, bytes('s'), { parent: 'gun', mask: 2, range: 5 });
    game.world.emitFrom('gun', bytes('bang'));
    game.run(2);
    expect([friend.log, foe.log]).toEqual([['enter hero h', 'enter gun g', 'event bang'], []]);
  });

  it.each(['before', 'after'])(
    "ends a gun that is removed %s its hero's respawn with the old hero's viewers",
    (when) => {
      const game = start();
      const { world } = game;
      const [friend, foe] = [1, 2].map((mask) => game.join(mask, { ...AT_ZERO, mask }));
      world.set('hero', 0, 0, bytes('h'));
      game.run(2, () => world.set('gun', 0, 0, bytes('g'), { parent: 'hero' }));
      world.set('hero', 0, 0, bytes('h'), { mask: 1 });
      world.set('gun', 0, 0, bytes('secret'));
      world.emitFrom('gun', bytes('bang'));
      world.remove('hero');
      if (when === 'before') world.remove('gun');
      world.set('hero', 0, 0, bytes('h'), { mask: 2 });
      world.remove('gun');
      game.run(2);
      expect([friend, foe].map(({ log }) => log.slice(2).sort())).toEqual([
        ['event bang', 'leave gun', 'leave hero', 'update gun secret'],
        ['leave gun'],
      ]);
    },
  );

  it.each([{ range: 9 }, { channels: ['party'] }, { owner: 'v' }])(
    'shows the rider wherever a mount with %o is seen, but not the other way round',
    (options) => {
      const game = start();
      const client = game.join('v', { ...AT_ZERO, channels: ['party'] });
      ride(game, 1, 80, 0);
      game.world.set('mount 1', 80, 5, padded(0), options);
      ride(game, 2, 80, 0, options);
      game.run(2);
      expect(idsOf(client)).toEqual(['mount 1', 'rider 1', 'rider 2']);
    },
  );

  it.each([
    ['under a cap', {}, { ...AT_ZERO, bytesPerSecond: 3000 }, {}],
    ['under a cap and tiers', { tiers: TIERS }, { ...AT_ZERO, bytesPerSecond: 1500 }, {}],
    ['followed under a budget', { budget: { bytes: 1, strict: true } }, { follow: 'rider 1' }, {}],
    ['owned under a budget', { budget: { bytes: 1, strict: true } }, AT_ZERO, { owner: 'v' }],
    ['owned under tiers', { tiers: TIERS }, AT_ZERO, { owner: 'v' }],
    [
      'in a channel under tiers',
      { tiers: TIERS },
      { ...AT_ZERO, channels: [1] },
      { channels: [1] },
    ],
    ['with a range under an unlimited tier', { tiers: 'verdun-30' }, AT_ZERO, { range: 9 }],
  ])('comes in the same frames, parent first, %s', (_, worldOptions, vantage, options) => {
    const game = start(worldOptions);
    game.world.on('shortfall', () => {});
    const client = game.join('v', vantage);
    const pairs = ticksFrom(1, 20);
    const count = watchPairs(client, pairs);
    game.run(200, (tick) => {
      for (const id of pairs) ride(game, id, 15, tick, id === '1' ? options : {});
    });
    const updates = client.log.filter((line) => /^update \w+ 1 /.test(line));
    expect(updates.map((line) => line.split(' ')[1]).join()).toMatch(/^(mount,rider,?)+$/);
    expect(count).toSatisfy(({ frames, split }) => frames > 20 && split === 0);
    if (vantage.follow || options.owner || options.channels) expect(updates).toHaveLength(2 * 199);
  });

  it('keeps an owned rider at the full rate for its owner alone', () => {
    const game = start({ tiers: TIERS });
    const [owner, other] = [game.join('v'), game.join('w')];
    game.run(100, (tick) => ride(game, 1, 15, tick, { owner: 'v', mask: null }));
    expect([owner.log.length, other.log.length < 30]).toEqual([200, true]);
  });

  it('brings a thinned and masked entity up to date for a bystander on the tile of its owner', () => {
    const game = start({ tiers: TIERS });
    const [, other] = ['v', 'w'].map((id) => game.join(id, { ...AT_ZERO, mask: 1 }));
    for (const state of ticksFrom(1, 5))
      game.run(1, () => game.world.set('e', 15, 5, bytes(state), { owner: 'v', mask: 1 }));
    game.run(30);
    expect(other.entities.get('e')).toBe('5');
  });

  it('stays in step with more owners than are listed', () => {
    const game = start({ tiers: TIERS });
    const client = game.join('1');
    const count = watchPairs(client, [1]);
    game.run(50, (tick) => {
      ride(game, 1, 15, tick, { owner: '1' });
      for (const id of ticksFrom(2, 40))
        game.world.set(id, 15, 5, padded(0), { parent: 'mount 1', owner: id });
    });
    expect(count).toEqual({ frames: 50, split: 0 });
  });
});

atEachHome('explain', (start) => {
  it('names the rule that shows or hides an entity', () => {
    const game = start();
    const { world } = game;
    const client = game.join('v', { ...AT_ZERO, mask: 1, channels: ['party'] });
    game.join('nowhere', {});
    const state = bytes('x');
    const placed = {
      'shown by owner': [900, { owner: 'v', mask: 2 }],
      'shown by channel': [900, { channels: ['party'] }],
      'shown by parent': [900, { parent: 'shown by channel' }],
      'shown by range': [0, {}],
      'hidden by mask': [0, { mask: 2 }],
      'hidden by parent': [0, { parent: 'hidden by mask' }],
      'hidden by space': [0, { space: 'cave' }],
      'hidden by range': [900, {}],
    };
    for (const [id, [x, options]] of Object.entries(placed)) world.set(id, x, 0, state, options);
    world.setGlobal('shown by global', state);
    world.setPrivate('hidden by private', state, { owner: 'w' });
    game.run(2);
    world.set('hidden by no entity', 0, 0, state);
    const others = ['shown by global', 'hidden by private', 'hidden by no entity'];
    for (const id of [...Object.keys(placed), ...others])
      expect(world.explain('v', id)).toEqual({
        isVisible: client.entities.has(id),
        reason: id.split(' by ')[1],
      });
    expect(idsOf(client)).toEqual(idsOf(client).filter((id) => id.startsWith('shown')));
    expect(['nowhere', 'nobody'].map((id) => world.explain(id, 'shown by range').reason)).toEqual([
      'no position',
      'no viewer',
    ]);
  });
});
