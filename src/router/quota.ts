import { ArborcastError, show } from '../errors.js';
import { DynFilter } from '../filter/dynfilter.js';
import { GroupManager } from '../groups/manager.js';
import { checkValue, NOT_NEGATIVE, rule } from '../options.js';
import type { ThinningRates, TrafficReport } from './thinning.js';

/** Reports and rates take time to travel, so each byte is charged as this many, to end below the quota. */
const CHARGE_PER_BYTE = 1.01;
/** The share of a key's states that slowing is expected to leave. What really is left shows in the next reports. */
const SLOWEST_SHARE = 0.1;
/** The weight of the latest reports in the demand that is expected. */
const SMOOTHING = 0.5;

interface Demand {
  near: number;
  far: number;
}

/** Keeps the bytes of some routers within a `DynFilter`'s quota. It runs beside the manager, and tells the publishers how much to thin. */
export class RouterQuota {
  readonly #filter: DynFilter;
  readonly #groups: GroupManager;
  /** By group: the bytes for one period between decisions, as reported since the last, and as expected. */
  #reported = new Map<string, Demand>();
  readonly #expected = new Map<string, Demand>();
  /** Since the last decision: all bytes, and those of messages and of the routers' own records. */
  #bytes = 0;
  #otherBytes = 0;

  constructor(groups: GroupManager, filter: DynFilter) {
    checkValue(
      'The first argument',
      groups,
      rule('a GroupManager', (value) => value instanceof GroupManager),
    );
    checkValue(
      'The second argument',
      filter,
      rule('a DynFilter', (value) => value instanceof DynFilter),
    );
    this.#groups = groups;
    this.#filter = filter;
  }

  /** Takes a billed router's `thinning.report()`. */
  add(report: TrafficReport): void {
    const counts = [
      report?.bytes,
      report?.stateBytes,
      ...(report?.demands?.flatMap?.((demand) => [demand?.[1], demand?.[2]]) ?? [undefined]),
    ];
    if (!counts.every(NOT_NEGATIVE.accepts))
      throw new ArborcastError(
        'INVALID_OPTION',
        `Expected what a Thinning's report gave, not ${show(report)}.`,
      );
    this.#bytes += report.bytes;
    this.#otherBytes += Math.max(0, report.bytes - report.stateBytes);
    for (const [group, near, far] of report.demands) {
      const known = this.#reported.get(group) ?? { near: 0, far: 0 };
      this.#reported.set(group, { near: known.near + near, far: known.far + far });
    }
  }

  /** To be called about twice a second, as often as the routers report. Every router's `thinning.apply` gets what it returns. */
  decide(nowMs: number): ThinningRates {
    const filter = this.#filter;
    filter.checkTime(nowMs);
    this.#updateExpected();
    filter.spend(CHARGE_PER_BYTE * this.#bytes);
    // A number is no group's name.
    filter.offer(0, CHARGE_PER_BYTE * this.#otherBytes, 0, 0);
    this.#bytes = this.#otherBytes = 0;
    for (const [group, demand] of this.#expected) {
      const [near, far] = [CHARGE_PER_BYTE * demand.near, CHARGE_PER_BYTE * demand.far];
      const slowable =
        near * (1 - SLOWEST_SHARE) + far * Math.max(0, 1 - filter.maxRatio - SLOWEST_SHARE);
      filter.offer(group, near, far, this.#groups.members(group).length, slowable);
    }
    filter.decide(nowMs);
    const ratios = Array.from(
      this.#expected.keys(),
      (group) => [group, filter.ratio(group)] as const,
    );
    return {
      timeMs: nowMs,
      slowdown: filter.slowdown,
      ratios: ratios.filter(([, ratio]) => ratio > 0),
    };
  }

  #updateExpected(): void {
    const expected = this.#expected;
    for (const [group, demand] of this.#reported)
      if (!expected.has(group)) expected.set(group, { ...demand });
    for (const [group, demand] of expected) {
      const { near = 0, far = 0 } = this.#reported.get(group) ?? {};
      demand.near += SMOOTHING * (near - demand.near);
      demand.far += SMOOTHING * (far - demand.far);
      if (demand.near + demand.far < 1) expected.delete(group);
    }
    this.#reported = new Map();
  }
}
