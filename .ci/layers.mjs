// The layer rule: a folder of src/ imports only from the rows above its own, and the core is pure.
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join, normalize, sep } from 'node:path';

const CORE = [
  ['.'],
  ['network'],
  ['trees'],
  ['reducers'],
  ['interest'],
  ['groups'],
  ['filter'],
  ['world'],
  ['fanout'],
  ['relay'],
];
const ROWS = [...CORE, ['formats', 'sim', 'adapters'], ['cli']];
const IMPURE =
  /\b(?:Math\.random|Date\.now|new Date|performance\.\w+|process\.\w+|crypto\.\w+|Buffer\.\w+|WebSocket|set(?:Timeout|Interval|Immediate))\b/g;
const IO_PACKAGES = ['commander', 'cli-progress', 'ws', 'ioredis'];

const source = process.argv[2] ?? 'src';
const folderOf = (file) => (file.includes(sep) ? file.split(sep)[0] : '.');
// The main entry point gathers the core, so it ranks just below it.
const rowOf = (file) =>
  /^index\.[jt]s$/.test(file)
    ? CORE.length - 0.5
    : ROWS.findIndex((row) => row.includes(folderOf(file)));

function* faultsOf(file) {
  const row = rowOf(file);
  if (row < 0) yield 'is in a folder that has no layer';
  const code = readFileSync(join(source, file), 'utf8').replace(
    /\/\*[\s\S]*?\*\/|^\s*\/\/.*$/gm,
    '',
  );
  const isCore = row < CORE.length;
  for (const [, name] of code.matchAll(/\b(?:from|import)\s*\(?\s*'([^']+)'/g)) {
    if (name.startsWith('.')) {
      const target = normalize(join(dirname(file), name));
      const isPeer = rowOf(target) === row && folderOf(target) === folderOf(file);
      if (!isPeer && rowOf(target) >= row) yield `imports ${name}, which is not above it`;
    } else if (isCore && (isBuiltin(name) || IO_PACKAGES.includes(name))) {
      yield `imports ${name} into the core`;
    }
  }
  if (isCore) for (const [use] of code.matchAll(IMPURE)) yield `uses ${use} in the core`;
}

const files = readdirSync(source, { recursive: true }).filter((file) => file.endsWith('.ts'));
const faults = files.flatMap((file) => [...faultsOf(file)].map((fault) => `${file} ${fault}`));
console.log(faults.join('\n') || `The layers hold in ${files.length} files.`);
process.exitCode = faults.length > 0 ? 1 : 0;
