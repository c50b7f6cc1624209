import { floats } from '../network/graph/arrays.js';

/** With no delay bound given, a member's limit is this multiple of a fastest route. */
export const DEFAULT_STRETCH = 1.3;
const DEFAULT_PERCENTILE = 0.9;
/**
 * With senders the default is only an aim, and this larger multiple. One tree cannot give all pairs their fastest routes,
 * as it can the members of one sender, and no multiple below 2 can always be met.
 */
const SENDERS_STRETCH = 1.4;

/**
 * The limit on delay that rests on the members' fastest routes. It is a multiple of a member's own route or of the
 * group's **reference** route, whichever is longer. Under `maxStretch` the reference is the farthest member's. By
 * default it is the 90th percentile, so that one slow member loosens nobody else's limit. With senders it is
 * always the longest route from a sender to a member.
 */
export class Stretch {
  /** Whether the limit is only an aim: trees come as near to it as a short search finds, and nobody counts as late. */
  readonly isAim: boolean;
  readonly #factor: number;
  readonly #percentile: number;

  /** Undefined is the default bound. */
  constructor(maxStretch: number | undefined, hasSenders: boolean) {
    this.isAim = hasSenders && maxStretch === undefined;
    this.#factor = maxStretch ?? (hasSenders ? SENDERS_STRETCH : DEFAULT_STRETCH);
    this.#percentile = maxStretch === undefined && !hasSenders ? DEFAULT_PERCENTILE : 1;
  }

  get isBound(): boolean {
    return this.#factor < Infinity;
  }

  /** How many of `count` routes are at least as long as the reference. */
  countFromReference(count: number): number {
    return count - Math.ceil(this.#percentile * count) + 1;
  }

  referenceOf(routes: readonly number[]): number {
    if (this.#factor === Infinity || routes.length === 0) return 0;
    const rank = routes.length - this.countFromReference(routes.length);
    return rank === routes.length - 1 ? longestOf(routes) : select(routes, rank);
  }

  limit(route: number, reference: number): number {
    return this.#factor === Infinity ? Infinity : this.#factor * Math.max(route, reference);
  }
}

/** The value that would stand at `rank` if they were sorted (Hoare's selection). */
function select(routes: readonly number[], rank: number): number {
  const values = floats(routes.length);
  values.set(routes);
  let low = 0;
  let high = values.length - 1;
  while (low < high) {
    const pivot = values[(low + high) >> 1];
    let i = low;
    let j = high;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (values[j] > pivot) j--;
      if (i > j) break;
      const value = values[i];
      values[i++] = values[j];
      values[j--] = value;
    }
    if (rank <= j) high = j;
    else if (rank >= i) low = i;
    else break;
  }
  return values[rank];
}

function longestOf(routes: readonly number[]): number {
  let longest = 0;
  for (let i = 0; i < routes.length; i++) if (routes[i] > longest) longest = routes[i];
  return longest;
}
