import { flags, floats, ints } from '../../network/graph/arrays.js';
import type { Graph } from '../../network/graph/graph.js';
import { Search } from '../../network/kernels/search.js';
import { HEAP_STEPS } from '../budget.js';
import { Assignment } from '../live/assignment.js';
import type { Goal } from '../live/goal.js';
import type { Parents } from '../problem/problem.js';

/** What assigning one node counts for against a budget. */
const STEPS_PER_ASSIGNMENT = 50;

/** A node's parent is either `parent`, or any other. `mark` is the length of the trail before that was decided. */
interface Decision {
  readonly node: number;
  readonly parent: number;
  readonly mark: number;
}

/**
 * Looks for any tree that meets all bounds, where the root alone sends. Where very few do, a local search seldom
 * comes upon one.
 *
 * It rules out each arc by which a node would be late even if its parent came as early as it can, and each arc from
 * a node whose room is taken. Over the arcs that are left it gives each node a parent, within the degree limits. If that
 * is no tree or a late one, it branches on an edge at fault, depth first.
 */
export class FeasibilitySearch {
  readonly #graph: Graph;
  readonly #goal: Goal;
  /** By arc: its delay, or Infinity once it is ruled out. The trail lists those arcs, to undo that. */
  readonly #delay: Float64Array;
  readonly #trail: number[] = [];
  /** For each arc, the one that runs the other way. */
  readonly #reverse: Int32Array;
  /** The decisions whose second branch is yet to be tried. */
  readonly #open: Decision[] = [];
  #isOver = false;
  #steps = 0;
  /** By node, as the arcs that are left allow: the earliest and the latest delay from the root, and the number of its parents. */
  #earliest: Float64Array = floats(0);
  readonly #latest: Float64Array;
  readonly #choices: Int32Array;
  /** Set for the members, and for the relays that they cannot do without. */
  readonly #isNeeded: Uint8Array;

  constructor(graph: Graph, goal: Goal) {
    this.#graph = graph;
    this.#goal = goal;
    this.#delay = graph.delay.slice();
    this.#reverse = graph.reverseArcs();
    this.#latest = floats(graph.size);
    this.#choices = ints(graph.size);
    this.#isNeeded = flags(graph.size);
  }

  /** Goes on for about `steps` steps. Returns the first tree that it finds, and nothing after that. */
  advance(steps: number): Parents | undefined {
    for (this.#steps = 0; this.#steps < steps && !this.#isOver; ) {
      const parents = this.#propagate() ? this.#assign() : undefined;
      const node = parents ? this.#nodeAtFault(parents) : -1;
      if (parents && node === this.#goal.root) {
        this.#isOver = true;
        return parents;
      }
      if (parents && node >= 0) this.#decide(node, parents[node]);
      else this.#backtrack();
    }
    return undefined;
  }

