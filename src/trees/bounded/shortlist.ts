import { flags, ints } from '../../network/graph/arrays.js';
import { dcsph } from '../algorithms/dcsph.js';
import { spt } from '../algorithms/spt.js';
import type { Parents, Problem } from '../problem/problem.js';
import { neededNodes } from '../result/finish.js';
import { survey } from '../steiner/cheapest.js';
import { Annealer } from './annealer.js';

/** The length of the shortlist: a fixed number of relays, and more for each member. */
const SHORTLIST = { least: 12, perMember: 0.5 } as const;
/** Degree limits add delay, so the relays that DCSPH takes under this share of the bound are shortlisted too. */
const TIGHTER = 0.88;
/** The tree is near its goal from the start, so the annealing is this much cooler and shorter. */
const START = { temperature: 0.25, length: 0.85 } as const;

function shortlistLength({ members }: Problem): number {
  return Math.ceil(SHORTLIST.least + SHORTLIST.perMember * members.length);
}

/** Whether there are enough relays on offer that a search is better spent on a few of them. */
export function hasManyRelays(problem: Problem): boolean {
  const { graph, terminals, minimize } = problem;
  return (
    graph.dense &&
    minimize === 'cost' &&
    graph.size - terminals.length > 2 * shortlistLength(problem)
  );
}

/**
 * Anneals the cheapest tree without bounds into one within them, on the relays that a dual ascent finds likeliest and
 * those of DCSPH and SPT, whose shortcuts a delay bound may need. That is quick and good where the bounds cost little. `lowerBound` holds for all trees.
 */
export function searchShortlist(problem: Problem): { parents: Parents; lowerBound: number } {
  const { graph } = problem;
  const { parents: cheapest, lowerBound, relays } = survey(problem);
  const isKept = flags(graph.size);
  for (const v of relays.slice(0, shortlistLength(problem))) isKept[v] = 1;
  const tighter = problem.with({ maxDelay: TIGHTER * problem.maxDelay });
  for (const tree of [cheapest, dcsph(problem), dcsph(tighter), spt(problem)])
    for (const v of neededNodes(problem, tree)) isKept[v] = 1;
  const nodes = [...isKept.keys()].filter((v) => isKept[v]);

  const annealer = new Annealer(problem.on(nodes));
  annealer.run([Int32Array.from(nodes, (v) => nodes.indexOf(cheapest[v]))], 1, START);
  const parents = ints(graph.size).fill(-1);
  for (const [v, u] of annealer.best.parents.entries()) if (u >= 0) parents[nodes[v]] = nodes[u];
  return { parents, lowerBound };
}
