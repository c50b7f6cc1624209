// node examples/colyseus/main.js: a room on loopback, and two players who meet and part.
import { createServer } from 'node:http';
import { Server } from '@colyseus/core';
import { WebSocketTransport } from '@colyseus/ws-transport';
import { View } from 'arborcast/client';
import { Client } from 'colyseus.js';
import { Arena } from './arena.js';

setTimeout(() => process.exit(1), 30_000).unref();
const http = createServer();
const server = new Server({ transport: new WebSocketTransport({ server: http }), greet: false });
server.define('arena', Arena);
await server.listen(0, '127.0.0.1');

async function join() {
  const room = await new Client(`ws://127.0.0.1:${http.address().port}`).joinOrCreate('arena');
  const view = new View();
  room.onMessage('frame', (frame) => view.receive(frame));
  return { room, view };
}

const ann = await join();
const bo = await join();

/** Moves Bo, and waits until Ann's view tells of it. */
async function moveBo(x, news) {
  bo.room.send('move', { x, y: 0 });
  const state = await new Promise((resolve) =>
    ann.view.on(news, (id, bytes) => id === bo.room.sessionId && resolve(bytes)),
  );
  console.log(state ? `${news} at ${new Float32Array(state.buffer)[0]}` : news);
}

ann.room.send('move', { x: 0, y: 0 });
await moveBo(50, 'enter');
await moveBo(150, 'update');
await moveBo(900, 'leave');
await server.gracefullyShutdown();
