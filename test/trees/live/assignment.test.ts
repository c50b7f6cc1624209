import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Assignment } from '../../../src/trees/live/assignment.js';

it('finds the lightest assignment that fits, as trying all of them does', () => {
  const weights = fc.array(fc.option(fc.nat(20), { freq: 4 }), { minLength: 3, maxLength: 3 });
  const rooms = fc.array(fc.nat(4), { minLength: 3, maxLength: 3 });
  fc.assert(
    fc.property(fc.array(weights, { maxLength: 7, size: 'max' }), rooms, (leaves, room) => {
      const lightest = (i, left) =>
        i === leaves.length
          ? 0
          : Math.min(
              ...leaves[i].map((weight, v) =>
                weight === null || left[v] === 0
                  ? Infinity
                  : weight + lightest(i + 1, left.with(v, left[v] - 1)),
              ),
            );

      const choices = (leaf, visit) => {
        for (const [v, weight] of leaves[leaf - 3].entries()) if (weight !== null) visit(v, weight);
      };
      const parents = new Int32Array(3 + leaves.length).fill(-1);
      const spare = Float64Array.from(parents, (_, v) => room[v] ?? 0);
      const assignment = new Assignment(choices, spare, parents);
      const fits = leaves.every((_, i) => assignment.add(3 + i));
      const total = fits ? leaves.reduce((sum, row, i) => sum + row[parents[3 + i]], 0) : Infinity;
      expect(total).toBe(lightest(0, room));
      expect(
        room.filter((most, v) => parents.filter((parent) => parent === v).length > most),
      ).toEqual([]);
    }),
  );
});
