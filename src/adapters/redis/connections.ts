import type { Cluster, Redis } from 'ioredis';
import { ArborcastError } from '../../errors.js';
import { CLUSTER_REMEDY } from './errors.js';

export type RedisClient = Redis | Cluster;

/** A connection that is silent for this long after a command is taken for dead. */
const SILENCE_MS = 3000;

/** One connection to publish and one to listen, which end together. Neither queues, repeats or redials anything. */
export interface Connections {
  readonly commands: Redis;
  readonly listener: Redis;
}

export function keyPrefixOf(client: RedisClient): string {
  const options = client.options as { keyPrefix?: string; redisOptions?: { keyPrefix?: string } };
  return options.keyPrefix || options.redisOptions?.keyPrefix || '';
}

/** Connects with a client's settings: to its server, or to the node of its cluster that has a key. */
export async function connect(
  client: RedisClient,
  key: string,
  onEnd: (connections: Connections) => void,
): Promise<Connections> {
  const server = client.isCluster ? await ownerOf(client as Cluster, key) : (client as Redis);
  let failure: unknown;
  const open = (): Redis =>
    duplicate(server)
      .on('error', (error) => {
        failure ??= error;
      })
      .on('end', () => onEnd(connections));
  const connections = { commands: open(), listener: open() };
  try {
    await Promise.all([connections.commands.connect(), connections.listener.connect()]);
    // It would work only for as long as this node happens to have the world's slot.
    if (!client.isCluster && (await isClusterNode(connections.commands)))
      throw new ArborcastError(
        'INVALID_OPTION',
        `This Redis cannot be used as a single server. ${CLUSTER_REMEDY}`,
      );
  } catch (error) {
    disconnect(connections);
    // That error says only that the connection is closed.
    throw failure ?? error;
  }
  return connections;
}

export function disconnect({ commands, listener }: Connections): void {
  for (const connection of [commands, listener])
    if (connection.status !== 'end') connection.disconnect();
}

/** False if the user may not ask. */
async function isClusterNode(connection: Redis): Promise<boolean> {
  return (await connection.info('cluster').catch(() => '')).includes('cluster_enabled:1');
}

function duplicate(server: Redis): Redis {
  return server.duplicate({
    lazyConnect: true,
    enableOfflineQueue: false,
    keyPrefix: '',
    socketTimeout: SILENCE_MS,
    retryStrategy: () => null,
    sentinelRetryStrategy: () => null,
  });
}

/** Every other node answers MOVED. */
async function ownerOf(cluster: Cluster, key: string): Promise<Redis> {
  if (cluster.status === 'wait') await cluster.connect();
  else await new Promise((resolve) => cluster.refreshSlotsCache(resolve));
  const answers = cluster.nodes('master').map(async (node) => {
    const probe = duplicate(node).on('error', () => {});
    try {
      await probe.connect();
      await probe.exists(key);
      return node;
    } finally {
      if (probe.status !== 'end') probe.disconnect();
    }
  });
  return Promise.any(answers).catch(({ errors }: AggregateError) => {
    throw (
      errors.find(({ message }) => !message.startsWith('MOVED')) ??
      new Error('No node of the cluster answers.')
    );
  });
}
