import {
  Columns,
  FLOAT_ZERO,
  grownLength,
  ints,
  NO_FLOATS,
  NO_INTS,
} from '../../network/graph/arrays.js';
import type { Parents } from '../problem/problem.js';
import type { Goal } from './goal.js';
import type { Journal, JournalledTree } from './journal.js';
import { Pairs } from './pairs.js';
import type { Sharing } from './sharing.js';

/** Taking out an edge that weighs this many times the rest leaves their sum with too few right digits. */
const CANCELLATION_RATIO = 1000;

/**
 * A tree that can be cut into pieces and joined again, and that keeps what is needed to judge a move in constant
 * time. Every change of a parent goes into a journal.
 */
export class LiveTree implements JournalledTree {
  readonly goal: Goal;
  readonly journal: Journal;
  /** Each node's parent; −1 for the root, for the top of a loose piece, and outside the tree. */
  parent = NO_INTS;
  firstChild = NO_INTS;
  nextSibling = NO_INTS;
  degree = NO_INTS;
  /** The weights of the edge from the parent. */
  edgeCost = NO_FLOATS;
  edgeDelay = NO_FLOATS;
  /** The delay from the root; infinite for a node that does not hang from it. */
  depth = NO_FLOATS;
  /** The longest delay from a node down to a leaf. */
  height = NO_FLOATS;
  /** The greatest depth at which a node has no late member below it. */
  due = NO_FLOATS;
  /** `depth` and `due` in edges, kept only under a limit on hops. `level` holds only where `depth` is finite. */
  level = NO_FLOATS;
  dueLevel = NO_FLOATS;
  /** The sums of the edges' costs and delays. */
  cost = FLOAT_ZERO;
  totalDelay = FLOAT_ZERO;
  /** Neighbours beyond the nodes' degree limits, and connections beyond those that they have left. */
  overload = 0;
  /** The nodes that have another parent than their former one. */
  moved = 0;
  /** Whether weights have been read again since the last `refresh`. */
  isStale = true;
  /** Nodes and links looked at, for a budget. */
  steps = 0;
  /** The paths between pairs of nodes, which are kept only with senders and for the diameter. */
  pairs: Pairs | undefined;
  /** The tolls and the connections, which are kept only while the tree is planned beside others that share its machines. */
  sharing: Sharing | undefined;
  #previousSibling = NO_INTS;
  #stack = NO_INTS;

  constructor(goal: Goal, journal: Journal) {
    this.goal = goal;
    this.journal = journal;
    this.followGoal();
  }

  /** Keeps from now on what the goal's aim, senders and limit on hops call for. `reweigh` for each edge and `refresh` must follow. */
  followGoal(): void {
    const { goal } = this;
    this.pairs = goal.senders || goal.minimize === 'diameter' ? new Pairs(this, goal) : undefined;
    this.#grow(Math.max(this.parent.length, goal.view.size));
  }

  /** Lengthens the arrays, and those of the goal, if the view has outgrown them. */
  fitView(): void {
    const { size } = this.goal.view;
    if (size > this.parent.length) this.#grow(grownLength(this.parent.length, size));
  }

