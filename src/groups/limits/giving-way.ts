import { compareFaults } from '../../trees/live/ranking.js';
import type { GroupTree } from '../forest/group-tree.js';
import { type Adjust, refit } from './adjusting.js';
import { neighbourCount } from './copies.js';
import type { Terms } from './share.js';
import type { Usage } from './usage.js';

/** The most trees that are compared for one move at a node, and the most links of a node that are tried for closing. */
const MOST_TRIES = { trees: 8, links: 8 } as const;
/** The trees whose rate is nearest to this multiple of the node's excess are asked to give way first. */
const BEST_FIT = 1.35;

export interface Concession {
  /** The tree for which the others give way, and which stays as it is. */
  readonly spared?: GroupTree | undefined;
  readonly hasTime: () => boolean;
  /** The most moves at one node. */
  readonly mostMoves: number;
  /** How many times in a row a tree may give way by overloading another node, at which the next one then does. */
  readonly chainLength: number;
  /** What one move is worth, in the unit of the trees' costs times their rates. */
  readonly movePrice: number;
  readonly copyPrices?: Terms['copyPrices'];
}

/** Moves trees off the nodes that are past a limit. A tree that gives way never has more members left out or late for it. */
export class GivingWay {
  /** How many times a tree has been moved for capacity. */
  moves = 0;
  readonly #usage: Usage;
  readonly #adjust: Adjust;
  readonly #concession: Concession;

  constructor(usage: Usage, adjust: Adjust, concession: Concession) {
    this.#usage = usage;
    this.#adjust = adjust;
    this.#concession = concession;
  }

  /** Says whether all nodes are then within their limits. */
  relieveAll(): boolean {
    const usage = this.#usage;
    for (const node of usage.overloaded()) {
      while (usage.spareConnections(node) < 0 && this.#closeLink(node));
      this.#sendLess(node, this.#concession.chainLength);
    }
    return usage.overloaded().length === 0;
  }

  /** Has trees send one copy less from a node until it is within its capacity, and says whether it is. */
  #sendLess(node: number, chainLength: number): boolean {
    const usage = this.#usage;
    const unable = new Set<GroupTree>();
    for (let left = this.#concession.mostMoves; usage.spareCapacity(node) < 0 && left > 0; ) {
      if (!this.#concession.hasTime()) return false;
      const trees = this.#sendersAt(node);
      const untried = trees.filter((tree) => !unable.has(tree)).slice(0, MOST_TRIES.trees);
      if (untried.length > 0) left -= Number(this.#moveCheapest(node, untried, unable));
      else if (chainLength === 0 || !this.#moveByChain(node, trees, chainLength)) return false;
    }
    return usage.spareCapacity(node) >= 0;
  }

  /** The trees that could send less from a node, the likeliest first. */
  #sendersAt(node: number): GroupTree[] {
    const excess = -this.#usage.spareCapacity(node);
    const misfit = (tree: GroupTree): number =>
      Math.abs(Math.log(tree.context.settings.rate / (BEST_FIT * excess)));
    const forwards = (tree: GroupTree): boolean => {
      const slot = tree.scope.slotOf(node);
      return neighbourCount(tree, slot) > 1 && tree.live.degree[slot] > 0;
    };
    return [...this.#usage.treesAt(node)]
      .filter((tree) => tree !== this.#concession.spared && forwards(tree))
      .sort((a, b) => misfit(a) - misfit(b));
  }

  /** Moves the tree that loses least for what it frees, and says whether any could move. Adds the others that cannot to `unable`. */
  #moveCheapest(node: number, trees: readonly GroupTree[], unable: Set<GroupTree>): boolean {
    const { copyPrices, movePrice } = this.#concession;
    const terms = { copyPrices, keepsCopies: true, sendingLess: node };
    const excess = -this.#usage.spareCapacity(node);
    const offers = trees.flatMap((tree) => {
      const { live, context } = tree;
      const { rate } = context.settings;
      const mark = live.journal.length;
      const { before, after } = refit(this.#adjust, tree, terms);
      const isAble = compareFaults(after, before) <= 0 && -this.#usage.spareCapacity(node) < excess;
      const parents = live.toParents();
      live.journal.rollBack(mark);
      if (!isAble) unable.add(tree);
      const loss = rate * (after.objective - before.objective) + movePrice;
      return isAble ? { tree, parents, loss: loss / Math.min(excess, rate) } : [];
    });
    const [best] = offers.sort((a, b) => a.loss - b.loss);
    if (!best) return false;
    this.#adjust(best.tree, terms, () => best.tree.live.load(best.parents));
    // Asking again a tree that has freed nothing would never end.
    if (-this.#usage.spareCapacity(node) >= excess) unable.add(best.tree);
    this.moves++;
    return true;
  }

  /** Moves one tree's copy to a node that is full too, if others can give way there. Says whether it has. */
  #moveByChain(node: number, trees: readonly GroupTree[], chainLength: number): boolean {
    const usage = this.#usage;
    const { copyPrices } = this.#concession;
    const stuck = new Set(usage.overloaded());
    const terms = { copyPrices, keepsCopies: true, sendingLess: node, extraCopies: 1, stuck };
    const spare = usage.spareCapacity(node);
    return trees.slice(0, MOST_TRIES.trees).some((tree) => {
      const mark = tree.live.journal.length;
      const { before, after } = refit(this.#adjust, tree, terms);
      const isMoved =
        compareFaults(after, before) <= 0 &&
        usage.spareCapacity(node) > spare &&
        usage
          .overloaded()
          .every((other) => stuck.has(other) || this.#sendLess(other, chainLength - 1));
      if (isMoved && usage.spareCapacity(node) > spare) return true;
      tree.live.journal.rollBack(mark);
      return false;
    });
  }

  /** Closes the least used link of a node that the trees on it can do without, and says whether there was one. */
  #closeLink(node: number): boolean {
    const usage = this.#usage;
    const { spared } = this.#concession;
    const count = usage.connections.connectionCount(node);
    let tries = 0;
    for (const other of usage.neighboursByUse(node)) {
      const trees = usage.treesOn(node, other);
      // A link that has more edges than trees is that of a homed leaf.
      const isHome = trees.length < usage.connections.edgesBetween(node, other);
      if (isHome || (spared && trees.includes(spared))) continue;
      const { journal } = trees[0].live;
      const mark = journal.length;
      const canAllDoWithout = trees.every((tree) => {
        const terms = { closing: [node, other] as const, keepsCopies: true };
        const { before, after } = refit(this.#adjust, tree, terms);
        return compareFaults(after, before) <= 0;
      });
      if (canAllDoWithout && usage.connections.connectionCount(node) < count) return true;
      journal.rollBack(mark);
      if (++tries === MOST_TRIES.links || !this.#concession.hasTime()) break;
    }
    return false;
  }
}
