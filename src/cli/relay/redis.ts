import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import { type Attachment, attachRelay } from '../../adapters/redis/index.js';
import { ArborcastError } from '../../errors.js';
import type { Relay } from '../../index.js';

interface RedisFlags {
  readonly id: string;
  /** A redis:// or rediss:// address. */
  readonly origin: string;
  readonly name?: string;
  readonly cluster?: boolean;
}

export async function joinRedis(
  relay: Relay,
  { id, origin, name, cluster }: RedisFlags,
): Promise<Attachment> {
  const { Cluster, Redis } = await import('ioredis').then(
    (module) => module.default as unknown as typeof module,
    (cause) => {
      throw new ArborcastError(
        'INVALID_OPTION',
        'A relay on Redis needs the package ioredis. Install it beside arborcast.',
        { cause },
      );
    },
  );
  const single = new Redis(origin, { lazyConnect: true });
  if (!cluster) return attachRelay(relay, id, single, { name });
  const { host = '', port, username, password, tls } = single.options;
  // A cluster may name its nodes by address, while their certificate has the name that the user gave.
  const checkIdentity = (node: string, certificate: PeerCertificate): Error | undefined =>
    checkServerIdentity(node, certificate) && checkServerIdentity(host, certificate);
  const client = new Cluster([{ host, port }], {
    lazyConnect: true,
    // By default ioredis turns each name into an address first.
    dnsLookup: (address, callback) => callback(null, address),
    redisOptions: { username, password, tls: tls && { checkServerIdentity: checkIdentity } },
  });
  return attachRelay(relay, id, client, { name });
}
