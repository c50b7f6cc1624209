import { ArborcastError } from '../errors.js';
import { type Allocator, Arena } from '../network/graph/arena.js';
import { pathsFrom } from '../network/kernels/paths.js';
import type { Network } from '../network/model/network.js';
import { reduce } from '../reducers/reduce.js';
import { dcsph } from '../trees/algorithms/dcsph.js';
import { type AlgorithmName, REGISTRY } from '../trees/algorithms/registry.js';
import { optionFor } from '../trees/problem/options.js';
import type { Parents, Problem } from '../trees/problem/problem.js';
import { problemOf } from '../trees/problem/request.js';
import { costOf, toTree } from '../trees/result/finish.js';
import type { Tree } from '../trees/result/tree.js';
import { type HomeLimits, withLimits } from './limits.js';
import type { Settings } from './options.js';
import { assess, type Candidate, repair } from './repair.js';
import { hangsFromRoot, survivingEdges } from './surviving-edges.js';
import type { Cause } from './transaction.js';

/** Savings are looked for after this many changes, since a search is mostly setting up. */
const IMPROVE_EVERY = 4;
/** A repaired tree is checked against a quick build after this many changes. */
const REVIEW_EVERY = 16;
/** A rebuild is tried when a tree has got this much worse, and is taken if it is this much better. */
const DRIFT = 1.1;
const WORTH_A_REBUILD = 0.95;
/** Jitter may carry a member this far past a limit that rests on other delays, which waver too. */
const LEEWAY = 1.05;
/** When not all members fit, this many of those left out are each tried in a build of their own. */
const SECOND_CHANCES = 3;

/** The nodes that a plan must span. */
export interface PlanRequest {
  readonly root: string;
  readonly members: readonly string[];
  /** Those of the members that are the homes of leaves. */
  readonly homes?: ReadonlyMap<string, HomeLimits> | undefined;
  /** A node that is to be treated as gone. */
  readonly failing?: string | undefined;
}

/** A group's tree without its homed leaves, and what is remembered with it. It never changes. */
export interface Plan {
  readonly tree: Tree;
  /** By child; the root has no entry. */
  readonly parents: ReadonlyMap<string, string>;
  /** Whether some member is not in the tree. */
  readonly isPartial: boolean;
  /** The cost when the tree was last shaped, so that links which drift slowly add up. */
  readonly settledCost: number;
  /** The late members that a build could not help either. */
  readonly late: number;
  /** The tree's cost as a multiple of a quick build's, when a rebuild was last tried. */
  readonly costRatio: number;
  /** The changes since the last review. */
  readonly age: number;
}

/** One group on its way from its old plan to the next. */
interface Planning {
  readonly problem: Problem;
  /** The problem on the links that the reducer leaves. */
  readonly reduced: Problem;
  readonly surviving: Parents;
  readonly old: Plan | undefined;
  readonly cause: Cause;
  readonly age: number;
}

/** Decides each group's next tree. It changes nothing but `turn`. */
export class Planner {
  /** How many pool nodes the reducer has offered. */
  turn = 0;
  readonly #network: Network;
  readonly #settings: Settings;
  /** Holds the graph of the plan that is being made. A plan keeps only ids and numbers, and so outlives it. */
  readonly #arena = new Arena();

  constructor(network: Network, settings: Settings) {
    this.#network = network;
    this.#settings = settings;
  }

