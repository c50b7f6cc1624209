import { randomInt } from 'node:crypto';
import { type NodeId, Relay } from '../../index.js';
import { report } from '../../listeners.js';
import { checkValue, rule } from '../../options.js';
import { type Attachment, RedisBroker, type RedisOptions } from './broker.js';
import type { RedisClient } from './connections.js';

const RELAY = rule('a Relay', (value) => value instanceof Relay);

/** Announces a relay to the origin on a Redis server, and keeps it subscribed to the topics that its viewers see. */
export async function attachRelay(
  relay: Relay,
  id: NodeId,
  redis: RedisClient,
  options: RedisOptions = {},
): Promise<Attachment> {
  checkValue('The first argument', relay, RELAY);
  const broker = new RedisBroker(redis, options, (error) => report(relay, error, 'Redis'));
  // The random part tells apart two processes that start in the same millisecond.
  const link = relay.useBroker(id, broker, 128 * Date.now() + randomInt(128));
  await broker.open(link, { onBeat: () => relay.sendStatus() });
  relay.sendStatus();
  return {
    async close() {
      link.close();
      broker.close();
    },
  };
}
