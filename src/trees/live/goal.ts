import { Columns, FLOAT_ZERO, floats, NO_FLOATS, NO_INTS } from '../../network/graph/arrays.js';
import { lenient } from '../../network/kernels/tolerance.js';
import { Nearby } from '../../network/views/nearby.js';
import { GraphView, type View } from '../../network/views/view.js';
import { fastestRoutes } from '../problem/errors.js';
import type { Objective } from '../problem/options.js';
import type { Problem } from '../problem/problem.js';

/** The length of each node's list of nearby forwarders, in a build. */
const NEARBY_LENGTH = 64;

/** By node: who sends and who receives, where the root is not the only sender. */
export interface SenderGoal {
  /** The senders among the node itself and its homed leaves. */
  readonly count: ArrayLike<number>;
  /** The longest delay in from a homed leaf that sends; −∞ if none does. */
  readonly leafDelay: ArrayLike<number>;
  /** Set for a member, and for a home. */
  readonly receives: ArrayLike<number>;
}

/** What a live tree aims for, by node of its view. A build sets it once, and a group changes it as members come and go. */
export class Goal {
  view: View;
  nearby: Nearby;
  minimize: Objective;
  limitsHops: boolean;
  senders: SenderGoal | undefined;
  root = 0;
  /** The terminals other than the root. */
  members: number[] = [];
  /** Set for the root and the members. */
  isTerminal = NO_INTS;
  /** The most neighbours; below 2, a node cannot forward. */
  maxDegree = NO_FLOATS;
  /** The delay past which a member is late, never below its fastest route if the root alone sends; infinite for a relay. */
  deadline = NO_FLOATS;
  /** With senders: whether passing a deadline adds to the lateness without making a member count as late. */
  isDelayAim = false;
  /** Set for a member whose fastest route misses the bound: it is late in every tree. */
  isHopeless = NO_INTS;
  /** The edges from the root past which a member is late, never below the fewest it needs. Kept only if `limitsHops`. */
  hopLimit = NO_FLOATS;
  /** The lateness that one edge too many counts for. */
  latenessPerHop = FLOAT_ZERO;
  /** The longest delay to the homed leaves that hang from a node outside the tree; 0 if none does. */
  leafDelay = NO_FLOATS;
  /** The delay of each member's fastest route. */
  fastest = NO_FLOATS;
  /** What each node adds to the delay of its arcs out; undefined if none adds any. */
  hopDelay: ArrayLike<number> | undefined;
  /** What each node adds to the cost of its arcs in; undefined if none adds any. */
  rent: ArrayLike<number> | undefined;
  /** The parents that nodes had before a repair; −1 for the root and for a node that was not there. */
  formerParent = NO_INTS;
  /** What giving a node another parent than its former one adds to the objective. */
  movePrice = FLOAT_ZERO;
  /** The share of the sum of the edges' delays that counts in the objective. */
  delayShare = FLOAT_ZERO;

  constructor(view: View, nearby: Nearby, minimize: Objective, limitsHops: boolean) {
    this.view = view;
    this.nearby = nearby;
    this.minimize = minimize;
    this.limitsHops = limitsHops;
  }

  /** Lengthens the arrays. The new nodes are relays that cannot forward. */
  grow(length: number): void {
    const columns = new Columns(length, this.limitsHops ? 4 : 3, 3);
    this.maxDegree = columns.floats(this.maxDegree);
    this.deadline = columns.floats(this.deadline, Infinity);
    this.leafDelay = columns.floats(this.leafDelay);
    if (this.limitsHops) this.hopLimit = columns.floats(this.hopLimit, Infinity);
    this.isTerminal = columns.ints(this.isTerminal);
    this.isHopeless = columns.ints(this.isHopeless);
    this.formerParent = columns.ints(this.formerParent, -1);
  }

  /** A member whose fastest route misses its limit is held to that route instead, so that it does not distort the rest. */
  setMaxDelay(member: number, limit: number): void {
    const fastest = this.fastest[member];
    const isHopeless = !this.senders && fastest > lenient(limit);
    this.isHopeless[member] = isHopeless ? 1 : 0;
    this.deadline[member] = lenient(isHopeless ? fastest : limit);
  }

  /** Gives each member its limit on hops, or the fewest that it needs from the root alone if those are more. */
  setMaxHops(limitOf: (member: number) => number, fewestHops: Float64Array): void {
    const { senders, root, members } = this;
    let [farthest, loosest] = [0, 1];
    for (const v of senders ? [root, ...members].filter((u) => senders.receives[u]) : members) {
      this.hopLimit[v] = Math.max(limitOf(v), senders ? 0 : fewestHops[v]);
      loosest = Math.max(loosest, limitOf(v));
      if (this.fastest[v] < Infinity) farthest = Math.max(farthest, this.fastest[v]);
    }
    this.latenessPerHop = farthest / (4 * loosest) || 1;
  }
}

export function goalOf(problem: Problem): Goal {
  const { graph, minimize, leafDelay, senders } = problem;
  const view = new GraphView(graph);
  const nearby = new Nearby(view, minimize !== 'cost', NEARBY_LENGTH);
  const goal = new Goal(view, nearby, minimize, problem.maxHops < Infinity);
  goal.grow(graph.size);
  goal.root = problem.root;
  goal.members = Array.from(problem.members);
  goal.isTerminal.set(problem.isTerminal);
  goal.fastest = fastestRoutes(problem).distance;
  goal.hopDelay = problem.charges?.hopDelay;
  goal.rent = problem.charges?.rent;
  goal.senders = senders && {
    count: senders.sends,
    leafDelay: floats(graph.size).fill(-Infinity),
    receives: senders.receives,
  };
  for (let v = 0; v < graph.size; v++) goal.maxDegree[v] = problem.capacity(v);
  if (leafDelay) for (const v of problem.terminals) goal.leafDelay[v] = Math.max(0, leafDelay[v]);
  for (const v of problem.receivers) goal.setMaxDelay(v, problem.maxDelayOf(v));
  if (goal.limitsHops) goal.setMaxHops((v) => problem.maxHopsOf(v), problem.paths.fewestHops);
  return goal;
}
