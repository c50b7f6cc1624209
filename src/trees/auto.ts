import { spanningTree } from '../network/spanning.js';
import { Annealer } from './bounded/annealer.js';
import { backboneTree, centreOf } from './bounded/backbone.js';
import { goalOf, type Score } from './bounded/goal.js';
import { dcsph } from './dcsph.js';
import { costOf } from './finish.js';
import type { Parents, Problem } from './problem.js';
import { sph } from './sph.js';
import { spt } from './spt.js';
import { SteinerSearch } from './steiner/search.js';

/**
 * The best tree that a counted amount of search can find. Trees rank by their late members, then their
 * total lateness, then the objective, then cost. It never exceeds a degree limit, and throws
 * `DEGREE_INFEASIBLE` if it finds no tree within them. Without degree limits it meets the delay bound
 * whenever SPT does, and without bounds it never costs more than SPH.
 */
export function auto(problem: Problem): Parents {
  const { graph, minimize } = problem;
  const cheap = sph(problem);
  problem.checkReached(cheap);
  if (problem.members.length === 0) return cheap;

  if (minimize === 'cost' && problem.maxDelay === Infinity && !problem.limitsDegree) {
    const search = new SteinerSearch(problem, cheap);
    search.run();
    const found = spanningTree(graph, search.nodes);
    return costOf(problem, found) < costOf(problem, cheap) ? found : cheap;
  }

  const annealer = new Annealer(goalOf(problem), problem.seed);
  // Bounds that SPH meets without trying are loose, and the cheapest tree of all may meet them too.
  if (meetsBounds(annealer.offer(cheap)) && minimize === 'cost') {
    const search = new SteinerSearch(problem, cheap);
    let isWithinBounds = false;
    search.run(() => {
      isWithinBounds = meetsBounds(annealer.offer(spanningTree(graph, search.nodes)));
    });
    if (isWithinBounds && search.isProven) return annealer.best.parents;
  }
  const starts = startsFor(problem, annealer);
  if (starts.every((parents) => annealer.offer(parents).overload > 0)) {
    // Degrees rank above all else, so look for a tree within them before other aims get in the way.
    const plain = problem.with({
      maxDelay: Infinity,
      constraints: { ...problem.constraints, minimize: 'cost' },
    });
    starts.push(new Annealer(goalOf(plain), problem.seed).relieve(cheap));
  }
  annealer.run(starts, problem.effort);
  if (annealer.best.score.overload > 0) throw problem.degreeError('auto');
  return annealer.best.parents;
}

function meetsBounds({ overload, lateness }: Score): boolean {
  return overload === 0 && lateness === 0;
}

/** The first two meet the delay bound wherever that can be done, and the rest hold the degree limits. */
function startsFor(problem: Problem, annealer: Annealer): Parents[] {
  const { goal } = annealer.tree;
  const fastest = backboneTree(goal, goal.root, false);
  const needsRoom = problem.limitsDegree && !(fastest && meetsBounds(annealer.offer(fastest)));
  return [
    dcsph(problem),
    spt(problem),
    fastest,
    needsRoom && backboneTree(goal, goal.root, true),
    goal.minimize === 'diameter' && backboneTree(goal, centreOf(goal), false),
  ].filter((parents) => parents instanceof Int32Array);
}
