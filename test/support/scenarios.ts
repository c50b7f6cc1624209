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
 * Small networks with a group. Half differ by direction, and half of those have links that exist in one only. They have zero weights, ties, rounding noise, sums above 2^31, parallel
 * links, self-loops, islands, dangling non-members, repeated members, lone roots and awkward ids.
 * Padding with unlinked nodes sends the same links through the sparse kernels.
 */
export function scenarios({
  maxNodes = 9,
  complete = false,
  symmetric = false,
  twoWay = symmetric,
} = {}) {
  return fc
    .tuple(
      fc.integer({ min: 1, max: maxNodes }),
      fc.constantFrom(...WEIGHTS),
      fc.boolean(),
      symmetric ? fc.constant(true) : fc.boolean(),
    )
    .chain(([size, weight, priced, isSymmetric]) => {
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
        ids.slice(0, isSymmetric ? i : size).map((b) => link(fc.constant(a), fc.constant(b))),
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
        symmetric: fc.constant(isSymmetric),
        directed: isSymmetric || twoWay ? fc.constant(false) : fc.boolean(),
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

export function realise({
  ids,
  links,
  symmetric,
  directed,
  padding,
  root,
  members,
  relays,
  leaves,
  degrees,
}) {
  const network = Network.fromLinks(links, { symmetric, directed });
  for (const id of ids) network.addNode(id);
  for (let i = 0; i < padding; i++) network.addNode(`island${i}`);
  return {
    network,
    options: { root, members, relays, leaves },
    maxDegree: (id) => degrees[ids.indexOf(id)] ?? 2,
  };
}

/** Any mix of charges and bounds, as one number or node by node. Delays and rents are shares of the scenario's mean weights. */
export function fleetOptions() {
  const byNode = (value) =>
    fc.option(fc.oneof(value, fc.array(value, { minLength: IDS.length, maxLength: IDS.length })), {
      nil: undefined,
      freq: 3,
    });
  return fc.record({
    rent: byNode(fc.constantFrom(0, 0.25, 1)),
    hopDelay: byNode(fc.constantFrom(0, 0.25, 1)),
    maxDelay: byNode(fc.constantFrom(1, 1.5, 2, 3, 5)),
    maxDegree: byNode(fc.constantFrom(2, 2, 3, 4)),
    maxHops: fc.option(fc.integer({ min: 1, max: 3 }), { nil: undefined, freq: 2 }),
  });
}

export function realiseFleet(scenario, { maxHops, ...drawn }) {
  const { network, options } = realise(scenario);
  const unit = scenario.links.reduce((sum, { delay }) => sum + delay / scenario.links.length, 0);
  const extra = Object.entries(drawn).map(([name, value]) => {
    const scale = name === 'maxDegree' ? 1 : unit;
    return [
      name,
      Array.isArray(value)
        ? (id) => scale * (value[IDS.indexOf(id)] ?? value[0])
        : value && scale * value,
    ];
  });
  return { network, options: { ...options, maxHops, ...Object.fromEntries(extra) } };
}
