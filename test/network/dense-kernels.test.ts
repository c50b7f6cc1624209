import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import * as library from '../../src/index.ts';
import { DenseSearch } from '../../src/network/kernels/dense/dense-search.ts';
import { Random } from '../../src/random.ts';
import { runs } from '../support/runs.js';
import { WEIGHTS } from '../support/weights.js';

/** A second copy of the library, which finds no WASM. Only Vitest's own runner can load one, so this file imports the `.ts` files. */
async function withoutWasm() {
  vi.resetModules();
  vi.stubGlobal('WebAssembly', undefined);
  const twin = await import('../../src/index.ts');
  twin.Network.fromMatrix(
    ['a', 'b'],
    [
      [0, 1],
      [1, 0],
    ],
  );
  vi.unstubAllGlobals();
  expect(twin.Network).not.toBe(library.Network);
  return twin;
}

const twin = await withoutWasm();
const draws = fc.record({
  seed: fc.nat(),
  size: fc.integer({ min: 4, max: 45 }),
  symmetric: fc.boolean(),
  kind: fc.constantFrom(...Object.keys(WEIGHTS)),
});

/** A matrix that lacks a few links, but none to the first node. */
function matrixOf({ size, kind }, random) {
  const ids = Array.from({ length: size }, (_, i) => `n${i}`);
  const rows = ids.map((_, u) =>
    ids.map((_, v) => (u > 0 && v > 0 && random.float() < 0.2 ? null : WEIGHTS[kind](random))),
  );
  return { ids, rows };
}

it('builds the same trees on both kernels', () => {
  fc.assert(
    fc.property(draws, fc.boolean(), (draw, hasLeaves) => {
      const random = new Random(draw.seed);
      const { ids, rows } = matrixOf(draw, random);
      const members = random.sample(ids.slice(1), 1 + random.below(draw.size >> 1));
      const leaves = hasLeaves ? members.filter(() => random.float() < 0.5) : undefined;
      for (const algorithm of ['spt', 'sph', 'dnh', 'adh', 'dcsph', 'auto']) {
        const maxStretch = algorithm === 'dcsph' ? 1.2 : undefined;
        const request = { root: 'n0', members, leaves, algorithm, maxStretch };
        const [ours, theirs] = [library, twin].map(({ buildTree, Network }) =>
          JSON.stringify(
            buildTree(Network.fromMatrix(ids, rows, { symmetric: draw.symmetric }), request),
          ),
        );
        expect(ours, algorithm).toBe(theirs);
      }
    }),
    runs(0.5),
  );
});

it('finds the distances of Floyd and Warshall, and paths that have them', () => {
  fc.assert(
    fc.property(draws, (draw) => {
      const { ids, rows } = matrixOf(draw, new Random(draw.seed));
      const network = library.Network.fromMatrix(ids, rows, { symmetric: draw.symmetric });
      const weight = (u, v) => (u === v ? 0 : (network.link(ids[u], ids[v])?.delay ?? Infinity));
      const nodes = [...ids.keys()];
      const least = nodes.map((u) => nodes.map((v) => weight(u, v)));
      for (const via of nodes)
        for (const row of least)
          for (const v of nodes) row[v] = Math.min(row[v], row[via] + least[via][v]);

      const graph = network.wholeGraph();
      const search = new DenseSearch(graph, graph.delay).addSource(1).addSource(2).finish();
      const { distance, previous } = search.pathsTo(nodes);
      for (const v of nodes) {
        const expected = Math.min(least[1][v], least[2][v]);
        expect(Math.abs(distance[v] - expected)).toBeLessThanOrEqual(1e-11 * expected);
        expect(distance[v]).toBe(distance[previous[v]] + weight(previous[v], v));
      }
    }),
  );
});
