import type { LinkInput, LinkPair } from '../../network/model/values.js';

/** A link jitters for as long as its weights stay within this factor of those that the trees last looked at. */
const JITTER = 1.15;

/** How a link has changed: by no more than jitter, or further. It has fallen if it is new, or any weight is lower. */
export type Movement = 'jitter' | 'rise' | 'fall';

/** Tells jitter from drift. It compares a link with what it was when it last drifted, so that small steps add up. */
export class DriftMeter {
  /** By the lower and the higher index, for the links that have jittered since they last drifted: the weights from the lower. */
  readonly #baselines = new Map<number, Map<number, LinkPair>>();

  movementOf(
    low: number,
    high: number,
    before: LinkPair | undefined,
    now: LinkPair | undefined,
  ): Movement {
    const baseline = this.#baselines.get(low)?.get(high) ?? before;
    if (!before || !baseline || !now) return now ? 'fall' : 'rise';
    if (isAtMost(now, JITTER, baseline) && isAtMost(baseline, JITTER, now)) return 'jitter';
    return isAtMost(baseline, 1, now) ? 'rise' : 'fall';
  }

  /** Takes note of a change that stands. */
  commit(low: number, high: number, before: LinkPair | undefined, movement: Movement): void {
    const known = this.#baselines.get(low);
    if (movement !== 'jitter' || !before) known?.delete(high);
    else if (!known) this.#baselines.set(low, new Map([[high, before]]));
    else if (!known.has(high)) known.set(high, before);
  }

  /** Forgets the links of a node that has failed, to these neighbours. */
  forget(node: number, neighbours: Iterable<number>): void {
    this.#baselines.delete(node);
    for (const other of neighbours) this.#baselines.get(other)?.delete(node);
  }
}

export function isSamePair(a: LinkPair | undefined, b: LinkPair | undefined): boolean {
  return a && b ? isAtMost(a, 1, b) && isAtMost(b, 1, a) : a === b;
}

/** Whether each weight of one link is at most a multiple of the same weight of another. */
function isAtMost(a: LinkPair, factor: number, b: LinkPair): boolean {
  const holds = (x: LinkInput, y: LinkInput): boolean =>
    x.delay <= factor * y.delay && (x.cost ?? x.delay) <= factor * (y.cost ?? y.delay);
  return holds(a.there, b.there) && holds(a.back, b.back);
}
