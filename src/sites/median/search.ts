// The p-median and the p-centre: which sites bring the members soonest, if each takes its fastest.
import type { Random } from '../../random.js';
import type { DelayTable } from './delay-table.js';
import { Swaps } from './swaps.js';

/** A shake makes up to this many swaps at random. */
const MOST_SHAKEN = 10;
/** The rounds without a gain after which the search starts afresh: a fixed number, and some for each open site. */
const PATIENCE = { rounds: 20, perSite: 3 } as const;

/** A choice of sites, and how its members fare. */
interface Choice {
  readonly open: Int32Array;
  /** The members that no open site reaches. */
  readonly unserved: number;
  readonly worst: number;
  /** The sum of the served members' weights times their delays. */
  readonly total: number;
}

interface MedianProblem {
  readonly table: DelayTable;
  readonly weights: Float64Array;
  readonly count: number;
  readonly minimize: 'mean' | 'worst';
}

/**
 * Variable neighbourhood search with restarts: shake the choice by a few random swaps, descend, and go back unless
 * the result is as good. For the least worst delay, the members at or past the best worst so far are penalised, more
 * each round that they stay there; the last quarter of the steps then lowers the mean within the worst that was reached.
 */
export function searchBySwaps(
  problem: MedianProblem,
  steps: number,
  random: Random,
  onProgress: (done: number) => void = () => {},
): Choice {
  const { table, weights, count, minimize } = problem;
  const anySites = (): number[] => random.sample(Array(table.sites).keys(), count);
  const swaps = new Swaps(table, weights, anySites());
  const descend = (): Choice => {
    swaps.descend();
    swaps.steps += 2 * table.members;
    return judge(problem, swaps.open.slice(), swaps.nearestDelay);
  };
  let best = descend();
  let nextReport = 0;

  const searchWithin = (radiusOf: () => number, untilSteps: number): void => {
    let radius = radiusOf();
    let current = best;
    swaps.reset(best.open, radius);
    for (let idle = 0; swaps.steps < untilSteps; idle++) {
      const isRestart = idle > PATIENCE.rounds + PATIENCE.perSite * count;
      if (isRestart) swaps.reset(anySites(), radius);
      else if (swaps.penaliseOutsiders() === 0)
        shake(swaps, table.sites, 1 + (idle % Math.min(count, MOST_SHAKEN)), random);
      const choice = descend();
      if (swaps.steps >= nextReport) {
        onProgress(Math.min(steps, swaps.steps));
        nextReport = swaps.steps + steps / 100;
      }
      if (isBetter(problem, choice, best)) best = choice;
      if (isRestart || isBetter(problem, choice, current)) idle = 0;
      if (isRestart || !isBetter(problem, current, choice)) current = choice;
      if (radiusOf() < radius) {
        radius = radiusOf();
        swaps.reset(best.open, radius);
      } else if (current.unserved === 0 && current.worst < radius) returnTo(swaps, current.open);
    }
  };
  if (minimize === 'worst')
    searchWithin(() => (best.unserved > 0 ? Infinity : best.worst), 0.75 * steps);
  const isCapped = minimize === 'worst' && best.unserved === 0;
  searchWithin(() => (isCapped ? best.worst * (1 + 1e-12) + Number.MIN_VALUE : Infinity), steps);
  return best;
}

function shake(swaps: Swaps, sites: number, strength: number, random: Random): void {
  for (let i = 0; i < strength; i++) {
    const site = random.below(sites);
    if (!swaps.isOpen(site)) swaps.swap(random.below(swaps.open.length), site);
  }
}

function returnTo(swaps: Swaps, open: Int32Array): void {
  const wanted = new Set(open);
  const missing = [...wanted].filter((site) => !swaps.isOpen(site));
  for (const [slot, site] of swaps.open.entries())
    if (!wanted.has(site)) swaps.swap(slot, missing.pop() as number);
}

function judge({ weights }: MedianProblem, open: Int32Array, delays: Float64Array): Choice {
  let [unserved, worst, total] = [0, 0, 0];
  for (let member = 0; member < delays.length; member++) {
    if (delays[member] === Infinity) unserved++;
    else {
      worst = Math.max(worst, delays[member]);
      total += weights[member] * delays[member];
    }
  }
  return { open, unserved, worst, total };
}

function isBetter({ minimize }: MedianProblem, a: Choice, b: Choice): boolean {
  const [byWorst, byTotal] = [a.worst - b.worst, a.total - b.total];
  return (
    (a.unserved - b.unserved || (minimize === 'worst' ? byWorst || byTotal : byTotal || byWorst)) <
    0
  );
}
