import { ArborcastError } from '../errors.js';
import { briefly } from '../network/arrays.js';
import type { Network } from '../network/network.js';
import { pathsFrom } from '../network/paths.js';
import { reduce } from '../reducers/reduce.js';
import { dcsph } from '../trees/dcsph.js';
import { costOf, toTree } from '../trees/finish.js';
import { maxDegreeOf } from '../trees/options.js';
import type { Parents, Problem } from '../trees/problem.js';
import { type AlgorithmName, REGISTRY } from '../trees/registry.js';
import { problemOf } from '../trees/request.js';
import type { Tree } from '../trees/tree.js';
import { type Host, withLimits } from './limits.js';
import type { Settings } from './options.js';
import { holds, remainsOf } from './remains.js';
import { assess, type Outcome, repair } from './repair.js';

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

/** What a tree is wanted for. */
export interface Brief {
  readonly root: string;
  readonly members: readonly string[];
  readonly hosts?: ReadonlyMap<string, Host> | undefined;
  /** A node that is about to fail. */
  readonly absent?: string | undefined;
}

/**
 * Why a plan is wanted: the members changed; a link changed so much that a better tree is likely;
 * something else changed in the network; or a link's weights wavered slightly.
 */
export type Cause = 'members' | 'marked' | 'network' | 'jitter';

interface Memory {
  /** The late members that a build could not help either. */
  readonly late: number;
  /** The tree's cost over a quick build's at the last rebuild, and the changes since the last review. */
  readonly par: number;
  readonly age: number;
}

/** A tree to be mended: the whole problem, its reduced form, and what is left of the old plan. */
interface Job {
  readonly problem: Problem;
  readonly offer: Problem;
  readonly remains: Parents;
  readonly old: Plan | undefined;
  readonly cause: Cause;
}

/** A group's tree, and what is remembered with it. It never changes. */
export interface Plan extends Memory {
  readonly tree: Tree;
  /** By child; the root has no entry. */
  readonly parents: ReadonlyMap<string, string>;
  /** Whether some member is not in the tree. */
  readonly isPartial: boolean;
  /** The cost when the tree was last shaped, so that links which drift slowly add up. */
  readonly settledCost: number;
}

/** Decides each group's next tree. It changes nothing but `turn`. */
export class Planner {
  /** How many pool nodes the reducer has offered. */
  turn = 0;
  readonly #network: Network;
  readonly #settings: Settings;

  constructor(network: Network, settings: Settings) {
    this.#network = network;
    this.#settings = settings;
  }

