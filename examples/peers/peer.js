import { once } from 'node:events';
import { Router } from 'arborcast';
import { attachLink } from 'arborcast/ws';
import { WebSocket, WebSocketServer } from 'ws';

const server = new WebSocketServer({ host: '127.0.0.1', port: 0, maxPayload: 2 ** 18 });
await once(server, 'listening');
export const router = new Router({ id: `127.0.0.1:${server.address().port}` }); // id and address
const manager = new WebSocket(`${process.argv[2]}/${router.id}`);
manager.on('message', (routes) => router.apply(JSON.parse(routes)));

const report = (peer) => ({ onRoundTrip: (ms) => manager.send(JSON.stringify([peer, ms])) });
const link = (peer, socket) => attachLink(router, peer, socket, report(peer));
server.on('connection', (socket, { url }) => link(url.slice(1), socket));
router.on('dial', (peer) => {
  const socket = new WebSocket(`ws://${peer}/${router.id}`).on('error', () => {}); // it dials again
  socket.on('open', () => link(peer, socket));
});
setInterval(() => router.tick(performance.now()), 50);
