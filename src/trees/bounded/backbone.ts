import { flags, floats, ints, range } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import { NodeHeap } from '../../network/kernels/heap.js';
import { distancesFrom } from '../../network/kernels/paths.js';
import { pathBack } from '../../network/kernels/search.js';
import { Assignment } from '../live/assignment.js';
import type { Goal } from '../live/goal.js';
import { leafChoices } from '../live/leaf-choices.js';
import type { Parents } from '../problem/problem.js';
import { hangFrom } from '../result/finish.js';

const MAX_CENTRE_SEARCHES = 16;

/** Which node joins a backbone next, and where: the offer with the least key. */
export interface Growth {
  /** By node, the most neighbours; below 2 for one that is to stay out. */
  readonly maxDegree: Float64Array;
  /** The key of an arc of this cost, by which `node` is so far from the hub. */
  key(node: number, cost: number, delay: number, hops: number): number;
}

/** Each node joins by the fastest way that is still free. */
export function byDelay({ maxDegree }: Goal): Growth {
  return { maxDegree, key: (_node, _cost, delay) => delay };
}

/** The backbone is as shallow as can be, and so leaves the most room in the relays. */
export function byHops({ maxDegree }: Goal): Growth {
  return { maxDegree, key: (_node, _cost, _delay, hops) => hops };
}

/**
 * Between Prim's algorithm and Dijkstra's, on the members alone (after Alpert and others, "Prim-Dijkstra tradeoffs for improved
 * performance-driven routing tree design"). A member pays for its detour the more, the less time its deadline leaves. So far
 * members keep time for their neighbours, which need no long links of their own. `price` is what
 * a unit of detour costs a member that has no time to spare.
 */
export function byCostAndDetour(goal: Goal, price: number): Growth {
  const { maxDegree, isTerminal, fastest, deadline } = goal;
  const detourPrice = fastest.map((delay, v) => price * (delay / deadline[v]) ** 2 || 0);
  // A late offer ranks behind all others, and then by its delay.
  return {
    maxDegree: maxDegree.map((most, v) => (isTerminal[v] ? most : 0)),
    key: (v, cost, delay) =>
      delay > deadline[v] ? 1e120 * delay : cost + detourPrice[v] * (delay - fastest[v]),
  };
}

/**
 * A tree within the degree limits, if this way finds one: the nodes that can forward are joined outwards
 * from `hub`, and the others are then shared out among them.
 */
export function backboneTree(
  graph: Graph,
  goal: Goal,
  hub: number,
  growth: Growth,
): Parents | undefined {
  const { root, members, maxDegree } = goal;
  const { parents, depth, level, room } = growBackbone(graph, hub, growth);
  const outside = [root, ...members].filter((v) => parents[v] < 0);
  if (outside.some((v) => maxDegree[v] > 1)) return undefined;
  const choices = leafChoices(
    goal,
    { depth, level: hub === root && !goal.senders ? level : undefined },
    outside,
  );
  const assignment = new Assignment(choices, room, parents);
  if (!outside.every((leaf) => assignment.add(leaf))) return undefined;
  const canTurn = pathBack(parents, root).every((v) => v === hub || graph.arc(v, parents[v]) >= 0);
  return canTurn ? hangFrom(root, parents) : undefined;
}

function growBackbone(graph: Graph, hub: number, { maxDegree, key: keyOf }: Growth) {
  const { size, forwarders, start, to, delay, cost, reversed } = graph;
  const parents = ints(size).fill(-1);
  const depth = floats(size).fill(Infinity);
  const level = floats(size);
  const room = floats(size);
  const keys = floats(size).fill(Infinity);
  const isWaiting = flags(size);
  for (let v = 0; v < forwarders; v++) isWaiting[v] = maxDegree[v] > 1 ? 1 : 0;
  const open = new NodeHeap(size);
  parents[hub] = hub;
  open.push(hub, 0);
  while (open.size > 0) {
    const v = open.pop();
    const u = parents[v];
    if (v !== hub && room[u] === 0) {
      // Its parent has filled up meanwhile.
      keys[v] = Infinity;
      parents[v] = -1;
      for (let arc = start[v], end = start[v + 1]; arc < end; arc++) {
        const other = to[arc];
        if (room[other] === 0 || reversed.delay[arc] === Infinity) continue;
        const key = keyOf(
          v,
          reversed.cost[arc],
          depth[other] + reversed.delay[arc],
          level[other] + 1,
        );
        if (key >= keys[v]) continue;
        keys[v] = key;
        parents[v] = other;
      }
      if (parents[v] >= 0) open.push(v, keys[v]);
      continue;
    }
    isWaiting[v] = 0;
    room[v] = maxDegree[v];
    depth[v] = v === hub ? 0 : depth[u] + delay[graph.arc(u, v)];
    if (v !== hub) {
      level[v] = level[u] + 1;
      room[u]--;
      room[v]--;
    }
    for (let arc = start[v], end = start[v + 1]; arc < end && to[arc] < forwarders; arc++) {
      const other = to[arc];
      if (!isWaiting[other] || delay[arc] === Infinity) continue;
      const key = keyOf(other, cost[arc], depth[v] + delay[arc], level[v] + 1);
      if (key >= keys[other]) continue;
      keys[other] = key;
      parents[other] = v;
      open.push(other, key);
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
