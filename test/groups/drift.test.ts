import { describe, expect, it } from 'vitest';
import { AoiManager, GroupManager } from '../../src/index.js';
import { links } from '../support/links.js';

/** Lowers a weight by a share at each step, until it is `last`. */
function lower(first, last, share, set) {
  for (let weight = first; weight > last; set(weight))
    weight = Math.max(last, weight * (1 - share));
}

describe.each([0.1, 0.01])('a link that falls by %d at each step', (share) => {
  it.each(['a member', 'a homed leaf'])('brings %s within its bound', (role) => {
    const network = links(['root', 'ann', 300], ['root', 'relay', 20], ['relay', 'ann', 400]);
    const groups = new GroupManager(network, { root: 'root', pool: ['relay'], maxDelay: 150 });
    const aoi = new AoiManager(groups, { tileSize: 1, range: 0 });
    if (role === 'a member') groups.join('0,0', 'ann');
    else aoi.move('ann', 0, 0);
    aoi.commit();
    expect(groups.tree('0,0').delayTo('ann')).toBe(300);
    lower(400, 21, share, (delay) => groups.setLink('relay', 'ann', { delay }));
    expect(groups.tree('0,0').delayTo('ann')).toBe(41);
  });

  describe.each(['repair', 'rebuild'])('under %s', (strategy) => {
    it.each(['delay', 'cost'])('is taken for its %s, as after one jump', (weight) => {
      const unused = weight === 'delay' ? [200] : [5, 200];
      const network = links(['root', 'a', 100], ['root', 'b', 100], ['a', 'b', ...unused]);
      const groups = new GroupManager(network, { root: 'root', strategy });
      for (const id of ['a', 'b']) groups.join('g', id);
      expect(groups.tree('g').metrics.cost).toBe(200);
      lower(200, 5, share, (value) => groups.setLink('a', 'b', { delay: 5, [weight]: value }));
      expect(groups.tree('g').metrics.cost).toBe(105);
    });
  });
});

it('leaves an edge that rises in small steps', () => {
  const groups = new GroupManager(links(['root', 'a', 100], ['root', 'b', 100], ['a', 'b', 5]), {
    root: 'root',
    maxStretch: Infinity,
  });
  for (const id of ['a', 'b']) groups.join('g', id);
  for (let delay = 5; delay < 200; delay *= 1.02) groups.setLink('a', 'b', { delay });
  expect(groups.tree('g').metrics.cost).toBe(200);
});

it('keeps the price of a link through a new ping', () => {
  const groups = new GroupManager(links(['root', 'a', 100, 2], ['root', 'b', 50, 3]), {
    root: 'root',
  });
  for (const id of ['a', 'b']) groups.join('g', id);
  groups.setLink('root', 'a', { delay: 104 });
  expect(groups.tree('g').metrics).toMatchObject({ cost: 5, delay: 104 });
});

it('does nothing for a link that is set to what it was', () => {
  const groups = new GroupManager(links(['root', 'a', 100]), { root: 'root' });
  groups.join('g', 'a');
  const tree = groups.tree('g');
  expect(groups.setLink('root', 'a', { delay: 100 })).toEqual([]);
  expect(groups.tree('g')).toBe(tree);
});

it("does not take a new node's link for jitter on that of a failed one", () => {
  const groups = new GroupManager(links(['o', 'x', 10]), { root: 'o' });
  groups.setLink('o', 'x', { delay: 10.5 });
  groups.batch(() => [groups.removeLink('o', 'x'), groups.fail('x')]);
  groups.addNode('y');
  groups.join('g', 'y');
  expect(groups.setLink('o', 'y', { delay: 10 })).toMatchObject([{ detached: [] }]);
});
