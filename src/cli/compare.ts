import { Command } from 'commander';
import { advise, compare, type Result, resultRows } from './comparison.js';
import {
  addFileFlags,
  addGroupFlags,
  COORDINATES_FLAG,
  HTML_FLAG,
  type TreeFlags,
} from './flags.js';
import { type Input, loadInput } from './input.js';
import { outputFile } from './output.js';
import { formatTable } from './text.js';

export function compareCommand(): Command {
  const command = new Command('compare')
    .description('build a tree with every algorithm, and compare them')
    .argument('[file]', 'the network (default: 60 cities with modelled delays)')
    .option('--json', 'print JSON, with every tree')
    .option(...HTML_FLAG)
    .option(...COORDINATES_FLAG);
  return addFileFlags(addGroupFlags(command)).action(
    async (path: string | undefined, flags: TreeFlags & { html?: string }) => {
      const write = outputFile('html', flags.html);
      const input = await loadInput(path, flags);
      const results = compare(input);
      console.log(flags.json ? toJson(input, results) : formatTable(resultRows(results)));
      const advice = advise(results, input.options);
      console.error(`Use ${advice.best.algorithm}. ${advice.reason}`);
      write?.((await import('./report/comparison.js')).comparisonPage(input, results, advice));
    },
  );
}

function toJson({ options: { root, members } }: Input, results: readonly Result[]): string {
  const rows = results.map((result) => {
    if ('error' in result) return result;
    const { metrics, violations, edges } = result.tree;
    return { algorithm: result.algorithm, metrics, violations, buildMs: result.buildMs, edges };
  });
  return JSON.stringify({ root, members, results: rows });
}
