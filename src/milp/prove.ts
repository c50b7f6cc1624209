import type { AbstractGraph } from 'graphology-types';
import type { Highs, Model } from 'highs';
import { ArborcastError } from '../errors.js';
import { lenient } from '../network/kernels/tolerance.js';
import type { Network } from '../network/model/network.js';
import { checkOptions, FUNCTION, oneOf, POSITIVE } from '../options.js';
import { autoWithBound } from '../trees/algorithms/auto.js';
import { lacksRoom } from '../trees/bounded/degree-limits.js';
import { requestedProblem, TREE_RULES, type TreeOptions } from '../trees/build.js';
import { checkReached } from '../trees/problem/errors.js';
import type { Parents, Problem } from '../trees/problem/problem.js';
import { costOf, neededNodes, toTree, unattainableBounds } from '../trees/result/finish.js';
import type { Tree } from '../trees/result/tree.js';
import { FlowModel } from './model.js';

export interface ProofOptions extends TreeOptions {
  /** Default: 60,000. */
  readonly timeLimitMs?: number | undefined;
  /** Called when the solver starts, and then about once a second. */
  readonly onProgress?: ((progress: ProofProgress) => void) | undefined;
}

export interface ProofProgress {
  readonly elapsedMs: number;
  /** The cost of the cheapest tree within the bounds so far; infinite if there is none yet. */
  readonly cost: number;
  readonly lowerBound: number;
}

export interface Proof {
  /** `infeasible` says that no tree meets all bounds, and `unknown` that the time ran out. */
  readonly status: 'optimal' | 'infeasible' | 'unknown';
  /** The cheapest tree within all bounds that was found. */
  readonly tree: Tree | undefined;
  /** No tree within the bounds costs less. It is infinite if there is none. */
  readonly lowerBound: number;
}

const RULES = {
  ...TREE_RULES,
  minimize: oneOf(['cost']),
  timeLimitMs: POSITIVE,
  onProgress: FUNCTION,
};
const INFEASIBLE: Proof = { status: 'infeasible', tree: undefined, lowerBound: Infinity };
const PROGRESS_MS = 1000;
/** Without bounds, `auto` most often proves its own tree within this effort, and far sooner than the solver. */
const UNBOUNDED_EFFORT = 30;
/** The solver's figures are trusted to this share of the cost for which its model was scaled. */
const TOLERANCE = 1e-7;
/** A tree that costs less than this share of that is proven on a model that is scaled anew. */
const RESCALE_BELOW = 0.1;

/**
 * Finds the cheapest tree within all bounds and proves it so, or proves that there is none. It starts from the tree
 * of `auto`, and needs the package `highs`. The solver holds the thread while it runs.
 */
export async function proveTree(
  source: Network | AbstractGraph,
  options: ProofOptions,
): Promise<Proof> {
  checkOptions('proveTree', options, RULES);
  const highs = await loadHighs();
  const startMs = performance.now();
  const { problem } = requestedProblem(source, { ...options, algorithm: 'auto' });
  checkProvable(problem);
  checkReached(problem, problem.paths.fastest.previous);
  if (unattainableBounds(problem).length > 0 || lacksRoom(problem)) return INFEASIBLE;
  const search = new ProofSearch(problem, options, startMs);
  while (!search.isProven) {
    const flows = new FlowModel(problem, lenient(search.cost));
    const proof = highs.withModel(flows.data, (model) => search.solve(highs, model, flows));
    if (proof) return proof;
  }
  return search.result('optimal');
}

/** The model follows the root's messages alone. */
function checkProvable(problem: Problem): void {
  const { senders, maxDelay, ownMaxDelays, maxHops } = problem;
  const hasPathBounds = maxDelay < Infinity || ownMaxDelays !== undefined || maxHops < Infinity;
  if (!senders || (problem.costsAsFromRoot && !hasPathBounds)) return;
  throw new ArborcastError(
    'INVALID_OPTION',
    'With `senders`, a proof needs costs that are the same both ways, a root that may forward, and no bound on delay or hops. Leave out `senders`, or build the tree without a proof.',
  );
}

let loading: Promise<Highs> | undefined;

function loadHighs(): Promise<Highs> {
  loading ??= import('highs').then(
    ({ default: load }) =>
      (load as unknown as () => Promise<Highs>)().catch((cause) => {
        throw new ArborcastError(
          'INVALID_STATE',
          'The solver highs could not start. It needs a host that allows WASM.',
          { cause },
        );
      }),
    (cause) => {
      throw new ArborcastError(
        'INVALID_STATE',
        'A proof needs the package highs. Install it beside arborcast: npm install highs',
        { cause },
      );
    },
  );
  return loading;
}

