import { fork } from 'node:child_process';
import { once } from 'node:events';

const COMMAND = new URL('../../dist/cli/main.js', import.meta.url);

/** Starts `arborcast relay`, which ends when this process does, and waits for its address. */
export async function spawnRelay(id, args, secret) {
  const child = fork(COMMAND, ['relay', '--id', id, ...args], {
    env: { ...process.env, ARBORCAST_SECRET: secret },
    execArgv: [],
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  });
  const [line] = await Promise.race([once(child.stdout, 'data'), once(child, 'exit')]);
  if (!Buffer.isBuffer(line)) throw new Error(`The relay ${id} did not start.`);
  return { child, url: String(line).trim().split(' ').at(-1) };
}
