import { Command } from 'commander';
import { advise } from './advice.js';
import { compare, type Result, resultRows } from './comparison.js';
import { addFileFlags, addTreeFlags, HTML_FLAG, type TreeFlags } from './flags.js';
import { type Input, loadInput } from './input.js';
import { outputFile } from './output.js';
import { loadPlugins } from './plugins.js';
import { prove } from './proof.js';
import { formatTable } from './text.js';

export function compareCommand(): Command {
  const command = new Command('compare')
    .description('build a tree with every algorithm, and compare them')
    .argument('[file]', 'the network (default: 60 cities with modelled delays)')
    .option(
      '--plugin <file>',
      'a JavaScript module, which is run: each function that it exports is compared too',
      (path, earlier: string[] = []) => [...earlier, path],
    )
    .option('--json', 'print JSON, with every tree')
    .option(...HTML_FLAG);
  return addFileFlags(addTreeFlags(command)).action(
    async (path: string | undefined, flags: TreeFlags & { html?: string; plugin?: string[] }) => {
      const write = outputFile('html', flags.html);
      const plugins = await loadPlugins(flags.plugin ?? []);
      const input = { ...(await loadInput(path, flags)), plugins };
      const proof = await prove(input, flags);
      const results = compare(input);
      if (proof?.tree)
        results.push({ algorithm: 'proveTree', tree: proof.tree, buildMs: proof.ms });
      console.log(
        flags.json ? toJson(input, results, proof?.status) : formatTable(resultRows(results)),
      );
      const advice = advise(input, results, proof);
      console.error(`${advice.headline}. ${advice.reason}`);
      write?.((await import('./report/comparison.js')).comparisonPage(input, results, advice));
    },
  );
}

function toJson(
  { options: { root, members } }: Input,
  results: readonly Result[],
  proof: string | undefined,
): string {
  const rows = results.map((result) => {
    if ('error' in result) return result;
    const { metrics, violations, lowerBound, edges } = result.tree;
    return {
      algorithm: result.algorithm,
      metrics,
      violations,
      lowerBound,
      buildMs: result.buildMs,
      edges,
    };
  });
  return JSON.stringify({ root, members, results: rows, proof });
}
