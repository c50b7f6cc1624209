import type { Redis } from 'ioredis';
import { checkValue, rule } from '../../options.js';
import type { RelayLink } from '../../relay/links.js';
import { Origin } from '../../relay/origin.js';
import { readStatus } from '../../relay/status.js';
import { report } from '../../world/listeners.js';
import { Reader } from '../../world/reader.js';
import { type Attachment, Connection, Names, type RedisOptions } from './connection.js';
import { Spending } from './spending.js';

const ORIGIN = rule(
  'an Origin that is not on Redis yet',
  (value) => value instanceof Origin && !value.publisher,
);

/**
 * Feeds the relays that announce themselves on a Redis server, and keeps the budget's spending there.
 * Await it before the first flush, since it restores what was spent before a restart.
 */
export async function attachOrigin(
  origin: Origin,
  redis: Redis,
  options: RedisOptions = {},
): Promise<Attachment> {
  checkValue('The first argument', origin, ORIGIN);
  const names = new Names(options);
  const connection = new Connection(redis, (error) => report(origin, error, 'Redis'));
  const { meter } = origin.world;
  const spending = meter && new Spending(meter, connection, names.budget);
  const links = new Map<string, RelayLink>();

  const open = (id: string): RelayLink => {
    const channel = names.relay(id);
    const link = origin.linkOver('broker', id, {
      send: (message) => connection.publish(channel, message),
      onClose: () => links.delete(id),
    });
    links.set(id, link);
    return link;
  };
  // A relay that is still there opens its link again with its next status.
  const forget = (id: string): void => {
    links.get(id)?.close();
    links.delete(id);
  };
  const onMessage = (message: Buffer): void => {
    try {
      const reader = new Reader(message, 'message');
      const id = reader.text();
      const status = reader.sized();
      // Garbage must not make a relay.
      if (!links.has(id)) readStatus(status);
      (links.get(id) ?? open(id)).receive(status);
    } catch (error) {
      report(origin, error, 'Redis');
    }
  };

  await connection.open(names.origin, onMessage, () => spending?.load());
  origin.on('down', forget);
  origin.publisher = (published) => {
    for (const [{ group, tier }, message] of published)
      connection.publish(names.topic(group, tier), message);
    spending?.note();
  };
  return {
    async close() {
      origin.publisher = undefined;
      origin.off('down', forget);
      await spending?.save().catch(connection.fail);
      connection.close();
      for (const id of links.keys()) forget(id);
    },
  };
}
