import { Columns, FLOAT_ZERO, NO_FLOATS } from '../../network/graph/arrays.js';
import type { Goal } from './goal.js';
import { type Shape, WorstPaths } from './worst-paths.js';

/**
 * What a live tree keeps about the paths between its nodes, where those from the root do not tell it all: if it has
 * other senders than the root, or minimises its diameter.
 */
export class Pairs {
  /** The delays whose worst is minimised, or decides between trees that are otherwise equal. */
  readonly span: WorstPaths;
  /** With senders: by how much each path passes its member's deadline, and its limit on hops if there is one. */
  readonly lateness: WorstPaths | undefined;
  readonly extraHops: WorstPaths | undefined;
  /** The senders in a node's subtree, and in all. */
  sendersBelow = NO_FLOATS;
  senderCount = 0;
  /** By node: how much more its edge costs towards the parent than from it. */
  #extraUpCosts = NO_FLOATS;
  /** Over all edges: that extra cost times the senders who pay it, and the sum of its size. */
  #extraCost = FLOAT_ZERO;
  #asymmetry = FLOAT_ZERO;
  readonly #tree: Shape;
  readonly #goal: Goal;

  constructor(tree: Shape, goal: Goal) {
    this.#tree = tree;
    this.#goal = goal;
    this.span = new WorstPaths(tree);
    this.lateness = goal.senders && new WorstPaths(tree);
    this.extraHops = goal.senders && goal.limitsHops ? new WorstPaths(tree) : undefined;
  }

  /** What a message costs on average beyond the sum of the edges' costs from parent to child. */
  get extraCost(): number {
    return this.senderCount > 0 ? this.#extraCost / this.senderCount : 0;
  }

  /** The sum of the differences between each edge's two costs. */
  get asymmetry(): number {
    return this.#asymmetry;
  }

  grow(length: number): void {
    this.span.grow(length);
    this.lateness?.grow(length);
    this.extraHops?.grow(length, 1);
    const columns = new Columns(length, 2, 0);
    this.sendersBelow = columns.floats(this.sendersBelow);
    this.#extraUpCosts = columns.floats(this.#extraUpCosts);
  }

  /**
   * The delay from `node` to `above`, given that of the other direction. Without senders a diameter takes each link from
   * parent to child, whichever way its path runs.
   */
  upDelayOf(node: number, above: number, downDelay: number): number {
    const { view, senders, hopDelay } = this.#goal;
    if (senders) return view.read(node, above) ? view.delay : 0;
    return hopDelay ? downDelay - hopDelay[above] + hopDelay[node] : downDelay;
  }

  /** How much more a link costs from `node` to `above` than the other way, rent aside. */
  extraUpCostOf(node: number, above: number): number {
    const { view, rent } = this.#goal;
    if (!view.read(above, node)) return 0;
    const downCost = rent ? view.cost - rent[node] + rent[above] : view.cost;
    view.read(node, above);
    return view.cost - downCost;
  }

  /** Takes the weights of a node's edge. */
  weigh(node: number, above: number, downDelay: number): void {
    const { span, lateness } = this;
    span.down[node] = downDelay;
    span.up[node] = this.upDelayOf(node, above, downDelay);
    if (!lateness) return;
    lateness.down[node] = downDelay;
    lateness.up[node] = span.up[node];
    this.#extraUpCosts[node] = this.extraUpCostOf(node, above);
  }

  /** Takes note that a node, whose edge is weighed, has been hung from `above`; or with a `sign` of −1, cut from it. */
  onEdge(node: number, above: number, sign: number): void {
    this.span.invalidate(above);
    if (!this.lateness) return;
    this.lateness.invalidate(above);
    this.extraHops?.invalidate(above);
    const { parent } = this.#tree;
    const { sendersBelow } = this;
    const extraUpCosts = this.#extraUpCosts;
    const senders = sign * sendersBelow[node];
    let extra = extraUpCosts[node];
    this.#asymmetry += sign * Math.abs(extra);
    for (let u = above; ; u = parent[u]) {
      sendersBelow[u] += senders;
      if (parent[u] < 0) break;
      extra += extraUpCosts[u];
    }
    this.#extraCost += senders * extra;
  }

  /** Takes over what the goal asks of each node. `addUp` must follow for every edge, children first. */
  reset(): void {
    const { view, senders, minimize, isTerminal, leafDelay, hopDelay, deadline, hopLimit } =
      this.#goal;
    const { span, lateness, extraHops } = this;
    this.senderCount = this.#extraCost = this.#asymmetry = 0;
    for (let v = 0; v < view.size; v++) {
      // The arcs out of a node include its hop delay, which its own messages do not take.
      const ownStart = hopDelay ? -hopDelay[v] : 0;
      span.start[v] = isTerminal[v] ? ownStart + leafDelay[v] : -Infinity;
      span.end[v] = isTerminal[v] ? leafDelay[v] : -Infinity;
      if (!senders || !lateness) continue;
      const count = senders.count[v];
      const start = count > 0 ? Math.max(ownStart, senders.leafDelay[v]) : -Infinity;
      if (minimize !== 'diameter') {
        span.start[v] = start;
        if (!senders.receives[v]) span.end[v] = -Infinity;
      }
      lateness.start[v] = start;
      lateness.end[v] = -deadline[v];
      if (extraHops) {
        extraHops.start[v] = count > 0 ? Number(senders.leafDelay[v] >= 0) : -Infinity;
        extraHops.end[v] = -hopLimit[v];
      }
      this.sendersBelow[v] = count;
      this.senderCount += count;
    }
    span.invalidateAll();
    lateness?.invalidateAll();
    extraHops?.invalidateAll();
  }

  addUp(node: number, above: number): void {
    this.sendersBelow[above] += this.sendersBelow[node];
    this.#extraCost += this.sendersBelow[node] * this.#extraUpCosts[node];
    this.#asymmetry += Math.abs(this.#extraUpCosts[node]);
  }
}