  /** The problem of reaching those members that have a route; undefined if the root is gone. */
  problemFor(
    { root, members, hosts, absent }: Brief,
    leaves = this.#settings.leaves,
  ): Problem | undefined {
    const settings = this.#settings;
    const { server, maxDelay, minimize, effort, seed } = settings;
    const isUp = (id: string): boolean => id !== absent && this.#network.hasNode(id);
    if (!isUp(root)) return undefined;
    let problem = problemOf(this.#network, {
      root,
      members,
      relays: [...settings.pool].filter(isUp),
      server: server !== undefined && isUp(server) ? server : undefined,
      leaves,
      maxDelay,
      maxDegree:
        hosts?.size && settings.maxDegree !== undefined
          ? (id) => hosts.get(id)?.maxDegree ?? maxDegreeOf(settings, id)
          : settings.maxDegree,
      minimize,
      effort,
      seed,
    });
    const { previous } = problem.routes;
    if (!problem.reachesAll(previous)) {
      problem = problem.without([...problem.members].filter((v) => previous[v] < 0));
    }
    return withLimits(problem, settings, hosts);
  }

  plan(brief: Brief, old: Plan | undefined, cause: Cause): Plan | undefined {
    return briefly(() => this.#plan(brief, old, cause));
  }

  #plan(brief: Brief, old: Plan | undefined, cause: Cause): Plan | undefined {
    const problem = this.problemFor(brief);
    if (!problem) return undefined;
    const remains = remainsOf(problem, old?.tree);
    if (old && (cause === 'network' || cause === 'jitter') && holds(problem, remains)) {
      const tree = toTree(problem, remains);
      const late =
        cause === 'jitter' ? lateIn(tree, LEEWAY, this.#settings.maxDelay) : lateIn(tree);
      if (late <= old.late && tree.metrics.cost <= DRIFT * old.settledCost) return { ...old, tree };
    }

    const { strategy } = this.#settings;
    const offer = this.#reduce(problem, remains);
    const built = strategy === 'rebuild' ? this.#build(offer, problem) : undefined;
    const memory = {
      late: old?.late ?? 0,
      par: old?.par ?? 1,
      age: ((old?.age ?? 0) + 1) % REVIEW_EVERY,
    };
    const {
      problem: served,
      parents,
      par = memory.par,
    } = built
      ? { problem, parents: built }
      : this.#mend({ problem, offer, remains, old, cause }, memory);
    const tree = toTree(served, parents);
    const parentOf = new Map<string, string>();
    for (const edge of tree.edges) parentOf.set(edge[1], edge[0]);
    return {
      tree,
      parents: parentOf,
      isPartial: brief.members.some((id) => id !== brief.root && !parentOf.has(id)),
      // An algorithm that knows no bound must not rebuild each time a member tips over it and back.
      late: Math.max(lateIn(tree), cause !== 'members' && built ? memory.late : 0),
      settledCost: tree.metrics.cost,
      par,
      age: memory.age,
    };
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
  #build(offer: Problem, whole: Problem): Parents | undefined {
    const problem = reachesServer(offer) ? offer : offer.with({ server: offer.root });
    const parents = tryBuild(this.#settings.algorithm, problem);
    return parents ?? (offer === whole ? undefined : this.#build(whole, whole));
  }

  /** Repairs the tree, and takes a fresh one only where a member, a bound or the quality calls for it. */
  #mend({ problem, offer, remains, old, cause }: Job, memory: Memory): Outcome & { par?: number } {
    const isRepair = this.#settings.strategy === 'repair';
    const share = old ? old.tree.metrics[problem.minimize] / Math.max(1, old.tree.edges.length) : 0;
    const isReview = memory.age === 0;
    const damage = {
      remains,
      share,
      improves: isRepair && (cause !== 'members' || memory.age % IMPROVE_EVERY === 0),
      persists: isRepair && (memory.late === 0 || isReview),
    };
    const seed = problem.seed + 31 * memory.age + problem.members.length;
    let mended = repair(offer, damage, seed);
    if (isShort(mended, problem) && offer !== problem) mended = repair(problem, damage, seed);
    if (isShort(mended, problem)) return this.#makeRoom(problem, mended);
    if (!isRepair) return mended;

    const { cost } = mended.score;
    const quick = isReview && problem.minimize === 'cost' ? costOf(offer, dcsph(offer)) : Infinity;
    const late = mended.score.late > 0 ? lateIn(toTree(problem, mended.parents)) : 0;
    const isLate = late > memory.late || (late > 0 && isReview);
    const isNew = problem.members.length > 2 * (old?.parents.size ?? 0) + 2;
    if (!isLate && !isNew && cost <= DRIFT * memory.par * quick) return mended;

    const parents = this.#build(offer, problem);
    const fresh = parents && assess(problem, parents);
    const kept = assess(problem, mended.parents);
    const isGain =
      fresh?.score.overload === 0 &&
      (fresh.score.late - kept.score.late ||
        fresh.score.objective - (isNew ? 1 : WORTH_A_REBUILD) * kept.score.objective) < 0;
    const best = isGain ? fresh : kept;
    return quick > 0 && quick < Infinity ? { ...best, par: best.score.cost / quick } : best;
  }

  /** Some members found no room in the tree as it stands, but another shape may have some. */
  #makeRoom(problem: Problem, mended: Outcome): Outcome {
    const attempt = (leftOut: readonly number[]): Outcome | undefined => {
      const part = problem
        .without(leftOut)
        .with({ constraints: { ...problem.constraints, effort: 0.1 } });
      const parents = tryBuild('auto', part);
      return parents && assess(part, parents);
    };
    let leftOut = [...problem.members].filter((v) => !mended.problem.isTerminal[v]);
    const all = attempt([]);
    if (all) return all;
    let best = mended;
    for (const hopeful of leftOut.length > 1 ? leftOut.slice(0, SECOND_CHANCES) : []) {
      const rest = leftOut.filter((v) => v !== hopeful);
      const roomier = attempt(rest);
      if (roomier) [best, leftOut] = [roomier, rest];
    }
    return best;
  }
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

function isShort(outcome: Outcome, problem: Problem): boolean {
  return outcome.problem.members.length < problem.members.length;
}

function lateIn({ violations }: Tree, leeway = 1, maxDelay = Infinity): number {
  return violations.filter(
    ({ bound, value, limit }) => bound === 'delay' && value > Math.min(leeway * limit, maxDelay),
  ).length;
}

function reachesServer({ graph, root, server }: Problem): boolean {
  return (
    root === server ||
    graph.arc(root, server) >= 0 ||
    pathsFrom(graph, graph.delay, root, [server]).previous[server] >= 0
  );
}
