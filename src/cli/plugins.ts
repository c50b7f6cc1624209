import { parse, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ArborcastError, printable, show } from '../errors.js';
import type { TreeAlgorithm } from '../trees/algorithms/custom.js';
import { algorithms } from '../trees/algorithms/registry.js';

/** A function that a user's module exports. */
export interface Plugin {
  /** That of its row. */
  readonly name: string;
  readonly path: string;
  readonly exportedAs: string;
  readonly algorithm: TreeAlgorithm;
}

/** Every function that the modules export. A default export takes its function's name, or else its file's. */
export async function loadPlugins(paths: readonly string[]): Promise<Plugin[]> {
  const plugins: Plugin[] = [];
  for (const path of new Set(paths)) {
    const functions = await functionsIn(path);
    if (functions.size === 0) throw pluginError(path, 'It exports no function.');
    for (const [algorithm, exportedAs] of functions) {
      const own = exportedAs === 'default' ? algorithm.name || exportedAs : exportedAs;
      const name = printable(own === 'default' ? parse(path).name : own);
      if ([...algorithms, 'proveTree', ...plugins.map((other) => other.name)].includes(name))
        throw pluginError(
          path,
          `There is already an algorithm ${show(name)}. Export it under another name.`,
        );
      plugins.push({ name, path, exportedAs, algorithm });
    }
  }
  return plugins;
}

/** Each function, once, with a name by which it is exported. */
async function functionsIn(path: string): Promise<Map<TreeAlgorithm, string>> {
  const exported: object = await import(pathToFileURL(resolve(path)).href).catch((cause) => {
    throw pluginError(path, `It cannot be loaded (${describeThrown(cause)}).`);
  });
  const entries = Object.entries(exported).filter(([, value]) => typeof value === 'function');
  return new Map(entries.map(([name, value]) => [value, name]));
}

export function describeThrown(error: unknown): string {
  // The rest of Node's message names the module of arborcast that asked.
  return printable(String(error).replace(/ imported from .*/s, ''));
}

function pluginError(path: string, cause: string): ArborcastError {
  return new ArborcastError('INVALID_FILE', `${printable(path)}: ${cause}`);
}
