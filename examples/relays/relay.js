// A relay process to copy, with door.js. Put it behind TLS before it leaves a private network.
//
//   SECRET=… node relay.js --id eu --origin ws://127.0.0.1:8000 [--peer us=ws://…]… [--host 127.0.0.1] [--port 0]
//   SECRET=… REDIS_URL=redis://127.0.0.1:6379 node relay.js --id eu-2
import { parseArgs } from 'node:util';
import { Relay } from 'arborcast';
import { attach, attachLink } from 'arborcast/ws';
import { Door } from './door.js';

const { SECRET, REDIS_URL } = process.env;
const { id, origin, peer, host, port } = parseArgs({
  options: {
    id: { type: 'string' },
    origin: { type: 'string' },
    peer: { type: 'string', multiple: true, default: [] },
    host: { type: 'string', default: '127.0.0.1' },
    port: { type: 'string', default: '0' },
  },
}).values;
if (!id || !SECRET || !(origin || REDIS_URL)) {
  console.error('A relay needs --id, SECRET in the environment, and either --origin or REDIS_URL.');
  process.exit(1);
}

const peers = peer.map((pair) => pair.split(/=(.*)/));
if (
  ![origin ?? 'ws://', ...peers.map(([, address]) => address)].every((address) =>
    /^wss?:\/\//.test(address),
  )
) {
  console.error('--origin takes a ws:// or wss:// address, and --peer takes id=address.');
  process.exit(1);
}

const relay = new Relay().on('error', (error, from) =>
  console.error(`${id}: ${JSON.stringify(from)}: ${error.message}`),
);
const door = new Door(id, SECRET);
const link = (other, socket) => attachLink(relay, other, socket);
const url = await door.listen(host, Number(port), {
  link,
  player: (player, socket) => attach(relay, player, socket),
});

// Of each two relays, only one names the other as a peer.
for (const [other, address] of peers) door.dial(other, address, (socket) => link(other, socket));
if (origin) door.dial('origin', origin, (socket) => link('origin', socket));
const redis = origin ? undefined : await joinRedis();

async function joinRedis() {
  const [{ Redis }, { attachRelay }] = await Promise.all([
    import('ioredis'),
    import('arborcast/redis'),
  ]);
  return attachRelay(relay, id, new Redis(REDIS_URL, { lazyConnect: true }));
}

// Its players ask the origin for another home, which replays their events. `disconnect` is the end of a parent process.
for (const signal of ['SIGINT', 'SIGTERM', 'disconnect']) {
  process.once(signal, () => {
    door.close();
    redis?.close();
  });
}
process.channel?.unref();
console.log(url);
