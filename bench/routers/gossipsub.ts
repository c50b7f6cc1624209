// libp2p's gossipsub in the Room, on real timers: unsigned, without flood publishing, and with each link's delay added.
import { setTimeout as sleep } from 'node:timers/promises';
import { gossipsub } from '@chainsafe/libp2p-gossipsub';
import { yamux } from '@chainsafe/libp2p-yamux';
import { identify } from '@libp2p/identify';
import { memory } from '@libp2p/memory';
import { plaintext } from '@libp2p/plaintext';
import { createLibp2p } from 'libp2p';
import { Random } from '../../src/random.js';
import { delayFigures, ROOM } from './room.js';

/** Each node dials this many others, from which gossipsub picks its mesh. */
const DIALS = 6;
const SETTLING_MS = 8000;
/** Forty nodes in one process would wait for the processor, so time runs this much slower. */
const SLOWDOWN = 8;

// Node 20 lacks it.
Promise.withResolvers ??= () => {
  const resolvers = {};
  const promise = new Promise((resolve, reject) => Object.assign(resolvers, { resolve, reject }));
  return { ...resolvers, promise };
};

export async function gossipRoom(
  ids: readonly string[],
  delayOf: (a: string, b: string) => number,
  seconds: number,
) {
  const random = new Random(1);
  const nodes = await Promise.all(
    ids.map((id) =>
      createLibp2p({
        addresses: { listen: [`/memory/host-${id}`] },
        transports: [memory()],
        connectionEncrypters: [plaintext()],
        streamMuxers: [yamux()],
        connectionMonitor: { enabled: false },
        services: {
          identify: identify(),
          pubsub: gossipsub({
            globalSignaturePolicy: 'StrictNoSign',
            floodPublish: false,
            msgIdFn: ({ data }) => data.slice(0, 4),
          }),
        },
      }),
    ),
  );
  const hostOf = new Map(nodes.map((node, i) => [node.peerId.toString(), ids[i]]));
  const published: { at: number; sender: string }[] = [];
  const [delays, direct]: number[][] = [[], []];
  let copies = 0;
  for (const [i, { services }] of nodes.entries()) {
    const { pubsub } = services;
    const handle = pubsub.handleReceivedRpc.bind(pubsub);
    pubsub.handleReceivedRpc = async (from, rpc) => {
      copies += rpc.messages?.length ?? 0;
      setTimeout(() => handle(from, rpc), SLOWDOWN * delayOf(hostOf.get(from.toString()), ids[i]));
    };
    pubsub.addEventListener('message', ({ detail: { data } }) => {
      const { at, sender } = published[Buffer.from(data).readUInt32BE()];
      delays.push((performance.now() - at) / SLOWDOWN);
      direct.push(delayOf(sender, ids[i]));
    });
  }
  for (const node of nodes)
    for (const other of random.sample(
      nodes.filter((one) => one !== node),
      DIALS,
    ))
      await node.dial(other.getMultiaddrs());
  for (const { services } of nodes) services.pubsub.subscribe('room');
  await sleep(SETTLING_MS);

  await Promise.all(
    nodes.map(async ({ services }, i) => {
      await sleep(SLOWDOWN * ROOM.intervalMs * random.float());
      for (let ms = 0; ms < 1000 * seconds; ms += ROOM.intervalMs) {
        const data = Buffer.alloc(ROOM.payloadBytes);
        data.writeUInt32BE(published.push({ at: performance.now(), sender: ids[i] }) - 1);
        await Promise.all([
          services.pubsub.publish('room', data),
          sleep(SLOWDOWN * ROOM.intervalMs),
        ]);
      }
    }),
  );
  await sleep(SLOWDOWN * 1000);
  await Promise.all(nodes.map((node) => node.stop()));
  return {
    copies: copies / delays.length,
    missing: published.length * (ids.length - 1) - delays.length,
    ...delayFigures(delays, direct),
  };
}
