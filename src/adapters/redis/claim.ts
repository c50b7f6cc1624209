import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ArborcastError, show } from '../../errors.js';
import type { RedisBroker } from './broker.js';

const CHANNEL = 'claim';
/** A subscriber that does not answer within this time is taken for an origin that has died without closing its connection. */
const ANSWER_MS = 2000;

/**
 * Rejects if another origin has the broker's name, and from then on refuses any that ask for it. Of two that
 * ask at once, one gets it. A lock under a key would outlive an origin that has crashed. A claim holds for one
 * connection, and a refusal that comes too late, from an origin that was paused, ends the broker.
 */
export async function claimName(broker: RedisBroker): Promise<void> {
  const token = randomUUID();
  const refusal = new ArborcastError(
    'INVALID_ID',
    `Another origin uses ${show(broker.prefix)} on this Redis. Give each world its own name, or close that origin first.`,
  );
  let hasName = false;
  let onRefused = (): void => {};
  const refused = new Promise<true>((resolve) => {
    onRefused = () => (hasName ? broker.abort(refusal) : resolve(true));
  });
  await broker.listen(CHANNEL, (message) => {
    const [kind, asker] = String(message).split(' ');
    if (kind === 'refuse' && asker === token) onRefused();
    if (kind !== 'ask' || asker === token) return;
    if (hasName || token < asker)
      broker.publishAndCount(CHANNEL, Buffer.from(`refuse ${asker}`))?.catch(broker.fail);
    else onRefused();
  });
  const subscribers = await broker.publishAndCount(CHANNEL, Buffer.from(`ask ${token}`));
  const silence = () => sleep(ANSWER_MS, false, { ref: false });
  if (subscribers !== 1 && (await Promise.race([refused, silence()]))) throw refusal;
  hasName = true;
}
