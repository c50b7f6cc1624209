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

/** The metrics of a list of edges, from all pairs of nodes. */
export function naiveMetrics(network, { root, members }, edges) {
  const terminals = [root, ...members];
  const around = (id) =>
    edges.filter((edge) => edge.includes(id)).map(([a, b]) => (a === id ? b : a));
  const farthest = (id, from) =>
    Math.max(
      terminals.includes(id) ? 0 : -Infinity,
      ...around(id)
        .filter((next) => next !== from)
        .map((next) => network.link(id, next).delay + farthest(next, id)),
    );
  const sum = (weight) => edges.reduce((total, [a, b]) => total + network.link(a, b)[weight], 0);
  return {
    cost: sum('cost'),
    totalDelay: sum('delay'),
    delay: farthest(root),
    diameter: Math.max(...terminals.map((id) => farthest(id))),
    degree: Math.max(0, ...edges.flat().map((id) => around(id).length)),
    relays: edges.filter(([, child]) => !terminals.includes(child)).length,
  };
}

/** Whether `a` is at most `b`, rounding aside. */
export function atMost(a, b) {
  return a <= b * (1 + 1e-10);
}

export function nearlyEqual(a, b) {
  return atMost(a, b) && atMost(b, a);
}
