import { egress } from './egress.js';
import { largeFleet } from './large-fleet.js';
import { originFlush } from './origin-flush.js';
import { redisBytes } from './redis.js';
import { regions } from './regions.js';

export async function relays(): Promise<void> {
  await originFlush();
  largeFleet();
  await egress();
  await redisBytes();
  await regions();
}
