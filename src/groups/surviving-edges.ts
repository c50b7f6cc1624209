import { flagsAt, ints } from '../network/graph/arrays.js';
import type { Parents, Problem } from '../trees/problem/problem.js';
import { hangFrom } from '../trees/result/finish.js';
import type { Tree } from '../trees/result/tree.js';

/** The edges of the old tree that the problem still permits, hung from its root. */
export function survivingEdges({ graph, root }: Problem, old: Tree | undefined): Parents {
  const { ids, size, forwarders } = graph;
  const parents = ints(size).fill(-1);
  if (old) {
    const places = new Map<string, number>();
    for (let v = 0; v < size; v++) places.set(ids[v], v);
    for (const edge of old.edges) {
      const u = places.get(edge[0]) ?? forwarders;
      const v = places.get(edge[1]);
      if (u < forwarders && v !== undefined && graph.arc(u, v) >= 0) parents[v] = u;
    }
  }
  let top = root;
  while (parents[top] >= 0) top = parents[top];
  parents[top] = top;
  return hangFrom(root, parents);
}

/** Whether every member hangs from the root. */
export function hangsFromRoot({ root, members }: Problem, parents: Parents): boolean {
  const isHeld = flagsAt(parents.length, [root]);
  for (const member of members) {
    for (let v = member; !isHeld[v]; v = parents[v]) {
      if (parents[v] < 0) return false;
      isHeld[v] = 1;
    }
  }
  return true;
}
