// The game behind the budget page: a World with bots on real sockets, beside one without a budget.
import { View, World } from 'arborcast';
import { Crowd } from 'arborcast/sim';
import { attach } from 'arborcast/ws';
import { WebSocket, WebSocketServer } from 'ws';

const BOTS = 120;
const SIDE = 12;
const RANGE = 2;
const PERIOD_MS = 30_000;
const TICK_MS = 50;
const TICKS_PER_REPORT = 20;
/** In bytes a second. It is about three quarters of the demand, which thinning alone can meet. */
const FIRST_BUDGET = 650_000;
/** What a world counts for each frame's headers. */
const OVERHEAD = 56;

const quotaOf = (bytesPerSecond) => (bytesPerSecond * PERIOD_MS) / 1000;

/** Serves the bots and the pages on an HTTP server that is listening. */
export function startBudgetGame(http) {
  const game = new BudgetGame();
  const { port } = http.address();
  // A real game would authenticate here. This one only keeps other sites' pages out.
  const ownOrigins = [undefined, `http://127.0.0.1:${port}`, `http://localhost:${port}`];
  const verifyClient = ({ origin }) => ownOrigins.includes(origin);
  new WebSocketServer({ server: http, maxPayload: 1024, verifyClient }).on(
    'connection',
    (socket, { url }) =>
      url.startsWith('/bot') ? game.serveBot(socket, url.slice(1)) : game.servePage(socket),
  );
  for (let i = 0; i < BOTS; i++) {
    const view = new View().on('update', () => game.updates++);
    new WebSocket(`ws://127.0.0.1:${port}/bot${i}`).on('message', (frame) => view.receive(frame));
  }
  setInterval(() => game.tick(), TICK_MS);
  return game;
}

class BudgetGame {
  updates = 0;
  #budget = FIRST_BUDGET;
  #world = new World({
    tileSize: 1,
    range: RANGE,
    budget: { bytes: quotaOf(FIRST_BUDGET), periodMs: PERIOD_MS },
  });
  /** The same game without a budget or caps, which is only there to show what they save. */
  #unlimited = new World({ tileSize: 1, range: RANGE });
  #crowd = new Crowd({
    players: BOTS,
    side: SIDE,
    speed: 0.5,
    hotspots: [{ x: 7, y: 2, side: 3 }],
    flocking: 0.35,
  });
  #pages = new Set();
  #pageCount = 0;
  #startMs;
  #ticks = 0;
  /** Since the last report: each tile's ratio in every tick. And at that report: the time and the two worlds' bytes. */
  #ratios = new Map();
  #reported = { nowMs: 0, sent: 0, unlimited: 0 };

  constructor() {
    // The page shows a shortfall, so it need not be logged.
    this.#world.on('shortfall', () => {});
    // The crowd has gathered before a page opens.
    for (let second = 0; second < 100; second++) this.#crowd.step(1);
  }

  serveBot(socket, id) {
    attach(this.#world, id, socket, { follow: id });
    if (!this.#unlimited.viewer(id)) this.#unlimited.addViewer(id, { follow: id, send: () => {} });
  }

  servePage(socket) {
    const id = `page${this.#pageCount++}`;
    const viewer = attach(this.#world, id, socket, { follow: 'bot0' });
    const page = { socket, viewer, cap: null, sent: 0, unlimited: 0 };
    const count = ({ length }) => {
      page.unlimited += length + OVERHEAD;
    };
    this.#unlimited.addViewer(id, { follow: 'bot0', send: count });
    this.#pages.add(page);
    socket.on('close', () => {
      this.#pages.delete(page);
      this.#unlimited.removeViewer(id);
    });
    socket.on('message', (message) => {
      try {
        this.#obey(page, JSON.parse(message));
      } catch {
        socket.close(1008);
      }
    });
  }

  tick() {
    const crowd = this.#crowd;
    this.#startMs ??= performance.now();
    const nowMs = Math.round(performance.now() - this.#startMs);
    crowd.step(TICK_MS / 1000);
    for (const world of [this.#world, this.#unlimited]) {
      for (let i = 0; i < BOTS; i++) {
        const position = Float32Array.of(crowd.x[i], crowd.y[i]);
        world.set(`bot${i}`, crowd.x[i], crowd.y[i], new Uint8Array(position.buffer));
      }
      world.flush(nowMs);
    }
    for (const { column, row, ratio } of this.#world.stats().tiles) {
      const name = `${column},${row}`;
      this.#ratios.set(name, [...(this.#ratios.get(name) ?? []), ratio]);
    }
    if (++this.#ticks % TICKS_PER_REPORT === 0) this.#report(nowMs);
  }

  #obey(page, wanted) {
    if ('cap' in wanted) {
      page.viewer.update({ bytesPerSecond: wanted.cap });
      page.cap = wanted.cap;
    } else {
      this.#world.setBudget({ bytes: quotaOf(wanted.budget) });
      this.#budget = wanted.budget;
    }
  }

  #report(nowMs) {
    const { bytes, budget, tiles } = this.#world.stats();
    const [last, unlimited] = [this.#reported, this.#unlimited.stats().bytes];
    const perSecond = (count) => (1000 * count) / (nowMs - last.nowMs);
    const shared = {
      side: SIDE,
      range: RANGE,
      tiles: tiles.map(({ column, row, entities }) => {
        const ratios = this.#ratios.get(`${column},${row}`);
        return { column, row, entities, ratio: ratios.reduce((a, b) => a + b) / ratios.length };
      }),
      budget: this.#budget,
      period: {
        ms: PERIOD_MS,
        elapsedMs: nowMs % PERIOD_MS,
        quota: budget.quota,
        used: budget.used,
      },
      isShort: Boolean(budget.shortfall),
      all: { sent: perSecond(bytes - last.sent), unlimited: perSecond(unlimited - last.unlimited) },
    };
    for (const page of this.#pages) {
      const sent = page.viewer.stats().bytes;
      const own = { sent: perSecond(sent - page.sent), unlimited: perSecond(page.unlimited) };
      page.socket.send(JSON.stringify({ ...shared, cap: page.cap, page: own }));
      Object.assign(page, { sent, unlimited: 0 });
    }
    this.#reported = { nowMs, sent: bytes, unlimited };
    this.#ratios.clear();
  }
}
