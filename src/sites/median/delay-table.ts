import { ArborcastError } from '../errors.js';
import { pathsFrom } from '../network/kernels/paths.js';
import type { Network } from '../network/model/network.js';

const MAX_CELLS = 20_000_000;

/** The delay to each member through each candidate site, both by their places in the lists. */
export class DelayTable {
  readonly members: number;
  readonly sites: number;
  /** At `member * sites + site`; infinite where there is no link. */
  readonly delay: Float64Array;
  /** At `member * sites + rank`: that member's sites, fastest first. */
  readonly ranked: Int32Array;

  constructor(
    network: Network,
    members: readonly string[],
    sites: readonly string[],
    root: string | undefined,
  ) {
    if (members.length * sites.length > MAX_CELLS) {
      throw new ArborcastError(
        'TOO_LARGE',
        `chooseRelays is limited to ${MAX_CELLS} for members × candidates, not ${members.length} × ${sites.length}. Offer fewer candidates, or let one weighted member stand for many.`,
      );
    }
    const graph = network.wholeGraph();
    const fromRoot =
      root === undefined
        ? undefined
        : pathsFrom(graph, graph.delay, network.placeOf(root)).distance;
    const siteNodes = sites.map((id) => network.placeOf(id));
    this.members = members.length;
    this.sites = sites.length;
    this.delay = new Float64Array(members.length * sites.length);
    this.ranked = new Int32Array(this.delay.length);
    for (const [member, id] of members.entries()) {
      const v = network.placeOf(id);
      const row = this.delay.subarray(member * this.sites, (member + 1) * this.sites);
      for (const [site, u] of siteNodes.entries())
        row[site] =
          (fromRoot?.[u] ?? 0) + (u === v ? 0 : (graph.delay[graph.arc(u, v)] ?? Infinity));
      const order = [...siteNodes.keys()].sort(
        (a, b) => row[a] - row[b] || +(siteNodes[b] === v) - +(siteNodes[a] === v),
      );
      this.ranked.set(order, member * this.sites);
    }
  }

  /** The fastest site for a member of those that `isOpen` flags. One must be. */
  homeOf(member: number, isOpen: Uint8Array): number {
    let rank = member * this.sites;
    while (!isOpen[this.ranked[rank]]) rank++;
    return this.ranked[rank];
  }
}