  /** The problem of reaching those members that have a route; undefined if the root is gone. */
  problemFor(
    { root, members, homes, failing }: PlanRequest,
    leaves = this.#settings.leaves,
    allocator?: Allocator,
  ): Problem | undefined {
    const settings = this.#settings;
    const { server, maxDelay, maxHops, rent, hopDelay, minimize, effort, seed } = settings;
    const isUp = (id: string): boolean => id !== failing && this.#network.hasNode(id);
    if (!isUp(root)) return undefined;
    const options = {
      root,
      members,
      relays: [...settings.pool].filter(isUp),
      server: server !== undefined && isUp(server) ? server : undefined,
      leaves,
      maxDelay,
      maxDegree:
        homes?.size && settings.maxDegree !== undefined
          ? (id: string) => homes.get(id)?.maxDegree ?? optionFor(settings, 'maxDegree', id)
          : settings.maxDegree,
      maxHops,
      rent,
      hopDelay,
      minimize,
      effort,
      seed,
    };
    let problem = problemOf(this.#network, options, allocator);
    const { previous } = problem.routes;
    if (!problem.reachesAll(previous)) {
      problem = problem.without([...problem.members].filter((v) => previous[v] < 0));
    }
    return withLimits(problem, settings, homes);
  }

  plan(request: PlanRequest, old: Plan | undefined, cause: Cause): Plan | undefined {
    this.#arena.reset();
    const problem = this.problemFor(request, undefined, this.#arena);
    if (!problem) return undefined;
    const surviving = survivingEdges(problem, old?.tree);
    const kept = old && this.#keep(problem, surviving, old, cause);
    if (kept) return kept;

    const reduced = this.#reduce(problem, surviving);
    const age = ((old?.age ?? 0) + 1) % REVIEW_EVERY;
    const planning = { problem, reduced, surviving, old, cause, age };
    const built = this.#settings.strategy === 'rebuild' ? this.#build(planning) : undefined;
    const next: Reviewed = built ? { problem, parents: built } : this.#repair(planning);
    const tree = toTree(next.problem, next.parents);
    const parents = new Map<string, string>();
    for (const edge of tree.edges) parents.set(edge[1], edge[0]);
    return {
      tree,
      parents,
      isPartial: request.members.some((id) => id !== request.root && !parents.has(id)),
      settledCost: tree.metrics.cost,
      // An algorithm that knows no bound must not rebuild each time a member tips over it and back.
      late: Math.max(this.#countLate(tree), cause !== 'members' && built ? (old?.late ?? 0) : 0),
      costRatio: next.costRatio ?? old?.costRatio ?? 1,
      age,
    };
  }

  /** The old plan with the present weights, if the network has changed too little to move an edge. */
  #keep(problem: Problem, surviving: Parents, old: Plan, cause: Cause): Plan | undefined {
    if (cause === 'members' || cause === 'marked' || !hangsFromRoot(problem, surviving))
      return undefined;
    const tree = toTree(problem, surviving);
    const late = this.#countLate(tree, cause === 'jitter' ? LEEWAY : 1);
    return late <= old.late && tree.metrics.cost <= DRIFT * old.settledCost
      ? { ...old, tree }
      : undefined;
  }

  #reduce(problem: Problem, previous: Parents): Problem {
    const settings = this.#settings;
    if (settings.reducer === 'none') return problem;
    const history = { turn: this.turn, previous, keepsLinks: settings.strategy === 'repair' };
    const { reduced, turn } = reduce(problem, settings.reducer, settings, history);
    this.turn = turn;
    return reduced;
  }

  /** A fresh tree on the reduced graph or, if the degrees allow none there, on the whole one. */
  #build({ problem, reduced }: Planning): Parents | undefined {
    for (const offered of new Set([reduced, problem])) {
      const served = reachesServer(offered) ? offered : offered.with({ server: offered.root });
      const parents = tryBuild(this.#settings.algorithm, served);
      if (parents) return parents;
    }
    return undefined;
  }

  #repair(planning: Planning): Reviewed {
    const { problem, reduced, surviving, old, cause, age } = planning;
    const isRepair = this.#settings.strategy === 'repair';
    const options = {
      seed: problem.seed + 31 * age + problem.members.length,
      share: old ? old.tree.metrics[problem.minimize] / Math.max(1, old.tree.edges.length) : 0,
      improves: isRepair && (cause !== 'members' || age % IMPROVE_EVERY === 0),
      persists: isRepair && (!old?.late || age === 0),
    };
    let repaired = repair(reduced, surviving, options);
    if (leavesOut(repaired, problem) && reduced !== problem)
      repaired = repair(problem, surviving, options);
    if (leavesOut(repaired, problem)) return makeRoom(problem, repaired);
    return isRepair ? this.#review(planning, repaired) : repaired;
  }

