import { lenient, ratioOf } from '../../network/kernels/tolerance.js';
import { Annealer } from '../bounded/annealer.js';
import { backboneTree, byCostAndDetour, byDelay, byHops, centresOf } from '../bounded/backbone.js';
import { lacksRoom } from '../bounded/degree-limits.js';
import { lowerBoundWithinLimits } from '../bounded/lower-bound.js';
import { hasManyRelays, searchShortlist } from '../bounded/shortlist.js';
import { withLessDelay } from '../bounded/ties.js';
import type { Score } from '../live/ranking.js';
import { checkReached, degreeError } from '../problem/errors.js';
import { withRootAsLeaf } from '../problem/leaf-root.js';
import type { Parents, Problem, Solved } from '../problem/problem.js';
import { costOf, unattainableBounds } from '../result/finish.js';
import { cheapestTree, quickLowerBound } from '../steiner/cheapest.js';
import { dcsph } from './dcsph.js';
import { sph } from './sph.js';
import { spt } from './spt.js';

/** A tree from the shortlist of relays counts for one unit of effort if it costs at most this multiple of the lower bound. */
const NEAR_LOWER_BOUND = 1.1;
/** With senders: the number of starting trees that each grow from a central node. */
const SENDER_CENTRES = 8;
/** From this many members on, an annealing is too short to reshape a tree, and needs a start that is cheap already. */
const LARGE_GROUP = 450;
/** What a detour costs in that start, beside a link of the same delay: at first, and if some member is then late. */
const DETOUR_SHARES = [0.5, 2];

/**
 * The best tree that a counted amount of search can find. Trees rank by their late members, then their
 * total lateness, then the objective, then cost, then the worst delay. It never exceeds a degree limit, and
 * throws `DEGREE_INFEASIBLE` if it finds no tree within them. With one sender and no limits on degree and hops it meets
 * the delay bound whenever SPT does, and without bounds it never costs more than SPH.
 */
export function auto(problem: Problem): Parents {
  return autoWithBound(problem).parents;
}

/** If the tree meets all bounds, the lower bound is one on the trees that do. Otherwise it is one on all trees. */
export function autoWithBound(problem: Problem): Solved {
  const cheap = sph(withRootAsLeaf(problem));
  checkReached(problem, cheap);
  if (problem.members.length === 0) return { parents: cheap, lowerBound: () => 0 };
  const found: Found = problem.needsLocalSearch
    ? searchWithinBounds(problem, cheap)
    : cheapestTree(problem, cheap);
  const parents = withLessDelay(problem, found.parents);
  const lowerBound = (): number => {
    const cost = costOf(problem, parents);
    const isOpen =
      found.isWithinBounds &&
      problem.minimize === 'cost' &&
      cost > lenient(found.lowerBound) &&
      unattainableBounds(problem).length === 0;
    return (
      Math.max(found.lowerBound, (isOpen && lowerBoundWithinLimits(problem, cost)) || 0) ||
      quickLowerBound(problem)
    );
  };
  return { parents, lowerBound };
}

interface Found {
  readonly parents: Parents;
  /** No tree costs less, bounds aside. It is 0 if none came up on the way. */
  readonly lowerBound: number;
  /** Set if there are bounds, and the tree meets all that can be met. */
  readonly isWithinBounds?: boolean;
}

function searchWithinBounds(problem: Problem, cheap: Parents): Found {
  if (problem.limitsDegree && lacksRoom(problem)) throw degreeError('auto');
  const annealer = new Annealer(problem);
  let lowerBound = 0;
  const found = (): Found => ({
    parents: annealer.best.parents,
    lowerBound,
    isWithinBounds: problem.hasLimits && meetsBounds(annealer.best.score),
  });
  // Bounds that SPH meets without trying are loose, and the cheapest tree of all may meet them too.
  if (meetsBounds(annealer.offer(cheap)) && problem.minimize === 'cost') {
    lowerBound = cheapestTree(problem, cheap, (parents) => annealer.offer(parents)).lowerBound;
    if (problem.costsAsFromRoot && annealer.best.score.cost <= lenient(lowerBound)) return found();
  }
  let { effort } = problem;
  if (hasManyRelays(problem)) {
    const shortlisted = searchShortlist(problem);
    lowerBound = Math.max(lowerBound, shortlisted.lowerBound);
    const score = annealer.offer(shortlisted.parents);
    // The shortlist goes mostly by cost, so if the bounds cost much, better relays may be missing from it.
    if (meetsBounds(score) && score.cost <= NEAR_LOWER_BOUND * lowerBound) effort--;
    if (effort <= 0 && meetsBounds(score)) return found();
  }
  const starts = startsFor(problem, annealer, cheap);
  if (starts.every((parents) => annealer.offer(parents).overload > 0)) {
    // Degrees rank above all else, so look for a tree within them before other aims get in the way.
    starts.push(new Annealer(problem.withOnlyDegrees()).relieve(cheap));
  }
  annealer.run(starts, effort);
  if (annealer.best.score.overload > 0) throw degreeError('auto');
  return found();
}

function meetsBounds({ overload, lateness }: Score): boolean {
  return overload === 0 && lateness === 0;
}

/** The first two meet the delay bound wherever that can be done, and the rest hold the degree limits. */
function startsFor(problem: Problem, annealer: Annealer, cheap: Parents): Parents[] {
  const { graph, limitsDegree, maxHops } = problem;
  const { goal } = annealer.tree;
  const starts: (Parents | undefined)[] = [dcsph(problem), spt(problem)];
  const backbone =
    cheapBackbone(problem, annealer, cheap) ?? backboneTree(graph, goal, goal.root, byDelay(goal));
  starts.push(backbone);
  if ((limitsDegree || maxHops < Infinity) && !(backbone && meetsBounds(annealer.offer(backbone))))
    starts.push(backboneTree(graph, goal, goal.root, byHops(goal)));
  const centres = goal.senders ? SENDER_CENTRES : Number(goal.minimize === 'diameter');
  for (const hub of centresOf(graph, goal, centres))
    starts.push(backboneTree(graph, goal, hub, byDelay(goal)));
  return starts.filter((parents) => parents !== undefined);
}

/** For a large group: a cheap tree within all bounds, if one is found. A late one would be past mending by so short an annealing. */
function cheapBackbone(problem: Problem, annealer: Annealer, cheap: Parents): Parents | undefined {
  const { graph, members, minimize, senders } = problem;
  if (members.length < LARGE_GROUP || minimize !== 'cost' || senders) return undefined;
  const { goal, cost, totalDelay } = annealer.tree.load(cheap);
  for (const share of DETOUR_SHARES) {
    const growth = byCostAndDetour(goal, share * ratioOf(cost, totalDelay));
    const parents = backboneTree(graph, goal, goal.root, growth);
    if (parents && meetsBounds(annealer.offer(parents))) return parents;
  }
  return undefined;
}
