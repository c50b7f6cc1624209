import { Command, Option } from 'commander';
import { printable } from '../errors.js';
import { buildTree } from '../trees/build.js';
import { type AlgorithmName, algorithms, DEFAULT_ALGORITHM } from '../trees/registry.js';
import type { Tree } from '../trees/tree.js';
import { addFileFlags, addGroupFlags, COORDINATES_FLAG, type TreeFlags } from './flags.js';
import { loadInput } from './input.js';
import { outputFile } from './output.js';
import { describeMetrics, formatNumber } from './text.js';

const MISSED_A_BOUND = 2;
/** Deeper nodes are not indented further, or a long chain would print a square of spaces. */
const MAX_INDENT = 200;

export function treeCommand(): Command {
  const command = new Command('tree')
    .description('build one tree; the exit status is 2 if it misses a bound')
    .argument('<file>', 'the network')
    .addOption(
      new Option('--algorithm <name>', 'how to build it')
        .choices(algorithms)
        .default(DEFAULT_ALGORITHM),
    )
    .option('--json', 'print { root, edges, metrics, violations }')
    .option('--svg <file>', 'also draw it')
    .option(...COORDINATES_FLAG);
  return addFileFlags(addGroupFlags(command)).action(
    async (path: string, flags: TreeFlags & { algorithm: AlgorithmName; svg?: string }) => {
      const write = outputFile('svg', flags.svg);
      const input = await loadInput(path, flags);
      const { network, options } = input;
      const tree = buildTree(network, { ...options, algorithm: flags.algorithm });
      console.log(flags.json ? JSON.stringify(tree) : describe(tree, new Set(options.members)));
      write?.((await import('./report/painter.js')).treeSvg(input, tree));
      if (tree.violations.length > 0) process.exitCode = MISSED_A_BOUND;
    },
  );
}

function describe(tree: Tree, members: ReadonlySet<string>): string {
  const lines: string[] = [];
  const pending = [{ id: tree.root, branch: '', indent: '' }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { id, branch, indent } = next;
    const role = id === tree.root ? ' (root)' : members.has(id) ? '' : ' (relay)';
    lines.push(`${branch}${printable(id)}${role}  ${formatNumber(tree.delayTo(id))}`);
    tree
      .children(id)
      .toReversed()
      .forEach((child, i) => {
        const [twig, below] = i === 0 ? ['└─ ', '   '] : ['├─ ', '│  '];
        pending.push({
          id: child,
          branch: indent + twig,
          indent: indent.length < MAX_INDENT ? indent + below : indent,
        });
      });
  }
  lines.push('', describeMetrics(tree.metrics));
  for (const { node, bound, value, limit } of tree.violations) {
    lines.push(
      `missed: ${printable(node)} has ${bound} ${formatNumber(value)}, above ${formatNumber(limit)}`,
    );
  }
  return lines.join('\n');
}
