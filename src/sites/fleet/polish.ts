// The slower ways to better the homes of a plan, for the few plans that come into question in the end.
import { floats, ints } from '../../network/graph/arrays.js';
import type { Random } from '../../random.js';
import type { Budget } from '../../trees/budget.js';
import { Assignment } from '../../trees/live/assignment.js';
import { anneal } from './annealing.js';
import type { Choices } from './choices.js';
import { WeightedHomes } from './homes.js';
import { comparePlans, measurePlan, type Plan } from './plan.js';

/** Each round takes out up to this many members. */
const MOST_RUINED = 10;
/** The search ends after this many rounds without a gain for each pair of a member and a site. */
const PATIENCE_PER_CELL = 4;
/** What the largest tie-break weighs in an exact assignment, beside the largest value. */
const TIE_BREAK_SHARE = 1e-7;

/** Homes that miss by more than they must are first repacked, with this many times the steps. */
const PACKING_FACTOR = 10;

interface PolishOptions {
  /** The sum of the overload and the shortfall that no homes can avoid. */
  readonly unavoidable: number;
  readonly multipliers: Float64Array;
  readonly random: Random;
  readonly budget: Budget;
  readonly steps: number;
}

/** Ruin and recreate: takes a few members out, places them anew, and goes back unless the plan is as good. */
export function polish(
  choices: Choices,
  start: Plan,
  { unavoidable, multipliers, random, budget, steps }: PolishOptions,
): Plan {
  const { problem, feeds, slots, miss } = choices;
  const members = [...problem.weight.keys()];
  const homes = new WeightedHomes(choices, budget);
  let best = start;
  /** Keeps the homes if they are as good as the best, and returns whether they are better. */
  const settle = (): boolean => {
    const plan = measurePlan(problem, feeds, homes.home.slice());
    const order = comparePlans(problem, plan, best);
    budget.spent += 8 * members.length + 100;
    if (order <= 0) best = plan;
    else homes.moveAll(best.home);
    return order < 0;
  };
  const shared = { unavoidable, random, budget };
  homes.moveAll(anneal(choices, start, { ...shared, aim: 'fit', steps: PACKING_FACTOR * steps }));
  settle();
  homes.moveAll(anneal(choices, best, { ...shared, aim: 'improve', steps }));
  settle();
  const end = budget.spent + steps;
  homes.moveAll(assignEqualWeights(choices, best, budget));
  settle();
  homes.descend(members, steps / 2);
  settle();
  for (let idle = 0; idle < PATIENCE_PER_CELL * miss.length && budget.spent < end; idle++) {
    const count = Math.min(members.length, 2 + random.below(MOST_RUINED - 1));
    const ruined = random.shuffle(members, count).slice(0, count);
    for (const member of ruined) homes.move(member, -1);
    // Some go to a site at random, and the rest make way for them.
    for (const member of ruined.slice(0, random.below(3))) {
      const slot = random.below(slots);
      if (miss[member * slots + slot] < Infinity) homes.move(member, slot);
    }
    homes.place(
      ruined.filter((member) => homes.home[member] < 0),
      multipliers,
      random,
    );
    homes.descend(ruined.reverse(), end - budget.spent);
    if (settle()) idle = 0;
  }
  return best;
}

/**
 * Members of one weight need the same room, so the trees' assignment of leaves places them exactly. Each such class takes its
 * turn while the others stay, and no member comes nearer to missing a limit.
 */
function assignEqualWeights(choices: Choices, plan: Plan, budget: Budget): Int32Array {
  const { problem, slots, capacity, value, tieBreak, miss, isOffTarget } = choices;
  const classes = new Map<number, number[]>();
  for (const [member, weight] of problem.weight.entries()) {
    if (!classes.has(weight)) classes.set(weight, []);
    classes.get(weight)?.push(member);
  }
  const largest = (table: Float64Array): number =>
    table.reduce((most, cell) => (cell > most && cell < Infinity ? cell : most), 0) || 1;
  const tieBreakScale = (TIE_BREAK_SHARE * largest(value)) / largest(tieBreak);
  const home = plan.home.slice();
  const load = plan.load.slice();
  for (const [weight, members] of classes) {
    if (members.length < 3 || weight === 0) continue;
    // To the assignment, the slots are the first nodes and the members follow.
    const room = floats(slots + members.length);
    for (let slot = 0; slot < slots; slot++)
      room[slot] = Math.max(0, Math.floor((capacity[slot] - load[slot]) / weight));
    for (const member of members) room[home[member]]++;
    const parents = ints(room.length).fill(-1);
    const assignment = new Assignment(
      (leaf, visit) => {
        const row = members[leaf - slots] * slots;
        const present = row + plan.home[members[leaf - slots]];
        for (let slot = 0, cell = row; slot < slots; slot++, cell++)
          if (miss[cell] <= miss[present] && isOffTarget[cell] <= isOffTarget[present])
            visit(slot, value[cell] + tieBreakScale * tieBreak[cell]);
      },
      room,
      parents,
    );
    for (const i of members.keys()) assignment.add(slots + i);
    for (const [i, member] of members.entries()) {
      load[home[member]] -= weight;
      home[member] = parents[slots + i];
      load[home[member]] += weight;
    }
    budget.spent += 100 * members.length * slots;
  }
  return home;
}
