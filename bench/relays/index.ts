import { egress } from './egress.js';
import { originFlush } from './origin-flush.js';
import { redisBytes } from './redis.js';
import { regions } from './regions.js';

export async function relays(sweepMs: number): Promise<void> {
  await originFlush(sweepMs);
  await egress();
  await redisBytes();
  await regions();
}
