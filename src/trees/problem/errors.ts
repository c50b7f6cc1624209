// The errors for a problem that has no tree.
import { ArborcastError, show, showAll } from '../../errors.js';
import type { Paths } from '../../network/kernels/search.js';
import type { Parents, Problem } from './problem.js';

/** Throws if a member has no parent. */
export function checkReached(problem: Problem, parents: Parents): void {
  if (problem.reachesAll(parents)) return;
  const { ids } = problem.graph;
  const missed = [...problem.members].filter((v) => parents[v] < 0).map((v) => ids[v]);
  throw new ArborcastError(
    'UNREACHABLE',
    `No route leads from the root ${show(ids[problem.root])} to the ${missed.length > 1 ? 'members' : 'member'} ${showAll(missed)}. Add a link, or let more nodes forward (see relays and leaves).`,
  );
}

/** The fastest routes from the root to the members. Throws if a member has none. */
export function fastestRoutes(problem: Problem): Paths {
  const { fastest } = problem.paths;
  checkReached(problem, fastest.previous);
  return fastest;
}

export function degreeError(algorithm: string): ArborcastError {
  return new ArborcastError(
    'DEGREE_INFEASIBLE',
    `${algorithm} found no tree within the degree limits. Raise \`maxDegree\`, or let more nodes forward.`,
  );
}
