import { ArborcastError } from '../../errors.js';
import { range } from '../../network/graph/arrays.js';
import { pathBack, Search } from '../../network/kernels/search.js';
import { HEAP_STEPS } from '../budget.js';
import { checkReached } from '../problem/errors.js';
import type { Parents, Problem } from '../problem/problem.js';
import { respan } from '../result/finish.js';
import { withoutLongLinks } from '../steiner/long-links.js';

const MAX_MEMBERS = 12;
/** At this limit a build takes several seconds and some 250 MB. */
const MAX_STEPS = 4e9;

/**
 * The cheapest tree (Dreyfus and Wagner, in the form of Erickson, Monma and Veinott). The best tree
 * that links a node to a set of members either branches there into two subsets, or leads by a path to
 * a node where it does. O(3^members × nodes) plus 2^members searches. It refuses bounds, and throws
 * `TOO_LARGE` beyond its limits.
 */
export function exact(problem: Problem): Parents {
  if (problem.isBounded) {
    throw new ArborcastError('INVALID_OPTION', 'exact minimises cost, without bounds. Use auto.');
  }
  const count = problem.members.length;
  if (count > MAX_MEMBERS) {
    throw new ArborcastError(
      'TOO_LARGE',
      `exact is limited to ${MAX_MEMBERS} members, not ${count}. Use auto.`,
    );
  }
  checkReached(problem, problem.paths.fastest.previous);
  const instance = problem.graph.hasSymmetricCosts
    ? withoutLongLinks(problem)
    : { graph: problem.graph, terminals: problem.terminals, original: range(problem.graph.size) };
  const { terminals, original } = instance;
  // The searches run from the members towards the root, against the direction of the tree.
  const graph = instance.graph.reversed;
  const { size, forwarders } = graph;
  if (3 ** count * size + 2 ** count * (graph.to.length + 8 * HEAP_STEPS * size) > MAX_STEPS) {
    throw new ArborcastError(
      'TOO_LARGE',
      `exact is limited to fewer than ${count} members on ${size} nodes. Use auto, or permit fewer relays.`,
    );
  }

  // By set of members, one bit each: the cost of its best tree from each node, and the way there.
  const costs: Float64Array[] = [];
  const ways: Int32Array[] = [];
  const branching = new Float64Array(forwarders);
  for (let set = 1; set < 2 ** count; set++) {
    const search = new Search(graph, graph.cost);
    branching.fill(Infinity);
    for (const part of splits(set)) lowerToSum(branching, costs[part], costs[set ^ part]);
    for (let v = 0; v < forwarders; v++)
      if (branching[v] < Infinity) search.suggestSource(v, branching[v]);
    if ((set & (set - 1)) === 0) search.addSource(terminals[1 + Math.log2(set)]);
    search.finish();
    costs[set] = search.distance.slice();
    ways[set] = search.previous.slice();
  }

  const pathsOf = (set: number, from: number): number[][] => {
    const path = pathBack(ways[set], from);
    const fork = path[path.length - 1];
    const cost = (part: number): number => costs[part][fork] + costs[set ^ part][fork];
    const [part] = splits(set).sort((a, b) => cost(a) - cost(b));
    const below = part ? [...pathsOf(part, fork), ...pathsOf(set ^ part, fork)] : [];
    return [path.map((v) => original[v]), ...below];
  };
  return respan(problem, count > 0 ? pathsOf(2 ** count - 1, terminals[0]) : []);
}

/** One half of each way to split a set in two. */
function splits(set: number): number[] {
  const rest = set & (set - 1);
  const parts: number[] = [];
  for (let part = rest; part > 0; part = (part - 1) & rest) parts.push(part);
  return parts;
}

function lowerToSum(least: Float64Array, a: Float64Array, b: Float64Array): void {
  for (let v = 0; v < least.length; v++) if (a[v] + b[v] < least[v]) least[v] = a[v] + b[v];
}
