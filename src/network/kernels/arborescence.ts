import { flags, flagsAt, floats, ints } from '../graph/arrays.js';
import type { Graph } from '../graph/graph.js';

/**
 * The cheapest tree over the arcs among `nodes`, directed away from the first of them (Chu and Liu; Edmonds).
 * Gives each node's parent: the root's is itself, and −1 means that it is not reached. `work.spent` grows
 * by the arcs that are looked at.
 *
 * Each node takes its cheapest arc in. Where those close a cycle, the cycle becomes one node, and an arc into
 * it costs only what it adds to the arc that it would replace.
 */
export function arborescence(
  graph: Graph,
  nodes: ArrayLike<number>,
  work = { spent: 0 },
): Int32Array {
  const { reached, tail, head, key, next, first } = arcsAmong(graph, nodes);
  const count = reached.length;
  // Nodes are numbered by their place in `reached`, and cycles from `count` on.
  const last = ints(2 * count);
  const chosen = ints(2 * count);
  /** The cycle that each is part of, or 0; and a shortcut towards the outermost. */
  const cycleOf = ints(2 * count);
  const shortcut = ints(2 * count);
  const outermost = (node: number): number => {
    let top = node;
    while (shortcut[top] > 0) top = shortcut[top];
    if (top !== node) shortcut[node] = top;
    return top;
  };
  /** The start of the walk that first came to each. */
  const walkOf = ints(2 * count);
  walkOf[0] = -1;
  let total = count;
  work.spent += 2 * key.length + 10 * count;

  for (let start = 1; start < count; start++) {
    const walk: number[] = [];
    for (let node = start; walkOf[node] === 0; ) {
      walkOf[node] = start;
      walk.push(node);
      // Unlinks the arcs that now lie within the node, and finds the cheapest of the rest.
      let best = -1;
      let kept = -1;
      for (let arc = first[node]; arc >= 0; arc = next[arc], work.spent++) {
        if (outermost(tail[arc]) === node) continue;
        if (kept < 0) first[node] = arc;
        else next[kept] = arc;
        kept = arc;
        if (best < 0 || key[arc] < key[best]) best = arc;
      }
      next[kept] = -1;
      last[node] = kept;
      chosen[node] = best;
      const least = key[best];
      for (let arc = first[node]; arc >= 0; arc = next[arc]) key[arc] -= least;

      node = outermost(tail[best]);
      if (walkOf[node] !== start) continue;
      const cycle = total++;
      first[cycle] = -1;
      for (const part of walk.splice(walk.lastIndexOf(node))) {
        cycleOf[part] = shortcut[part] = cycle;
        next[last[part]] = first[cycle];
        first[cycle] = first[part];
      }
      node = cycle;
    }
  }

  // From the outside in: the arc into a cycle replaces those into each part of it that holds the arc's head.
  const parent = ints(graph.size).fill(-1);
  parent[reached[0]] = reached[0];
  const isReplaced = flags(total);
  for (let node = total - 1; node > 0; node--) {
    if (isReplaced[node]) continue;
    const arc = chosen[node];
    parent[reached[head[arc]]] = reached[tail[arc]];
    for (let part = head[arc]; part !== node; part = cycleOf[part]) isReplaced[part] = 1;
  }
  return parent;
}

/** The nodes that the first reaches, and for each a linked list of its arcs in. Arcs go by places in `reached`. */
function arcsAmong(graph: Graph, nodes: ArrayLike<number>) {
  const { size, forwarders, start, to, cost } = graph;
  const isListed = flagsAt(size, nodes);
  let mostArcs = 0;
  for (let i = 0; i < nodes.length; i++)
    mostArcs += Math.min(nodes.length, start[nodes[i] + 1] - start[nodes[i]]);
  const [tail, head, next] = [ints(mostArcs), ints(mostArcs), ints(mostArcs)];
  const key = floats(mostArcs);
  const first = ints(2 * nodes.length).fill(-1);
  const place = ints(size);
  const reached = [nodes[0]];
  isListed[nodes[0]] = 0;
  let arcs = 0;
  for (let i = 0; i < reached.length; i++) {
    const u = reached[i];
    if (u >= forwarders) continue;
    for (let arc = start[u], end = start[u + 1]; arc < end; arc++) {
      const v = to[arc];
      if (!isListed[v] || cost[arc] === Infinity) continue;
      if (place[v] === 0) place[v] = reached.push(v) - 1;
      tail[arcs] = i;
      head[arcs] = place[v];
      key[arcs] = cost[arc];
      next[arcs] = first[place[v]];
      first[place[v]] = arcs++;
    }
  }
  return { reached, tail, head, key: key.subarray(0, arcs), next, first };
}
