// Each heuristic against a word-for-word version of its paper, on networks without ties.
import { describe, expect, it } from 'vitest';
import { buildTree, Network } from '../../src/index.js';
import { Random } from '../../src/random.js';

function randomCase(seed, density) {
  const random = new Random(seed);
  const ids = Array.from({ length: 24 }, (_, i) => `n${i}`);
  const links = ids.flatMap((source, i) =>
    ids
      .slice(0, i)
      .filter((_, j) => j === i - 1 || random.float() < density)
      .map((target) => ({ source, target, delay: 1 + 9 * random.float() })),
  );
  const network = Network.fromLinks(links);
  const weight = (a, b) => network.link(a, b)?.delay ?? Infinity;
  const paths = new Map(
    ids.map((a) => [
      a,
      new Map(
        ids.map((b) => [
          b,
          a === b ? { length: 0, nodes: [a] } : { length: weight(a, b), nodes: [a, b] },
        ]),
      ),
    ]),
  );
  const path = (a, b) => paths.get(a).get(b);
  for (const via of ids) {
    for (const a of ids) {
      for (const b of ids) {
        const length = path(a, via).length + path(via, b).length;
        if (length >= path(a, b).length) continue;
        paths
          .get(a)
          .set(b, { length, nodes: [...path(a, via).nodes, ...path(via, b).nodes.slice(1)] });
      }
    }
  }
  return { network, ids, weight, path, terminals: random.sample(ids, 9) };
}

const least = (items, key) => items.reduce((best, item) => (key(item) < key(best) ? item : best));
const pairs = (left, right) =>
  left.flatMap((a) => right.filter((b) => !left.includes(b)).map((b) => [a, b]));
const total = (edges, weight) => edges.reduce((sum, [a, b]) => sum + weight(a, b), 0);

function prim(nodes, weight) {
  const edges = [];
  for (const inside = [nodes[0]]; inside.length < nodes.length; inside.push(edges.at(-1)[1])) {
    edges.push(least(pairs(inside, nodes), ([a, b]) => weight(a, b)));
  }
  return edges;
}

function spanAndPrune(nodes, { terminals, weight }) {
  const edges = prim([...new Set([...terminals, ...nodes])], weight);
  const needed = (id) => terminals.includes(id) || edges.some(([a, b]) => a === id && needed(b));
  return total(
    edges.filter(([, child]) => needed(child)),
    weight,
  );
}

const TWINS = {
  sph({ terminals, path }) {
    const inside = [terminals[0]];
    let cost = 0;
    while (pairs(inside, terminals).length > 0) {
      const next = least(
        pairs(inside, terminals).map(([a, b]) => path(a, b)),
        ({ length }) => length,
      );
      inside.push(...next.nodes.slice(1));
      cost += next.length;
    }
    return cost;
  },
  dnh(instance) {
    const { terminals, path } = instance;
    const edges = prim(terminals, (a, b) => path(a, b).length);
    return spanAndPrune(
      edges.flatMap(([a, b]) => path(a, b).nodes),
      instance,
    );
  },
  adh(instance) {
    const { ids, terminals, path } = instance;
    let trees = terminals.map((id) => [id]);
    while (trees.length > 1) {
      const offers = ids.map((id) => {
        const ways = trees
          .map((tree) => ({
            tree,
            ...least(
              tree.map((to) => path(id, to)),
              ({ length }) => length,
            ),
          }))
          .sort((a, b) => a.length - b.length);
        const sums = ways.map((_, r) =>
          ways.slice(0, r + 1).reduce((sum, way) => sum + way.length, 0),
        );
        return { ways, average: Math.min(...sums.slice(1).map((sum, r) => sum / (r + 1))) };
      });
      const [a, b] = least(offers, ({ average }) => average).ways;
      const joined = [...a.tree, ...b.tree, ...a.nodes, ...b.nodes];
      trees = [joined, ...trees.filter((tree) => tree !== a.tree && tree !== b.tree)];
    }
    return spanAndPrune(trees[0], instance);
  },
};

function mddbst({ terminals, weight }, maxDegree) {
  const edges = [];
  const around = (id) =>
    edges.filter((edge) => edge.includes(id)).map(([a, b]) => (a === id ? b : a));
  const eccentricity = (id, from) =>
    Math.max(
      0,
      ...around(id)
        .filter((v) => v !== from)
        .map((v) => weight(id, v) + eccentricity(v, id)),
    );
  for (
    const inside = [terminals[0]];
    inside.length < terminals.length;
    inside.push(edges.at(-1)[1])
  ) {
    const open = pairs(inside, terminals).filter(([u]) => around(u).length < maxDegree);
    edges.push(least(open, ([u, v]) => weight(u, v) + eccentricity(u)));
  }
  return total(edges, weight);
}

describe.each([
  ['a table of paths', 1, false],
  ['a dense graph', 1, true],
  ['a sparse graph', 0.1, false],
])('on %s', (_, density, listRelays) => {
  const instances = Array.from({ length: 40 }, (_, seed) => randomCase(seed, density));
  const cost = ({ network, ids, terminals }, options) =>
    buildTree(network, {
      root: terminals[0],
      members: terminals,
      relays: listRelays ? ids : undefined,
      ...options,
    }).metrics.cost;

  it.each(Object.keys(TWINS))('%s follows its paper', (algorithm) => {
    for (const instance of instances) {
      expect(cost(instance, { algorithm })).toBeCloseTo(TWINS[algorithm](instance), 9);
    }
  });

  it('dcsph without a bound is sph, and dcsp is spt', () => {
    for (const instance of instances) {
      expect(cost(instance, { algorithm: 'dcsph' })).toBe(cost(instance, { algorithm: 'sph' }));
      expect(cost(instance, { algorithm: 'dcsp' })).toBe(cost(instance, { algorithm: 'spt' }));
    }
  });

  it.each([2, 3, Infinity])('mddbst follows its paper at degree %d', (maxDegree) => {
    for (const instance of instances) {
      // Members need links to each other, so the sparse graph is spanned whole, without a limit.
      const spanned = density < 1 ? { ...instance, terminals: instance.ids } : instance;
      const limit = density < 1 ? Infinity : maxDegree;
      expect(cost(spanned, { algorithm: 'mddbst', maxDegree: limit })).toBeCloseTo(
        mddbst(spanned, limit),
        9,
      );
    }
  });
});
