import { floats, ints } from '../../network/graph/arrays.js';
import type { Parents } from '../problem/problem.js';
import type { Goal, Score } from './goal.js';

const NO_LEVELS = new Float64Array(0);

/**
 * A tree that can be cut into pieces and joined again, and that keeps what is needed to judge a move
 * in constant time. All of its state lies in one array, so that saving it is one copy.
 */
export class LiveTree {
  readonly goal: Goal;
  /** −1 for the root, for the top of a loose piece, and outside. */
  readonly parent: Int32Array;
  readonly firstChild: Int32Array;
  readonly nextSibling: Int32Array;
  readonly degree: Int32Array;
  /** Of the edge from the parent. */
  readonly edgeCost: Float64Array;
  readonly edgeDelay: Float64Array;
  /** The delay from the root; infinite for a node that does not hang from it. */
  readonly depth: Float64Array;
  /** The longest delay from a node down to a leaf. */
  readonly height: Float64Array;
  /** The greatest depth at which a node has no late member below it. */
  readonly due: Float64Array;
  /** The same two in edges, kept only under a limit on hops. `level` holds only where `depth` is finite. */
  readonly level: Float64Array;
  readonly dueLevel: Float64Array;
  /** Nodes and links looked at, for a budget. */
  steps = 0;
  readonly #state: Float64Array;
  readonly #saved: Float64Array;
  readonly #stack: Int32Array;
  /** The last cells of the state: the cost of all edges, the overload, and the nodes that moved. */
  readonly #sums: Float64Array;

  constructor(goal: Goal) {
    const { size } = goal.graph;
    const rows = goal.hopLimit ? 9 : 7;
    const state = floats(rows * size + 3);
    const { buffer, byteOffset } = state;
    const floatsAt = (i: number) => new Float64Array(buffer, byteOffset + 8 * size * i, size);
    const intsAt = (i: number) => new Int32Array(buffer, byteOffset + 4 * size * (10 + i), size);
    this.goal = goal;
    this.edgeCost = floatsAt(0);
    this.edgeDelay = floatsAt(1);
    this.depth = floatsAt(2);
    this.height = floatsAt(3);
    this.due = floatsAt(4);
    this.parent = intsAt(0);
    this.firstChild = intsAt(1);
    this.nextSibling = intsAt(2);
    this.degree = intsAt(3);
    this.level = goal.hopLimit ? floatsAt(7) : NO_LEVELS;
    this.dueLevel = goal.hopLimit ? floatsAt(8) : NO_LEVELS;
    this.#sums = state.subarray(rows * size);
    this.#state = state;
    this.#saved = floats(state.length);
    this.#stack = ints(size);
  }

  get cost(): number {
    return this.#sums[0];
  }

  /** Neighbours beyond the nodes' capacities. */
  get overload(): number {
    return this.#sums[1];
  }

  /** Becomes the part of `parents` that leads to members. What does not hang from the root is left loose. */
  load(parents: Parents): this {
    const { root, members, deadline, hopLimit, graph } = this.goal;
    this.#state.fill(0);
    this.parent.fill(-1);
    this.firstChild.fill(-1);
    this.depth.fill(Infinity);
    this.due.set(deadline);
    if (hopLimit) this.dueLevel.set(hopLimit);
    for (const member of members) {
      for (let v = member; v !== root && parents[v] >= 0 && this.parent[v] < 0; v = parents[v]) {
        this.#join(v, parents[v], graph.arc(parents[v], v));
      }
    }
    for (const top of [root, ...this.looseTops()]) {
      const count = this.#setDepths(top, top === root ? 0 : Infinity);
      for (let i = count - 1; i >= 0; i--) this.#refresh(this.#stack[i]);
    }
    this.steps += graph.size;
    return this;
  }

  /** The top of each piece that does not hang from the root. */
  looseTops(): number[] {
    const tops: number[] = [];
    for (let v = 0; v < this.parent.length; v++) {
      if (this.parent[v] < 0 && v !== this.goal.root && !this.isIdle(v)) tops.push(v);
    }
    return tops;
  }

  /** Whether hanging from `above` would take `node` from the parent that it had before a repair. */
  wouldMove(node: number, above: number): boolean {
    const was = this.goal.anchor[node];
    return was >= 0 && was !== above;
  }

  toParents(): Parents {
    const parents = ints(this.parent.length);
    parents.set(this.parent);
    parents[this.goal.root] = this.goal.root;
    return parents;
  }

