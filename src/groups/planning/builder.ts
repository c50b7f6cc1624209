import { LRUMap } from 'mnemonist';
import { ArborcastError } from '../../errors.js';
import { ints } from '../../network/graph/arrays.js';
import { pathsFrom } from '../../network/kernels/paths.js';
import { reduce, takeRelays } from '../../reducers/reduce.js';
import { type AlgorithmChoice, solve } from '../../trees/algorithms/solve.js';
import { chargedGraph, chargesOf } from '../../trees/problem/charges.js';
import { type Parents, Problem, searchTermsOf } from '../../trees/problem/problem.js';
import type { GroupTree } from '../forest/group-tree.js';
import { VIRTUAL_ROOT } from '../forest/scope.js';

const SHARED_BUILDS = 1024;

/** The published types may not name mnemonist, which is bundled and not installed. */
interface SharedBuilds {
  get(key: string): Parents | undefined;
  set(key: string, parents: Parents): unknown;
  clear(): void;
}

export interface BuildRequest {
  readonly algorithm: AlgorithmChoice;
  /** The effort of this build, as a multiple of the manager's own. */
  readonly effort: number;
  /** The members to leave out, by slot. */
  readonly without?: readonly number[];
  /** Whether the manager's reducer applies. */
  readonly isReduced?: boolean;
}

/** Runs an algorithm on a copy of a tree's scope, as `buildTree` would. Trees come back as parents by slot. */
export class Builder {
  /** How many pool nodes the reducer has offered. */
  turn = 0;
  /** The trees that were built on the servers' scope, by their terminals. Tiles with the same homes can share one. */
  readonly shared: SharedBuilds = new LRUMap<string, Parents>(SHARED_BUILDS);

  /** Undefined if the algorithm finds no tree within the limits. */
  build(tree: GroupTree, request: BuildRequest): Parents | undefined {
    const { problem, slots, places } = this.#problemOf(tree, request);
    const previous = Int32Array.from(slots, (slot) => places[tree.live.parent[slot]] ?? -1);
    const reduced = request.isReduced ? this.#reduce(tree, problem, previous) : problem;
    for (const offered of new Set([reduced, problem])) {
      const served = reachesServer(offered) ? offered : offered.with({ server: offered.root });
      const built = tryBuild(request.algorithm, served);
      if (!built) continue;
      const parents = ints(places.length).fill(-1);
      for (let v = 0; v < built.length; v++) if (built[v] >= 0) parents[slots[v]] = slots[built[v]];
      return parents;
    }
    return undefined;
  }

  /** The relays that the reducer does not offer to a repair. */
  withheldFrom({ live, scope, context: { settings } }: GroupTree): number[] {
    if (settings.reducer === 'none') return [];
    const { goal } = live;
    const pool = [...scope.view.roles.keys()].filter(
      (v) => scope.view.roles[v]?.canForward && !goal.isTerminal[v],
    );
    const history = { turn: this.turn, previous: live.parent };
    const { relays, turn } = takeRelays(
      settings.reducer,
      settings,
      pool,
      goal.members.length,
      history,
    );
    this.turn = turn;
    const offered = new Set(relays);
    return pool.filter((v) => !offered.has(v));
  }

  /** The problem of reaching the members that have a route. `slots` has the slot of each of its nodes, and `places` the reverse. */
  #problemOf(tree: GroupTree, { algorithm, effort, without = [] }: BuildRequest) {
    const { network, settings } = tree.context;
    const { view, root } = tree.scope;
    const { goal } = tree.live;
    const left = new Set(without);
    const isWanted = (v: number): boolean =>
      goal.isTerminal[v] === 1 &&
      goal.fastest[v] < Infinity &&
      !left.has(v) &&
      // A group's own options may keep a home from forwarding, and so from serving its leaves.
      (view.roles[v]?.canForward === true || !tree.isHome(v));
    const isVirtual = view.nodes[root] === VIRTUAL_ROOT;
    const nodes = view.nodes.filter((node, v) => view.roles[v] && node !== VIRTUAL_ROOT);
    const ordered = Array.from(network.sortByArrival(Int32Array.from(nodes)), (node) =>
      view.slotOf(node),
    );
    const forwarders = (isVirtual ? [root, ...ordered] : ordered).filter(
      (v) => view.roles[v]?.canForward && !left.has(v),
    );
    const leaves = ordered.filter((v) => !view.roles[v]?.canForward && isWanted(v));
    const slots = forwarders.concat(leaves);
    const places = ints(view.size).fill(-1);
    for (let v = 0; v < slots.length; v++) places[slots[v]] = v;

