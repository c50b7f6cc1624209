import { Origin } from '../../index.js';
import { report } from '../../listeners.js';
import { checkValue, rule } from '../../options.js';
import { type Attachment, RedisBroker, type RedisOptions } from './broker.js';
import { claimName } from './claim.js';
import type { RedisClient } from './connections.js';
import { Spending } from './spending.js';

const ORIGIN = rule('an Origin', (value) => value instanceof Origin);

/**
 * Feeds the relays that announce themselves on a Redis server, and keeps the budget's spending there.
 * Await it before the first flush, since it restores what was spent before a restart.
 */
export async function attachOrigin(
  origin: Origin,
  redis: RedisClient,
  options: RedisOptions = {},
): Promise<Attachment> {
  checkValue('The first argument', origin, ORIGIN);
  const broker = new RedisBroker(redis, options, (error) => report(origin, error, 'Redis'));
  const spending = origin.world.saveBudget() && new Spending(origin.world, broker);
  const link = origin.useBroker(broker);
  const prepare = async (isFirst: boolean): Promise<void> => {
    // Another origin may have taken the name during an outage.
    await claimName(broker).catch((error) => {
      if (isFirst || error.code !== 'INVALID_ID') throw error;
      broker.abort(error);
    });
    if (isFirst) await spending?.load();
  };
  await broker.open(link, { prepare });
  broker.onTick = () => spending?.note();
  return {
    async close() {
      link.close();
      await spending?.save().catch(broker.fail);
      broker.close();
    },
  };
}
