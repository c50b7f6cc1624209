import type { Cluster, Redis, RedisOptions } from 'ioredis';
import { ArborcastError } from '../../errors.js';
import { connect, disconnect, duplicate, primaryOf, type RedisClient } from './connections.js';
import { CLUSTER_REMEDY, replyCode } from './errors.js';

/** A server that takes longer than this over one of the questions here is passed over. */
const ANSWER_MS = 3000;

type Address = Pick<RedisOptions, 'host' | 'port'>;

/** Finds the primary that has a world's keys, with a client's settings. That client is never connected itself. */
export class PrimaryFinder {
  readonly #client: RedisClient;
  readonly #key: string;
  /** The primaries that the last search has come across. They may outlive the client's own addresses. */
  #known: Address[] = [];

  constructor(client: RedisClient, key: string) {
    this.#client = client;
    this.#key = key;
  }

  /** Resolves to a client that has the primary's settings, and is not connected. */
  find(): Promise<Redis> {
    const client = this.#client;
    const search = (addresses: Address[]): Promise<Redis> =>
      client.isCluster
        ? this.#findInCluster(client as Cluster, addresses)
        : this.#followReplica(duplicate(client as Redis, addresses[0]));
    return search([]).catch((error) =>
      this.#known.length > 0 ? search(this.#known) : Promise.reject(error),
    );
  }

  async #followReplica(server: Redis): Promise<Redis> {
    const address = await ask(server, async (connection) => {
      // It would work only for as long as this node happens to have the world's slot.
      if ((await connection.info('cluster').catch(() => '')).includes('cluster_enabled:1'))
        throw new ArborcastError(
          'INVALID_OPTION',
          `This Redis cannot be used as a single server. ${CLUSTER_REMEDY}`,
        );
      return primaryOf(connection);
    });
    if (!address) return server;
    const primary = duplicate(server, { ...address, path: undefined });
    if (await ask(primary, primaryOf)) throw new Error('It is a replica of a replica.');
    this.#known = [address];
    return primary;
  }

  /** Every other node answers MOVED. */
  async #findInCluster(cluster: Cluster, addresses: Address[]): Promise<Redis> {
    const nodes = await primariesOf(cluster, addresses);
    this.#known = nodes.map(({ options: { host, port } }) => ({ host, port }));
    const answers = nodes.map((node) =>
      ask(node, async (connection) => {
        await connection.exists(this.#key);
        if ((await connection.cluster('INFO')).includes('cluster_state:ok')) return node;
        throw new Error("The cluster's state is fail.");
      }),
    );
    return Promise.any(answers).catch(({ errors }: AggregateError) => {
      throw (
        errors.find((error) => replyCode(error) !== 'MOVED') ??
        new Error('No node of the cluster answers.')
      );
    });
  }
}

async function ask<Answer>(
  server: Redis,
  question: (connection: Redis) => Promise<Answer>,
): Promise<Answer> {
  const connection = duplicate(server, { socketTimeout: ANSWER_MS });
  try {
    await connect(connection);
    return await question(connection);
  } finally {
    disconnect(connection);
  }
}

/** Without `addresses`, it starts from the client's own. The client would wait for a failed cluster for ever, and hide the cause of a refusal. */
async function primariesOf(cluster: Cluster, addresses: Address[]): Promise<Redis[]> {
  const errors: unknown[] = [];
  const scout = cluster
    .duplicate(addresses, {
      lazyConnect: true,
      enableReadyCheck: false,
      clusterRetryStrategy: () => null,
    })
    .on('node error', (error) => errors.push(error))
    .on('error', (error) => errors.push(error));
  try {
    await scout.connect();
    const nodes = scout.nodes('master');
    if (nodes.length > 0) return nodes;
    throw new Error('No node of the cluster has any slot.');
  } catch (error) {
    throw errors.find(replyCode) ?? errors[0] ?? error;
  } finally {
    if (scout.status !== 'end') scout.disconnect();
  }
}
