import fc from 'fast-check';
import { expect, it } from 'vitest';
import { buildTree, Network } from '../../src/index.js';
import { Random } from '../../src/random.js';
import { runs } from '../support/runs.js';
import { WEIGHTS } from '../support/weights.js';

it.each(Object.keys(WEIGHTS))(
  'a tree is the same whatever was built before or changed in place, with weights that are %s',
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
          for (const algorithm of ['sph', 'dnh', 'dcsph'])
            buildTree(used, { root: b, members: random.sample(ids, 12), maxStretch: 1, algorithm });
          used.setLink(b, members[0], weights());
          used.removeLink(c, members[1]);
          const names = ['sph', 'dcsph', 'dnh', 'spt', 'adh', 'auto'];
          // The kernel still holds the weights from before the change.
          const trees = names.map((algorithm) => buildTree(used, { ...request, algorithm }));
          for (const [i, algorithm] of names.entries()) {
            const fresh = new Network();
            for (const id of ids) fresh.addNode(id);
            for (const link of used.links()) fresh.setLink(link.source, link.target, link);
            expect(trees[i].edges, algorithm).toEqual(
              buildTree(fresh, { ...request, algorithm }).edges,
            );
          }
        }
      }),
      runs(0.08),
    );
  },
);
