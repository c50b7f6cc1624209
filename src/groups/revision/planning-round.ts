import type { Forest } from '../forest/forest.js';
import type { Group } from '../forest/group.js';
import type { GroupTree } from '../forest/group-tree.js';
import type { HomedLeaf, Homing, LeafSet } from '../forest/leaf-set.js';
import { NO_NODE } from '../forest/scope.js';
import type { Density } from '../homes/homes.js';
import type { Adjust } from '../limits/adjusting.js';
import { HomeAllowance } from '../limits/home-allowance.js';
import { rebalanceTrees } from '../limits/rebalance.js';
import { Relief } from '../limits/relief.js';
import { Cause, LEEWAY } from '../planning/job.js';
import type { GroupEdit } from './group-edit.js';
import { chooseRoot, replaceLoneRoot } from './roots.js';
import type { Transaction } from './transaction.js';

/** What a round must know of its revision. */
interface Applied {
  readonly transaction: Transaction;
  readonly edits: ReadonlyMap<string, GroupEdit>;
  readonly density: Density;
  readonly isOnlyJitter: boolean;
  editOf(name: string): GroupEdit;
  moveLeaf(leaf: HomedLeaf, homing: Homing, cause: Cause): void;
}

/** The order in which one call plans: the homes, each group that has changed, and then the groups together. */
export class PlanningRound {
  readonly #forest: Forest;
  readonly #revision: Applied;
  #allowance: HomeAllowance | undefined;
  /** Under shared limits: the groups that have been planned so far. */
  readonly #planned = new Set<GroupEdit>();

  constructor(forest: Forest, revision: Applied) {
    this.#forest = forest;
    this.#revision = revision;
  }

  run(improves: boolean): void {
    const { planner, homes, backlog, serverScope, usage } = this.#forest;
    const rebalances = this.#revision.transaction.requests.some(({ kind }) => kind === 'rebalance');
    const servesWaiting = usage !== undefined && this.#mayFreeRoom(improves);
    planner.beginCall();
    if (improves && homes?.tree.hasBacklog) homes.job.raise(Cause.BACKLOG);
    if (rebalances) homes?.onServersChanged(true);
    if (servesWaiting && homes?.tree.isWhole === false) homes.job.raise(Cause.LEAVES);
    this.#planEdits();
    for (const { name } of improves ? backlog : []) {
      if (!planner.hasTime) break;
      const edit = this.#revision.editOf(name);
      edit.job.raise(Cause.BACKLOG);
      planner.chargeTrees(1);
      this.#planGroup(edit);
    }
    if (homes?.hasJob) this.#planEdits();
    if (homes?.tree.hasLateness && this.#revision.edits.size > 0 && !this.#revision.isOnlyJitter) {
      homes.loosen((leaf) => this.#tightestReference(leaf));
      if (homes.hasJob) this.#planEdits();
    }
    if (usage || rebalances) this.#planTogether(servesWaiting, rebalances);
    // No tree need have asked for the servers' routes, and the changes to them must not pile up.
    serverScope.update();
  }

  /** Whether members that have found no room are to be tried again. A call that changes no tree does so only if it `improves`. */
  #mayFreeRoom(improves: boolean): boolean {
    const { edits, isOnlyJitter } = this.#revision;
    const changesTree = ({ hasJob, group }: GroupEdit): boolean =>
      hasJob && (group.root !== NO_NODE || group.version === 0);
    return !isOnlyJitter && (improves || [...edits.values()].some(changesTree));
  }

  /** Homes come first, since the groups' trees must reach them. A group may then find that a leaf needs a faster home. */
  #planEdits(): void {
    const { homes, planner, hasPeers } = this.#forest;
    do {
      if (homes?.hasJob) {
        const cause = homes.job.cause === Cause.JITTER ? Cause.JITTER : Cause.LEAVES;
        homes.tree.keepsPlaceAtRoot = hasPeers;
        const limits = this.#homeAllowance()?.degreeLimits();
        homes.tree.sharedDegreeAt = limits && ((slot) => limits[slot]);
        homes.plan(planner, this.#revision.density, (leaf, homing) =>
          this.#revision.moveLeaf(leaf, homing, cause),
        );
      }
      for (const edit of this.#revision.edits.values()) if (edit.hasJob) planner.chargeTrees(1);
      for (const edit of this.#revision.edits.values()) this.#planGroup(edit);
    } while (homes?.hasJob || this.#takeLeavesFromFullHomes());
  }

  #homeAllowance(): HomeAllowance | undefined {
    const { usage, homes, settings, configurations } = this.#forest;
    if (!usage || !homes || this.#allowance) return this.#allowance;
    let rate = settings.rate * this.#revision.density.subscriptions;
    for (const [name, { context }] of configurations) {
      const group = this.#revision.edits.get(name)?.group ?? this.#forest.groups.get(name);
      rate += (context.settings.rate - settings.rate) * (group?.tree.leaves?.size ?? 0);
    }
    this.#allowance = new HomeAllowance(
      usage,
      homes,
      rate / this.#revision.density.leaves || settings.rate,
    );
    return this.#allowance;
  }

  /** Says whether there were homes whose leaves pass a shared limit, or leave no room for the tiles' trees. */
  #takeLeavesFromFullHomes(): boolean {
    const allowance = this.#homeAllowance();
    if (!allowance) return false;
    const starved = [...this.#planned].filter(
      ({ group: { tree } }) => tree.leaves && tree.scope.root >= 0 && !tree.isWhole,
    );
    if (!allowance.tighten(starved.map(({ group }) => group.tree))) return false;
    this.#forest.homes?.job.raise(Cause.NETWORK);
    for (const { job } of starved) job.raise(Cause.NETWORK);
    return true;
  }

