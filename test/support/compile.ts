// Vitest's own module runner turns every call between two files into a lookup, which makes the algorithms several times slower.
// So the source is compiled file by file before the tests, and Node loads that copy itself.
import { readdirSync, rmSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { buildSync } from 'esbuild';

const SOURCE = resolve('src');
const COMPILED = resolve('dist-test');

export function setup() {
  const entryPoints = readdirSync(SOURCE, { recursive: true })
    .filter((file) => /(?<!\.as)\.ts$/.test(file))
    .map((file) => join(SOURCE, file));
  rmSync(COMPILED, { recursive: true, force: true });
  buildSync({ entryPoints, outdir: COMPILED, target: 'es2023', sourcemap: true, tsconfigRaw: {} });
}

/** A Vite plugin that leads each import of a source file to its compiled copy, unless the import ends in `.ts`. */
export const compiledSource = {
  name: 'compiled source',
  enforce: 'pre',
  resolveId(id, importer) {
    const isFromOutside = importer && !resolve(importer).startsWith(SOURCE);
    const path = /^\..*\.js$/.test(id) && isFromOutside ? resolve(importer, '..', id) : '';
    return path.startsWith(SOURCE) ? join(COMPILED, relative(SOURCE, path)) : undefined;
  },
};
