import { flags, ints } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import { arborescence } from '../../network/kernels/arborescence.js';
import { pathBack } from '../../network/kernels/search.js';
import { spanningTree } from '../../network/kernels/spanning.js';
import { checkReached } from '../problem/errors.js';
import type { PairTerms } from '../problem/pair-routes.js';
import type { Parents, Problem } from '../problem/problem.js';
import { type Limits, type Unattainable, unattainableAmong, unattainableFor } from './measure.js';
import { Tree } from './tree.js';
import type { TreeNode } from './tree-paths.js';

/** The nodes on the ways from the root to the members, parents first. Throws if a member is missing. */
export function neededNodes(problem: Problem, parents: Parents): Int32Array {
  checkReached(problem, parents);
  const { graph, root, members } = problem;
  const nodes = ints(graph.size);
  const listed = flags(graph.size);
  nodes[0] = root;
  listed[root] = 1;
  let count = 1;
  for (let i = 0; i < members.length; i++) {
    const first = count;
    for (let v = members[i]; !listed[v]; v = parents[v]) {
      listed[v] = 1;
      count++;
    }
    for (let place = count - 1, v = members[i]; place >= first; v = parents[v]) nodes[place--] = v;
  }
  return nodes.subarray(0, count);
}

/** The cost of the ways from the root to the members. */
export function costOf(problem: Problem, parents: Parents): number {
  const { graph } = problem;
  return neededNodes(problem, parents)
    .subarray(1)
    .reduce((sum, v) => sum + graph.cost[graph.arc(parents[v], v)], 0);
}

/** Makes `root` the root of a tree that holds it, by turning the way up from it around. */
export function hangFrom(root: number, parents: Parents): Parents {
  const way = pathBack(parents, root);
  for (let i = 0; i < way.length; i++) parents[way[i]] = way[Math.max(0, i - 1)];
  return parents;
}

/** The cheapest tree over the links among `nodes`, from the first of them. */
export function cheapestOver(graph: Graph, nodes: ArrayLike<number>): Parents {
  return (graph.hasSymmetricCosts ? spanningTree : arborescence)(graph, nodes);
}

/** The cheapest spanning tree of the terminals and the nodes on `paths`. */
export function respan(problem: Problem, paths: readonly (readonly number[])[]): Parents {
  const { graph, terminals, isTerminal } = problem;
  const nodes = ints(graph.size);
  const listed = flags(graph.size);
  nodes.set(terminals);
  let count = terminals.length;
  for (const path of paths) {
    for (const v of path) {
      if (isTerminal[v] || listed[v]) continue;
      listed[v] = 1;
      nodes[count++] = v;
    }
  }
  return cheapestOver(graph, nodes.subarray(0, count));
}

/** The finished tree, without the branches that lead to no member. */
export function toTree(
  problem: Problem,
  parents: Parents,
  lowerBound?: number,
  pairs?: () => PairTerms,
): Tree {
  const { isTerminal, charges, senders } = problem;
  const graph = charges?.links ?? problem.graph;
  const needed = neededNodes(problem, parents);
  const places = ints(graph.size);
  const nodes: TreeNode[] = [];
  for (let i = 0; i < needed.length; i++) {
    const v = needed[i];
    const arc = i > 0 ? graph.arc(parents[v], v) : -1;
    const back = i > 0 && !graph.isSymmetric ? graph.anyArc(v, parents[v]) : arc;
    places[v] = i;
    nodes.push({
      id: graph.ids[v],
      parent: i > 0 ? places[parents[v]] : -1,
      delay: i > 0 ? graph.delay[arc] : 0,
      cost: i > 0 ? graph.cost[arc] : 0,
      upDelay: i > 0 ? graph.delay[back] : 0,
      upCost: i > 0 ? graph.cost[back] : 0,
      relay: !isTerminal[v],
      sends: senders ? senders.sends[v] === 1 : i === 0,
      receives: senders ? senders.receives[v] === 1 : i > 0 && isTerminal[v] === 1,
      rent: charges ? charges.rent[v] : 0,
      hopDelay: charges ? charges.hopDelay[v] : 0,
    });
  }
  const limits: Limits = {
    maxDelay: (place) => problem.maxDelayOf(needed[place]),
    maxDegree: (place) => problem.maxDegreeOf(needed[place]),
    maxHops: (place) => problem.maxHopsOf(needed[place]),
  };
  return new Tree(nodes, problem.isBounded ? limits : undefined, lowerBound, () =>
    pairs
      ? unattainableAmong(pairs(), (v) => problem.maxDelayOf(v), problem.maxHops)
      : unattainableBounds(problem),
  );
}

/** The members whose best route from the root misses a bound. */
export function unattainableBounds(problem: Problem): Unattainable[] {
  const { graph, members, maxHops, paths } = problem;
  return Array.from(members).flatMap((v) => {
    const maxDelay = problem.maxDelayOf(v);
    const fastest = maxDelay < Infinity ? paths.fastest.distance[v] : 0;
    const fewestHops = maxHops < Infinity ? paths.fewestHops[v] : 0;
    return unattainableFor(graph.ids[v], { maxDelay, maxHops }, { fastest, fewestHops });
  });
}