  save(): void {
    this.#saved.set(this.#state);
    this.steps += 8 + (this.parent.length >> 1);
  }

  restore(): void {
    this.#state.set(this.#saved);
    this.steps += 8 + (this.parent.length >> 1);
  }

  /** Whether a node is a relay that is not in use. */
  isIdle(node: number): boolean {
    return this.degree[node] === 0 && !this.goal.isTerminal[node];
  }

  /** Makes `node` the top of a loose piece. */
  cut(node: number): void {
    const above = this.parent[node];
    this.#split(node);
    if (this.depth[node] < Infinity) this.#setDepths(node, Infinity);
    this.#refreshUp(above);
  }

  /** Cuts all children from `node`, and appends them to `pieces`. */
  dissolve(node: number, pieces: number[]): void {
    while (this.firstChild[node] >= 0) {
      pieces.push(this.firstChild[node]);
      this.cut(this.firstChild[node]);
    }
  }

  /** Hangs the loose piece with the top `node` from `above`. */
  link(node: number, above: number): void {
    const { height, due } = this;
    const arc = this.goal.graph.arc(above, node);
    this.#join(node, above, arc);
    if (this.depth[above] < Infinity)
      this.#setDepths(node, this.depth[above] + this.edgeDelay[node]);
    for (let v = node, u = above; u >= 0; v = u, u = this.parent[u]) {
      const longer = height[v] + this.edgeDelay[v];
      const sooner = due[v] - this.edgeDelay[v];
      if (longer <= height[u] && sooner >= due[u]) break;
      if (longer > height[u]) height[u] = longer;
      if (sooner < due[u]) due[u] = sooner;
      this.steps += 2;
    }
    if (!this.goal.hopLimit) return;
    const { dueLevel } = this;
    for (
      let v = node, u = above;
      u >= 0 && dueLevel[v] - 1 < dueLevel[u];
      v = u, u = this.parent[u]
    )
      dueLevel[u] = dueLevel[v] - 1;
  }

  /** Drops `node` and those above it while they are relays without children, and returns the first kept. */
  trimBottom(node: number): number {
    let v = node;
    while (!this.goal.isTerminal[v] && this.firstChild[v] < 0 && this.parent[v] >= 0) {
      const above = this.parent[v];
      this.cut(v);
      v = above;
    }
    return v;
  }

  /** Drops the top of a piece while it is a relay that does not fork, and returns what is left, or −1. */
  trimTop(top: number): number {
    let v = top;
    while (v >= 0 && !this.goal.isTerminal[v] && this.degree[v] < 2) {
      v = this.firstChild[v];
      if (v >= 0) this.cut(v);
    }
    return v;
  }

  /** Lists the subtree of `top`, parents first, in an array that the next change overwrites. */
  subtree(top: number): Int32Array {
    return this.#stack.subarray(0, this.#setDepths(top, this.depth[top]));
  }

  /** Every member must hang from the root. */
  score(): Score {
    const { root, members, deadline, isHopeless, hopLimit, latenessPerHop, minimize } = this.goal;
    let late = 0;
    let lateness = 0;
    if (this.due[root] < 0) {
      for (let i = 0; i < members.length; i++) {
        const excess = this.depth[members[i]] - deadline[members[i]];
        if (excess <= 0) continue;
        late += 1 - isHopeless[members[i]];
        lateness += excess;
      }
      this.steps += members.length;
    }
    if (hopLimit && this.dueLevel[root] < 0) {
      for (let i = 0; i < members.length; i++) {
        const excess = this.level[members[i]] - hopLimit[members[i]];
        if (excess <= 0) continue;
        late++;
        lateness += excess * latenessPerHop;
      }
      this.steps += members.length;
    }
    const { cost } = this;
    const measure =
      minimize === 'cost' ? cost : minimize === 'delay' ? this.height[root] : this.#diameter();
    return {
      overload: this.overload,
      late,
      lateness,
      objective: measure + this.goal.movePrice * this.#sums[2],
      cost,
      delay: this.height[root],
    };
  }

  /** Whether a member at or below a node that hangs from the root is late, by delay or by hops. */
  hasLateMember(node: number): boolean {
    return (
      this.depth[node] > this.due[node] ||
      (this.level.length > 0 && this.level[node] > this.dueLevel[node])
    );
  }

