// A cost below which no tree meets a problem's bounds.
import { floats } from '../../network/graph/arrays.js';
import { pathsFrom } from '../../network/kernels/paths.js';
import { lenient } from '../../network/kernels/tolerance.js';
import { Budget } from '../budget.js';
import type { Problem } from '../problem/problem.js';
import { scheduleOf } from './annealer.js';
import { DeadlineAscent, type Deadlines } from './deadline-ascent.js';

/** The arcs that it may look at for each step of the search for the tree: in the first ascents, and with all later ones. */
const BUDGET_SHARE = { first: 0.4, all: 0.18 } as const;
/** An ascent is expected to look at this share of the arcs for each member. */
const ARC_SHARE = 0.7;
const MOST_ROUNDS = 30;
/** A round that brings no gain shortens the later steps of the tolls by this factor. */
const STEP_DECAY = 0.8;

/**
 * `ceiling` is the cost of a tree that meets all bounds. An ascent knows those on delay, or on hops. Degrees come in as
 * Lagrangian tolls on each node's children, which a subgradient method raises where the ascent's own tree has too many.
 * Undefined if the problem is too large for its effort.
 */
export function lowerBoundWithinLimits(problem: Problem, ceiling: number): number | undefined {
  const { graph, root, members, effort } = problem;
  const searchSteps = Math.max(1, effort) * scheduleOf(problem).length;
  if (ARC_SHARE * members.length * graph.to.length > BUDGET_SHARE.first * searchSteps)
    return undefined;
  const budget = new Budget(BUDGET_SHARE.first * searchSteps);
  const ascents = deadlinesOf(problem).map((each) => new DeadlineAscent(graph, root, each, budget));
  const lowerBounds = ascents.map((ascent) => ascent.run(members, undefined));
  if (!budget.isLeft) return undefined;
  let best = Math.max(...lowerBounds);
  const ascent = ascents[lowerBounds.indexOf(best)];
  if (!problem.limitsDegree) return best;

  const room = floats(graph.size).map((_, v) => problem.capacity(v) - Number(v !== root));
  const tolls = floats(graph.size);
  const lastStart = BUDGET_SHARE.all * searchSteps - budget.spent / ascents.length;
  let [lowerBound, pace] = [best, 1];
  for (let round = 0; round < MOST_ROUNDS && budget.spent < lastStart; round++) {
    const excess = room.map((most) => -most);
    for (const u of ascent.parents) if (u >= 0) excess[u]++;
    for (let v = 0; v < excess.length; v++) if (tolls[v] === 0 && excess[v] < 0) excess[v] = 0;
    const norm = excess.reduce((sum, value) => sum + value * value, 0);
    if (norm === 0 || lenient(best) >= ceiling) break;
    let refund = 0;
    for (let v = 0; v < tolls.length; v++) {
      tolls[v] = Math.max(0, tolls[v] + (pace * (ceiling - lowerBound) * excess[v]) / norm);
      if (tolls[v] > 0) refund += tolls[v] * room[v];
    }
    lowerBound = ascent.run(members, tolls) - refund;
    if (lowerBound > best) best = lowerBound;
    else pace *= STEP_DECAY;
  }
  return best;
}

/** One for each kind of bound on the paths from the root; or, if there is none, one that every path meets. */
function deadlinesOf(problem: Problem): Deadlines[] {
  const { graph, paths, senders, maxHops } = problem;
  const { size, delay } = graph.reversed;
  const latestBy = (limitOf: (member: number) => number): Float64Array => {
    const latest = floats(size);
    // Sums are taken in another order here than along a tree, so rounding gets twice its usual room.
    for (const v of problem.members)
      latest[v] = Math.min(Number.MAX_VALUE, lenient(lenient(limitOf(v))));
    return latest;
  };
  const lengthsOf = (each: number): Float64Array =>
    delay.map((own) => (own < Infinity ? each : Infinity));
  const all: Deadlines[] = [];
  if (!senders && (problem.maxDelay < Infinity || problem.ownMaxDelays)) {
    const earliest = pathsFrom(graph, graph.delay, problem.root).distance;
    all.push({ length: delay, earliest, latest: latestBy((v) => problem.maxDelayOf(v)) });
  }
  if (!senders && maxHops < Infinity)
    all.push({ length: lengthsOf(1), earliest: paths.fewestHops, latest: latestBy(() => maxHops) });
  return all.length > 0
    ? all
    : [{ length: lengthsOf(0), earliest: floats(size), latest: floats(size) }];
}
