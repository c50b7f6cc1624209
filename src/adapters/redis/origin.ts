import type { Redis } from 'ioredis';
import { report } from '../../listeners.js';
import { checkValue, rule } from '../../options.js';
import { Origin } from '../../relay/origin.js';
import { type Attachment, Connection, Names, type RedisOptions } from './connection.js';
import { Roster } from './roster.js';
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
  const roster = new Roster(origin, (id, message) => connection.publish(names.relay(id), message));
  // Before any relay can be heard, since the first link fixes the epoch.
  origin.salt(Math.random());
  await connection.open(
    names.origin,
    (message) => roster.receive(message),
    () => spending?.load(),
    () => roster.sweep(),
  );
  origin.publisher = (published) => {
    for (const [{ group, tier }, message] of published)
      connection.publish(names.topic(group, tier), message);
    spending?.note();
  };
  return {
    async close() {
      origin.publisher = undefined;
      await spending?.save().catch(connection.fail);
      connection.close();
      roster.close();
    },
  };
}
