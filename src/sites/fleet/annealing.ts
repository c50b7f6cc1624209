import { floats } from '../../network/graph/arrays.js';
import type { Random } from '../../random.js';
import type { Budget } from '../../trees/budget.js';
import type { Choices } from './choices.js';
import { excess, type Plan, ROUNDING } from './plan.js';

/** The temperature falls from the first to the second share of a member's mean weight, again and again. */
const TEMPERATURE = { first: 0.15, last: 0.003 } as const;
/** The moves of one such cooling, for each pair of a member and a site. */
const MOVES_PER_CELL = 200;
const MOST_COOLINGS = { fit: 100, improve: 16 } as const;
const MOVE_STEPS = 10;

/** In the energy, a unit of weight that is overloaded or short of the target counts 1. The whole range of values, and of tie-breaks, count these. */
const ENERGY = { value: 0.5, tieBreak: 0.6 } as const;

interface AnnealOptions {
  /** `fit` ignores the objective, and stops once only the unavoidable overload and shortfall are left. */
  readonly aim: 'fit' | 'improve';
  /** The sum of the overload and the shortfall that no homes can avoid. */
  readonly unavoidable: number;
  readonly random: Random;
  readonly budget: Budget;
  readonly steps: number;
}

/**
 * Simulated annealing of the homes, for where the capacities and the target leave next to no room. It passes through homes that
 * miss them, which a descent never does, and so can repack full sites. Returns the best homes on its way.
 */
export function anneal(
  choices: Choices,
  start: Plan,
  { aim, unavoidable, random, budget, steps }: AnnealOptions,
): Int32Array {
  const { problem, slots, capacity, miss, isOffTarget, value, tieBreak } = choices;
  const { weight, totalWeight, offTargetAllowance } = problem;
  const members = weight.length;
  const tolerance = ROUNDING * totalWeight;
  const home = start.home.slice();
  const load = floats(slots);
  load.set(start.load);
  const [valueRange, tieBreakRange] = [value, tieBreak].map((table) => rangeOf(table, miss));
  const valueScale = aim === 'fit' ? 0 : ENERGY.value / valueRange;
  const tieBreakScale = aim === 'fit' ? 0 : ENERGY.tieBreak / tieBreakRange;
  // The totals of the values and of the tie-breaks count from those of the start.
  const best = {
    home: start.home.slice(),
    overload: start.overload,
    shortfall: start.shortfall,
    value: 0,
    tieBreak: 0,
  };
  let totalValue = 0;
  let totalTieBreak = 0;
  const isDone = (): boolean =>
    aim === 'fit' && best.overload + best.shortfall <= unavoidable + tolerance;
  const beyond = (change: number, rounding: number): number =>
    Math.abs(change) > rounding ? change : 0;
  let { overload, shortfall, offTarget } = start;

  const period = Math.ceil(Math.min(MOVES_PER_CELL * miss.length, steps / MOVE_STEPS));
  const cooling = (TEMPERATURE.last / TEMPERATURE.first) ** (1 / period);
  const moves = Math.min(MOST_COOLINGS[aim] * period, steps / MOVE_STEPS);
  let temperature = 0;
  let move = 0;
  for (; move < moves && !isDone(); move++) {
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
    const valueChange =
      weight[member] * (value[row + to] - value[row + from]) +
      (otherWeight && otherWeight * (value[otherRow + from] - value[otherRow + to]));
    const tieBreakChange =
      weight[member] * (tieBreak[row + to] - tieBreak[row + from]) +
      (otherWeight && otherWeight * (tieBreak[otherRow + from] - tieBreak[otherRow + to]));
    const rise =
      nextOverload +
      nextShortfall -
      (overload + shortfall) +
      valueScale * valueChange +
      tieBreakScale * tieBreakChange;
    if (rise > 0 && (rise > 20 * temperature || random.float() > Math.exp(-rise / temperature)))
      continue;

    home[other] = from;
    home[member] = to;
    load[from] -= shifted;
    load[to] += shifted;
    overload = nextOverload;
    offTarget = nextOffTarget;
    shortfall = nextShortfall;
    totalValue += valueChange;
    totalTieBreak += tieBreakChange;
    const order =
      beyond(overload - best.overload, tolerance) ||
      beyond(shortfall - best.shortfall, tolerance) ||
      beyond(totalValue - best.value, tolerance * valueRange) ||
      beyond(totalTieBreak - best.tieBreak, tolerance * tieBreakRange);
    if (order >= 0) continue;
    best.home.set(home);
    Object.assign(best, { overload, shortfall, value: totalValue, tieBreak: totalTieBreak });
  }
  budget.spent += MOVE_STEPS * move;
  return best.home;
}

/** The greatest less the least of a table's cells that can be used; 1 if they are all the same. */
function rangeOf(table: Float64Array, miss: Float64Array): number {
  let [least, most] = [Infinity, 0];
  for (let cell = 0; cell < table.length; cell++) {
    if (miss[cell] === Infinity) continue;
    least = Math.min(least, table[cell]);
    most = Math.max(most, table[cell]);
  }
  return most - least || 1;
}
