import { DEFAULT_STRETCH } from '../groups/stretch.js';
import type { Proof } from '../milp/index.js';
import { sufficientDegree } from '../trees/bounded/degree-limits.js';
import { buildTree, requestedProblem } from '../trees/build.js';
import { isBetter, type Score } from '../trees/live/ranking.js';
import type { Tree } from '../trees/result/tree.js';
import type { Builder, Built, Result } from './comparison.js';
import { describeGap, describeUnattainable } from './findings.js';
import type { Input } from './input.js';
import { describeProof } from './proof.js';
import { counted, formatNumber } from './text.js';

export interface Advice {
  readonly headline: string;
  readonly reason: string;
  /** The tree to use, and the request that gives it, whose degree limit may have had to rise. */
  readonly tree: Tree;
  readonly algorithm: Builder;
  readonly input: Input;
}

/** The best tree as `auto` ranks them. Of equals the first listed wins, and that is `auto` itself. */
export function advise(input: Input, results: readonly Result[], proof: Proof | undefined): Advice {
  const { options } = input;
  const built = results.filter((result) => 'tree' in result);
  const fastest = (built.find(({ algorithm }) => algorithm === 'spt') as Built).tree;
  const score = ({ tree }: Built): Score => scoreOf(tree, options);
  const { tree, algorithm } = built.reduce((a, b) => (isBetter(score(b), score(a)) ? b : a));
  if (scoreOf(tree, options).overload > 0)
    return adviseOnDegree(input, results, { tree, algorithm });

  const { cost, delay } = tree.metrics;
  const bounds = describeBounds(input);
  const lowerBound = Math.max(...built.map((result) => result.tree.lowerBound ?? 0));
  const gap = describeGap({ ...tree, lowerBound: Math.min(cost, lowerBound) });
  const aim = { cost: 'is cheaper', delay: 'is faster', diameter: 'has a smaller diameter' }[
    options.minimize ?? 'cost'
  ];
  const sentences = [
    tree.violations.length === 0
      ? `No tree here ${bounds && `with ${bounds} `}${aim}.`
      : `No tree here has ${bounds}. ${options.maxDegree === undefined ? 'This one' : 'Degree limits rank first, and of the trees within them this one'} has the fewest late members.`,
    ...describeUnattainable(tree),
    `It costs ${formatNumber(cost)}${gap ? `, which is ${gap},` : ''} with a worst delay of ${formatNumber(delay)}; giving each member its fastest route${options.senders ? ' from the root' : ''} costs ${formatNumber(fastest.metrics.cost)} with ${formatNumber(fastest.metrics.delay)}.`,
  ];
  if (proof) sentences.push(describeProof(proof));
  if (
    !bounds &&
    (options.minimize ?? 'cost') === 'cost' &&
    delay > DEFAULT_STRETCH * fastest.metrics.delay
  )
    sentences.push(
      `For a game that may be too slow: bound it, as with --max-stretch ${DEFAULT_STRETCH}.`,
    );
  return { headline: `Use ${algorithm}`, reason: sentences.join(' '), tree, algorithm, input };
}

/** A tree past the degree limits cannot be run, so the advice is to raise them. */
function adviseOnDegree(
  input: Input,
  results: readonly Result[],
  nearest: Pick<Advice, 'tree' | 'algorithm'>,
): Advice {
  const cause = results
    .flatMap((result) =>
      'error' in result && result.algorithm === 'auto' ? result.error.message : [],
    )
    .join();
  const maxDegree = sufficientDegree(requestedProblem(input.network, input.options).problem)?.limit;
  if (maxDegree === undefined)
    return {
      headline: 'Raise the degree limits',
      reason: `${cause} The tree of ${nearest.algorithm} passes them least, by ${counted(scoreOf(nearest.tree, input.options).overload, 'neighbour')} in all, and cannot be run as it is.`,
      ...nearest,
      input,
    };
  const options = { ...input.options, maxDegree };
  const tree = buildTree(input.network, options);
  return {
    headline: `Use auto with --max-degree ${maxDegree}`,
    reason: `${cause} The tree then costs ${formatNumber(tree.metrics.cost)} with a worst delay of ${formatNumber(tree.metrics.delay)}${tree.violations.length > 0 ? `, and misses ${counted(tree.violations.length, 'bound')}` : ''}.`,
    tree,
    algorithm: 'auto',
    input: { ...input, options },
  };
}

function scoreOf({ metrics, violations }: Tree, { minimize = 'cost' }: Input['options']): Score {
  const late = violations.filter(({ bound }) => bound !== 'degree');
  return {
    overload: violations.reduce(
      (sum, { bound, value, limit }) => sum + (bound === 'degree' ? value - limit : 0),
      0,
    ),
    detached: 0,
    late: late.length,
    lateness: late.reduce((sum, { value, limit }) => sum + value - limit, 0),
    objective: metrics[minimize],
    cost: metrics.cost,
    delay: metrics.delay,
  };
}

/** The bounds as a phrase, which is empty if there are none. */
export function describeBounds({ network, options }: Input): string {
  const { maxDelay, maxDegree, maxHops } = options;
  const { problem } = requestedProblem(network, {
    ...options,
    maxDelay: typeof maxDelay === 'number' ? maxDelay : undefined,
  });
  const limit = problem.maxDelay;
  return [
    limit < Infinity &&
      `a worst delay of at most ${limit === maxDelay ? limit : formatNumber(limit)}`,
    typeof maxDelay === 'function' && 'each member within its own delay',
    typeof maxDegree === 'number' && `at most ${maxDegree} neighbours to a node`,
    typeof maxDegree === 'function' && 'each node within its own degree',
    maxHops !== undefined && `at most ${counted(maxHops, 'hop')}`,
  ]
    .filter((bound) => bound !== false)
    .join(' and ');
}
