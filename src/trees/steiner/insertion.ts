import { floats, ints } from '../../network/graph/arrays.js';
import type { Budget } from '../budget.js';
import { Bottlenecks } from './bottlenecks.js';
import type { Instance } from './instance.js';
import type { Solution } from './solution.js';

/**
 * The relays that would each make the tree cheaper, best first. Each link from the tree to a relay,
 * after the first, closes a cycle whose heaviest edge can go. Taken in Prim's order, that edge is the
 * link itself, the bottleneck since the last link, or the heaviest on the way from there to the relay.
 */
export function gainfulRelays({ graph }: Instance, tree: Solution, budget: Budget): number[] {
  const { size, forwarders, start, to, cost } = graph;
  const { nodes, parents, edgeCost } = tree;
  const bottlenecks = new Bottlenecks(nodes.map((v) => edgeCost[v]));
  const gain = floats(size);
  const heaviest = floats(size);
  const lastPlace = ints(size).fill(-1);
  const seen: number[] = [];
  for (let place = 0; place < nodes.length; place++) {
    const u = nodes[place];
    budget.spent += 5 + 2 * (start[u + 1] - start[u]);
    for (let arc = start[u], end = start[u + 1]; arc < end; arc++) {
      const v = to[arc];
      if (parents[v] >= 0) continue;
      const link = cost[arc];
      if (u >= forwarders) {
        gain[v] += Math.max(0, edgeCost[u] - link);
        continue;
      }
      if (lastPlace[v] < 0) {
        seen.push(v);
        gain[v] = -link;
        heaviest[v] = link;
      } else {
        const around = Math.max(heaviest[v], bottlenecks.between(lastPlace[v], place));
        gain[v] += Math.max(0, around - link);
        heaviest[v] = Math.min(around, link);
      }
      lastPlace[v] = place;
    }
  }
  return seen.filter((v) => gain[v] > tree.cost * 1e-12).sort((a, b) => gain[b] - gain[a]);
}

/** Where costs differ by direction: the relays that would save the nodes they take over more than it costs to enter them, best first. */
export function promisingRelays(
  { graph, reverse }: Instance,
  tree: Solution,
  budget: Budget,
): number[] {
  const { size, forwarders, start, to, cost } = graph;
  const saving = floats(size);
  const entry = floats(size).fill(Infinity);
  const relays: number[] = [];
  for (const u of tree.nodes) {
    budget.spent += 2 * (start[u + 1] - start[u]);
    for (let arc = start[u], end = start[u + 1]; arc < end; arc++) {
      const v = to[arc];
      if (tree.has(v)) continue;
      if (u < forwarders) entry[v] = Math.min(entry[v], cost[arc]);
      const saved = tree.edgeCost[u] - cost[reverse[arc]];
      if (saved <= 0) continue;
      if (saving[v] === 0) relays.push(v);
      saving[v] += saved;
    }
  }
  const gain = (v: number): number => saving[v] - entry[v];
  return relays.filter((v) => gain(v) > 0).sort((a, b) => gain(b) - gain(a));
}
