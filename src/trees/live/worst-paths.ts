import { Columns, NO_FLOATS, NO_INTS } from '../../network/graph/arrays.js';

/** The edges of a tree that may be in pieces. */
export interface Shape {
  readonly parent: Int32Array;
  readonly firstChild: Int32Array;
  readonly nextSibling: Int32Array;
  /** Nodes looked at, for a budget. */
  steps: number;
}

/** The lengths of the ways between a node that joins a tree and one of its neighbours there. */
export interface Way {
  /** From the joining node to the neighbour, and from the neighbour to it. */
  out: number;
  back: number;
}

/**
 * The longest path between two different nodes of a live tree, by direction. A path's length is the `start` of its first
 * node, the lengths of its edges and the `end` of its last node. Where no path may start or end, those are −∞.
 *
 * Each node keeps the longest way in from its subtree and out into it, and the same two for the rest of the tree. Together
 * they judge any place for a piece in constant time. They are worked out only when asked for.
 */
export class WorstPaths {
  start = NO_FLOATS;
  end = NO_FLOATS;
  /** The lengths of the edge from the parent, and to it. */
  down = NO_FLOATS;
  up = NO_FLOATS;
  /** Within a node's subtree: the longest way in to the node, the longest way out from it, and the longest path. */
  #in = NO_FLOATS;
  #out = NO_FLOATS;
  #worst = NO_FLOATS;
  /** Set where those three are outdated. If they are at a node, they are at all above it. */
  #isStale = NO_INTS;
  /** Outside a node's subtree: the longest way in to its parent, and out from its parent. */
  #restIn = NO_FLOATS;
  #restOut = NO_FLOATS;
  /** By node, the `#version` for which its children have those two. */
  #restVersion = NO_FLOATS;
  #version = 1;
  #stack = NO_INTS;
  readonly #tree: Shape;

  constructor(tree: Shape) {
    this.#tree = tree;
  }

  /** Lengthens the arrays. At the new nodes no path starts or ends, and each edge has this length. */
  grow(length: number, edgeLength = 0): void {
    const columns = new Columns(length, 10, 2);
    this.start = columns.floats(this.start, -Infinity);
    this.end = columns.floats(this.end, -Infinity);
    this.down = columns.floats(this.down, edgeLength);
    this.up = columns.floats(this.up, edgeLength);
    this.#in = columns.floats(NO_FLOATS);
    this.#out = columns.floats(NO_FLOATS);
    this.#worst = columns.floats(NO_FLOATS);
    this.#restIn = columns.floats(NO_FLOATS);
    this.#restOut = columns.floats(NO_FLOATS);
    this.#restVersion = columns.floats(NO_FLOATS);
    this.#isStale = columns.ints(NO_INTS, 1);
    this.#stack = columns.ints(NO_INTS);
  }

  /** Takes note that a node has gained or lost a child. */
  invalidate(node: number): void {
    const { parent } = this.#tree;
    const isStale = this.#isStale;
    for (let u = node; u >= 0 && !isStale[u]; u = parent[u]) isStale[u] = 1;
    this.#version++;
  }

  /** Takes note that any length may have changed. */
  invalidateAll(): void {
    this.#isStale.fill(1);
    this.#version++;
  }

