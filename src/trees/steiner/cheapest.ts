import { floats } from '../../network/graph/arrays.js';
import { spanningTree } from '../../network/kernels/spanning.js';
import { sph } from '../algorithms/sph.js';
import { Budget } from '../budget.js';
import type { Parents, Problem } from '../problem/problem.js';
import { costOf, neededNodes } from '../result/finish.js';
import { ascend, reducedDistances } from './ascent.js';
import { descend } from './descend.js';
import { type Instance, keepLinks } from './instance.js';
import { allLinks, hasFewLinks, shortLinks, withoutLongLinks } from './long-links.js';
import { construct, guidedWeights } from './restarts.js';
import { SteinerSearch } from './search.js';

/** A graph with directed costs is searched with all of its links up to this many arcs. */
const FEW_ARCS = 4096;
/** The effort of the search by direction: where the search on the mean is likely to be near, and where not. */
const DIRECTED_EFFORT = { nearMean: 0.15, otherwise: 1 } as const;
/** The mean counts as near while the first tree's directions differ from it by no more than this share. */
const NEAR_MEAN = 0.1;

export interface Cheapest {
  readonly parents: Parents;
  /** No tree costs less. */
  readonly lowerBound: number;
}

/** The cheapest tree that the problem's effort finds, bounds aside. `report` is shown the trees on the way. */
export function cheapestTree(
  problem: Problem,
  start: Parents,
  report?: (parents: Parents) => void,
): Cheapest {
  const { graph, seed, effort } = problem;
  let best = { parents: start, cost: costOf(problem, start) };
  const offer = (parents: Parents): void => {
    const cost = costOf(problem, parents);
    report?.(parents);
    if (cost < best.cost) best = { parents, cost };
  };
  if (!graph.hasSymmetricCosts) {
    const lowerBound = searchByDirection(problem, start, offer);
    return { parents: best.parents, lowerBound };
  }
  const search = new SteinerSearch(
    withoutLongLinks(problem),
    neededNodes(problem, start),
    seed,
    effort,
  );
  const offerBest = (): void => offer(spanningTree(graph, search.nodes));
  search.run(report && offerBest);
  offerBest();
  return { parents: best.parents, lowerBound: search.lowerBound };
}

/** A cost below which there is no tree, from one dual ascent. */
export function quickLowerBound(problem: Problem): number {
  if (problem.graph.hasSymmetricCosts) return ascentLowerBound(withoutLongLinks(problem));
  const { directed } = instancesOf(problem);
  return keepsAllLinks(problem) ? ascentLowerBound(directed) : cheaperWayLowerBound(directed);
}

/** One dual ascent and one local search: a cheap tree, a lower bound, and the relays that a cheap tree may use, likeliest first. */
export function survey(problem: Problem): Cheapest & { readonly relays: number[] } {
  const { hasSymmetricCosts, size } = problem.graph;
  const instance = hasSymmetricCosts ? withoutLongLinks(problem) : instancesOf(problem).directed;
  const budget = new Budget(Infinity);
  const ascent = ascend(instance, instance.terminals[0], budget);
  const tree = descend(
    instance,
    construct(instance, ascent.root, guidedWeights(instance, ascent), budget),
    budget,
  );
  const { fromRoot, toTerminal } = reducedDistances(instance, ascent);
  const relays = [...instance.original.keys()]
    .filter((v) => !instance.isTerminal[v])
    .sort((a, b) => fromRoot[a] + toTerminal[a] - fromRoot[b] - toTerminal[b] || 0)
    .map((v) => instance.original[v]);
  const lowerBound =
    hasSymmetricCosts || keepsAllLinks(problem)
      ? ascent.lowerBound
      : cheaperWayLowerBound(instance);
  return { parents: tree.parentsIn(instance, size), lowerBound, relays };
}

/**
 * Runs two searches, and returns a lower bound. One is the very search that a symmetric network would get, on the mean of
 * the directions: it is the quicker, and good where they differ little, as measured delays do. The other goes by direction.
 */
function searchByDirection(
  problem: Problem,
  start: Parents,
  offer: (parents: Parents) => void,
): number {
  const { undirected, seed, effort } = problem;
  const { directed, mean } = instancesOf(problem);
  // The mean lacks the links that exist in one direction only, and may not reach the members at all.
  if (!problem.graph.isDirected) {
    const meanStart = sph(undirected);
    offer(meanStart);
    const onMean = new SteinerSearch(mean(), neededNodes(problem, meanStart), seed, effort);
    onMean.run(() => offer(spanningTree(undirected.graph, onMean.nodes)));
  }

  const share = isNearMean(problem, start) ? DIRECTED_EFFORT.nearMean : DIRECTED_EFFORT.otherwise;
  const search = new SteinerSearch(directed, neededNodes(problem, start), seed, share * effort);
  search.run();
  offer(search.parentsIn(problem.graph.size));
  return keepsAllLinks(problem) ? search.lowerBound : cheaperWayLowerBound(directed);
}

function isNearMean(problem: Problem, parents: Parents): boolean {
  const { graph } = problem;
  if (graph.isDirected) return false;
  const difference = neededNodes(problem, parents)
    .subarray(1)
    .reduce((sum, v) => {
      const arc = graph.arc(parents[v], v);
      return sum + Math.abs(graph.cost[arc] - graph.mean.cost[arc]);
    }, 0);
  return difference <= NEAR_MEAN * costOf(problem, parents);
}

function keepsAllLinks({ graph }: Problem): boolean {
  return graph.isDirected || hasFewLinks(graph) || graph.to.length <= FEW_ARCS;
}

/** No simple test rules out a directed link for sure, so on a large graph that instance has only the plausible ones. */
function instancesOf(problem: Problem): { directed: Instance; mean: () => Instance } {
  const { graph, undirected } = problem;
  if (keepsAllLinks(problem))
    return {
      directed: keepLinks(problem, allLinks(graph)),
      mean: () => withoutLongLinks(undirected),
    };
  const plausible: number[] = [];
  const short = shortLinks(undirected, graph.cost, plausible);
  return { directed: keepLinks(problem, plausible), mean: () => keepLinks(undirected, short) };
}

/**
 * A lower bound for the whole graph, from an instance of its plausible links. No tree costs less than the cheapest under which
 * every link costs its cheaper direction both ways; and for those costs the test has dropped only links that are too long.
 */
function cheaperWayLowerBound(instance: Instance): number {
  const { graph, reverse } = instance;
  const cost = floats(reverse.length);
  for (let arc = 0; arc < cost.length; arc++)
    cost[arc] = Math.min(graph.cost[arc], graph.cost[reverse[arc]]);
  return ascentLowerBound({ ...instance, graph: graph.withWeights(cost, cost, true) });
}

function ascentLowerBound(instance: Instance): number {
  return ascend(instance, instance.terminals[0], new Budget(0)).lowerBound;
}
