import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';

/** Version 0.2.0, which the benchmark runs beside the present code. */
const COMMIT = '0890c8f';
const PROJECT = fileURLToPath(new URL('..', import.meta.url));
export const RELEASED_FOLDER = join(PROJECT, 'node_modules', '.cache', `arborcast-${COMMIT}`);

let loaded: Promise<typeof import('arborcast')> | undefined;

/** Builds it from the project's git history, with the dependencies that it had. */
export function released(): Promise<typeof import('arborcast')> {
  if (loaded) return loaded;
  const folder = RELEASED_FOLDER;
  mkdirSync(folder, { recursive: true });
  const paths = ['src', 'package.json', 'package-lock.json'];
  const archive = execFileSync('git', ['archive', COMMIT, ...paths], {
    cwd: PROJECT,
    maxBuffer: 2 ** 26,
  });
  execFileSync('tar', ['-x', '-C', folder], { input: archive });
  if (!existsSync(join(folder, 'node_modules')))
    execFileSync('npm', ['ci', '--omit=dev', '--ignore-scripts', '--silent'], { cwd: folder });
  const entryPoints = readdirSync(join(folder, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => join(folder, 'src', file));
  buildSync({ entryPoints, outdir: join(folder, 'dist'), target: 'es2023', tsconfigRaw: {} });
  loaded = import(pathToFileURL(join(folder, 'dist', 'index.js')).href);
  return loaded;
}
