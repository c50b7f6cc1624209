// The last step of the build: bundles the source, since Node takes far longer over many files than over a few.
// A development dependency that the source imports goes into the bundle, and its licence into dist/LICENSES.txt.
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { build } from 'rolldown';

const manifestIn = (folder) => JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
const { exports, bin, dependencies, peerDependencies } = manifestIn('.');
const entries = [...Object.values(exports).flatMap((paths) => paths.default ?? []), bin.arborcast]
  .map((path) => /dist\/(.*)\.js$/.exec(path)[1])
  .map((name) => [name, `src/${name}.ts`]);
const installed = Object.keys({ ...dependencies, ...peerDependencies });

const library = await build({
  input: Object.fromEntries(entries),
  external: (id) =>
    isBuiltin(id) || installed.includes(id.split('/')[0]) || id === './libraries.js',
  makeAbsoluteExternalsRelative: true,
  platform: 'neutral',
  resolve: { extensionAlias: { '.js': ['.ts', '.js'] }, mainFields: ['module', 'main'] },
  output: {
    dir: 'dist',
    chunkFileNames: 'chunks/[name].js',
    sourcemap: true,
    comments: { jsdoc: false },
    // A group takes along all that it imports. Browsers often need only a view, a router or the trees.
    codeSplitting: {
      groups: [
        { name: 'view', test: /src.world.view\.ts$/, priority: 4 },
        { name: 'router', test: /src.router.router\.ts$/, priority: 3 },
        { name: 'trees', test: /src.trees.build\.ts$/, priority: 2 },
        { name: 'core', test: /src.index\.ts$/, priority: 1 },
      ],
    },
  },
});

// Only a report loads the chart libraries. They are large, so they are minified and have no source map.
const charts = await build({
  input: 'src/cli/report/libraries.ts',
  // linkedom goes without it.
  external: ['canvas'],
  platform: 'node',
  output: { file: 'dist/cli/report/libraries.js', minify: true },
});

const folders = [...library.output, ...charts.output]
  .flatMap(({ modules = {} }) => Object.entries(modules))
  .filter(([, { renderedLength }]) => renderedLength > 0)
  .flatMap(([path]) => /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(path) ?? []);
const notices = [...new Set(folders)].sort().map((folder) => {
  const { name, version, license } = manifestIn(folder);
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8').trim() : ''}\n`;
});
writeFileSync('dist/LICENSES.txt', notices.join(`\n${'-'.repeat(80)}\n\n`));
chmodSync(bin.arborcast, 0o755);
