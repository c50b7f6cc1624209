// npm run demo [port] [seconds]: a ws server with bots, and a page that shows the budget at work.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { View, World } from 'arborcast';
import { Crowd } from 'arborcast/sim';
import { attach } from 'arborcast/ws';
import { build } from 'esbuild';
import { WebSocket, WebSocketServer } from 'ws';

const [port = 8080, seconds = 600] = process.argv.slice(2).map(Number);
const BOTS = 120;
const SIDE = 12;
const RANGE = 2;
/** Only the page has this bit, so the bots are not sent the dashboard. */
const OPERATOR = 1;
const PERIOD_MS = 30_000;

const world = new World({
  tileSize: 1,
  range: RANGE,
  budget: { bytes: 21e6, periodMs: PERIOD_MS },
});
const hotspots = [{ x: 7, y: 2, side: 3 }];
const crowd = new Crowd({ players: BOTS, side: SIDE, speed: 0.5, hotspots, flocking: 0.35 });

// The crowd has gathered before the page opens.
for (let second = 0; second < 100; second++) crowd.step(1);

const page = readFileSync(new URL('index.html', import.meta.url));
const entryPoints = [fileURLToPath(new URL('page.js', import.meta.url))];
const [script] = (await build({ entryPoints, bundle: true, write: false })).outputFiles;
const http = createServer(({ url }, response) => {
  const [type, body] = url === '/page.js' ? ['text/javascript', script.text] : ['text/html', page];
  response.writeHead(200, { 'content-type': `${type}; charset=utf-8` }).end(body);
});
await once(http.listen(port, '127.0.0.1'), 'listening');
const address = `127.0.0.1:${http.address().port}`;

// A real game would authenticate here. This one only keeps other sites' pages out.
const verifyClient = ({ origin }) => origin === undefined || origin === `http://${address}`;
let pages = 0;
new WebSocketServer({ server: http, maxPayload: 1024, verifyClient }).on(
  'connection',
  (socket, { url }) => {
    const id = url.slice(1);
    if (id.startsWith('bot')) attach(world, id, socket, { follow: id });
    else attach(world, `page${pages++}`, socket, { follow: 'bot0', mask: OPERATOR });
  },
);

let updates = 0;
for (let i = 0; i < BOTS; i++) {
  const view = new View().on('update', () => updates++);
  new WebSocket(`ws://${address}/bot${i}`).on('message', (frame) => view.receive(frame));
}

const start = performance.now();
setInterval(() => {
  crowd.step(0.05);
  for (let i = 0; i < BOTS; i++) {
    const position = Float32Array.of(crowd.x[i], crowd.y[i]);
    world.set(`bot${i}`, crowd.x[i], crowd.y[i], new Uint8Array(position.buffer));
  }
  world.flush(performance.now());
}, 50);
setInterval(() => {
  const { tiles, budget, viewers } = world.stats();
  const elapsed = ((performance.now() - start) % PERIOD_MS) / PERIOD_MS;
  const dashboard = { side: SIDE, range: RANGE, tiles, budget, viewers, elapsed };
  world.setGlobal('dashboard', Buffer.from(JSON.stringify(dashboard)), { mask: OPERATOR });
}, 500);

console.log(`Open http://${address}/ (it stops after ${seconds} s)`);
setTimeout(() => {
  console.log(`The bots received ${updates} updates.`);
  process.exit();
}, 1000 * seconds);
