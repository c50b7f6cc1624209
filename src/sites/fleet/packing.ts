import { floats } from '../../network/graph/arrays.js';
import type { Random } from '../../random.js';
import type { Budget } from '../../trees/budget.js';
import type { Choices } from './choices.js';
import { excess, type Plan, ROUNDING } from './plan.js';

/** The temperature falls from the first to the second share of a member's mean weight, again and again. */
const TEMPERATURE = { first: 0.15, last: 0.003 } as const;
/** The moves of one such cooling, for each pair of a member and a site. */
const MOVES_PER_CELL = 200;
const MOST_COOLINGS = 100;
const MOVE_STEPS = 10;

interface Means {
  /** The sum of the overload and the shortfall that no homes can avoid. */
  readonly unavoidable: number;
  readonly random: Random;
  readonly budget: Budget;
  readonly steps: number;
}

/**
 * Looks for homes that meet the capacities and the target where these leave next to no room, by simulated annealing. It weighs
 * overload and shortfall alike, and ignores the objective: a descent that never accepts an overload cannot repack full sites.
 */
export function pack(
  choices: Choices,
  start: Plan,
  { unavoidable, random, budget, steps }: Means,
): Int32Array {
  const { problem, slots, capacity, miss, isOffTarget } = choices;
  const { weight, totalWeight, offTargetAllowance } = problem;
  const members = weight.length;
  const tolerance = ROUNDING * totalWeight;
  const home = start.home.slice();
  const load = floats(slots);
  load.set(start.load);
  const best = { home: start.home.slice(), overload: start.overload, shortfall: start.shortfall };
  let { overload, shortfall, offTarget } = start;

  const period = MOVES_PER_CELL * miss.length;
  const cooling = (TEMPERATURE.last / TEMPERATURE.first) ** (1 / period);
  const moves = Math.min(MOST_COOLINGS * period, steps / MOVE_STEPS);
  let temperature = 0;
  let move = 0;
  for (; move < moves && best.overload + best.shortfall > unavoidable + tolerance; move++) {
    temperature =
      move % period === 0 ? (TEMPERATURE.first * totalWeight) / members : temperature * cooling;
    // A member goes to another's site in exchange for it; or alone to a site, and is then its own `other`.
    const member = random.below(members);
    const drawn = random.below(members + slots);
    const other = drawn < members ? drawn : member;
    const from = home[member];
    const to = drawn < members ? home[other] : drawn - members;
    const otherWeight = other === member ? 0 : weight[other];
    const [row, otherRow] = [member * slots, other * slots];
    if (from === to || miss[row + to] > miss[row + from]) continue;
    if (other !== member && miss[otherRow + from] > miss[otherRow + to]) continue;

    const shifted = weight[member] - otherWeight;
    const nextOverload =
      overload +
      (excess(load[from] - shifted, capacity[from]) - excess(load[from], capacity[from])) +
      (excess(load[to] + shifted, capacity[to]) - excess(load[to], capacity[to]));
    const nextOffTarget =
      offTarget +
      weight[member] * (isOffTarget[row + to] - isOffTarget[row + from]) +
      otherWeight * (isOffTarget[otherRow + from] - isOffTarget[otherRow + to]);
    const nextShortfall = Math.max(0, nextOffTarget - offTargetAllowance);
    const rise = nextOverload + nextShortfall - (overload + shortfall);
    if (rise > 0 && (rise > 20 * temperature || random.float() > Math.exp(-rise / temperature)))
      continue;

    home[other] = from;
    home[member] = to;
    load[from] -= shifted;
    load[to] += shifted;
    overload = nextOverload;
    offTarget = nextOffTarget;
    shortfall = nextShortfall;
    const isBest =
      overload < best.overload - tolerance ||
      (overload <= best.overload + tolerance && shortfall < best.shortfall - tolerance);
    if (!isBest) continue;
    best.home.set(home);
    best.overload = overload;
    best.shortfall = shortfall;
  }
  budget.spent += MOVE_STEPS * move;
  return best.home;
}
