// Slow, plain answers to check the algorithms against.
import { DirectedGraph } from 'graphology';
import { dijkstra } from 'graphology-shortest-path';

export function roles(network, { root, members, relays, leaves = [] }) {
  const terminals = [...new Set([root, ...members])];
  const forwards = (id) => id === root || !leaves.includes(id);
  const spare = (relays ?? network.nodes()).filter(
    (id) => !terminals.includes(id) && forwards(id) && network.neighbours(id).length > 0,
  );
  return { terminals, spare, forwards };
}

/** The fastest delay to each node that can be reached, by graphology-shortest-path. */
export function fastestDelays(network, options) {
  const { terminals, spare, forwards } = roles(network, options);
  const ids = [...terminals, ...spare];
  const graph = new DirectedGraph();
  for (const i of ids.keys()) graph.addNode(i);
  for (const [i, a] of ids.entries()) {
    for (const [j, b] of ids.entries()) {
      const link = network.link(a, b);
      if (link && forwards(a)) graph.addEdge(i, j, { weight: link.delay });
    }
  }
  const length = (path) =>
    path.slice(1).reduce((sum, to, i) => sum + graph.getEdgeAttribute(path[i], to, 'weight'), 0);
  const paths = Object.entries(dijkstra.singleSource(graph, 0));
  return new Map(paths.map(([i, path]) => [ids[i], length(path)]));
}

export function subsets(items) {
  return items.reduce((all, item) => all.flatMap((set) => [set, [...set, item]]), [[]]);
}

/** Calls `visit` with every tree over exactly `nodes`, as a map from child to parent. The root is first. */
export function forEachTree(network, nodes, forwards, visit) {
  const parents = new Map();
  const closesCycle = (child, parent) =>
    parent === child || (parents.has(parent) && closesCycle(child, parents.get(parent)));
  const choose = (i) => {
    if (i === nodes.length) return visit(parents);
    for (const parent of nodes) {
      if (!forwards(parent) || !network.link(parent, nodes[i]) || closesCycle(nodes[i], parent))
        continue;
      parents.set(nodes[i], parent);
      choose(i + 1);
      parents.delete(nodes[i]);
    }
  };
  choose(1);
}

/** The cost of the cheapest tree over exactly `nodes`, from every order of adding them. */
export function cheapestSpanning(network, nodes, forwards) {
  const best = new Array(2 ** nodes.length).fill(Infinity);
  best[1] = 0;
  for (let set = 1; set < best.length; set += 2) {
    if (best[set] === Infinity) continue;
    for (const [i, from] of nodes.entries()) {
      if (!(set & (1 << i)) || !forwards(from)) continue;
      for (const [j, to] of nodes.entries()) {
        const cost = best[set] + (network.link(from, to)?.cost ?? Infinity);
        if (cost < best[set | (1 << j)]) best[set | (1 << j)] = cost;
      }
    }
  }
  return best.at(-1);
}

export function optimalCost(network, options) {
  const { terminals, spare, forwards } = roles(network, options);
  return Math.min(
    ...subsets(spare).map((relays) =>
      cheapestSpanning(network, [...terminals, ...relays], forwards),
    ),
  );
}

export function valueFor(option, id, unset) {
  return (typeof option === 'function' ? option(id) : option) ?? unset;
}

/** The metrics of a list of edges, from all pairs of nodes. Each edge counts in the direction from parent to child. */
export function naiveMetrics(network, { root, members, rent, hopDelay }, edges) {
  const terminals = [root, ...members];
  const around = (id) => edges.filter((edge) => edge.includes(id));
  const farthest = (id, cameBy, lengthOf) =>
    Math.max(
      terminals.includes(id) ? 0 : -Infinity,
      ...around(id)
        .filter((edge) => edge !== cameBy)
        .map(
          (edge) =>
            lengthOf(edge, id, cameBy) +
            farthest(edge[0] === id ? edge[1] : edge[0], edge, lengthOf),
        ),
    );
  const delayOf = (edge, from, cameBy) =>
    network.link(...edge).delay + (cameBy && from !== root ? valueFor(hopDelay, from, 0) : 0);
  const sum = (weight) => edges.reduce((total, [a, b]) => total + network.link(a, b)[weight], 0);
  const relays = edges.map(([, child]) => child).filter((id) => !terminals.includes(id));
  const rents = relays.reduce((total, id) => total + valueFor(rent, id, 0), 0);
  return {
    cost: sum('cost') + rents,
    totalDelay: sum('delay'),
    delay: farthest(root, undefined, delayOf),
    diameter: Math.max(...terminals.map((id) => farthest(id, undefined, delayOf))),
    degree: Math.max(0, ...edges.flat().map((id) => around(id).length)),
    relays: relays.length,
    rent: rents,
    hops: farthest(root, undefined, () => 1),
  };
}

/** The bounds that a list of edges misses, each as its node and its kind. A stretch is left out. */
export function naiveViolations(
  network,
  { root, members, maxDelay, maxDegree, maxHops, hopDelay },
  edges,
) {
  const route = (id) => {
    const edge = edges.find(([, child]) => child === id);
    return edge ? [...route(edge[0]), edge] : [];
  };
  const delayTo = (id) =>
    route(id).reduce(
      (sum, [a, b]) => sum + network.link(a, b).delay + (a === root ? 0 : valueFor(hopDelay, a, 0)),
      0,
    );
  const served = [...new Set(members)].filter((id) => id !== root);
  const isCrowded = (id) =>
    edges.filter((edge) => edge.includes(id)).length > valueFor(maxDegree, id, Infinity);
  return [
    ...served
      .filter((id) => !atMost(delayTo(id), valueFor(maxDelay, id, Infinity)))
      .map((id) => `${id} delay`),
    ...served.filter((id) => route(id).length > (maxHops ?? Infinity)).map((id) => `${id} hops`),
    ...[...new Set(edges.flat())].filter(isCrowded).map((id) => `${id} degree`),
  ].sort();
}

/** The least cost of any tree, and of any within the bounds, by trying them all. */
export function leastCosts(network, options) {
  const { terminals, spare, forwards } = roles(network, options);
  const least = { any: Infinity, withinBounds: Infinity };
  for (const relays of subsets(spare)) {
    forEachTree(network, [...terminals, ...relays], forwards, (parents) => {
      const edges = [...parents].map(([child, parent]) => [parent, child]);
      const cost = edges.reduce(
        (sum, [a, b]) =>
          sum + network.link(a, b).cost + (relays.includes(b) ? valueFor(options.rent, b, 0) : 0),
        0,
      );
      least.any = Math.min(least.any, cost);
      if (cost < least.withinBounds && naiveViolations(network, options, edges).length === 0)
        least.withinBounds = cost;
    });
  }
  return least;
}

/** Whether `a` is at most `b`, rounding aside. */
export function atMost(a, b) {
  return a <= b * (1 + 1e-10);
}

export function nearlyEqual(a, b) {
  return atMost(a, b) && atMost(b, a);
}