    const links = view.toGraph(forwarders, leaves);
    const isTerminal = Uint8Array.from(slots, (v) => Number(isWanted(v)));
    const charges = chargesOf(links, tree.senders ? -1 : places[root], isTerminal, {
      rent: settings.rent ? (v) => view.rentAt(slots[v]) : undefined,
      hopDelay: settings.hopDelay ? (v) => view.hopDelay[slots[v]] : undefined,
    });
    const hub = settings.server === undefined ? -1 : links.ids.indexOf(settings.server);
    const terms = searchTermsOf(settings);
    const { senders } = tree;
    const flagsOf = (values: readonly number[]): Uint8Array =>
      Uint8Array.from(slots, (v) => Number(isWanted(v) && values[v] > 0));
    // `exact` takes no bounds, so its tree is cut down to the shared limits afterwards.
    const limitsDegree =
      (settings.maxDegree ?? Infinity) !== Infinity ||
      (tree.sharedDegreeAt && algorithm !== 'exact');
    const problem = new Problem({
      ...terms,
      graph: charges ? chargedGraph(charges) : links,
      charges,
      root: places[root],
      server: hub < 0 ? places[root] : hub,
      isTerminal,
      senders: senders && {
        sends: flagsOf(senders.count),
        receives: flagsOf(senders.receives),
        isRootLeaf: !tree.scope.forwards(root),
      },
      maxDelay: Infinity,
      maxDegree: limitsDegree ? (v) => goal.maxDegree[slots[v]] : Infinity,
      leafDelay:
        tree.leaves && Float64Array.from(slots, (v) => (tree.isHome(v) ? goal.leafDelay[v] : -1)),
      minimize: goal.minimize,
      effort: effort * terms.effort,
    });
    // A member may have lost its route with those that are left out.
    const cutOff =
      left.size > 0
        ? [...problem.members].filter((v) => problem.paths.fastest.previous[v] < 0)
        : [];
    return {
      problem: problem.without(cutOff).withMaxDelays((v) => Math.max(0, tree.limits[slots[v]])),
      slots,
      places,
    };
  }

  #reduce({ context: { settings } }: GroupTree, problem: Problem, previous: Parents): Problem {
    if (settings.reducer === 'none') return problem;
    const { reduced, turn } = reduce(problem, settings.reducer, settings, {
      turn: this.turn,
      previous,
    });
    this.turn = turn;
    return reduced;
  }
}

function tryBuild(algorithm: AlgorithmChoice, problem: Problem): Parents | undefined {
  // Each member has a route. But a root that is a leaf may have no one neighbour through which it reaches them all,
  // some algorithms do without the links that exist in one direction only, and the user's own may find no place for one.
  const mayFallShort =
    problem.senders?.isRootLeaf || problem.graph.isDirected || typeof algorithm === 'function';
  try {
    const { parents } = solve(algorithm, problem, mayFallShort);
    return mayFallShort && !problem.reachesAll(parents) ? undefined : parents;
  } catch (error) {
    const isStuck = mayFallShort ? ['DEGREE_INFEASIBLE', 'UNREACHABLE'] : ['DEGREE_INFEASIBLE'];
    if (error instanceof ArborcastError && isStuck.includes(error.code)) return undefined;
    throw error;
  }
}

function reachesServer({ graph, root, server }: Problem): boolean {
  return (
    root === server ||
    graph.arc(root, server) >= 0 ||
    pathsFrom(graph, graph.delay, root, [server]).previous[server] >= 0
  );
}
