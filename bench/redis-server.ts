import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';

/** `REDIS_SERVER=valkey-server` runs everything on Valkey. */
const PROGRAM = process.env.REDIS_SERVER ?? 'redis-server';

export const hasRedis = spawnSync(PROGRAM, ['--version']).status === 0;

/** The shell ends the server when its own input closes, which it also does if this process dies. */
const SCRIPT = '"$@" --bind 127.0.0.1 --save "" & read _; kill -9 $!; wait';

/** A `redis-server` on a free loopback port, which stores nothing. */
export class RedisServer {
  port = 0;
  #shell: ChildProcess | undefined;

  get url(): string {
    return `redis://127.0.0.1:${this.port}`;
  }

  /** It keeps its port through restarts. */
  async start(...flags: string[]): Promise<this> {
    if (!hasRedis) throw new Error('This needs redis-server on the PATH.');
    this.port ||= await freePort();
    const shell = spawn(
      'sh',
      ['-c', SCRIPT, 'sh', PROGRAM, '--port', String(this.port), ...flags],
      {
        stdio: ['pipe', 'pipe', 'ignore'],
      },
    );
    this.#shell = shell;
    let log = '';
    await new Promise<void>((resolve, reject) => {
      shell.stdout.on('data', (text) => {
        log += text;
        if (log.includes('Ready to accept connections')) resolve();
      });
      setTimeout(() => reject(new Error(`redis-server did not start: ${log}`)), 20_000).unref();
    });
    return this;
  }

  async stop(): Promise<void> {
    const shell = this.#shell;
    this.#shell = undefined;
    shell?.stdin?.end();
    if (shell) await once(shell, 'exit');
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
