// The strategy `repair`: mend the tree where it stands, and build anew only for a crowd or a fault.
import type { Budget } from '../../trees/budget.js';
import { hasFaults } from '../../trees/live/ranking.js';
import { Cause } from './job.js';
import type { Planning } from './planning.js';

/** The steps of search that one join, leave or drift earns: so many, and so many more for each member up to a limit. */
const STEPS_PER_CHANGE = { least: 560, perMember: 10, mostMembers: 400 } as const;
/** The steps that a crowd earns for each arrival. No tree is owed more than this for each member. */
const STEPS_PER_ARRIVAL = 4000;
/** The most steps that one tree gets in one call, and that the tree of homes is ever owed. */
const MOST_STEPS = { perCall: 100_000, forHomes: 400_000 } as const;
/** The worst delay and the diameter are harder to improve than the cost, and get this many times the steps. */
const MIN_MAX_FACTOR = 8;
/** A search for savings anneals if it has this many steps for each member, and else only descends. */
const ANNEALING = { stepsPerMember: 1000, temperature: 0.1 } as const;
/** The search for a tree in which nobody is late: its most steps at first and after a build has failed, and its temperature. */
const RESCUE = { steps: 500_000, retrySteps: 20_000, temperature: 0.2 } as const;

/** What a build counts for against a budget. */
const BUILD_STEPS = { perMember: 16_000, least: 400_000 } as const;
/** The most members of a tree that is built anew at full effort, and at all. Larger ones are only ever repaired. */
const MAX_BUILT = { fullEffort: 100, any: 600 } as const;
/** A tree of up to this many members is built anew at each change while it has faults. Larger ones wait ever longer. */
const SMALL_GROUP = 16;
const MOST_REPAIRS_BETWEEN_BUILDS = 64;
/** The effort of a build that follows one which left faults. */
const RETRY_EFFORT = 0.2;

export function repairTree(planning: Planning): void {
  const { tree, job, repair, tools } = planning;
  const { savings } = tools.budget;
  if (tools.settings.reducer !== 'none' && !tree.isForHomes)
    tree.withhold(tools.builder.withheldFrom(tree));
  repair.attachLoose();
  if (job.movable.length > 0) repair.relocate(job.movable);
  if (job.isFallbackPromising) planning.consider(job.fallback?.());
  planning.charge();

  const memberCount = tree.live.goal.members.length;
  const isCrowd = job.changes > 2 && 2 * job.changes >= memberCount;
  const isWorthABuild = isCrowd && !tree.leaves && memberCount <= MAX_BUILT.fullEffort;
  if (isWorthABuild && savings.isLeft) build(planning, savings, 1);
  else lookForSavings(planning, isCrowd);
  planning.charge();

  if (hasFaults(repair.score()) && !rescue(planning)) return;
  tree.failedBuilds = tree.repairsUntilBuild = 0;
  tree.isOwedBuild = false;
}

/** Adds to the steps that the tree is owed, and spends as many as the call can spare. */
function lookForSavings({ tree, job, repair, tools }: Planning, isCrowd: boolean): void {
  const { goal } = tree.live;
  const memberCount = goal.members.length;
  const scale = tools.settings.effort * (goal.minimize === 'cost' ? 1 : MIN_MAX_FACTOR);
  const { least, perMember, mostMembers } = STEPS_PER_CHANGE;
  const each = isCrowd ? STEPS_PER_ARRIVAL : least + perMember * Math.min(memberCount, mostMembers);
  const earned = job.cause === Cause.BACKLOG ? 0 : each * Math.max(1, job.changes);
  const mostOwed = Math.min(
    STEPS_PER_ARRIVAL * memberCount,
    tree.isForHomes ? MOST_STEPS.forHomes : Infinity,
  );
  tree.owedSteps = Math.ceil(Math.min(tree.owedSteps + scale * earned, scale * mostOwed));
  if (tree.owedSteps === 0 || !tools.budget.savings.isLeft) return;

  const steps = Math.min(tree.owedSteps, Math.max(1, tools.settings.effort) * MOST_STEPS.perCall);
  tree.owedSteps -= steps;
  const centres = job.centres.filter((v) => goal.maxDegree[v] > 0);
  if (goal.minimize === 'cost' && steps < ANNEALING.stepsPerMember * memberCount)
    repair.descend(centres, steps);
  else repair.anneal(centres, steps, ANNEALING.temperature);
}

/** Tries ever dearer means while a member is left out or late, and says whether one has helped them all. */
function rescue(planning: Planning): boolean {
  const { tree, job, repair, tools } = planning;
  const isRetry = tree.failedBuilds > 0;
  const budget = isRetry ? tools.budget.oldFaults : tools.budget.newFaults;
  const memberCount = tree.live.goal.members.length;
  const isSmall = memberCount <= SMALL_GROUP;
  const means = [
    () => {
      tree.withhold([]);
      tree.aim(1, true);
      repair.attachLoose();
    },
    () => planning.consider(job.fallback?.()),
    () => repair.reassignLeaves(),
    () => {
      if (!budget.isLeft) return;
      repair.anneal(
        [],
        isRetry || isSmall ? RESCUE.retrySteps : RESCUE.steps,
        RESCUE.temperature,
        true,
      );
      repair.attachLoose();
    },
    () => {
      const isEager = isSmall && job.cause > Cause.LEAVES;
      const isDue = memberCount <= MAX_BUILT.any && (isEager || tree.repairsUntilBuild-- <= 0);
      tree.isOwedBuild = isDue && !budget.isLeft;
      if (tree.isOwedBuild) return;
      if (isDue) {
        build(
          planning,
          budget,
          isRetry ? RETRY_EFFORT : Math.min(1, MAX_BUILT.fullEffort / memberCount),
        );
        planning.makeRoom(tree.isForHomes || tools.settings.algorithm === 'auto');
        tree.repairsUntilBuild = Math.min(
          MOST_REPAIRS_BETWEEN_BUILDS,
          2 ** (tree.failedBuilds + 1),
        );
      }
      if (isDue || !isRetry) tree.failedBuilds++;
    },
  ];
  return means.some((mend) => {
    mend();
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
  const algorithm = tree.isForHomes ? 'auto' : tools.settings.algorithm;
  planning.consider(tools.builder.build(tree, { algorithm, effort, isReduced: !tree.isForHomes }));
}
