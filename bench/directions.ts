import { buildTree, type Network, type Tree } from 'arborcast';
import { hasData } from './data.js';
import { drawGroup, type Instance, measuredCases } from './instances.js';
import { gapPercent, mean, median, medianMs, report } from './measure.js';

/** `auto` on measured networks by direction, beside the same networks made symmetric. */
export async function directions(): Promise<void> {
  if (!hasData) return console.log('\nDirections are skipped: they need the public data.');
  const [directed, symmetric] = [
    await measuredCases('steiner', undefined, false),
    await measuredCases('steiner'),
  ];
  const rows = [...new Set(directed.map(({ network }) => network))].map((network) => {
    const runs = directed.flatMap((one, i) =>
      one.network === network ? compare(one, symmetric[i]) : [],
    );
    const small = Array.from({ length: network.nodeCount > 300 ? 6 : 12 }, (_, seed) => {
      const { options } = drawGroup(network, 12, seed);
      const [found, best] = [undefined, 'exact' as const].map(
        (algorithm) => buildTree(network, { ...options, algorithm }).metrics.cost,
      );
      return gapPercent(found, best);
    });
    const [directedMs, symmetricMs] = [0, 1].map((i) => median(runs.map(({ ms }) => ms[i])));
    return [
      `${network.nodeCount} nodes`,
      mean(runs.map(({ saving }) => saving)),
      Math.min(...runs.map(({ saving }) => saving)),
      directedMs,
      directedMs / symmetricMs,
      mean(runs.map(({ aboveBound }) => aboveBound)),
      mean(small),
    ];
  });
  report('auto by direction, against its tree for the symmetric network billed by direction', [
    [
      'network',
      '% saved',
      'least',
      'ms',
      'times as long',
      '% above lowerBound',
      '12 members, % above exact',
    ],
    ...rows,
  ]);
}

function compare(directed: Instance, symmetric: Instance) {
  const builds = [directed, symmetric].map(
    ({ network, options }) =>
      () =>
        buildTree(network, options),
  );
  const [tree, meanTree] = builds.map((build) => build());
  for (let i = 0; i < 15; i++) for (const build of builds) build();
  return {
    saving: -gapPercent(tree.metrics.cost, billed(meanTree, directed.network)),
    aboveBound: gapPercent(tree.metrics.cost, tree.lowerBound as number),
    ms: builds.map((build) => medianMs(build, 30)),
  };
}

function billed({ edges }: Tree, network: Network): number {
  return edges.reduce((sum, [parent, child]) => sum + (network.link(parent, child)?.cost ?? 0), 0);
}
