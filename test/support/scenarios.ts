import fc from 'fast-check';
import { Network } from '../../src/index.js';

const IDS = [
  'constructor',
  '__proto__',
  'toString',
  '',
  '7',
  'é ü',
  'a,b',
  'h',
  'i',
  'j',
  'k',
  'l',
];

const WEIGHTS = [
  fc.integer({ min: 0, max: 2 }),
  fc.integer({ min: 1, max: 1000 }),
  fc.integer({ min: 0, max: 9 }).map((tenths) => tenths / 10),
  fc.integer({ min: 2 ** 30, max: 2 ** 32 }),
];

/**
 * Small networks with a group. They have zero weights, ties, rounding noise, sums above 2^31, parallel
 * links, self-loops, islands, dangling non-members, repeated members, lone roots and awkward ids.
 * Padding with unlinked nodes sends the same links through the sparse kernels.
 */
export function scenarios({ maxNodes = 9, complete = false } = {}) {
  return fc
    .tuple(fc.integer({ min: 1, max: maxNodes }), fc.constantFrom(...WEIGHTS), fc.boolean())
    .chain(([size, weight, priced]) => {
      const ids = IDS.slice(0, size);
      const id = fc.constantFrom(...ids);
      const link = (source, target) =>
        fc.record({
          source,
          target,
          delay: weight,
          cost: priced ? weight : fc.constant(undefined),
        });
      const pairs = ids.flatMap((a, i) =>
        ids.slice(0, i).map((b) => link(fc.constant(a), fc.constant(b))),
      );
      const some = fc.array(link(id, id), {
        minLength: size - 1,
        maxLength: 4 * size,
        size: 'max',
      });
      const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
      return fc.record({
        ids: fc.constant(ids),
        links: complete ? fc.tuple(...pairs) : fc.oneof(some, some, fc.tuple(...pairs)),
        padding: fc.constantFrom(0, 20),
        root: id,
        members: fc.array(id, { maxLength: size + 2, size: 'max' }),
        relays: optional(fc.subarray(ids)),
        leaves: optional(fc.subarray(ids, { maxLength: Math.ceil(size / 2) })),
        degrees: fc.array(fc.constantFrom(1, 2, 2, 3, 3, 4), { minLength: size, maxLength: size }),
        stretch: fc.constantFrom(1, 1.1, 1.3, 2),
      });
    });
}

export function realise({ ids, links, padding, root, members, relays, leaves, degrees }) {
  const network = Network.fromLinks(links);
  for (const id of ids) network.addNode(id);
  for (let i = 0; i < padding; i++) network.addNode(`island${i}`);
  return {
    network,
    options: { root, members, relays, leaves },
    maxDegree: (id) => degrees[ids.indexOf(id)] ?? 2,
  };
}
