import { Annealer } from '../trees/bounded/annealer.js';
import { goalOf, type Score } from '../trees/live/goal.js';
import { LiveTree } from '../trees/live/live-tree.js';
import type { Parents, Problem } from '../trees/problem/problem.js';

/** A reconnect must save this much of one member's share of the tree. */
const MOVE_PRICE = 0.05;
/** The steps of a search for savings, and the most that it goes on for while a member is late. */
const STEPS = 9000;
const MOST_STEPS = 60_000;

/** A tree that reaches the members of `problem`, which may be fewer than were asked for. */
export interface Candidate {
  readonly problem: Problem;
  readonly parents: Parents;
  readonly score: Score;
}

export interface RepairOptions {
  readonly seed: number;
  /** One member's share of the objective of the tree before. */
  readonly share: number;
  /** Whether to look for savings, or only to attach what is loose. */
  readonly improves: boolean;
  /** Whether to go on looking while a member is late. */
  readonly persists: boolean;
}

/** Joins the `surviving` edges of a tree, which may be in pieces, with as few new parents as pay, within the degree limits. Members that find no room are left out. */
export function repair(problem: Problem, surviving: Parents, options: RepairOptions): Candidate {
  const anchor = surviving.map((u, v) => (u === v ? -1 : u));
  const annealerFor = (part: Problem, parents: Parents): Annealer => {
    const annealer = new Annealer(goalOf(part, anchor, MOVE_PRICE * options.share), options.seed);
    annealer.tree.load(parents);
    return annealer;
  };
  let annealer = annealerFor(problem, surviving);
  const { tree } = annealer;
  // A node's limit may have shrunk, or the algorithm that built the tree may know none.
  for (let v = 0; tree.overload > 0; v++) {
    while (tree.degree[v] > tree.goal.capacity[v]) tree.cut(tree.firstChild[v]);
    tree.trimBottom(v);
  }
  const centres = tree.looseTops();
  const stranded = annealer.attachLoose();
  const served = problem.without(stranded);
  if (stranded.length > 0) annealer = annealerFor(served, tree.toParents());

  const steps = options.improves && served.members.length > 1 ? STEPS : 0;
  const inTree = centres.filter((v) => annealer.tree.depth[v] < Infinity);
  annealer.polish(
    inTree,
    steps,
    options.persists && served.members.length > 0 ? MOST_STEPS : steps,
  );
  return { problem: served, ...annealer.best };
}

/** How a finished tree does. */
export function assess(problem: Problem, parents: Parents): Candidate {
  return { problem, parents, score: new LiveTree(goalOf(problem)).load(parents).score() };
}