  /** Takes a fresh tree in place of the repaired one where a bound or the quality calls for it. */
  #review(planning: Planning, repaired: Candidate): Reviewed {
    const { problem, reduced, old, age } = planning;
    const quick =
      age === 0 && problem.minimize === 'cost' ? costOf(reduced, dcsph(reduced)) : Infinity;
    const late = repaired.score.late > 0 ? this.#countLate(toTree(problem, repaired.parents)) : 0;
    const isLate = late > (old?.late ?? 0) || (late > 0 && age === 0);
    const isNew = problem.members.length > 2 * (old?.parents.size ?? 0) + 2;
    if (!isLate && !isNew && repaired.score.cost <= DRIFT * (old?.costRatio ?? 1) * quick)
      return repaired;

    const parents = this.#build(planning);
    const fresh = parents && assess(problem, parents);
    const kept = assess(problem, repaired.parents);
    const isGain =
      fresh?.score.overload === 0 &&
      (fresh.score.late - kept.score.late ||
        fresh.score.objective - (isNew ? 1 : WORTH_A_REBUILD) * kept.score.objective) < 0;
    const best = isGain ? fresh : kept;
    return quick > 0 && quick < Infinity ? { ...best, costRatio: best.score.cost / quick } : best;
  }

  /** Missed bounds on delay and hops. `leeway` loosens the limits on delay, but for the caller's own `maxDelay`. */
  #countLate({ violations }: Tree, leeway = 1): number {
    return violations.filter(({ node, bound, value, limit }) =>
      bound === 'delay'
        ? value > Math.min(leeway * limit, optionFor(this.#settings, 'maxDelay', node))
        : bound === 'hops',
    ).length;
  }
}

/** A tree to be taken, with a new `Plan.costRatio` if a rebuild was tried. */
type Reviewed = Pick<Candidate, 'problem' | 'parents'> & { readonly costRatio?: number };

/** Some members found no room in the tree as it stands, but another shape may have some. */
function makeRoom(problem: Problem, repaired: Candidate): Candidate {
  const attempt = (leftOut: readonly number[]): Candidate | undefined => {
    const part = problem
      .without(leftOut)
      .with({ constraints: { ...problem.constraints, effort: 0.1 } });
    const parents = tryBuild('auto', part);
    return parents && assess(part, parents);
  };
  let leftOut = [...problem.members].filter((v) => !repaired.problem.isTerminal[v]);
  const all = attempt([]);
  if (all) return all;
  let best = repaired;
  for (const member of leftOut.length > 1 ? leftOut.slice(0, SECOND_CHANCES) : []) {
    const rest = leftOut.filter((v) => v !== member);
    const roomier = attempt(rest);
    if (roomier) [best, leftOut] = [roomier, rest];
  }
  return best;
}

/** Undefined if the algorithm finds no tree within the degree limits. */
function tryBuild(algorithm: AlgorithmName, problem: Problem): Parents | undefined {
  try {
    return REGISTRY[algorithm].build(problem);
  } catch (error) {
    if (error instanceof ArborcastError && error.code === 'DEGREE_INFEASIBLE') return undefined;
    throw error;
  }
}

function leavesOut(candidate: Candidate, problem: Problem): boolean {
  return candidate.problem.members.length < problem.members.length;
}

function reachesServer({ graph, root, server }: Problem): boolean {
  return (
    root === server ||
    graph.arc(root, server) >= 0 ||
    pathsFrom(graph, graph.delay, root, [server]).previous[server] >= 0
  );
}
