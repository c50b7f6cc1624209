import fc from 'fast-check';
import { expect, it } from 'vitest';
import { buildTree, Network } from '../../src/index.js';
import { Random } from '../../src/random.js';

const WEIGHTS = {
  'all equal': () => 1,
  'small and whole': (random) => random.below(4),
  tenths: (random) => (1 + random.below(9)) / 10,
  any: (random) => 1 + 99 * random.float(),
  'far apart': (random) => 10 ** random.below(12),
};

it.each(Object.keys(WEIGHTS))(
  'a tree is the same whatever is cached or was changed in place, with weights that are %s',
  (kind) => {
    fc.assert(
      fc.property(fc.nat(), fc.boolean(), fc.boolean(), (seed, isDirected, isPriced) => {
        const random = new Random(seed);
        const ids = Array.from({ length: 22 }, (_, i) => `n${i}`);
        const weights = () => ({
          delay: WEIGHTS[kind](random),
          cost: isPriced ? WEIGHTS[kind](random) : undefined,
          oneWay: isDirected,
        });
        const used = new Network();
        for (const id of ids) used.addNode(id);
        for (const a of ids) for (const b of ids) used.setLink(a, b, weights());
        for (let round = 0; round < 4; round++) {
          const [a, b, c, ...members] = random.sample(ids, 13);
          const request = { root: a, members, maxStretch: [1, 1.3, 3][round], effort: 0.02 };
          // Some rounds leave the table of paths partly filled, and some whole.
          for (let i = random.below(7); i > 0; i--)
            for (const algorithm of ['sph', 'dnh'])
              buildTree(used, { root: b, members: random.sample(ids, 12), algorithm });
          used.setLink(b, members[0], weights());
          used.removeLink(c, members[1]);
          for (const algorithm of ['sph', 'dcsph', 'dnh', 'spt', 'adh', 'auto']) {
            const fresh = new Network();
            for (const id of ids) fresh.addNode(id);
            for (const link of used.links()) fresh.setLink(link.source, link.target, link);
            expect(buildTree(used, { ...request, algorithm }).edges, algorithm).toEqual(
              buildTree(fresh, { ...request, algorithm }).edges,
            );
          }
        }
      }),
      { numRuns: 25 },
    );
  },
);
