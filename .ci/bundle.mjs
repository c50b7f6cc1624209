// Finishes the build: puts the parts of the chart libraries that reports use into one file, with their licences.
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const outfile = 'dist/cli/report/libraries.js';
const { metafile } = await build({
  entryPoints: ['src/cli/report/libraries.ts'],
  outfile,
  bundle: true,
  minify: true,
  format: 'esm',
  platform: 'node',
  // linkedom goes without it.
  external: ['canvas'],
  banner: {
    js: '// The licences of the code and the data in this file are in libraries.LICENSE.txt.',
  },
  metafile: true,
});

const folders = Object.entries(metafile.outputs[outfile].inputs)
  .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
  .flatMap(([path]) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
const notices = [...new Set(folders)].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8').trim() : ''}\n`;
});
writeFileSync('dist/cli/report/libraries.LICENSE.txt', notices.join(`\n${'-'.repeat(80)}\n\n`));
chmodSync('dist/cli/main.js', 0o755);
