import { compareFaults, isBetter, type Score } from '../../trees/live/ranking.js';
import type { GroupTree } from '../forest/group-tree.js';
import { type Adjust, refit, stepsFor } from './adjusting.js';
import { type Concession, GivingWay } from './giving-way.js';
import { STEPS_PER_NODE, type Terms } from './share.js';
import type { Usage } from './usage.js';

/** A tree that lacks room is planned as if each node had room for one more, and if that is too little, for this many. */
const MOST_EXTRA = 3;
/** The most plans that are tried for one tree, and the longest chain of trees that then give way. */
const MOST_PLANS = 6;
const CHAIN_LENGTH = 2;
/** The steps that making room for one tree may take. */
export const STEPS_PER_RELIEF = 8_000_000;
/** The most trades in an ordinary call, the most moves that each may ask for at one node, and its steps for each member. */
const TRADES = { perCall: 2, mostMoves: 4, stepsPerMember: 2000 } as const;
/** Moving a tree must save this share of what the mean tree costs. */
const MOVE_PRICE = 0.07;

/** Lets a tree pass the shared limits for a moment, and then has others give way: so that it fits, or so that all cost less. */
export class Relief {
  readonly usage: Usage;
  readonly adjust: Adjust;
  /** The steps that it has taken so far. */
  steps = 0;

  constructor(usage: Usage, adjust: Adjust) {
    this.usage = usage;
    this.adjust = (tree, terms, work) => {
      const { steps } = tree.live;
      const scores = adjust(tree, terms, work);
      this.steps += tree.live.steps - steps + STEPS_PER_NODE * tree.slotCount;
      return scores;
    };
  }

  /** Attaches those of a tree's members that fit as things are. */
  attachLoose(tree: GroupTree): void {
    const mark = tree.live.journal.length;
    const { before, after } = this.adjust(tree, {}, (repair) => repair.attachLoose());
    // The homed leaves that come with a home may pass capacities of their own.
    if (after.detached >= before.detached || this.usage.overloaded().length > 0)
      tree.live.journal.rollBack(mark);
  }

  /** Has other trees give way for as long as that leaves fewer of a tree's members out or late, for about `steps` steps. */
  makeRoom(tree: GroupTree, steps: number): void {
    const hasTime = this.#timer(steps);
    for (let rounds = 0; rounds <= tree.live.goal.members.length; rounds++)
      if (!tree.needsRoom || !this.#makeSomeRoom(tree, hasTime)) return;
  }

  #makeSomeRoom(tree: GroupTree, hasTime: () => boolean): boolean {
    const { usage, adjust } = this;
    const { journal } = tree.live;
    // The nodes at which the others could not give way.
    const stuck = new Set<number>();
    for (let plans = 0, extra = 1; plans < MOST_PLANS && hasTime(); plans++) {
      const mark = journal.length;
      const terms = { extraCopies: extra, extraConnections: extra, stuck };
      const { before, after } = refit(adjust, tree, terms);
      if (hasLessWrong(after, before)) {
        if (this.#givingWay({ spared: tree, hasTime }).relieveAll()) return true;
        for (const node of usage.overloaded()) stuck.add(node);
        const isHelped = hasLessWrong(refit(adjust, tree, {}).after, before);
        if (isHelped && usage.overloaded().length === 0) return true;
      } else if (extra < MOST_EXTRA) extra = MOST_EXTRA;
      else plans = MOST_PLANS;
      journal.rollBack(mark);
    }
    return false;
  }

  /** Brings every node within its limits, at the expense of whatever trees it takes. */
  enforce(copyPrices?: Terms['copyPrices']): void {
    const { usage, adjust } = this;
    if (
      this.#givingWay({
        copyPrices,
        hasTime: this.#timer(STEPS_PER_RELIEF * (1 + usage.treeCount / 100)),
      }).relieveAll()
    )
      return;
    for (const node of usage.overloaded()) {
      for (const tree of [...usage.treesAt(node)].reverse())
        if (usage.spareCapacity(node) < 0) refit(adjust, tree, { copyPrices });
      for (const other of usage.neighboursByUse(node))
        for (const tree of usage.spareConnections(node) < 0 ? usage.treesOn(node, other) : [])
          refit(adjust, tree, { copyPrices, closing: [node, other] });
    }
  }

  /** Gives a tree the capacity that it wants, if all trees together then cost less. */
  trade(tree: GroupTree, mostMoves: number, copyPrices?: Terms['copyPrices']): void {
    const { totals } = this.usage;
    const { journal } = tree.live;
    const [mark, bill, movePrice] = [journal.length, totals.bill, this.#movePrice];
    const others = this.#givingWay({ spared: tree, mostMoves, chainLength: 0, copyPrices });
    const { before, after } = this.adjust(tree, { copyPrices, extraCopies: MOST_EXTRA }, (repair) =>
      repair.improve([], stepsFor(tree, TRADES.stepsPerMember)),
    );
    const saves = (): boolean => totals.bill < bill - movePrice * Math.max(1, others.moves);
    if (!(compareFaults(after, before) <= 0 && saves() && others.relieveAll() && saves()))
      journal.rollBack(mark);
  }

  /** Tries a trade for the first few trees, if they could use a node that has no room for another copy. */
  tradeForSome(trees: readonly GroupTree[]): void {
    const lacksCapacity = ({ scope: { view }, context: { settings } }: GroupTree): boolean =>
      view.nodes.some(
        (node, v) => view.roles[v]?.canForward && this.usage.spareCapacity(node) < settings.rate,
      );
    for (const tree of trees.slice(0, TRADES.perCall))
      if (isTradable(tree) && lacksCapacity(tree)) this.trade(tree, TRADES.mostMoves);
  }

  /** Returns a function that tells whether fewer than `steps` steps have been taken since now. */
  #timer(steps: number): () => boolean {
    const end = this.steps + steps;
    return () => this.steps < end;
  }

  get #movePrice(): number {
    return (MOVE_PRICE * this.usage.totals.bill) / Math.max(1, this.usage.treeCount);
  }

  #givingWay(concession: Partial<Concession>): GivingWay {
    const usual = {
      hasTime: this.#timer(STEPS_PER_RELIEF),
      mostMoves: Infinity,
      chainLength: CHAIN_LENGTH,
      movePrice: this.#movePrice,
    };
    return new GivingWay(this.usage, this.adjust, { ...usual, ...concession });
  }
}

/** Trades are judged by cost, and would leave nothing of another algorithm's tree. */
export function isTradable({ scope, context: { settings } }: GroupTree): boolean {
  return scope.root >= 0 && settings.strategy === 'repair' && settings.minimize === 'cost';
}

/** Whether fewer members are left out or late, or they are less late. */
function hasLessWrong(a: Score, b: Score): boolean {
  const savings = { objective: 0, cost: 0, delay: 0 };
  return isBetter({ ...a, ...savings }, { ...b, ...savings });
}