/** The best tree and the best lower bound so far. A tree counts only once it has been measured here. */
class ProofSearch {
  cost = Infinity;
  #parents: Parents | undefined;
  #lowerBound = 0;
  readonly #problem: Problem;
  readonly #options: ProofOptions;
  readonly #startMs: number;
  #reportedMs = -Infinity;

  constructor(problem: Problem, options: ProofOptions, startMs: number) {
    this.#problem = problem;
    this.#options = options;
    this.#startMs = startMs;
    const effort = options.effort ?? (problem.isBounded ? 1 : UNBOUNDED_EFFORT);
    try {
      const { parents, lowerBound } = autoWithBound(problem.with({ effort }));
      this.#offer(parents);
      this.#lowerBound = lowerBound?.() ?? 0;
    } catch (error) {
      if (!(error instanceof ArborcastError) || error.code !== 'DEGREE_INFEASIBLE') throw error;
    }
  }

  get isProven(): boolean {
    return this.cost <= lenient(this.#lowerBound);
  }

  result(status: 'optimal' | 'unknown'): Proof {
    const lowerBound = status === 'optimal' ? this.cost : Math.min(this.cost, this.#lowerBound);
    const tree = this.#parents && toTree(this.#problem, this.#parents, lowerBound);
    return { status, tree, lowerBound: tree?.lowerBound ?? lowerBound };
  }

  /** Returns nothing if it has found a tree so cheap that the model cannot tell it from a cheaper one. */
  solve(highs: Highs, model: Model, flows: FlowModel): Proof | undefined {
    const { callbackType, modelStatus } = highs.constants;
    const deadlineMs = this.#startMs + (this.#options.timeLimitMs ?? 60_000);
    // With presolve, HiGHS 1.15 has called a tree optimal that was 40% dearer than a valid one.
    model.options.set({ output_flag: false, presolve: 'off', mip_rel_gap: 0, mip_abs_gap: 0 });
    const noteBound = (bound = 0): void => {
      if (bound < Infinity)
        this.#lowerBound = Math.max(
          this.#lowerBound,
          bound / flows.scale - TOLERANCE * flows.scaledFor,
        );
    };
    while (performance.now() < deadlineMs) {
      this.#report();
      if (this.#parents) model.setSolution(flows.valuesOf(this.#parents));
      model.zeroAllClocks();
      model.options.set('time_limit', Math.max(0, deadlineMs - performance.now()) / 1000);
      model.run({
        [callbackType.mipImprovingSolution]: ({ data }) =>
          void this.#offer(flows.parentsOf(data.mip_solution ?? [])),
        [callbackType.mipInterrupt]: ({ data }) => {
          noteBound(data.mip_dual_bound);
          this.#report();
        },
      });
      const status = model.getModelStatus();
      if (status === modelStatus.infeasible && !this.#parents) return INFEASIBLE;
      if (status !== modelStatus.optimal) break;

      const parents = flows.parentsOf(model.getSolution().colValue);
      const late = this.#offer(parents);
      if (late === undefined) break;
      if (this.cost < RESCALE_BELOW * flows.scaledFor) return undefined;
      // A claim of optimality is believed only if no tree that is known here is cheaper.
      if (late.length === 0)
        return this.result(
          costOf(this.#problem, parents) <= this.cost * (1 + TOLERANCE) ? 'optimal' : 'unknown',
        );
      // The solver's tolerance has let a route pass that is just too slow. It is ruled out, and the solver runs again.
      for (const indices of late.map((member) => flows.routeTo(member, parents)))
        model.addRow(-Infinity, indices.length - 1, { indices, values: indices.map(() => 1) });
    }
    return this.result('unknown');
  }

  /** Keeps a tree if it is the cheapest within the bounds. Returns its late members, or undefined if it has another fault. */
  #offer(parents: Parents): number[] | undefined {
    const problem = this.#problem;
    if (!problem.reachesAll(parents)) return undefined;
    const { metrics, violations } = toTree(problem, parents);
    if (violations.some(({ bound }) => bound !== 'delay')) return undefined;
    if (violations.length === 0 && metrics.cost < this.cost) {
      this.cost = metrics.cost;
      this.#parents = new Int32Array(parents.length).fill(-1);
      for (const v of neededNodes(problem, parents)) this.#parents[v] = parents[v];
    }
    return violations.map(({ node }) => problem.graph.ids.indexOf(node));
  }

  #report(): void {
    const elapsedMs = performance.now() - this.#startMs;
    if (elapsedMs - this.#reportedMs < PROGRESS_MS) return;
    this.#reportedMs = elapsedMs;
    this.#options.onProgress?.({
      elapsedMs,
      cost: this.cost,
      lowerBound: Math.min(this.cost, this.#lowerBound),
    });
  }
}
