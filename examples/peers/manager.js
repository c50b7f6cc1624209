// Puts each peer that connects into one group, and sends the routes. A real game would authenticate them.
import { GroupManager, Network } from 'arborcast';
import { WebSocketServer } from 'ws';

export const groups = new GroupManager(new Network(), { senders: 'all', maxDegree: 4 });
export const server = new WebSocketServer({ host: '127.0.0.1', port: 0, maxPayload: 1024 });
const sockets = new Map();

function change(run) {
  for (const [id, routes] of groups.routes(groups.batch(run)))
    sockets.get(id)?.send(JSON.stringify(routes));
}

server.on('connection', (socket, { url }) => {
  const id = url.slice(1);
  sockets.set(id, socket);
  change(() => {
    groups.addNode(id);
    for (const other of sockets.keys()) groups.setLink(id, other, { delay: 1 }); // until measured
    groups.join('room', id);
  });
  socket.on('message', (text) => {
    const [other, delay] = JSON.parse(text);
    if (sockets.has(other)) change(() => groups.setLink(id, other, { delay }));
  });
  socket.on('close', () => sockets.delete(id) && change(() => groups.fail(id)));
});
