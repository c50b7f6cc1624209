// Of trees that cost the same, `auto` prefers one with less delay. Prices often come in a few grades, so there are many.
import { floats } from '../../network/graph/arrays.js';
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
  const tree =
    problem.isBounded || problem.senders ? parents : takeEarlierParents(problem, parents);
  // Where cost is delay, equal trees have the same total delay, and a search would seldom repay its time.
  if (graph.cost === graph.delay || !hasEqualLinks(problem, tree)) return tree;
  const annealer = new Annealer(problem);
  annealer.offer(tree);
  annealer.lessenDelay(
    Math.min(1, effort) * Math.min(MOST_STEPS, STEPS_PER_MEMBER * (members.length + 10)),
  );
  return annealer.best.parents;
}

/** Gives each node, of the parents in the tree that cost the same, that through which it is reached soonest. */
function takeEarlierParents(problem: Problem, parents: Parents): Parents {
  const { graph } = problem;
  const { start, to, cost, delay, forwarders } = graph;
  const nodes = neededNodes(problem, parents);
  const edgeCost = floats(graph.size).fill(-1);
  /** Never too low, and never below that of the parent, so that no cycle can form. */
  const depth = floats(graph.size);
  for (let i = 1; i < nodes.length; i++) {
    const v = nodes[i];
    const arc = graph.arc(parents[v], v);
    edgeCost[v] = cost[arc];
    depth[v] = depth[parents[v]] + delay[arc];
  }
  for (let i = 0; i < nodes.length; i++) {
    const u = nodes[i];
    if (u >= forwarders) continue;
    for (let arc = start[u], end = start[u + 1]; arc < end; arc++) {
      const v = to[arc];
      if (cost[arc] !== edgeCost[v] || (depth[u] + delay[arc]) * TIE >= depth[v]) continue;
      depth[v] = depth[u] + delay[arc];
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
    const weight = weights[graph.arc(u, v)];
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
