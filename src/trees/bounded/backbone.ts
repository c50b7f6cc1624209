import { flags, floats, ints, range } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import { NodeHeap } from '../../network/kernels/heap.js';
import { distancesFrom } from '../../network/kernels/paths.js';
import { Assignment } from '../live/assignment.js';
import type { Goal } from '../live/goal.js';
import { leafChoices } from '../live/leaf-choices.js';
import type { Parents } from '../problem/problem.js';
import { hangFrom } from '../result/finish.js';

const MAX_CENTRE_SEARCHES = 16;

/**
 * A tree within the degree limits, if this way finds one: the nodes that can forward are joined outwards
 * from `hub`, each by the fastest way that is still free, and the others are then shared out among
 * them. With `byHops` the backbone is as shallow as can be, and so leaves the most room in the relays.
 */
export function backboneTree(
  graph: Graph,
  goal: Goal,
  hub: number,
  byHops: boolean,
): Parents | undefined {
  const { root, members, maxDegree } = goal;
  const { parents, depth, level, room } = growBackbone(graph, maxDegree, hub, byHops);
  const outside = [root, ...members].filter((v) => parents[v] < 0);
  if (outside.some((v) => maxDegree[v] > 1)) return undefined;
  const choices = leafChoices(
    goal,
    { depth, level: hub === root && !goal.senders ? level : undefined },
    outside,
  );
  const assignment = new Assignment(choices, room, parents);
  return outside.every((leaf) => assignment.add(leaf)) ? hangFrom(root, parents) : undefined;
}

function growBackbone(graph: Graph, maxDegree: Float64Array, hub: number, byHops: boolean) {
  const { size, forwarders, start, to, delay } = graph;
  const parents = ints(size).fill(-1);
  const depth = floats(size).fill(Infinity);
  const level = floats(size);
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
    room[v] = maxDegree[v];
    depth[v] = v === hub ? 0 : depth[u] + delay[graph.arc(u, v)];
    if (v !== hub) {
      level[v] = level[u] + 1;
      room[u]--;
      room[v]--;
    }
    for (let arc = start[v]; arc < start[v + 1] && to[arc] < forwarders; arc++) {
      if (!joined[to[arc]] && maxDegree[to[arc]] > 1) offer(v, to[arc], delay[arc]);
    }
  }
  return { parents, depth, level, room };
}

/** The `count` forwarders whose farthest terminals are nearest. Only the terminals that prove far are searched from. */
export function centresOf(
  graph: Graph,
  { root, members, maxDegree }: Goal,
  count: number,
): number[] {
  if (count === 0) return [];
  const reach = floats(graph.size);
  const terminals = [root, ...members];
  const forwarders = Array.from(range(graph.forwarders)).filter((v) => maxDegree[v] > 1);
  const searched = new Set<number>();
  for (let centre = root; searched.size < MAX_CENTRE_SEARCHES; centre = forwarders[0] ?? root) {
    const distance = distancesFrom(graph, graph.delay, [centre]);
    const farthest = terminals.reduce((a, b) => (distance[b] > distance[a] ? b : a));
    if (searched.has(farthest)) break;
    searched.add(farthest);
    const toFarthest = distancesFrom(graph.reversed, graph.reversed.delay, [farthest]);
    for (const v of forwarders) reach[v] = Math.max(reach[v], toFarthest[v]);
    forwarders.sort((a, b) => reach[a] - reach[b] || 0);
  }
  return forwarders.slice(0, count);
}
