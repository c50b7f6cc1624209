import { fork } from 'node:child_process';
import { once } from 'node:events';

/** Starts relay.js, which ends when this process does, and waits for its address. */
export async function spawnRelay(id, args, env) {
  const child = fork(new URL('relay.js', import.meta.url), ['--id', id, ...args], {
    env: { ...process.env, ...env },
    execArgv: [],
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  });
  const [line] = await Promise.race([once(child.stdout, 'data'), once(child, 'exit')]);
  if (!Buffer.isBuffer(line)) throw new Error(`The relay ${id} did not start.`);
  return { child, url: String(line).trim() };
}
