import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { printable } from '../../errors.js';
import type { AlgorithmName } from '../../trees/algorithms/registry.js';
import { type Builder, optionsFor } from '../comparison.js';
import type { Input } from '../input.js';

/** A program that builds the same tree. */
export function codeFor(input: Input, builder: Builder): string {
  const { path, readOptions, network, plugins } = input;
  const literal = (value: unknown): string => {
    if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
    return typeof value === 'number' ? String(value) : printable(JSON.stringify(value));
  };
  // An option that differs by node becomes a map of those that differ from the usual value.
  const tables: string[] = [];
  const lookUp = (name: string, valueFor: (id: string) => number): string => {
    const counts = new Map<number, number>();
    for (const id of network.nodes()) counts.set(valueFor(id), (counts.get(valueFor(id)) ?? 0) + 1);
    const [usual] = [...counts].reduce((a, b) => (b[1] > a[1] ? b : a));
    const entries = network
      .nodes()
      .flatMap((id) => (valueFor(id) === usual ? [] : [[id, valueFor(id)]]));
    if (entries.length === 0) return literal(usual);
    tables.push(`const ${name} = new Map(${literal(entries)});`);
    return `(id) => ${name}.get(id) ?? ${literal(usual)}`;
  };
  const fields = (record: object): string[] =>
    Object.entries(record).flatMap(([name, value]) =>
      value === undefined
        ? []
        : `${name}: ${typeof value === 'function' ? lookUp(name, value) : literal(value)}`,
    );
  const how = fields(readOptions).length > 0 ? `, { ${fields(readOptions).join(', ')} }` : '';
  const isProof = builder === 'proveTree';
  const plugin = plugins?.find(({ name }) => name === builder);
  const request = fields(
    isProof || plugin
      ? { ...input.options, algorithm: undefined }
      : optionsFor(input, builder as AlgorithmName),
  );
  if (plugin) {
    const module = literal(
      isAbsolute(plugin.path) ? pathToFileURL(plugin.path) : `./${plugin.path}`,
    );
    request.push(
      `algorithm: (await import(${module}))${plugin.keys.map((key) => `[${literal(key)}]`).join('')}`,
    );
  }
  return [
    isProof
      ? "import { proveTree } from 'arborcast/milp';"
      : "import { buildTree } from 'arborcast';",
    path === undefined
      ? "import { modelledCities } from 'arborcast/sim';"
      : "import { readNetwork } from 'arborcast/formats';",
    '',
    `const network = ${path === undefined ? 'modelledCities()' : `await readNetwork(${literal(path)}${how})`};`,
    ...tables,
    isProof ? 'const { tree } = await proveTree(network, {' : 'const tree = buildTree(network, {',
    ...request.map((field) => `  ${field},`),
    '});',
    'console.log(tree.edges); // [parent, child]',
  ].join('\n');
}