  #grow(length: number): void {
    const { goal } = this;
    if (goal.deadline.length < length || (goal.limitsHops && goal.hopLimit.length < length))
      goal.grow(length);
    this.pairs?.grow(length);
    const columns = new Columns(length, goal.limitsHops ? 7 : 5, 6);
    this.edgeCost = columns.floats(this.edgeCost);
    this.edgeDelay = columns.floats(this.edgeDelay);
    this.depth = columns.floats(this.depth, Infinity);
    this.height = columns.floats(this.height);
    this.due = columns.floats(this.due, Infinity);
    if (goal.limitsHops) {
      this.level = columns.floats(this.level);
      this.dueLevel = columns.floats(this.dueLevel, Infinity);
    }
    this.parent = columns.ints(this.parent, -1);
    this.firstChild = columns.ints(this.firstChild, -1);
    this.nextSibling = columns.ints(this.nextSibling);
    this.#previousSibling = columns.ints(this.#previousSibling);
    this.degree = columns.ints(this.degree);
    this.#stack = columns.ints(NO_INTS);
  }

  /** Becomes the part of `parents` that leads to members. What does not hang from the root is left loose. */
  load(parents: Parents): this {
    const { root, members, view } = this.goal;
    const { parent, journal } = this;
    const wanted = ints(view.size).fill(-1);
    for (const member of members)
      for (let v = member; v !== root && parents[v] >= 0 && wanted[v] < 0; v = parents[v])
        wanted[v] = parents[v];
    for (let v = 0; v < view.size; v++) {
      if (parent[v] < 0 || parent[v] === wanted[v]) continue;
      journal.recordEdge(this, v, parent[v]);
      this.#split(v);
    }
    for (let v = 0; v < view.size; v++) {
      if (parent[v] === wanted[v]) continue;
      journal.recordEdge(this, v, -1);
      this.#join(v, wanted[v]);
    }
    this.refresh();
    return this;
  }

  toParents(): Parents {
    const parents = ints(this.goal.view.size);
    parents.set(this.parent.subarray(0, parents.length));
    parents[this.goal.root] = this.goal.root;
    return parents;
  }

  /** Reads the weights of a node's edge again, after its link has changed. `refresh` must follow. */
  reweigh(node: number): void {
    this.#readWeights(node);
    this.isStale = true;
  }

  #readWeights(node: number): void {
    const { view } = this.goal;
    // A link may be missing only while a change to the network is being undone, or a saved tree is being repaired.
    const exists = view.read(this.parent[node], node);
    this.edgeCost[node] = exists ? view.cost : 0;
    this.edgeDelay[node] = exists ? view.delay : 0;
    this.pairs?.weigh(node, this.parent[node], this.edgeDelay[node]);
  }

  /** Works out all that follows from the edges and the goal. */
  refresh(): void {
    const { root, view, maxDegree, deadline, leafDelay, limitsHops } = this.goal;
    const { parent, degree, edgeDelay, depth, height, due } = this;
    const stack = this.#stack;
    const { size } = view;
    let overload = 0;
    let moved = 0;
    this.pairs?.reset();
    this.sharing?.reset();
    for (let v = 0; v < size; v++) {
      height[v] = leafDelay[v];
      due[v] = deadline[v];
      if (degree[v] > maxDegree[v]) overload += degree[v] - maxDegree[v];
      if (parent[v] >= 0 && this.wouldMove(v, parent[v])) moved++;
    }
    for (let top = 0; top < size; top++) {
      if (parent[top] >= 0) continue;
      depth[top] = top === root ? 0 : Infinity;
      if (degree[top] === 0 && !limitsHops) continue;
      for (let i = this.#setDepths(top, depth[top]) - 1; i >= 0; i--) {
        const v = stack[i];
        const u = parent[v];
        if (limitsHops) this.#summariseLevels(v);
        if (u < 0) break;
        this.pairs?.addUp(v, u);
        if (this.sharing) overload += this.sharing.add(v, u);
        if (height[v] + edgeDelay[v] > height[u]) height[u] = height[v] + edgeDelay[v];
        if (due[v] - edgeDelay[v] < due[u]) due[u] = due[v] - edgeDelay[v];
      }
    }
    this.#sumWeights();
    this.isStale = false;
    this.overload = overload;
    this.moved = moved;
  }

  /** Gives a node another degree limit. */
  setMaxDegree(node: number, limit: number): void {
    const { maxDegree } = this.goal;
    this.overload +=
      Math.max(0, this.degree[node] - limit) - Math.max(0, this.degree[node] - maxDegree[node]);
    maxDegree[node] = limit;
  }

  /** Whether hanging from `above` would take `node` from the parent that it had before a repair. */
  wouldMove(node: number, above: number): boolean {
    const { formerParent, senders } = this.goal;
    const former = formerParent[node];
    // With senders, an edge that is only turned round carries what it did.
    return former >= 0 && former !== above && !(senders && formerParent[above] === node);
  }

  get toll(): number {
    return this.sharing ? this.sharing.toll : 0;
  }

  isOverloaded(node: number): boolean {
    return (
      this.degree[node] > Math.max(0, this.goal.maxDegree[node]) ||
      this.sharing?.hasRoom(node, 0) === false
    );
  }

  /** Whether a node is a relay that is not in use. */
  isIdle(node: number): boolean {
    return this.degree[node] === 0 && !this.goal.isTerminal[node];
  }

  /**
   * Whether a member at or below a node that hangs from the root is late, by delay or by hops. With senders: whether a
   * path that begins or ends there is.
   */
  hasLateMember(node: number): boolean {
    const { pairs } = this;
    if (pairs?.lateness)
      return pairs.lateness.passesZero(node) || pairs.extraHops?.passesZero(node) === true;
    return (
      this.depth[node] > this.due[node] ||
      (this.goal.limitsHops && this.level[node] > this.dueLevel[node])
    );
  }

  /** Makes `node` the top of a loose piece. */
  cut(node: number): void {
    this.journal.recordEdge(this, node, this.parent[node]);
    this.#detach(node);
    if (this.depth[node] < Infinity) this.#setDepths(node, Infinity);
  }

  /** Hangs the loose piece with the top `node` from `above`. */
  link(node: number, above: number): void {
    this.journal.recordEdge(this, node, -1);
    this.#attach(node, above);
    if (this.depth[above] < Infinity)
      this.#setDepths(node, this.depth[above] + this.edgeDelay[node]);
  }

  restoreEdge(node: number, parent: number): void {
    if (parent < 0) this.#detach(node);
    else this.#attach(node, parent);
  }

  restoreDepth(node: number): void {
    const { depth, level, goal } = this;
    const above = this.parent[node];
    const right =
      above >= 0 ? depth[above] + this.edgeDelay[node] : node === goal.root ? 0 : Infinity;
    if (
      depth[node] !== right ||
      (goal.limitsHops && above >= 0 && level[node] !== level[above] + 1)
    )
      this.#setDepths(node, right);
  }

  /** Cuts all children from `node`, and appends them to `pieces`. */
  dissolve(node: number, pieces: number[]): void {
    const { firstChild, depth } = this;
    if (firstChild[node] < 0) return;
    for (let v = firstChild[node]; v >= 0; v = firstChild[node]) {
      pieces.push(v);
      this.journal.recordEdge(this, v, node);
      this.#split(v);
      if (depth[v] < Infinity) this.#setDepths(v, Infinity);
    }
    this.summariseUp(node);
  }

  /** Lists the subtree of `top`, parents first, in an array that the next change overwrites. */
  subtree(top: number): Int32Array {
    return this.#stack.subarray(0, this.#setDepths(top, this.depth[top]));
  }

  /** Adds an edge, and updates the nodes above it. */
  #attach(node: number, above: number): void {
    const { height, due, parent, edgeDelay } = this;
    this.#join(node, above);
    for (let v = node, u = above; u >= 0; v = u, u = parent[u]) {
      const longer = height[v] + edgeDelay[v];
      const sooner = due[v] - edgeDelay[v];
      if (longer <= height[u] && sooner >= due[u]) break;
      if (longer > height[u]) height[u] = longer;
      if (sooner < due[u]) due[u] = sooner;
      this.steps += 2;
    }
    if (!this.goal.limitsHops) return;
    const { dueLevel } = this;
    for (let v = node, u = above; u >= 0 && dueLevel[v] - 1 < dueLevel[u]; v = u, u = parent[u])
      dueLevel[u] = dueLevel[v] - 1;
  }

  /** Removes an edge, and updates the nodes above it if it decided their figures. */
  #detach(node: number): void {
    const { height, due } = this;
    const above = this.parent[node];
    const delay = this.edgeDelay[node];
    this.#split(node);
    const wasDecisive =
      height[node] + delay >= height[above] ||
      (due[node] < Infinity && due[node] - delay <= due[above]) ||
      (this.goal.limitsHops && this.dueLevel[node] - 1 <= this.dueLevel[above]);
    if (wasDecisive) this.summariseUp(above);
  }

  #join(node: number, above: number): void {
    const { firstChild, degree } = this;
    const { maxDegree } = this.goal;
    const next = firstChild[above];
    this.parent[node] = above;
    this.nextSibling[node] = next;
    this.#previousSibling[node] = -1;
    if (next >= 0) this.#previousSibling[next] = node;
    firstChild[above] = node;
    this.#readWeights(node);
    this.cost += this.edgeCost[node];
    this.totalDelay += this.edgeDelay[node];
    this.pairs?.onEdge(node, above, 1);
    if (this.sharing) this.overload += this.sharing.add(node, above);
    if (this.wouldMove(node, above)) this.moved++;
    if (++degree[node] > maxDegree[node]) this.overload++;
    if (++degree[above] > maxDegree[above]) this.overload++;
    this.steps += 6;
  }

  #split(node: number): void {
    const { nextSibling, degree } = this;
    const { maxDegree } = this.goal;
    const above = this.parent[node];
    const previous = this.#previousSibling[node];
    const next = nextSibling[node];
    if (previous >= 0) nextSibling[previous] = next;
    else this.firstChild[above] = next;
    if (next >= 0) this.#previousSibling[next] = previous;
    this.parent[node] = -1;
    this.cost -= this.edgeCost[node];
    this.totalDelay -= this.edgeDelay[node];
    this.pairs?.onEdge(node, above, -1);
    if (this.sharing) this.overload -= this.sharing.remove(node, above);
    if (
      this.edgeCost[node] > CANCELLATION_RATIO * this.cost ||
      this.edgeDelay[node] > CANCELLATION_RATIO * this.totalDelay
    )
      this.#sumWeights();
    if (this.wouldMove(node, above)) this.moved--;
    if (degree[node]-- > maxDegree[node]) this.overload--;
    if (degree[above]-- > maxDegree[above]) this.overload--;
    this.steps += 6;
  }

  #sumWeights(): void {
    const { parent, edgeCost, edgeDelay } = this;
    let cost = 0;
    let totalDelay = 0;
    for (let v = 0; v < parent.length; v++) {
      if (parent[v] < 0) continue;
      cost += edgeCost[v];
      totalDelay += edgeDelay[v];
    }
    this.cost = cost;
    this.totalDelay = totalDelay;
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
    if (this.goal.limitsHops) {
      const { level, parent } = this;
      for (let i = 0; i < count; i++)
        level[stack[i]] = parent[stack[i]] < 0 ? 0 : level[parent[stack[i]]] + 1;
    }
    this.steps += 2 * count;
    return count;
  }

  /** Works out the figures of a node and of those above it, after its children or its goal have changed. */
  summariseUp(node: number): void {
    for (let u = node; u >= 0 && this.#summarise(u); u = this.parent[u]);
  }

  /** Works out a node's height and due depth from its children's, and says whether either changed. */
  #summarise(node: number): boolean {
    const { height, due, edgeDelay, nextSibling, goal } = this;
    let longest = goal.leafDelay[node];
    let soonest = goal.deadline[node];
    for (let v = this.firstChild[node]; v >= 0; v = nextSibling[v]) {
      if (height[v] + edgeDelay[v] > longest) longest = height[v] + edgeDelay[v];
      if (due[v] - edgeDelay[v] < soonest) soonest = due[v] - edgeDelay[v];
    }
    this.steps += 2 + this.degree[node];
    const hasOtherLevel = goal.limitsHops && this.#summariseLevels(node);
    if (longest === height[node] && soonest === due[node]) return hasOtherLevel;
    height[node] = longest;
    due[node] = soonest;
    return true;
  }

  #summariseLevels(node: number): boolean {
    const { dueLevel } = this;
    const before = dueLevel[node];
    dueLevel[node] = this.goal.hopLimit[node];
    for (let v = this.firstChild[node]; v >= 0; v = this.nextSibling[v])
      dueLevel[node] = Math.min(dueLevel[node], dueLevel[v] - 1);
    return dueLevel[node] !== before;
  }
}
