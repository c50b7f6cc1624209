import type { LeafChoices } from './assignment.js';
import type { Goal } from './goal.js';
import type { Tolls } from './sharing.js';

const SAMPLED_LEAVES = 128;

/** Where the forwarders stand in a tree that has no leaves yet: `depth` is the worst delay from a sender. `level` is undefined if bounds are to be ignored. */
interface Backbone {
  readonly depth: Float64Array;
  readonly level: Float64Array | undefined;
}

/** What each parent in a backbone is worth to a leaf, in the order of the ranking: one late leaf outweighs all the rest. */
export function leafChoices(
  goal: Goal,
  { depth, level }: Backbone,
  leaves: readonly number[],
  tolls?: Tolls,
): LeafChoices {
  const { view, deadline, isHopeless, hopLimit, formerParent, nearby } = goal;
  // Weights are scaled to about 1, by the dearest and the slowest choice of the first few leaves.
  let dearest = goal.movePrice;
  let slowest = 0;
  for (const leaf of leaves.slice(0, SAMPLED_LEAVES)) {
    const { count, nodes, delay, cost } = view.arcsInto(leaf);
    for (let i = 0; i < count; i++) {
      if (depth[nodes[i]] === Infinity) continue;
      if (cost[i] > dearest) dearest = cost[i];
      if (depth[nodes[i]] + delay[i] > slowest) slowest = depth[nodes[i]] + delay[i];
    }
  }
  dearest ||= 1;
  slowest ||= 1;
  const count = goal.members.length + 1;
  const scale = nearby.isByDelay ? slowest : dearest;
  const movePrice = goal.movePrice / scale;

  return (leaf, visit) => {
    const arcs = view.arcsInto(leaf);
    for (let i = 0; i < arcs.count; i++) {
      const u = arcs.nodes[i];
      if (depth[u] === Infinity) continue;
      const arrival = depth[u] + arcs.delay[i];
      // A high power makes the sum of delays stand for the worst of them.
      let weight = nearby.isByDelay
        ? Math.min(1.5, arrival / slowest) ** 16
        : arcs.cost[i] / dearest;
      if (formerParent[leaf] >= 0 && formerParent[leaf] !== u) weight += movePrice;
      if (tolls) weight += tolls.priceOf(u, leaf) / scale;
      if (level && arrival > deadline[leaf])
        weight += count * (count * (1 - isHopeless[leaf]) + (arrival - deadline[leaf]) / slowest);
      if (level && goal.limitsHops && level[u] >= hopLimit[leaf]) weight += count * count;
      visit(u, weight);
    }
  };
}