  /** The longest path within a node's subtree. */
  worstBelow(node: number): number {
    if (this.#isStale[node]) this.#update(node);
    return this.#worst[node];
  }

  /** The longest way in to a node, from anywhere in its piece. */
  longestInto(node: number): number {
    this.#prepare(node);
    return Math.max(this.#in[node], this.#restIn[node] + this.down[node]);
  }

  /** The longest path that would begin or end in the piece `top`, if that hung through one more node from `above`. */
  worstIfHung(top: number, above: number, toTop: Way, toAbove: Way): number {
    if (this.#isStale[top]) this.#update(top);
    const inward = this.longestInto(above) + toAbove.back;
    const outward = toAbove.out + Math.max(this.#out[above], this.up[above] + this.#restOut[above]);
    return Math.max(inward + toTop.out + this.#out[top], this.#in[top] + toTop.back + outward);
  }

  /** The longest path through a node that is put into the edge above `below`, and from which the piece `top` hangs. */
  worstIfSpliced(top: number, below: number, toTop: Way, toAbove: Way, toBelow: Way): number {
    if (this.#isStale[top]) this.#update(top);
    this.#prepare(below);
    const topIn = this.#in[top] + toTop.back;
    const belowIn = this.#in[below] + toBelow.back;
    const aboveIn = this.#restIn[below] + toAbove.back;
    return Math.max(
      Math.max(belowIn, aboveIn) + toTop.out + this.#out[top],
      Math.max(topIn, aboveIn) + toBelow.out + this.#out[below],
      Math.max(topIn, belowIn) + toAbove.out + this.#restOut[below],
    );
  }

  /** The longest path that uses the edge above a node. */
  worstOver(node: number): number {
    this.#prepare(node);
    return Math.max(
      this.#restIn[node] + this.down[node] + this.#out[node],
      this.#in[node] + this.up[node] + this.#restOut[node],
    );
  }

  /** Whether some path that begins or ends in a node's subtree is longer than 0. */
  passesZero(node: number): boolean {
    return this.worstBelow(node) > 0 || this.worstOver(node) > 0;
  }

  /** The longest path that ends at a node. */
  worstTo(node: number): number {
    const { firstChild, nextSibling } = this.#tree;
    this.#prepare(node);
    let longest = this.#restIn[node] + this.down[node];
    for (let v = firstChild[node]; v >= 0; v = nextSibling[v])
      longest = Math.max(longest, this.#in[v] + this.up[v]);
    return longest + this.end[node];
  }

  /** The first or the last node of the longest path below `root`. */
  endOfWorst(root: number, wantsFirst: boolean): number {
    const { firstChild, nextSibling } = this.#tree;
    const worst = this.worstBelow(root);
    let turn = root;
    for (let v = firstChild[turn]; v >= 0; this.#tree.steps++) {
      if (this.#worst[v] === worst) turn = v;
      v = turn === v ? firstChild[v] : nextSibling[v];
    }
    const [ways, edges] = wantsFirst ? [this.#in, this.up] : [this.#out, this.down];
    const rest = wantsFirst ? this.#restOut : this.#restIn;
    this.#prepare(turn);
    this.#spread(turn);
    let u = turn;
    // Without such a child, the path starts or ends where it turns.
    for (let v = firstChild[turn]; v >= 0 && u === turn; v = nextSibling[v])
      if (ways[v] + edges[v] + rest[v] >= worst) u = v;
    for (let v = u === turn ? -1 : firstChild[u]; v >= 0; this.#tree.steps++) {
      if (ways[v] + edges[v] === ways[u]) u = v;
      v = u === v ? firstChild[v] : nextSibling[v];
    }
    return u;
  }

  /** Brings up to date all that a node keeps. */
  #prepare(node: number): void {
    const { parent } = this.#tree;
    const stack = this.#stack;
    if (parent[node] >= 0 && this.#restVersion[parent[node]] === this.#version) return;
    let top = node;
    while (parent[top] >= 0) top = parent[top];
    if (this.#isStale[top]) this.#update(top);
    this.#restIn[top] = this.#restOut[top] = -Infinity;
    let count = 0;
    for (let u = parent[node]; u >= 0 && this.#restVersion[u] !== this.#version; u = parent[u])
      stack[count++] = u;
    while (count > 0) this.#spread(stack[--count]);
  }

  /** Gives each child of a node the ways in and out that avoid its own subtree. */
  #spread(node: number): void {
    const { firstChild, nextSibling } = this.#tree;
    const { up, down } = this;
    const ins = this.#in;
    const outs = this.#out;
    const restIn = this.#restIn;
    const restOut = this.#restOut;
    let longestIn = Math.max(this.start[node], restIn[node] + down[node]);
    let longestOut = Math.max(this.end[node], up[node] + restOut[node]);
    let secondIn = -Infinity;
    let secondOut = -Infinity;
    let children = 0;
    for (let v = firstChild[node]; v >= 0; v = nextSibling[v], children++) {
      const inward = ins[v] + up[v];
      const outward = down[v] + outs[v];
      if (inward > secondIn) secondIn = Math.min(inward, longestIn);
      if (inward > longestIn) longestIn = inward;
      if (outward > secondOut) secondOut = Math.min(outward, longestOut);
      if (outward > longestOut) longestOut = outward;
    }
    for (let v = firstChild[node]; v >= 0; v = nextSibling[v]) {
      restIn[v] = ins[v] + up[v] === longestIn ? secondIn : longestIn;
      restOut[v] = down[v] + outs[v] === longestOut ? secondOut : longestOut;
    }
    this.#restVersion[node] = this.#version;
    this.#tree.steps += 1 + children;
  }

  /** Works out the outdated figures of a subtree, children first. */
  #update(top: number): void {
    const { firstChild, nextSibling } = this.#tree;
    const { start, end, up, down } = this;
    const ins = this.#in;
    const outs = this.#out;
    const worsts = this.#worst;
    const isStale = this.#isStale;
    const stack = this.#stack;
    let count = 1;
    stack[0] = top;
    for (let i = 0; i < count; i++)
      for (let v = firstChild[stack[i]]; v >= 0; v = nextSibling[v])
        if (isStale[v]) stack[count++] = v;
    this.#tree.steps += 2 * count;
    while (count > 0) {
      const u = stack[--count];
      let longestIn = start[u];
      let longestOut = end[u];
      let worst = -Infinity;
      for (let v = firstChild[u]; v >= 0; v = nextSibling[v]) {
        const inward = ins[v] + up[v];
        const outward = down[v] + outs[v];
        if (worsts[v] > worst) worst = worsts[v];
        if (longestIn + outward > worst) worst = longestIn + outward;
        if (inward + longestOut > worst) worst = inward + longestOut;
        if (inward > longestIn) longestIn = inward;
        if (outward > longestOut) longestOut = outward;
      }
      ins[u] = longestIn;
      outs[u] = longestOut;
      worsts[u] = worst;
      isStale[u] = 0;
    }
  }
}
