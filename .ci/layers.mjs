// The layer rule, which docs/code.md explains: who may import whom, no import cycles, a pure core, and
// adapters that use nothing but the published interfaces.
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { posix, sep } from 'node:path';

/** Each folder may import those before it in its list. `.` is the top of the source. */
const BASE = ['.', 'interest'];
const PLANNING = [...BASE, 'network', 'trees', 'reducers', 'groups', 'sites'];
const REPLICATION = [...BASE, 'wire', 'filter', 'replication', 'world'];
const CORE = [...new Set([...PLANNING, ...REPLICATION]), 'fanout', 'router', 'relay', 'index'];
const STACKS = [
  PLANNING,
  REPLICATION,
  CORE,
  ['.', 'index', 'adapters'],
  ['.', 'world', 'router', 'client'],
  [...CORE, 'formats'],
  [...CORE, 'sim'],
  [...PLANNING, 'milp'],
  [...CORE, 'formats', 'sim', 'milp', 'adapters', 'cli'],
];

const IMPURE =
  /\b(?:Math\.random|Date\.now|new Date\(\)|performance\.\w+|process\.\w+|crypto\.\w+|Buffer\.\w+|WebSocket|set(?:Timeout|Interval|Immediate))(?!\w)/g;
const IO_PACKAGES = ['commander', 'ws', 'ioredis', 'highs'];
/** The one use of chance in the core. The file says why. */
const ALLOWED_USE = 'epoch.ts crypto.getRandomValues';

const source = process.argv[2] ?? 'src';
const files = readdirSync(source, { recursive: true })
  .map((file) => file.replaceAll(sep, '/'))
  .filter((file) => file.endsWith('.ts'));
const texts = new Map(files.map((file) => [file, readFileSync(`${source}/${file}`, 'utf8')]));

const folderOf = (file) =>
  file === 'index.ts' ? 'index' : file.includes('/') ? file.split('/')[0] : '.';
const codeOf = (file) => texts.get(file).replace(/\/\*[\s\S]*?\*\/|^\s*\/\/.*$/gm, '');
const namesImportedBy = (file) =>
  [...codeOf(file).matchAll(/\b(?:from|import)\s*\(?\s*'([^']+)'/g)].map(([, name]) => name);
const filesImportedBy = (file) =>
  namesImportedBy(file)
    .filter((name) => name.startsWith('.'))
    .map((name) => posix.join(posix.dirname(file), name).replace(/\.js$/, '.ts'));

/** The members that are left out of the published types of what adapters work with. */
const internals = files
  .filter((file) => ['world', 'relay', 'filter', 'router'].includes(folderOf(file)))
  .flatMap((file) => [
    ...texts.get(file).matchAll(/@internal[\s\S]*?\*\/\s*(?:readonly |get )?(\w+)/g),
  ])
  .map(([, name]) => name);

function* faultsOf(file) {
  const folder = folderOf(file);
  const stack = STACKS.find((folders) => folders.includes(folder));
  if (!stack) return yield 'is in a folder that has no layer';
  const allowed = stack.slice(0, stack.indexOf(folder) + 1);
  for (const target of filesImportedBy(file))
    if (!allowed.includes(folderOf(target))) yield `imports ${target}, which its layer may not`;
  if (folder === 'adapters') {
    for (const name of internals)
      if (new RegExp(`\\.${name}\\b`).test(codeOf(file))) yield `uses the internal member ${name}`;
  }
  if (!CORE.includes(folder)) return;
  for (const name of namesImportedBy(file))
    if (isBuiltin(name) || IO_PACKAGES.includes(name)) yield `imports ${name} into the core`;
  for (const [use] of codeOf(file).matchAll(IMPURE))
    if (`${file} ${use}` !== ALLOWED_USE) yield `uses ${use} in the core`;
}

/** A depth-first search, in which an import of a file on the present path closes a cycle. */
function* cyclesFrom(file, path, finished) {
  if (path.includes(file))
    yield `import cycle: ${[...path.slice(path.indexOf(file)), file].join(' → ')}`;
  else if (texts.has(file) && !finished.has(file)) {
    for (const target of new Set(filesImportedBy(file)))
      yield* cyclesFrom(target, [...path, file], finished);
    finished.add(file);
  }
}

const finished = new Set();
const faults = files.flatMap((file) => [
  ...[...faultsOf(file)].map((fault) => `${file} ${fault}`),
  ...cyclesFrom(file, [], finished),
]);
console.log(faults.join('\n') || `The layers hold in ${files.length} files.`);
process.exitCode = faults.length > 0 ? 1 : 0;
