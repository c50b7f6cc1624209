// The strategy `repair`: mend the tree where it stands, and build anew only for a crowd or a fault.
import type { Budget } from '../../trees/budget.js';
import { hasFaults } from '../../trees/live/ranking.js';
import type { GroupTree } from '../forest/group-tree.js';
import { Cause } from './job.js';
import type { Planning } from './planning.js';
import { squeezeIn } from './squeeze.js';

/** Steps of search: `least`, and `perMember` more for each of a tree's members up to `mostMembers`. */
interface Rate {
  readonly least: number;
  readonly perMember: number;
  readonly mostMembers: number;
}

/** What one join, leave or drift earns. */
const STEPS_PER_CHANGE = { least: 560, perMember: 10, mostMembers: 400 } as const;
/** What each arrival in a crowd earns. No tree is owed more than if all had just arrived. */
const STEPS_PER_ARRIVAL = { least: 1000, perMember: 150, mostMembers: 20 } as const;
/** The most steps that a group's tree gets in one call. */
const MOST_STEPS_PER_CALL = 100_000;
/** The assignment leaves little to gain in a large tree of homes, which gets at most this many steps in one call, and in all. */
const HOME_STEPS = { perCall: 20_000, owed: 200_000 } as const;
/** Other aims are harder to improve than the cost from one root, and get this many times the steps. */
const DIFFICULTY = { cost: 1, delay: 8, diameter: 6, senders: 8 } as const;
/** The search for a tree in which nobody is late: its most steps at first, after a build has failed and for a limit that is only an aim. */
const RESCUE = {
  steps: 500_000,
  retrySteps: 20_000,
  aimSteps: 3000,
} as const;

/** What a build counts for against a budget. */
const BUILD_STEPS = { perMember: 16_000, least: 400_000 } as const;
/** The most members of a tree that is built anew at full effort, and at all. Larger ones are only ever repaired. */
const MAX_BUILT = { fullEffort: 64, any: 200 } as const;
/** A tree of up to this many members is built anew at each change while it has faults. Larger ones wait ever longer. */
const ALWAYS_BUILT = 16;
const MOST_REPAIRS_BETWEEN_BUILDS = 64;
/** The effort of a build that follows one which left faults. */
const RETRY_EFFORT = 0.2;

export function repairTree(planning: Planning): void {
  const { tree, job, repair, tools } = planning;
  const { savings } = tools.budget;
  if (tree.context.settings.reducer !== 'none' && !tree.isForHomes)
    tree.withhold(tools.builder.withheldFrom(tree));
  repair.attachLoose();
  if (job.movable.length > 0) repair.relocate(job.movable);
  if (job.isFallbackPromising) planning.consider(job.fallback?.());
  planning.charge();

  const memberCount = tree.live.goal.members.length;
  const isCrowd = job.changes > 2 && 2 * job.changes >= memberCount;
  // A build knows nothing of what the machines that trees share are worth.
  const isWorthABuild =
    isCrowd && !tree.leaves && !tree.live.sharing && memberCount <= MAX_BUILT.fullEffort;
  if (isWorthABuild && savings.isLeft) build(planning, savings, 1);
  else lookForSavings(planning, isCrowd);
  planning.charge();

  if (tree.stretch.isAim && tree.hasLateness && savings.isLeft) {
    repair.hurry(RESCUE.aimSteps);
    planning.charge();
  }
  if (hasFaults(repair.score()) && !rescue(planning)) return;
  tree.failedBuilds = tree.repairsUntilBuild = 0;
  tree.isOwedBuild = false;
}

