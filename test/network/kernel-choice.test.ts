import { expect, it } from 'vitest';
import { Network } from '../../src/index.js';
import { loadWeights } from '../../src/network/kernels/dense/kernel.js';

it('uses the WASM kernel, unless the host forbids it', () => {
  const graph = Network.fromMatrix(
    ['a', 'b'],
    [
      [0, 1],
      [1, 0],
    ],
  ).wholeGraph();
  const isForbidden = typeof document === 'object' || import.meta.env.KERNEL === 'js';
  expect(loadWeights(graph, graph.cost) === graph.cost).toBe(isForbidden);
});
