import { ArborcastError, show } from '../../errors.js';
import { ints } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import { pathBack, Search } from '../../network/kernels/search.js';
import type { Parents, Problem } from '../problem/problem.js';

/**
 * Server shortest path tree: plain client-server. The server links straight to the root and to each
 * member; those without such a link get their fastest route from that star, which stays as it is.
 * Linear in the members when all have the link, one search otherwise.
 */
export function sspt(problem: Problem): Parents {
  const { graph, root, server, terminals, members } = problem;
  const { ids } = graph;
  let parents: Parents = ints(graph.size).fill(-1);
  parents[server] = server;
  for (const v of terminals) if (graph.arc(server, v) >= 0) parents[v] = server;
  if (members.length === 0) return parents;
  const isRootLinked = root === server || graph.arc(root, server) >= 0;
  if (!problem.reachesAll(parents)) parents = routesFromStar(problem, graph, terminals);

  // The root sends towards the server, which may be fastest by another route than the way back.
  const inward = isRootLinked ? undefined : routesFromStar(problem, graph.reversed, [root]);
  if (inward && inward[root] < 0)
    throw noRoute(`the root ${show(ids[root])}`, `the server ${show(ids[server])}`);
  const way = inward ? pathBack(inward, root) : [root, server];
  for (let i = 1; i < way.length; i++) parents[way[i]] = way[i - 1];
  parents[root] = root;
  const missed = members.find((v) => parents[v] < 0);
  if (missed !== undefined && problem.paths.fastest.previous[missed] >= 0)
    throw noRoute(`the server ${show(ids[server])}`, `the member ${show(ids[missed])}`);
  return parents;
}

function noRoute(from: string, to: string): ArborcastError {
  return new ArborcastError(
    'UNREACHABLE',
    `No route leads from ${from} to ${to}. Add a link, or choose another server.`,
  );
}

/** The server's links to the terminals, and the fastest routes that lead on from them. */
function routesFromStar(
  { server, terminals }: Problem,
  graph: Graph,
  targets: ArrayLike<number>,
): Parents {
  const star = terminals.filter((v) => graph.arc(server, v) >= 0);
  const search = new Search(graph, graph.delay).addSource(server);
  for (const v of star)
    if (v < graph.forwarders) search.addSource(v, graph.delay[graph.arc(server, v)]);
  const { previous } = search.finish(targets);
  for (const v of star) previous[v] = server;
  return previous;
}
