import { ArborcastError, show } from '../errors.js';
import { ints } from '../network/arrays.js';
import { Search } from '../network/search.js';
import { hangFrom } from './finish.js';
import type { Parents, Problem } from './problem.js';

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

  if (parents[root] < 0 || !problem.reachesAll(parents)) {
    const star = terminals.filter((v) => v !== server && parents[v] >= 0);
    const search = new Search(graph, graph.delay).addSource(server);
    for (const v of star) {
      if (v < graph.forwarders) search.addSource(v, graph.delay[graph.arc(server, v)]);
    }
    parents = search.finish(terminals).previous;
    for (const v of star) parents[v] = server;
  }
  if (members.length === 0) return parents;
  if (parents[root] < 0) {
    throw new ArborcastError(
      'UNREACHABLE',
      `No route leads from the root ${show(graph.ids[root])} to the server ${show(graph.ids[server])}. Add a link, or choose another server.`,
    );
  }
  return hangFrom(root, parents);
}
