import { flags, floats, ints } from '../../network/graph/arrays.js';
import { NodeHeap } from '../../network/kernels/heap.js';
import { pathsFrom } from '../../network/kernels/paths.js';
import { Assignment } from '../live/assignment.js';
import type { Goal } from '../live/goal.js';
import type { Parents } from '../problem/problem.js';
import { hangFrom } from '../result/finish.js';

const MAX_CENTRE_SEARCHES = 16;

/**
 * A tree within the capacities, if this way finds one: the nodes that can forward are joined outwards
 * from `hub`, each by the fastest way that is still free, and the others are then shared out among
 * them. With `byHops` the backbone is as shallow as can be, and so leaves the most room in the relays.
 */
export function backboneTree(goal: Goal, hub: number, byHops: boolean): Parents | undefined {
  const { graph, root, members, capacity } = goal;
  const { parents, depth, room } = growBackbone(goal, hub, byHops);
  const outside = [root, ...members].filter((v) => parents[v] < 0);
  if (outside.some((v) => capacity[v] > 1)) return undefined;
  const weights = leafWeights(goal, outside, depth, hub === root);
  const assignment = new Assignment(graph, weights, room, parents);
  return outside.every((leaf) => assignment.add(leaf)) ? hangFrom(root, parents) : undefined;
}

function growBackbone({ graph, capacity }: Goal, hub: number, byHops: boolean) {
  const { size, forwarders, start, to, delay } = graph;
  const parents = ints(size).fill(-1);
  const depth = floats(size).fill(Infinity);
  const room = floats(size);
  const keys = floats(size).fill(Infinity);
  const joined = flags(size);
  const open = new NodeHeap(size);
  const offer = (u: number, v: number, arcDelay: number): void => {
    const key = keys[u] + (byHops ? 1 : arcDelay);
    if (key >= keys[v] || arcDelay === Infinity) return;
    keys[v] = key;
    parents[v] = u;
    open.push(v, key);
  };
  keys[hub] = 0;
  parents[hub] = hub;
  open.push(hub, 0);
  while (open.size > 0) {
    const v = open.pop();
    const u = parents[v];
    if (v !== hub && room[u] === 0) {
      // Its parent has filled up meanwhile.
      keys[v] = Infinity;
      parents[v] = -1;
      for (let arc = start[v]; arc < start[v + 1]; arc++)
        if (room[to[arc]] > 0) offer(to[arc], v, graph.reversed.delay[arc]);
      continue;
    }
    joined[v] = 1;
    room[v] = capacity[v];
    depth[v] = v === hub ? 0 : depth[u] + delay[graph.arc(u, v)];
    if (v !== hub) {
      room[u]--;
      room[v]--;
    }
    for (let arc = start[v]; arc < start[v + 1] && to[arc] < forwarders; arc++) {
      if (!joined[to[arc]] && capacity[to[arc]] > 1) offer(v, to[arc], delay[arc]);
    }
  }
  return { parents, depth, room };
}

/** What each link from a leaf to the backbone is worth: one late leaf outweighs all the rest. */
function leafWeights(
  { graph, deadline, minimize }: Goal,
  leaves: readonly number[],
  depth: Float64Array,
  hasDeadlines: boolean,
): Float64Array {
  const { start, to, delay, cost } = graph.reversed;
  const weights = floats(to.length).fill(Infinity);
  const forEachArc = (visit: (leaf: number, arc: number, arrival: number) => void): void => {
    for (const v of leaves) {
      for (let arc = start[v]; arc < start[v + 1]; arc++) {
        const arrival = depth[to[arc]] + delay[arc];
        if (arrival < Infinity) visit(v, arc, arrival);
      }
    }
  };
  let dearest = Number.MIN_VALUE;
  let slowest = Number.MIN_VALUE;
  forEachArc((_, arc, arrival) => {
    dearest = Math.max(dearest, cost[arc]);
    slowest = Math.max(slowest, arrival);
  });
  const count = leaves.length;
  forEachArc((v, arc, arrival) => {
    // A high power makes the sum of delays stand for the worst of them.
    weights[arc] = minimize === 'cost' ? cost[arc] / dearest : (arrival / slowest) ** 16;
    if (hasDeadlines && arrival > deadline[v]) {
      weights[arc] += count * (count + (arrival - deadline[v]) / slowest);
    }
  });
  return weights;
}

/** The forwarder whose farthest terminal is nearest. Only the terminals that prove far are searched from. */
export function centreOf({ graph, root, members, capacity }: Goal): number {
  const reach = floats(graph.size);
  const terminals = [root, ...members];
  const searched = new Set<number>();
  for (let centre = root; ; ) {
    const { distance } = pathsFrom(graph, graph.delay, centre);
    const farthest = terminals.reduce((a, b) => (distance[b] > distance[a] ? b : a));
    if (searched.has(farthest) || searched.size === MAX_CENTRE_SEARCHES) return centre;
    searched.add(farthest);
    const toFarthest = pathsFrom(graph.reversed, graph.reversed.delay, farthest).distance;
    for (let v = 0; v < graph.forwarders; v++) reach[v] = Math.max(reach[v], toFarthest[v]);
    for (let v = 0; v < graph.forwarders; v++)
      if (capacity[v] > 1 && reach[v] < reach[centre]) centre = v;
  }
}
