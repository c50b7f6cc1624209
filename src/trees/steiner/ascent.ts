import { flagsAt, floats, ints } from '../../network/arrays.js';
import { NodeHeap } from '../../network/heap.js';
import { Search } from '../../network/search.js';
import { type Budget, HEAP_STEPS } from '../budget.js';
import { type Instance, keepLinks } from './instance.js';
import type { Solution } from './solution.js';

const MAX_STEPS_PER_ITEM = 25;
/** A terminal keeps its turn until its cut is this much larger than the next one's. */
const PATIENCE = 1.5;

/** Every tree from `root` costs at least `floor` plus the reduced costs of its arcs. */
export interface Ascent {
  readonly root: number;
  readonly floor: number;
  /** By arc, the reduced cost of coming in over it, and of going out over it. */
  readonly inward: Float64Array;
  readonly outward: Float64Array;
}

/**
 * Wong's dual ascent. The nodes that reach a terminal at no reduced cost must be entered by some arc,
 * so all arcs into them are lowered by the cheapest, and the floor rises by as much. Small cuts go
 * first. On a hard instance it stops early, with a bound that is weaker but holds.
 */
export function ascend(instance: Instance, root: number, budget: Budget): Ascent {
  const { graph, terminals, reverse } = instance;
  const { size, forwarders, start, to } = graph;
  const inward = floats(to.length);
  for (let arc = 0; arc < to.length; arc++)
    inward[arc] = to[arc] < forwarders ? graph.cost[arc] : Infinity;
  const active = flagsAt(size, terminals);
  const queue = new NodeHeap(size);
  for (const v of terminals) if (v !== root) queue.push(v, 0);
  const visit = ints(size);
  const nodes = ints(size);
  const cut = ints(to.length);
  const maxSteps = MAX_STEPS_PER_ITEM * (size + to.length);
  let floor = 0;
  let steps = to.length;

  for (let turn = 1; queue.size > 0 && steps < maxSteps; turn++) {
    const terminal = queue.pop();
    const patience = queue.size > 0 ? PATIENCE * queue.least + 2 : Infinity;
    visit[terminal] = turn;
    nodes[0] = terminal;
    let count = 1;
    let scanned = 0;
    let cutSize = 0;
    steps += HEAP_STEPS;
    while (active[terminal]) {
      for (; scanned < count && active[terminal]; scanned++) {
        const v = nodes[scanned];
        // The root is reached, or another terminal whose cuts are smaller and serve this one too.
        if (active[v] && v !== terminal) active[terminal] = 0;
        steps += 2 + start[v + 1] - start[v];
        for (let arc = start[v], end = start[v + 1]; arc < end; arc++) {
          const u = to[arc];
          if (u >= forwarders) break;
          if (visit[u] === turn) continue;
          if (inward[arc] > 0) cut[cutSize++] = arc;
          else {
            visit[u] = turn;
            nodes[count++] = u;
          }
        }
      }
      if (!active[terminal]) break;

      let cheapest = Infinity;
      let kept = 0;
      for (let i = 0; i < cutSize; i++) {
        if (visit[to[cut[i]]] === turn) continue;
        cheapest = Math.min(cheapest, inward[cut[i]]);
        cut[kept++] = cut[i];
      }
      cutSize = kept;
      steps += 4 + cutSize;
      if (cutSize > patience || steps >= maxSteps) {
        queue.push(terminal, cutSize);
        break;
      }
      floor += cheapest;
      for (let i = 0; i < cutSize; i++) {
        inward[cut[i]] -= cheapest;
        if (inward[cut[i]] > 0 || visit[to[cut[i]]] === turn) continue;
        visit[to[cut[i]]] = turn;
        nodes[count++] = to[cut[i]];
      }
    }
  }

  const outward = floats(to.length);
  for (let arc = 0; arc < to.length; arc++) outward[arc] = inward[reverse[arc]];
  budget.spent += steps;
  return { root, floor, inward, outward };
}

/** The instance without the links that, by the bound, no tree cheaper than `best` has, `best`'s own aside. */
export function withoutDearLinks(
  instance: Instance,
  { root, floor, inward, outward }: Ascent,
  best: Solution,
  budget: Budget,
): Instance {
  const { graph, terminals } = instance;
  const { size, start, to } = graph;
  const fromRoot = new Search(graph, outward).addSource(root).finish().distance;
  const search = new Search(graph, inward);
  for (const v of terminals) if (v !== root) search.addSource(v);
  const toTerminal = search.finish().distance;

  const room = best.cost - floor;
  const links: number[] = [];
  for (let u = 0; u < size; u++) {
    for (let arc = start[u], end = start[u + 1]; arc < end; arc++) {
      const v = to[arc];
      if (v < u) continue;
      if (
        fromRoot[u] + outward[arc] + toTerminal[v] < room ||
        fromRoot[v] + inward[arc] + toTerminal[u] < room ||
        best.hasLink(u, v)
      ) {
        links.push(u, arc);
      }
    }
  }
  budget.spent += 5 * to.length + 3 * HEAP_STEPS * size;
  return keepLinks(instance, links);
}