  /** Moves trees for each other's sake: to keep the shared limits, to make room, and to save. */
  #planTogether(servesWaiting: boolean, rebalances: boolean): void {
    const { usage, waiting, planner, groups } = this.#forest;
    const edits = [...this.#planned];
    const planned = edits.map(({ group }) => group.tree);
    const adjust: Adjust = (tree, terms, work) =>
      planner.adjust(this.#revision.editOf(tree.name).group.tree, terms, work);
    const relief = usage && new Relief(usage, adjust);
    relief?.enforce();
    // A tree that has lost senders makes each homed leaf's share of the rest larger.
    if (usage?.overloaded().length) this.#planEdits();
    if (relief && waiting && servesWaiting) {
      waiting.serve(new Set(planned), relief, planner.budget);
      waiting.bringBack(relief);
      relief.tradeForSome(
        edits.flatMap(({ hasOtherPeers, group }) => (hasOtherPeers ? group.tree : [])),
      );
    }
    if (!rebalances) return;
    const edited = Array.from(this.#revision.edits.values(), ({ group }) => group);
    const trees = Array.from(new Set([...groups.values(), ...edited]), ({ tree }) => tree);
    rebalanceTrees(
      trees.filter(
        ({ scope, context }) => scope.root >= 0 && context.settings.strategy === 'repair',
      ),
      adjust,
      relief,
    );
  }

  #planGroup(edit: GroupEdit): void {
    if (!edit.hasJob) return;
    const { homes, planner, usage } = this.#forest;
    const { tree } = edit.group;
    const { leaves } = tree;
    const { settings } = tree.context;
    if (leaves) for (const home of leaves.takeChangedHomes()) edit.onTerminalChanged(home);
    // The servers that send leave the tree with its last member.
    if (tree.senders && edit.group.isEmpty) edit.job.raise(Cause.MEMBERS);
    // Which member reaches the most others may change with any link or node.
    const mayHaveOtherRoot =
      edit.job.cause === Cause.MEMBERS ||
      (settings.root === undefined &&
        (edit.job.cause === Cause.NETWORK || tree.scope.removed.length > 0));
    if (mayHaveOtherRoot) chooseRoot(this.#forest, edit, this.#revision.transaction.down);
    const job = edit.takeJob();
    if (usage) this.#planned.add(edit);
    if (!homes || !leaves || !settings.guidesHomes) {
      planner.plan(tree, job);
      if (mayHaveOtherRoot) replaceLoneRoot(edit, () => planner.plan(tree, edit.takeJob()));
      return;
    }

    job.fallback = () => homes.backboneIn(tree.scope);
    // The tree of homes is nearly the tree of a group that has most of the leaves.
    job.isFallbackPromising =
      settings.strategy === 'repair' && 2 * leaves.size > this.#revision.density.leaves;
    if (job.isFallbackPromising && job.cause === Cause.LEAVES) job.raise(Cause.NETWORK);
    const mayStay = !usage && job.cause <= Cause.LEAVES && tree.scope.removed.length === 0;
    if (mayStay && tree.servesLeaves()) return;
    planner.plan(tree, job);
    this.#askForFasterHomes(tree, leaves, job.cause);
  }

  /** The shortest reference route among a leaf's groups. */
  #tightestReference({ groups }: HomedLeaf): number {
    let tightest = Infinity;
    for (const name of groups) {
      const { tree } =
        this.#revision.edits.get(name)?.group ?? (this.#forest.groups.get(name) as Group);
      if (tree.leaves?.mayHaveOtherReference) tree.updateGoal(1, true);
      tightest = Math.min(tightest, tree.reference);
    }
    return tightest;
  }

  /** A group whose members are all near the root has tighter stretch limits than the homes were chosen for. */
  #askForFasterHomes(tree: GroupTree, leaves: LeafSet, cause: Cause): void {
    if (!tree.hasLateLeaf()) return;
    const leeway = cause === Cause.JITTER ? LEEWAY : 1;
    tree.updateGoal(leeway, true);
    for (const leaf of leaves.present()) {
      const limit = leaves.limitOf(leaf, leaf.fastest, leeway);
      const home = tree.scope.slotOf(leaf.home);
      if (home >= 0 && tree.live.depth[home] + leaf.delay > limit)
        this.#forest.homes?.tighten(
          leaf,
          leaves.reference,
          limit,
          cause === Cause.JITTER ? cause : Cause.NETWORK,
        );
    }
  }
}
