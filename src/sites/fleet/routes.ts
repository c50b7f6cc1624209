import { pathsFrom } from '../../network/kernels/paths.js';
import { type Paths, pathBack } from '../../network/kernels/search.js';
import type { SiteProblem } from '../problem.js';

/** How the root could reach each site if all of them forwarded. */
export class SiteRoutes {
  readonly #problem: SiteProblem;
  #paths: Paths | undefined;

  constructor(problem: SiteProblem) {
    this.#problem = problem;
  }

  /** The delay of the root's link to a site, or else of its fastest route. It is infinite without either, and 0 without a root. */
  likelyDepth(site: number): number {
    const { graph, nodeOf, hasRoot } = this.#problem;
    if (!hasRoot || site === 0) return 0;
    const arc = graph.arc(nodeOf[0], nodeOf[site]);
    return arc >= 0 ? graph.delay[arc] : this.#fastest.distance[site];
  }

  /** The sites to open so that one is fed: itself, and its whole route if no open site has a link to it. */
  toFeed(site: number, open: readonly number[]): number[] {
    const { graph, nodeOf, hasRoot } = this.#problem;
    const isLinked = (from: number): boolean => graph.arc(nodeOf[from], nodeOf[site]) >= 0;
    if (!hasRoot || site === 0 || open.some((from) => from !== site && isLinked(from)))
      return [site];
    return this.leastDepth(site) < Infinity ? this.fastestTo(site) : [site];
  }

  /** The delay of a site's fastest route, hop delays aside. */
  leastDepth(site: number): number {
    return this.#problem.hasRoot ? this.#fastest.distance[site] : 0;
  }

  /** The sites on that route, both ends included. There must be one. */
  fastestTo(site: number): number[] {
    return pathBack(this.#fastest.previous, site);
  }

  get #fastest(): Paths {
    if (!this.#paths) {
      const { network, siteIds } = this.#problem;
      const graph = network.subgraph(
        siteIds.map((id) => network.indexOf(id)),
        [],
      );
      this.#paths = pathsFrom(graph, graph.delay, 0);
    }
    return this.#paths;
  }
}