  /** The diameter passes through a node on the longest way down, since one of its ends is a deepest leaf. */
  #diameter(): number {
    let diameter = 0;
    for (let u = this.goal.root; u >= 0; ) {
      let deepest = -1;
      let second = 0;
      for (let v = this.firstChild[u]; v >= 0; v = this.nextSibling[v]) {
        const reach = this.height[v] + this.edgeDelay[v];
        if (deepest < 0 && reach >= this.height[u]) deepest = v;
        else second = Math.max(second, reach);
        this.steps++;
      }
      // The ways down on both sides include the node's hop delay, which a path through it takes once.
      diameter = Math.max(diameter, this.height[u] + second - (this.goal.hopDelay?.[u] ?? 0));
      u = deepest;
    }
    return diameter;
  }

  #join(node: number, above: number, arc: number): void {
    const { graph, capacity } = this.goal;
    this.parent[node] = above;
    this.nextSibling[node] = this.firstChild[above];
    this.firstChild[above] = node;
    this.edgeCost[node] = graph.cost[arc];
    this.edgeDelay[node] = graph.delay[arc];
    this.#sums[0] += graph.cost[arc];
    if (this.wouldMove(node, above)) this.#sums[2]++;
    if (++this.degree[node] > capacity[node]) this.#sums[1]++;
    if (++this.degree[above] > capacity[above]) this.#sums[1]++;
    this.steps += 6;
  }

  #split(node: number): void {
    const { firstChild, nextSibling, degree } = this;
    const { capacity } = this.goal;
    const above = this.parent[node];
    if (firstChild[above] === node) firstChild[above] = nextSibling[node];
    else {
      let before = firstChild[above];
      while (nextSibling[before] !== node) before = nextSibling[before];
      nextSibling[before] = nextSibling[node];
    }
    this.parent[node] = -1;
    this.#sums[0] -= this.edgeCost[node];
    if (this.wouldMove(node, above)) this.#sums[2]--;
    if (degree[node]-- > capacity[node]) this.#sums[1]--;
    if (degree[above]-- > capacity[above]) this.#sums[1]--;
    this.steps += 6 + (degree[above] >> 1);
  }

  /** Leaves the subtree in the stack, parents first, and returns its size. */
  #setDepths(top: number, topDepth: number): number {
    const { depth, edgeDelay, firstChild, nextSibling } = this;
    const stack = this.#stack;
    stack[0] = top;
    depth[top] = topDepth;
    let count = 1;
    for (let i = 0; i < count; i++) {
      const u = stack[i];
      for (let v = firstChild[u]; v >= 0; v = nextSibling[v]) {
        depth[v] = depth[u] + edgeDelay[v];
        stack[count++] = v;
      }
    }
    if (this.goal.hopLimit && topDepth < Infinity) {
      const { level, parent } = this;
      for (let i = 0; i < count; i++)
        level[stack[i]] = parent[stack[i]] < 0 ? 0 : level[parent[stack[i]]] + 1;
    }
    this.steps += 2 * count;
    return count;
  }

  #refreshUp(node: number): void {
    for (let u = node; u >= 0 && this.#refresh(u); u = this.parent[u]);
  }

  /** Works out a node's height and due depth from its children's, and says whether either changed. */
  #refresh(node: number): boolean {
    const { height, due, edgeDelay, nextSibling } = this;
    let longest = 0;
    let soonest = this.goal.deadline[node];
    for (let v = this.firstChild[node]; v >= 0; v = nextSibling[v]) {
      longest = Math.max(longest, height[v] + edgeDelay[v]);
      soonest = Math.min(soonest, due[v] - edgeDelay[v]);
    }
    this.steps += 2 + this.degree[node];
    const hasOtherLevel =
      this.goal.hopLimit !== undefined && this.#refreshDueLevel(node, this.goal.hopLimit[node]);
    if (longest === height[node] && soonest === due[node]) return hasOtherLevel;
    height[node] = longest;
    due[node] = soonest;
    return true;
  }

  #refreshDueLevel(node: number, ownLimit: number): boolean {
    const { dueLevel } = this;
    const before = dueLevel[node];
    dueLevel[node] = ownLimit;
    for (let v = this.firstChild[node]; v >= 0; v = this.nextSibling[v])
      dueLevel[node] = Math.min(dueLevel[node], dueLevel[v] - 1);
    return dueLevel[node] !== before;
  }
}
