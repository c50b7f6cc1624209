import { spawnSync } from 'node:child_process';

/** Runs the built command, as users do. */
export function arborcast(...args) {
  return spawnSync(process.execPath, ['dist/cli/main.js', ...args], {
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
}
