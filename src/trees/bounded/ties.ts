// Of trees that cost the same, `auto` prefers one with less delay. Prices often come in a few grades, so there are many.
import { floats, ints } from '../../network/graph/arrays.js';
import { TIE } from '../../network/kernels/tolerance.js';
import type { Parents, Problem } from '../problem/problem.js';
import { neededNodes } from '../result/finish.js';
import { Annealer } from './annealer.js';

const STEPS_PER_MEMBER = 5000;
const MOST_STEPS = 1_000_000;

/** A tree that is as good as `parents` by the problem's bounds and its cost, with as little delay as can be found. */
export function withLessDelay(problem: Problem, parents: Parents): Parents {
  const { graph, members, effort } = problem;
  if (problem.minimize !== 'cost') return parents;
  const tree = takeEarlierParents(problem, parents);
  // Where cost is delay, equal trees have the same total delay, and a search would seldom repay its time.
  if (graph.cost === graph.delay || !hasEqualLinks(problem, tree)) return tree;
  const annealer = new Annealer(problem);
  annealer.offer(tree);
  annealer.lessenDelay(
    Math.min(1, effort) * Math.min(MOST_STEPS, STEPS_PER_MEMBER * (members.length + 10)),
  );
  // The search looks only at the worst delay, and leaves the other members as late as it likes.
  return takeEarlierParents(problem, annealer.best.parents);
}

/** Gives each node, of the parents in the tree that cost the same, that through which it is reached soonest within the limits. */
function takeEarlierParents(problem: Problem, parents: Parents): Parents {
  if (problem.senders) return parents;
  const { graph, maxHops } = problem;
  const { start, to, cost, delay, forwarders } = graph;
  const nodes = neededNodes(problem, parents);
  const edgeCost = floats(graph.size).fill(-1);
  /** Never too low, and never below that of the parent, so that no cycle can form. */
  const depth = floats(graph.size);
  const hops = ints(graph.size);
  const degree = ints(graph.size);
  for (let i = 1; i < nodes.length; i++) {
    const v = nodes[i];
    const arc = graph.arc(parents[v], v);
    edgeCost[v] = cost[arc];
    depth[v] = depth[parents[v]] + delay[arc];
    hops[v] = hops[parents[v]] + 1;
    degree[v]++;
    degree[parents[v]]++;
  }
  for (let i = 0; i < nodes.length; i++) {
    const u = nodes[i];
    if (u >= forwarders) continue;
    for (let arc = start[u], end = start[u + 1]; arc < end; arc++) {
      const v = to[arc];
      if (cost[arc] !== edgeCost[v] || (depth[u] + delay[arc]) * TIE >= depth[v]) continue;
      if (parents[v] !== u && degree[u] >= problem.capacity(u)) continue;
      // A node with children may not go deeper, since they might then pass the limit on hops.
      if (maxHops < Infinity && hops[u] >= (degree[v] > 1 ? hops[v] : maxHops)) continue;
      depth[v] = depth[u] + delay[arc];
      hops[v] = hops[u] + 1;
      degree[parents[v]]--;
      degree[u]++;
      parents[v] = u;
    }
  }
  return parents;
}

/** Whether an end of some edge has another link of the same cost. */
function hasEqualLinks(problem: Problem, parents: Parents): boolean {
  const { graph } = problem;
  const { start, to } = graph;
  const hasOther = (u: number, v: number, weights: Float64Array): boolean => {
    const weight = weights[graph.anyArc(u, v)];
    for (let arc = start[u]; arc < start[u + 1]; arc++)
      if (weights[arc] === weight && to[arc] !== v) return true;
    return false;
  };
  return neededNodes(problem, parents).some(
    (v, i) =>
      i > 0 &&
      (hasOther(v, parents[v], graph.reversed.cost) || hasOther(parents[v], v, graph.cost)),
  );
}
