import { egress } from './egress.js';
import { redisBytes } from './redis.js';
import { regions } from './regions.js';

export async function relays(): Promise<void> {
  await egress();
  await redisBytes();
  await regions();
}
