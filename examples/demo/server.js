// npm run demo [-- --port 8080 --seconds 600]: serves a page on the trees, and one on the budget.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { Command, InvalidArgumentError } from 'commander';
import { build } from 'esbuild';
import { startBudgetGame } from './budget/game.js';

const wholeUpTo = (most) => (text) => {
  if (/^\d+$/.test(text) && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`It must be a whole number up to ${most}.`);
};
const { port, seconds } = new Command('npm run demo --')
  .option('--port <n>', 'on 127.0.0.1; 0 takes a free one', wholeUpTo(65_535), 8080)
  .option('--seconds <n>', 'after which it stops', wholeUpTo(86_400), 600)
  .parse()
  .opts();

const pathOf = (file) => fileURLToPath(new URL(file, import.meta.url));
const bundled = async (file) =>
  (await build({ entryPoints: [pathOf(file)], bundle: true, write: false })).outputFiles[0].text;
const files = new Map([
  ['/', ['text/html', readFileSync(pathOf('trees/index.html'))]],
  ['/trees.js', ['text/javascript', await bundled('trees/page.js')]],
  ['/budget', ['text/html', readFileSync(pathOf('budget/index.html'))]],
  ['/budget.js', ['text/javascript', await bundled('budget/page.js')]],
  ['/style.css', ['text/css', readFileSync(pathOf('style.css'))]],
]);

const http = createServer(({ url }, response) => {
  const [type, body] = files.get(url.split('?')[0]) ?? ['text/plain'];
  response.writeHead(body ? 200 : 404, { 'content-type': `${type}; charset=utf-8` }).end(body);
});
await once(http.listen(port, '127.0.0.1'), 'listening').catch(({ message }) => {
  console.error(
    `The demo cannot use port ${port} (${message}). Choose another: npm run demo -- --port 8081`,
  );
  process.exit(1);
});
const game = startBudgetGame(http);

console.log(`Open http://127.0.0.1:${http.address().port}/ (it stops after ${seconds} s)`);
setTimeout(() => {
  console.log(`The bots received ${game.updates} updates.`);
  process.exit();
}, 1000 * seconds);
