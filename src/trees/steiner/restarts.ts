// A restart is SPH under weights that lead it somewhere new.
import { floats } from '../../network/graph/arrays.js';
import { openFrontier } from '../../network/kernels/frontier.js';
import type { Random } from '../../random.js';
import { type Budget, HEAP_STEPS } from '../budget.js';
import type { Ascent } from './ascent.js';
import type { Instance } from './instance.js';
import { Solution } from './solution.js';

export function construct(
  instance: Instance,
  root: number,
  weights: Float64Array,
  budget: Budget,
): Solution {
  const { graph, terminals, isTerminal } = instance;
  const frontier = openFrontier(graph, weights, terminals);
  const nodes = [...terminals];
  frontier.add(root, 0);
  for (let path = frontier.nextPath(); path; path = frontier.nextPath()) {
    for (let i = 1; i < path.length; i++) {
      frontier.add(path[i], 0);
      if (!isTerminal[path[i]]) nodes.push(path[i]);
    }
  }
  budget.spent += 4 * graph.to.length + 3 * HEAP_STEPS * graph.size;
  return new Solution(instance, nodes, budget);
}

/** Reduced costs, with a trace of the true ones to break their many ties. */
export function guidedWeights({ graph }: Instance, { outward }: Ascent): Float64Array {
  const weights = floats(outward.length);
  for (let arc = 0; arc < weights.length; arc++)
    weights[arc] = outward[arc] + 0.05 * graph.cost[arc];
  return weights;
}

export function noisyWeights(instance: Instance, random: Random): Float64Array {
  const factors = floats(instance.graph.size);
  const amount = 0.8 * random.float();
  for (let v = 0; v < factors.length; v++) factors[v] = 1 + amount * random.float();
  return scaledAtNodes(instance, factors);
}

/** Favours the relays of `tree`, but for one or two, and a few others along a random walk from it. */
export function kickedWeights(instance: Instance, tree: Solution, random: Random): Float64Array {
  const { graph, isTerminal } = instance;
  const { start, to } = graph;
  const factors = floats(graph.size).fill(1);
  const relays = tree.nodes.filter((v) => !isTerminal[v]);
  for (const v of relays) factors[v] = 0.6;
  let v = tree.nodes[random.below(tree.nodes.length)];
  for (let step = 0; step < 3; step++) {
    v = to[start[v] + random.below(start[v + 1] - start[v])];
    if (!isTerminal[v]) factors[v] = tree.has(v) ? 2 : 0.2;
  }
  if (relays.length > 0) factors[relays[random.below(relays.length)]] = 3;
  return scaledAtNodes(instance, factors);
}

/** Makes the links of two trees cheap, and those that they share almost free. */
export function mergedWeights(
  { graph }: Instance,
  a: Solution,
  b: Solution,
  random: Random,
): Float64Array {
  const { size, start, to, cost } = graph;
  const weights = floats(to.length);
  for (let u = 0; u < size; u++) {
    for (let arc = start[u], end = start[u + 1]; arc < end; arc++) {
      const uses = +a.hasLink(u, to[arc]) + +b.hasLink(u, to[arc]);
      weights[arc] = cost[arc] * (uses === 0 ? 1 : uses === 1 ? 0.1 + 0.5 * random.float() : 0.001);
    }
  }
  return weights;
}

function scaledAtNodes({ graph }: Instance, factors: Float64Array): Float64Array {
  const { size, start, to, cost } = graph;
  const weights = floats(to.length);
  for (let u = 0; u < size; u++) {
    for (let arc = start[u], end = start[u + 1]; arc < end; arc++) {
      weights[arc] = cost[arc] * factors[u] * factors[to[arc]];
    }
  }
  return weights;
}