  #decide(node: number, parent: number): void {
    const { start, to } = this.#graph;
    this.#open.push({ node, parent, mark: this.#trail.length });
    for (let arc = start[node]; arc < start[node + 1]; arc++)
      if (to[arc] !== parent) this.#ruleOut(this.#reverse[arc]);
  }

  #backtrack(): void {
    const decision = this.#open.pop();
    this.#isOver = !decision;
    if (!decision) return;
    for (const arc of this.#trail.splice(decision.mark)) this.#delay[arc] = this.#graph.delay[arc];
    this.#ruleOut(this.#graph.arc(decision.parent, decision.node));
  }

  #ruleOut(arc: number): void {
    if (this.#delay[arc] === Infinity) return;
    this.#delay[arc] = Infinity;
    this.#trail.push(arc);
  }

  /** Rules out arcs until no more follow. Says whether every needed node still has a parent to take. */
  #propagate(): boolean {
    const { size, start, to } = this.#graph;
    const { root, deadline, isHopeless, isTerminal } = this.#goal;
    const [delay, latest, isNeeded] = [this.#delay, this.#latest, this.#isNeeded];
    isNeeded.set(isTerminal.subarray(0, size));
    for (let v = 0; v < size; v++) latest[v] = isHopeless[v] ? Infinity : deadline[v];
    for (let hasChanged = true; hasChanged; ) {
      const mark = this.#trail.length;
      hasChanged = false;
      const earliest = new Search(this.#graph, delay).addSource(root).finish().distance;
      const room = this.#fullRoom();
      const onlyParent = ints(size).fill(-1);
      this.#earliest = earliest;
      this.#steps += 3 * to.length + HEAP_STEPS * size;
      for (let v = 0; v < size; v++) {
        let [choices, last] = [0, -1];
        for (let out = start[v]; out < start[v + 1]; out++) {
          const arc = this.#reverse[out];
          const arrival = earliest[to[out]] + delay[arc];
          if (v === root || arrival === Infinity || arrival > latest[v]) this.#ruleOut(arc);
          else {
            choices++;
            last = out;
          }
        }
        this.#choices[v] = choices;
        if (v === root || !isNeeded[v] || choices > 1) continue;
        if (choices === 0) return false;
        const u = to[last];
        const due = latest[v] - delay[this.#reverse[last]];
        hasChanged ||= due < latest[u] || !isNeeded[u];
        latest[u] = Math.min(latest[u], due);
        isNeeded[u] = 1;
        onlyParent[v] = u;
        if (--room[u] < 0) return false;
      }
      for (let u = 0; u < size; u++)
        for (let arc = start[u]; room[u] === 0 && arc < start[u + 1]; arc++)
          if (onlyParent[to[arc]] !== u) this.#ruleOut(arc);
      hasChanged ||= this.#trail.length > mark;
    }
    return true;
  }

  /** By node, the most children. */
  #fullRoom(): Float64Array {
    const { root, maxDegree } = this.#goal;
    const room = floats(this.#graph.size);
    for (let v = 0; v < room.length; v++) room[v] = maxDegree[v] - Number(v !== root);
    return room;
  }

  /** A parent for each needed node, by which they would arrive soonest in all; undefined if they do not fit. */
  #assign(): Parents | undefined {
    const { size, start, to } = this.#graph;
    const { root } = this.#goal;
    const parents = ints(size).fill(-1);
    const assignment = new Assignment(
      (v, visit) => {
        this.#steps += STEPS_PER_ASSIGNMENT + start[v + 1] - start[v];
        for (let out = start[v]; out < start[v + 1]; out++) {
          const arrival = this.#earliest[to[out]] + this.#delay[this.#reverse[out]];
          if (arrival < Infinity) visit(to[out], arrival);
        }
      },
      this.#fullRoom(),
      parents,
    );
    parents[root] = root;
    for (let v = 0; v < size; v++)
      if (this.#isNeeded[v] && v !== root && !assignment.add(v)) return undefined;
    // A relay that was taken as a parent gets one too, if there is room.
    for (const member of this.#goal.members) {
      let v = parents[member];
      while (parents[v] < 0 && assignment.add(v)) v = parents[v];
    }
    return parents;
  }

  /**
   * On the ways to the members that are late or not reached, the node with the fewest parents left, of those that have a choice.
   * It is the root if all are on time, and −1 if some late member's way is fixed.
   */
  #nodeAtFault(parents: Parents): number {
    const graph = this.#graph;
    const { root, members, deadline, isHopeless, hopLimit, limitsHops } = this.#goal;
    let [best, least] = [root, Infinity];
    for (const member of members) {
      let [delay, hops, v] = [0, 0, member];
      let [fewest, node] = [Infinity, -1];
      for (; v !== root && parents[v] >= 0 && hops < graph.size; v = parents[v], hops++) {
        delay += graph.delay[graph.arc(parents[v], v)];
        if (this.#choices[v] > 1 && this.#choices[v] <= fewest)
          [fewest, node] = [this.#choices[v], v];
      }
      this.#steps += 4 * hops;
      const isLate =
        (delay > deadline[member] && !isHopeless[member]) ||
        (limitsHops && hops > hopLimit[member]);
      if (v === root && !isLate) continue;
      if (node < 0) return -1;
      if (fewest < least) [best, least] = [node, fewest];
    }
    return best;
  }
}
