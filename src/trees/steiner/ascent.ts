import { flagsAt, floats } from '../../network/graph/arrays.js';
import { NodeHeap } from '../../network/kernels/heap.js';
import { Search } from '../../network/kernels/search.js';
import type { Random } from '../../random.js';
import { type Budget, HEAP_STEPS } from '../budget.js';
import { Cuts } from './cuts.js';
import { type Instance, keepLinks } from './instance.js';
import type { Solution } from './solution.js';

const MAX_STEPS_PER_ITEM = 25;
/** A terminal keeps its turn until its cut is this much larger than the next one's. */
const PATIENCE = 2;

/** Every tree from `root` costs at least `lowerBound` plus the reduced costs of its arcs. */
export interface Ascent {
  readonly root: number;
  readonly lowerBound: number;
  /** By arc, the reduced cost of coming in over it, and of going out over it. */
  readonly inward: Float64Array;
  readonly outward: Float64Array;
}

/**
 * Wong's dual ascent. The nodes that reach a terminal at no reduced cost must be entered by some arc,
 * so all arcs into them are lowered by the cheapest, and the lower bound rises by as much. Small cuts go
 * first. On a hard instance it stops early, with a bound that is weaker but holds. `random` shuffles
 * the terminals, which gives another bound from the same root.
 */
export function ascend(instance: Instance, root: number, budget: Budget, random?: Random): Ascent {
  const { graph, terminals, reverse } = instance;
  const { size, forwarders, to } = graph;
  const inward = floats(to.length);
  for (let arc = 0; arc < to.length; arc++)
    inward[arc] = to[arc] < forwarders ? graph.cost[reverse[arc]] : Infinity;
  const cuts = new Cuts(graph, inward, flagsAt(size, terminals));
  const queue = new NodeHeap(size);
  for (const v of terminals) if (v !== root) queue.push(v, random ? random.float() : 0);
  const maxSteps = MAX_STEPS_PER_ITEM * (size + to.length);
  let lowerBound = 0;
  while (queue.size > 0 && cuts.steps < maxSteps && lowerBound < Infinity) {
    const terminal = queue.pop();
    lowerBound += cuts.raise(terminal, queue.size > 0 ? PATIENCE * queue.least + 2 : Infinity);
    if (cuts.isActive[terminal]) queue.push(terminal, cuts.size);
  }

  const outward = floats(to.length);
  for (let arc = 0; arc < to.length; arc++) outward[arc] = inward[reverse[arc]];
  budget.spent += to.length + cuts.steps;
  return { root, lowerBound, inward, outward };
}

/** By node, in reduced costs: a tree through it costs at least the lower bound plus both. */
export function reducedDistances(
  { graph, terminals }: Instance,
  { root, inward, outward }: Ascent,
): { fromRoot: Float64Array; toTerminal: Float64Array } {
  const search = new Search(graph, inward);
  for (const v of terminals) if (v !== root) search.addSource(v);
  return {
    fromRoot: new Search(graph, outward).addSource(root).finish().distance,
    toTerminal: search.finish().distance,
  };
}

/** The instance without the links that, by the bound, no tree cheaper than `ceiling` has. Those of `kept` stay. */
export function withoutDearLinks(
  instance: Instance,
  ascent: Ascent,
  ceiling: number,
  budget: Budget,
  kept?: Solution,
): Instance {
  const { size, start, to } = instance.graph;
  const { lowerBound, inward, outward } = ascent;
  const { fromRoot, toTerminal } = reducedDistances(instance, ascent);
  const room = ceiling - lowerBound;
  const links: number[] = [];
  for (let u = 0; u < size; u++) {
    for (let arc = start[u], end = start[u + 1]; arc < end; arc++) {
      const v = to[arc];
      if (v < u) continue;
      if (
        fromRoot[u] + outward[arc] + toTerminal[v] < room ||
        fromRoot[v] + inward[arc] + toTerminal[u] < room ||
        kept?.hasLink(u, v)
      ) {
        links.push(u, arc);
      }
    }
  }
  budget.spent += 5 * to.length + 3 * HEAP_STEPS * size;
  return keepLinks(instance, links);
}
