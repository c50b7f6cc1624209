import { floats } from '../network/arrays.js';
import type { Problem } from '../trees/problem.js';
import { withStretch } from '../trees/request.js';
import { DEFAULT_STRETCH, type Settings } from './options.js';

/** A member that is the home of some leaves, which hang from it outside the plan. */
export interface Host {
  /** The neighbours that it has left for the plan. */
  readonly maxDegree: number;
  /** The delay to its farthest leaf. */
  readonly worstPing: number;
}

/**
 * Gives the members their delay limits. Without a bound, a member's is a multiple of its own fastest
 * route or of the group's 90th percentile, whichever is longer, so that one slow member loosens nobody
 * else's. A host must leave time for its leaves.
 */
export function withLimits(
  problem: Problem,
  { hasDefaultBound, maxStretch, maxDelay = Infinity }: Settings,
  hosts?: ReadonlyMap<string, Host>,
): Problem {
  const bounded = withStretch(problem, maxStretch);
  const { graph, members } = problem;
  if (
    members.length === 0 ||
    (!hasDefaultBound && (!hosts?.size || bounded.maxDelay === Infinity))
  ) {
    return bounded;
  }
  const { delay } = problem.fastest;
  const routes = floats(members.length);
  for (let i = 0; i < members.length; i++) routes[i] = delay[members[i]];
  const typical = routes.sort()[Math.ceil(0.9 * members.length) - 1];
  const stretch = maxStretch ?? (hasDefaultBound ? DEFAULT_STRETCH : Infinity);

  const limits = floats(graph.size);
  let loosest = 0;
  for (const v of members) {
    const host = hosts?.get(graph.ids[v]);
    const own = hasDefaultBound ? stretch * Math.max(delay[v], typical) : bounded.maxDelay;
    limits[v] = host
      ? Math.min(own, maxDelay - host.worstPing, stretch < Infinity ? stretch * delay[v] : Infinity)
      : own;
    loosest = Math.max(loosest, limits[v]);
  }
  return problem.with({ maxDelay: loosest, ownMaxDelays: limits });
}
