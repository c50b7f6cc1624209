import { parse, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ArborcastError, printable, show } from '../errors.js';
import type { TreeAlgorithm } from '../trees/algorithms/custom.js';
import { algorithms } from '../trees/algorithms/registry.js';

/** A function that a user's module exports. */
export interface Plugin {
  /** The name of the plugin's row in a comparison. */
  readonly name: string;
  readonly path: string;
  /** The keys that lead to it from the module. */
  readonly keys: readonly string[];
  readonly algorithm: TreeAlgorithm;
}

/** Every function that the modules export. A default export takes its function's name, or else its file's. */
export async function loadPlugins(paths: readonly string[]): Promise<Plugin[]> {
  const plugins: Plugin[] = [];
  for (const path of new Set(paths)) {
    const functions = await functionsIn(path);
    if (functions.size === 0) throw pluginError(path, 'It exports no function.');
    for (const [algorithm, keys] of functions) {
      const exportedAs = keys[keys.length - 1];
      const own = exportedAs === 'default' ? algorithm.name || exportedAs : exportedAs;
      const name = printable(own === 'default' ? parse(path).name : own);
      if ([...algorithms, 'proveTree', ...plugins.map((other) => other.name)].includes(name))
        throw pluginError(
          path,
          `There is already an algorithm ${show(name)}. Export it under another name.`,
        );
      plugins.push({ name, path, keys, algorithm });
    }
  }
  return plugins;
}

/** Each function, once, with the keys that lead to it from the module. A default export may be an object of functions, as in CommonJS. */
async function functionsIn(path: string): Promise<Map<TreeAlgorithm, string[]>> {
  const exported = await import(pathToFileURL(resolve(path)).href).catch((cause) => {
    const remedy =
      cause?.code === 'ERR_UNKNOWN_FILE_EXTENSION'
        ? ' Give a JavaScript file, compiled if need be.'
        : '';
    throw pluginError(path, `It cannot be loaded (${describeThrown(cause, path)}).${remedy}`);
  });
  const entries = [
    ...Object.entries(Object(exported.default)).map(([key, value]) => [value, ['default', key]]),
    ...Object.entries(exported).map(([key, value]) => [value, [key]]),
  ];
  return new Map(
    entries.filter(([value]) => typeof value === 'function') as [TreeAlgorithm, string[]][],
  );
}

/** The first line of what a plugin threw, and where in the plugin, if the stack tells. */
export function describeThrown(error: unknown, path?: string): string {
  // The rest of Node's message names the module of arborcast that asked.
  const message = printable(String(error).replace(/(\n| imported from ).*/s, ''));
  const [, after] = path
    ? String(Object(error).stack).split(`${pathToFileURL(resolve(path))}:`)
    : [];
  return after ? `${message}, in line ${Number.parseInt(after, 10)}` : message;
}

function pluginError(path: string, cause: string): ArborcastError {
  return new ArborcastError('INVALID_FILE', `${printable(path)}: ${cause}`);
}
