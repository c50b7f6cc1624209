import { flags } from '../../network/graph/arrays.js';
import { LinkChoice } from '../../network/graph/link-choice.js';
import type { Problem } from './problem.js';

/**
 * If the root is a leaf among several senders: the problem in which it has one link, to the cheapest forwarder that
 * reaches all members without it. Any tree for that problem keeps the root from forwarding.
 */
export function withRootAsLeaf(problem: Problem): Problem {
  const { graph, root, members, senders, server } = problem;
  if (!senders?.isRootLeaf || members.length < 2) return problem;
  const isOther = flags(graph.size).fill(1);
  isOther[root] = 0;
  const through = (hub: number): Problem => {
    const choice = new LinkChoice(graph);
    for (let u = 0; u < graph.forwarders; u++) if (u !== root) choice.addAll(u, isOther);
    choice.add(root, hub);
    return problem.with({ graph: choice.toGraph(), server: server === root ? hub : server });
  };
  const hubs: number[] = [];
  for (let v = 0; v < graph.forwarders; v++) if (graph.arc(root, v) >= 0) hubs.push(v);
  const costTo = (hub: number): number =>
    problem.capacity(hub) > 1 ? graph.cost[graph.arc(root, hub)] : Number.MAX_VALUE;
  hubs.sort((a, b) => costTo(a) - costTo(b));
  const isRuledOut = flags(graph.size);
  for (const hub of hubs) {
    if (isRuledOut[hub]) continue;
    const linked = through(hub);
    const { previous } = linked.paths.fastest;
    if (linked.reachesAll(previous)) return linked;
    for (const v of hubs) if (previous[v] >= 0) isRuledOut[v] = 1;
  }
  // The algorithm will find the members that cannot be reached.
  return through(hubs[0] ?? root);
}
