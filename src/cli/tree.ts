import { Command, Option } from 'commander';
import { ArborcastError } from '../errors.js';
import { type AlgorithmName, algorithms, DEFAULT_ALGORITHM } from '../trees/algorithms/registry.js';
import { buildTree } from '../trees/build.js';
import type { Tree } from '../trees/result/tree.js';
import { describeUnattainable, forwarderRows, forwardersOf } from './findings.js';
import { addFileFlags, addTreeFlags, HTML_FLAG, MISSED_A_LIMIT, type TreeFlags } from './flags.js';
import { type Input, loadInput, withDegreeColumn } from './input.js';
import { outputFile } from './output.js';
import { describeProof, prove } from './proof.js';
import { formatTable, say } from './text.js';
import { drawTree, toCsv, toDot } from './tree-text.js';

interface Flags extends TreeFlags {
  readonly algorithm: AlgorithmName;
  readonly csv?: true;
  readonly dot?: true;
  readonly forwarders?: true;
  readonly svg?: string;
  readonly html?: string;
}

export function treeCommand(): Command {
  const command = new Command('tree')
    .description('build one tree; the exit status is 2 if it misses a bound')
    .argument('<file>', 'the network')
    .addOption(
      new Option('--algorithm <name>', 'how to build it')
        .choices(algorithms)
        .default(DEFAULT_ALGORITHM)
        .conflicts('prove'),
    )
    .option('--forwarders', 'also list what each forwarder serves, and what follows if it fails')
    .option('--json', 'print { root, edges, metrics, violations, lowerBound }')
    .addOption(
      new Option('--csv', "print each edge's delay and cost as CSV").conflicts([
        'json',
        'dot',
        'forwarders',
      ]),
    )
    .addOption(
      new Option('--dot', 'print the edges for Graphviz').conflicts(['json', 'forwarders']),
    )
    .option('--svg <file>', 'also draw it')
    .option(...HTML_FLAG);
  return addFileFlags(addTreeFlags(command)).action(run);
}

async function run(path: string, flags: Flags): Promise<void> {
  const [writeSvg, writePage] = [outputFile('svg', flags.svg), outputFile('html', flags.html)];
  const loaded = await loadInput(path, flags);
  const input = { ...loaded, options: { ...loaded.options, algorithm: flags.algorithm } };
  const proof = await prove(input, flags);
  const findings = proof ? [say(describeProof(proof))] : [];
  const tree = proof?.tree ?? build(input);
  const forwarders = flags.forwarders ? forwardersOf(input, tree) : undefined;
  if (flags.json) {
    const unattainable = tree.unattainable.length > 0 ? tree.unattainable : undefined;
    console.log(JSON.stringify({ ...tree, unattainable, proof: proof?.status, forwarders }));
  } else console.log((flags.csv ? toCsv : flags.dot ? toDot : drawTree)(input, tree));
  if (forwarders && !flags.json) console.log(`\n${formatTable(forwarderRows(forwarders), 2, 1)}`);
  findings.push(...describeUnattainable(tree).map(say));
  writeSvg?.((await import('./report/pictures.js')).treeSvg(input, tree));
  writePage?.(
    (await import('./report/tree.js')).treePage(
      input,
      tree,
      proof?.tree ? 'proveTree' : flags.algorithm,
      findings,
    ),
  );
  if (tree.violations.length > 0) process.exitCode = MISSED_A_LIMIT;
}

function build(input: Input): Tree {
  try {
    return buildTree(input.network, input.options);
  } catch (error) {
    if (error instanceof ArborcastError) error.message = withDegreeColumn(input, error.message);
    throw error;
  }
}
