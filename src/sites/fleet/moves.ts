import type { Random } from '../../random.js';
import type { SiteProblem } from '../problem.js';
import type { Move } from './estimates.js';
import type { Routes } from './routes.js';

/** The ways from one set of open sites to another. */
export class Moves {
  readonly #problem: SiteProblem;
  readonly #random: Random;
  readonly #routes: Routes;

  constructor(problem: SiteProblem, routes: Routes, random: Random) {
    this.#problem = problem;
    this.#routes = routes;
    this.#random = random;
  }

  /** The set after a move; undefined if it has too many or too few sites. */
  apply(open: readonly number[], [opened, closed]: Move): number[] | undefined {
    const { fewest, most } = this.#problem;
    const rest = open.filter((site) => site !== closed);
    const added = opened < 0 ? [] : this.#routes.toFeed(opened, rest);
    const next = [...rest, ...added.filter((site) => !rest.includes(site))].sort((a, b) => a - b);
    return next.length >= fewest && next.length <= most ? next : undefined;
  }

  /** The set after some moves at random. */
  shake(open: readonly number[], count: number): readonly number[] {
    const { siteIds, kept } = this.#problem;
    const random = this.#random;
    let shaken = open;
    for (let i = 0; i < count; i++) {
      const opened = random.below(siteIds.length);
      const leaving = shaken[random.below(shaken.length)];
      const closed = kept.includes(leaving) ? -1 : leaving;
      const kinds: Move[] = [
        [opened, -1],
        [-1, closed],
        [opened, closed],
      ];
      shaken = this.apply(shaken, kinds[random.below(3)]) ?? this.apply(shaken, kinds[2]) ?? shaken;
    }
    return shaken;
  }
}
