import type { SiteProblem } from '../problem.js';

/** The delay to each member through each of some sites, which are numbered by their places in that list. */
export class DelayTable {
  readonly members: number;
  readonly sites: number;
  /** At `member * sites + site`; infinite where there is no link. */
  readonly delay: Float64Array;
  /** At `member * sites + rank`: that member's sites, fastest first. */
  readonly ranked: Int32Array;

  /** `depth` gives each site's delay from the root. No member waits longer than it would at a site that is kept. */
  constructor(problem: SiteProblem, sites: readonly number[], depth: Float64Array) {
    const members = problem.weight.length;
    this.members = members;
    this.sites = sites.length;
    this.delay = new Float64Array(members * sites.length);
    this.ranked = new Int32Array(this.delay.length);
    for (let member = 0; member < members; member++) {
      const through = (site: number): number =>
        depth[site] + problem.delay[site * members + member];
      const atKept = problem.kept.reduce((least, site) => Math.min(least, through(site)), Infinity);
      const row = this.delay.subarray(member * this.sites, (member + 1) * this.sites);
      for (let i = 0; i < sites.length; i++) row[i] = Math.min(atKept, through(sites[i]));
      const order = [...sites.keys()].sort((a, b) => row[a] - row[b] || 0);
      this.ranked.set(order, member * this.sites);
    }
  }
}
