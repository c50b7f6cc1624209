import { ArborcastError, show } from '../../errors.js';
import { ints } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import { pathBack, Search } from '../../network/kernels/search.js';
import type { Parents, Problem } from '../problem/problem.js';
import { hangFrom } from '../result/finish.js';

/**
 * Server shortest path tree: plain client-server. The server links straight to the root and to each
 * member; those without such a link get their fastest route from that star, which stays as it is.
 * Linear in the members when all have the link, one search otherwise.
 */
export function sspt(problem: Problem): Parents {
  const { graph, root, server, terminals, members } = problem;
  let parents: Parents = ints(graph.size).fill(-1);
  parents[server] = server;
  for (const v of terminals) if (graph.arc(server, v) >= 0) parents[v] = server;
  if (members.length === 0) return parents;
  const isRootLinked = parents[root] >= 0;
  if (isRootLinked && problem.reachesAll(parents)) return hangFrom(root, parents);

  const star = terminals.filter((v) => v !== server && parents[v] >= 0);
  const routesFromStar = (on: Graph, targets: ArrayLike<number>): Parents => {
    const search = new Search(on, on.delay).addSource(server);
    for (const v of star) if (v < on.forwarders) search.addSource(v, on.delay[on.arc(server, v)]);
    const { previous } = search.finish(targets);
    for (const v of star) previous[v] = server;
    return previous;
  };
  parents = routesFromStar(graph, terminals);
  if (parents[root] < 0) {
    throw new ArborcastError(
      'UNREACHABLE',
      `No route leads from the root ${show(graph.ids[root])} to the server ${show(graph.ids[server])}. Add a link, or choose another server.`,
    );
  }
  if (!isRootLinked && !graph.isSymmetric) {
    // The root sends towards the server, which may be fastest by another route than the way back.
    const inward = routesFromStar(graph.reversed, [root]);
    for (const v of pathBack(inward, root)) parents[v] = inward[v];
  }
  return hangFrom(root, parents);
}
