import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { RedisServer } from '../bench/redis-server.js';
import { arborcast } from './support/cli.js';
import { describeRedis } from './support/live.js';
import { scratchFile } from './support/scratch.js';

const node = (args, input, env) =>
  spawnSync(process.execPath, args, {
    input,
    encoding: 'utf8',
    timeout: 60_000,
    env: { ...process.env, ...env },
  });

it('the demo feeds its bots, and stops by itself', () => {
  const { status, stdout } = node(['examples/demo/server.js', '--port', '0', '--seconds', '3']);
  expect(status).toBe(0);
  expect(Number(/received (\d+) updates/.exec(stdout)[1])).toBeGreaterThan(1000);
});

it('a Colyseus client sees a player come, move and go', () => {
  const { status, stdout } = node(['examples/colyseus/main.js']);
  expect([status, stdout]).toEqual([0, 'enter at 50\nupdate at 150\nleave\n']);
});

it('twenty peers lose nothing when a forwarder is killed, with the two short files that the manual shows', () => {
  const { status, stdout, stderr } = node(['examples/peers/main.js']);
  expect([status, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(/between [2-4] others\.\n342 of 342 pairs/);
  for (const [name, mostLines] of Object.entries({ manager: 30, peer: 20 })) {
    const code = readFileSync(`examples/peers/${name}.js`, 'utf8');
    expect(readFileSync('docs/router.md', 'utf8')).toContain(code);
    expect(code.trim().split('\n').length).toBeLessThanOrEqual(mostLines);
  }
});

/** A block marked `js continued` runs after the page's block marked `js start`. */
function samplesOf(path) {
  const blocks = [...readFileSync(path, 'utf8').matchAll(/^```js(?: (\w+))?\n([\s\S]*?)^```/gm)];
  const start = blocks.find(([, mark]) => mark === 'start')?.[2];
  return blocks
    .filter(([, mark]) => !['start', 'redis', 'plugin', 'plan'].includes(mark))
    .map(([, mark, code], i) => [path, i + 1, mark === 'continued' ? start + code : code]);
}

const samples = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)]
  .filter((path) => path.endsWith('.md'))
  .flatMap(samplesOf);

function expectPromisedOutput(code, env) {
  const { status, stdout, stderr } = node(['--input-type=module'], code, env);
  expect([status, stderr]).toEqual([0, '']);
  const promised = [...code.matchAll(/\/\/ → (.*)$/gm)].map(([, line]) => line);
  expect(promised).not.toEqual([]);
  expect(stdout.trim().split('\n')).toEqual(promised);
}

it.each(samples)('%s: sample %d prints what its comments say', (_path, _number, code) =>
  expectPromisedOutput(code),
);

it("the manual's algorithm of 20 lines meets the bounds in the comparison that the manual gives", () => {
  const [, code, command] = /^```js plugin\n([\s\S]*?)^```\s+```sh\nnpx arborcast (.*)/m.exec(
    readFileSync('docs/trees.md', 'utf8'),
  );
  const args = command
    .split(' ')
    .map((arg) => (arg.endsWith('.mjs') ? scratchFile(arg, code) : arg));
  expect(arborcast(...args).stdout).toMatch(/^greedy .* none /m);
  expect(code.trim().split('\n').length).toBeLessThanOrEqual(20);
});

it("the manual's commands give the plan that it shows, and its origin follows that plan", () => {
  const manual = readFileSync('docs/fleet.md', 'utf8');
  const [text, json] = [...manual.matchAll(/^npx arborcast (place .*\\\n.*?) (?:--html|>)/gm)].map(
    ([, command]) =>
      arborcast(
        ...command.split(/[\s\\]+/).map((arg) => arg.replace(/.*\.csv/, 'examples/fleet/$&')),
      ).stdout,
  );
  expect(text).toContain(/^```text\n([\s\S]*?)^```/m.exec(manual)[1]);
  const [, code] = /^```js plan\n([\s\S]*?)^```/m.exec(manual);
  expectPromisedOutput(code.replace("'plan.json'", JSON.stringify(scratchFile('plan.json', json))));
});

it('the bots of a planned fleet play at their planned homes', () => {
  const { status, stdout, stderr } = node(['examples/fleet/main.js']);
  expect([status, stderr, stdout.match(/plays at (.+); planned: \1$/gm).length]).toEqual([
    0,
    '',
    15,
  ]);
});

describeRedis('docs/relays.md', () => {
  it('the sample for Redis prints what its comments say', async () => {
    const server = await new RedisServer().start();
    onTestFinished(() => server.stop());
    const [, code] = /^```js redis\n([\s\S]*?)^```/m.exec(readFileSync('docs/relays.md', 'utf8'));
    expectPromisedOutput(code, { REDIS_URL: server.url });
  });
});
