import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { median, onceMs, report } from './measure.js';
import { RELEASED_FOLDER, released } from './released.js';

const RUNS = 15;

/** What a new process takes, in turns with the released version. */
export async function loading(): Promise<void> {
  await released();
  const project = fileURLToPath(new URL('..', import.meta.url));
  const node = (...args: string[]): string =>
    execFileSync(process.execPath, args, { cwd: project, encoding: 'utf8', stdio: 'pipe' });
  const { scripts } = JSON.parse(readFileSync(join(project, 'package.json'), 'utf8'));
  const [, command, ...args] = scripts.start.split(' ');
  const jobs = {
    "import 'arborcast'": (folder: string) => {
      const url = JSON.stringify(pathToFileURL(join(folder, 'dist', 'index.js')));
      const code = `const start = performance.now(); await import(${url}); console.log(performance.now() - start);`;
      return Number(node('--input-type=module', '--eval', code));
    },
    "npm start's command": (folder: string) => onceMs(() => node(join(folder, command), ...args)),
  };
  const rows = Object.entries(jobs).map(([name, time]) => {
    const runs = Array.from({ length: RUNS }, () => [project, RELEASED_FOLDER].map(time));
    const [ours, theirs] = [0, 1].map((i) => median(runs.map((run) => run[i])));
    return [name, ours, ours / theirs];
  });
  report('In a new process', [['job', 'ms', 'of released'], ...rows]);
}
