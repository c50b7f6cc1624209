// Plans all trees again, for the least cost of all of them together.
import { compareFaults, type Score } from '../../trees/live/ranking.js';
import type { GroupTree } from '../forest/group-tree.js';
import { squeezeIn } from '../planning/squeeze.js';
import type { Adjust } from './adjusting.js';
import { isTradable, type Relief } from './relief.js';
import type { Terms } from './share.js';
import type { Usage } from './usage.js';

/** The steps of search for each member of a tree in one round, and the most members that count. */
const STEPS = { perMember: 1500, mostMembers: 100 } as const;
const TEMPERATURE = 0.1;
/** A new parent must save this share of what it usually must. */
const MOVE_PRICE_SHARE = 0.1;
/** The most steps for making room again for all the trees that the prices have left with faults. */
const MENDING_STEPS = 30_000_000;
/** The most moves at one node for one tree's savings. */
const MOST_MOVES = 16;
/**
 * Prices are learnt over `rounds` rounds, and follow the loads `updates` times in each, or all trees would flee from the
 * same node together. A round at double its capacity makes a node dearer by `rate` mean edges, and less in later rounds.
 */
const LEARNING = { rounds: 12, updates: 50, rate: 2, decay: 0.3 } as const;
const UNPRICED: Terms = { copyPrices: new Map() };

/**
 * Improves one tree after the other. Where capacity is limited that soon ends, since no tree can take what another
 * holds. So the trees then pass the capacities for a while, each node's price rises until its load fits, and the rest of
 * the excess is moved. If all that leaves any tree with more faults, or saves nothing, it is undone.
 */
export function rebalanceTrees(trees: readonly GroupTree[], adjust: Adjust, relief?: Relief): void {
  const improveAll = (terms: Terms): Score[] => trees.map((tree) => improve(adjust, tree, terms));
  improveAll(UNPRICED);
  const before = improveAll(UNPRICED);
  // While members are left out for want of room, no prices could make the loads fit.
  if (!relief || trees.length === 0 || before.some(({ detached }) => detached > 0)) return;
  const { journal } = trees[0].live;
  const mark = journal.length;
  const copyPrices = learnPrices(trees, relief.usage, adjust);
  if (!copyPrices) return;
  relief.enforce(copyPrices);
  const priced = improveAll({ copyPrices });
  const end = relief.steps + MENDING_STEPS;
  for (const [i, tree] of trees.entries())
    if (compareFaults(priced[i], before[i]) > 0) relief.makeRoom(tree, end - relief.steps);
  improveAll(UNPRICED);
  for (const tree of trees.filter(isTradable)) relief.trade(tree, MOST_MOVES, copyPrices);
  const after = improveAll(UNPRICED);

  const totalOf = (scores: readonly Score[]): number =>
    scores.reduce((sum, { objective }, i) => sum + trees[i].context.settings.rate * objective, 0);
  const orders = after.map((score, i) => compareFaults(score, before[i]));
  const isBetter = orders.some((order) => order < 0) || totalOf(after) < totalOf(before);
  if (!isBetter || orders.some((order) => order > 0) || relief.usage.overloaded().length > 0)
    journal.rollBack(mark);
}

function improve(adjust: Adjust, tree: GroupTree, terms: Terms): Score {
  const { goal } = tree.live;
  const { effort } = tree.context.settings;
  return adjust(tree, terms, (repair) => {
    goal.movePrice *= MOVE_PRICE_SHARE;
    repair.attachLoose();
    if (terms === UNPRICED) squeezeIn(tree, repair);
    const members = Math.min(STEPS.mostMembers, goal.members.length);
    repair.anneal([], effort * STEPS.perMember * members, TEMPERATURE);
  }).after;
}

/** Returns the price of a copy by node, and leaves the trees as those prices make them. Undefined if no capacity is nearly used up. */
function learnPrices(
  trees: readonly GroupTree[],
  usage: Usage,
  adjust: Adjust,
): Map<number, number> | undefined {
  const nodes = new Set(
    trees.flatMap(({ scope: { view } }) => view.nodes.filter((_, v) => view.roles[v]?.canForward)),
  );
  const capacities = Array.from(nodes, (node) => [node, usage.capacityOf(node)] as const).filter(
    ([, capacity]) => capacity > 0 && capacity < Infinity,
  );
  const highestRate = trees.reduce((most, { context }) => Math.max(most, context.settings.rate), 0);
  if (capacities.every(([node]) => usage.spareCapacity(node) >= highestRate)) return undefined;

  const unit = usage.meanEdge(trees[0].scope.nearby.isByDelay);
  const copyPrices = new Map<number, number>();
  const stride = Math.ceil(trees.length / LEARNING.updates);
  for (let round = 0; round < LEARNING.rounds; round++) {
    const step = (LEARNING.rate * unit * stride) / trees.length / (1 + LEARNING.decay * round);
    for (const [i, tree] of trees.entries()) {
      improve(adjust, tree, { extraCopies: Infinity, copyPrices });
      for (const [node, capacity] of i % stride === 0 ? capacities : []) {
        const excess = Math.min(1, usage.loadOf(node) / capacity - 1);
        copyPrices.set(node, Math.max(0, (copyPrices.get(node) ?? 0) + step * excess));
      }
    }
  }
  return copyPrices;
}
