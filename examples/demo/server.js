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
const PERIOD_MS = 30_000;
const TICK_MS = 50;
/** What a world counts for each frame's headers. */
const OVERHEAD = 56;

/** In bytes a second, as the page's slider has it. */
let budget = 380_000;
const quotaOf = (bytesPerSecond) => (bytesPerSecond * PERIOD_MS) / 1000;
const world = new World({
  tileSize: 1,
  range: RANGE,
  budget: { bytes: quotaOf(budget), periodMs: PERIOD_MS },
});
// The page shows a shortfall, so it need not be logged.
world.on('shortfall', () => {});
/** The same game without a budget or caps, which is only there to show what they save. */
const unlimited = new World({ tileSize: 1, range: RANGE });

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
await once(http.listen(port, '127.0.0.1'), 'listening').catch(({ message }) => {
  console.error(
    `The demo cannot use port ${port} (${message}). Choose another: npm run demo -- 8081`,
  );
  process.exit(1);
});
const address = `127.0.0.1:${http.address().port}`;

// A real game would authenticate here. This one only keeps other sites' pages out.
const ownOrigins = [undefined, `http://${address}`, `http://localhost:${http.address().port}`];
const verifyClient = ({ origin }) => ownOrigins.includes(origin);
const pages = new Set();
let pageCount = 0;
new WebSocketServer({ server: http, maxPayload: 1024, verifyClient }).on(
  'connection',
  (socket, { url }) => {
    const id = url.slice(1);
    if (!id.startsWith('bot')) return servePage(socket, `page${pageCount++}`);
    attach(world, id, socket, { follow: id });
    if (!unlimited.viewer(id)) unlimited.addViewer(id, { follow: id, send: () => {} });
  },
);

function servePage(socket, id) {
  const viewer = attach(world, id, socket, { follow: 'bot0' });
  const page = { socket, viewer, cap: null, sent: 0, unlimited: 0 };
  const count = ({ length }) => {
    page.unlimited += length + OVERHEAD;
  };
  unlimited.addViewer(id, { follow: 'bot0', send: count });
  pages.add(page);
  socket.on('close', () => {
    pages.delete(page);
    unlimited.removeViewer(id);
  });
  socket.on('message', (message) => {
    try {
      const wanted = JSON.parse(message);
      if ('cap' in wanted) {
        viewer.update({ bytesPerSecond: wanted.cap });
        page.cap = wanted.cap;
      } else {
        world.setBudget({ bytes: quotaOf(wanted.budget) });
        budget = wanted.budget;
      }
    } catch {
      socket.close(1008);
    }
  });
}

let updates = 0;
for (let i = 0; i < BOTS; i++) {
  const view = new View().on('update', () => updates++);
  new WebSocket(`ws://${address}/bot${i}`).on('message', (frame) => view.receive(frame));
}

setInterval(() => {
  crowd.step(TICK_MS / 1000);
  for (const each of [world, unlimited]) {
    for (let i = 0; i < BOTS; i++) {
      const position = Float32Array.of(crowd.x[i], crowd.y[i]);
      each.set(`bot${i}`, crowd.x[i], crowd.y[i], new Uint8Array(position.buffer));
    }
    each.flush(Math.round(performance.now()));
  }
}, TICK_MS);

let totals = [0, 0];
setInterval(() => {
  const { bytes, tiles, budget: account } = world.stats();
  const all = { sent: bytes - totals[0], unlimited: unlimited.stats().bytes - totals[1] };
  totals = [bytes, totals[1] + all.unlimited];
  const shared = {
    side: SIDE,
    range: RANGE,
    tiles,
    budget,
    isShort: Boolean(account.shortfall),
    all,
  };
  for (const page of pages) {
    const sent = page.viewer.stats().bytes;
    page.socket.send(
      JSON.stringify({
        ...shared,
        cap: page.cap,
        page: { sent: sent - page.sent, unlimited: page.unlimited },
      }),
    );
    Object.assign(page, { sent, unlimited: 0 });
  }
}, 1000);

console.log(`Open http://${address}/ (it stops after ${seconds} s)`);
setTimeout(() => {
  console.log(`The bots received ${updates} updates.`);
  process.exit();
}, 1000 * seconds);
