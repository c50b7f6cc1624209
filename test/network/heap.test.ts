import fc from 'fast-check';
import { expect, it } from 'vitest';
import { NodeHeap } from '../../src/network/kernels/heap.js';

it('pops the least key, as a scan of a map does', () => {
  const step = fc.option(fc.tuple(fc.nat(15), fc.nat(20)), { freq: 3 });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 200, size: 'max' }), (steps) => {
      const heap = new NodeHeap(16);
      const keys = new Map();
      for (const push of steps) {
        if (push) {
          keys.set(push[0], Math.min(push[1], keys.get(push[0]) ?? Infinity));
          heap.push(push[0], keys.get(push[0]));
        } else if (keys.size > 0) {
          const node = heap.pop();
          expect(keys.get(node)).toBe(Math.min(...keys.values()));
          keys.delete(node);
        }
      }
      expect(heap.size).toBe(keys.size);
    }),
  );
});
