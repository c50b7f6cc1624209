import { floats } from '../network/graph/arrays.js';
import type { Problem } from '../trees/problem/problem.js';
import { withStretch } from '../trees/problem/request.js';
import { DEFAULT_STRETCH, type Settings } from './options.js';

/** What is left for a home in a group's plan, given the leaves that hang from it outside the plan. */
export interface HomeLimits {
  readonly maxDegree: number;
  /** The most delay from the root at which its leaves are all on time. */
  readonly deadline: number;
}

/**
 * Gives the members their limits. Without a delay bound, a member's is a multiple of its own fastest
 * route or of the group's 90th percentile, whichever is longer, so that one slow member loosens nobody
 * else's. A home must leave time and a hop for its leaves.
 */
export function withLimits(
  problem: Problem,
  { hasDefaultBound, maxStretch }: Settings,
  homes: ReadonlyMap<string, HomeLimits> | undefined,
): Problem {
  const { graph, members } = problem;
  let bounded = withStretch(problem, maxStretch);
  if (members.length === 0 || (!hasDefaultBound && !homes?.size)) return bounded;
  if (homes?.size && problem.maxHops < Infinity)
    bounded = bounded.with({ savesHop: Uint8Array.from(graph.ids, (id) => Number(homes.has(id))) });

  const { delay } = problem.fastest;
  const routes = floats(members.length);
  for (let i = 0; i < members.length; i++) routes[i] = delay[members[i]];
  const typical = routes.sort()[Math.ceil(0.9 * members.length) - 1];
  const stretch = maxStretch ?? (hasDefaultBound ? DEFAULT_STRETCH : Infinity);
  return bounded.withMaxDelays((v) => {
    const own = hasDefaultBound ? stretch * Math.max(delay[v], typical) : bounded.maxDelayOf(v);
    const home = homes?.get(graph.ids[v]);
    return home
      ? Math.min(own, home.deadline, stretch < Infinity ? stretch * delay[v] : Infinity)
      : own;
  });
}