/** Adds to the steps that the tree is owed, and spends as many as the call can spare. */
function lookForSavings({ tree, job, repair, tools }: Planning, isCrowd: boolean): void {
  const { goal } = tree.live;
  const memberCount = goal.members.length;
  const scale = tree.context.settings.effort * difficultyOf(tree);
  const stepsBy = ({ least, perMember, mostMembers }: Rate): number =>
    least + perMember * Math.min(memberCount, mostMembers);
  const earned =
    job.cause === Cause.BACKLOG
      ? 0
      : stepsBy(isCrowd ? STEPS_PER_ARRIVAL : STEPS_PER_CHANGE) * Math.max(1, job.changes);
  const mostOwed = Math.min(
    stepsBy(STEPS_PER_ARRIVAL) * memberCount,
    tree.isForHomes ? HOME_STEPS.owed : Infinity,
  );
  tree.owedSteps = Math.ceil(Math.min(tree.owedSteps + scale * earned, scale * mostOwed));
  if (tree.owedSteps === 0 || !tools.budget.savings.isLeft) return;

  const most = tree.isForHomes ? HOME_STEPS.perCall : MOST_STEPS_PER_CALL;
  const steps = Math.min(tree.owedSteps, Math.max(1, tree.context.settings.effort) * most);
  tree.owedSteps -= steps;
  const centres = job.centres.filter((v) => goal.maxDegree[v] > 0);
  repair.improve(centres, steps);
}

/** How many times the usual steps a tree gets. Few open links leave few trees to choose from. */
function difficultyOf({ senders, isForHomes, live, context }: GroupTree): number {
  if (context.settings.maxConnections !== undefined && !isForHomes) return 1;
  return senders ? DIFFICULTY.senders : DIFFICULTY[live.goal.minimize];
}

/** Tries ever dearer means while a member is left out or late, and says whether one has helped them all. */
function rescue(planning: Planning): boolean {
  const { tree, job, repair, tools } = planning;
  const isRetry = tree.failedBuilds > 0;
  const budget = isRetry ? tools.budget.oldFaults : tools.budget.newFaults;
  const memberCount = tree.live.goal.members.length;
  const isSmall = memberCount <= ALWAYS_BUILT;
  const remedies = [
    () => {
      // Limits that rest on homed leaves or on senders may be stricter than need be.
      if (!tree.leaves && !tree.senders && tree.context.settings.reducer === 'none') return;
      tree.withhold([]);
      tree.updateGoal(1, true);
      repair.attachLoose();
    },
    () => planning.consider(job.fallback?.()),
    () => repair.reassignLeaves(),
    () => {
      const steps = isRetry || isSmall ? RESCUE.retrySteps : RESCUE.steps;
      if (budget.isLeft) repair.hurry(steps);
    },
    () => {
      // A build would open connections that the nodes do not have.
      if (tree.live.sharing && tree.context.settings.maxConnections !== undefined) {
        if (budget.isLeft) squeezeIn(tree, repair);
        return;
      }
      const isDue = (isSmall && job.cause > Cause.LEAVES) || tree.repairsUntilBuild-- <= 0;
      tree.isOwedBuild = isDue && !budget.isLeft;
      if (!isDue || tree.isOwedBuild) return;
      tree.repairsUntilBuild = Math.min(MOST_REPAIRS_BETWEEN_BUILDS, 2 ** ++tree.failedBuilds);
      if (memberCount > MAX_BUILT.any) {
        repair.reassignLeaves(true);
        return;
      }
      build(
        planning,
        budget,
        isRetry ? RETRY_EFFORT : Math.min(1, MAX_BUILT.fullEffort / memberCount),
      );
      if (memberCount <= MAX_BUILT.fullEffort)
        planning.makeRoom(tree.isForHomes || tree.context.settings.algorithm === 'auto');
    },
  ];
  return remedies.some((remedy) => {
    remedy();
    planning.charge(budget);
    return !hasFaults(repair.score());
  });
}

/** Builds a tree anew, and takes it if it ranks better. */
function build(planning: Planning, budget: Budget, effort: number): void {
  const { tree, tools } = planning;
  const { perMember, least } = BUILD_STEPS;
  budget.spent += Math.max(least, effort * perMember * tree.live.goal.members.length);
  tree.withhold([]);
  const algorithm = tree.isForHomes ? 'auto' : tree.context.settings.algorithm;
  planning.consider(tools.builder.build(tree, { algorithm, effort, isReduced: !tree.isForHomes }));
}
