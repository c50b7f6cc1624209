import { grownLength } from '../graph/arrays.js';

const BUCKETS = 32;

// Constant scratch arrays spare each access the loads of an address and a length.
const starts = new Int32Array(BUCKETS + 1);
let scratch = { order: new Int32Array(0), buckets: new Uint8Array(0) };

/**
 * The numbers below `count`, nearly sorted by their weights, which must be finite. It deals them into buckets, which
 * leaves an insertion sort little to do. The next call overwrites the result.
 */
export function roughOrder(weights: Float64Array, count: number): Int32Array {
  if (count > scratch.order.length) {
    const length = grownLength(scratch.order.length, count);
    scratch = { order: new Int32Array(length), buckets: new Uint8Array(length) };
  }
  const { order, buckets } = scratch;
  let heaviest = Number.MIN_VALUE;
  for (let i = 0; i < count; i++) if (weights[i] > heaviest) heaviest = weights[i];
  for (let bucket = 0; bucket <= BUCKETS; bucket++) starts[bucket] = 0;
  for (let i = 0; i < count; i++) {
    buckets[i] = bucketOf(weights[i] / heaviest);
    starts[buckets[i] + 1]++;
  }
  for (let bucket = 0; bucket < BUCKETS; bucket++) starts[bucket + 1] += starts[bucket];
  for (let i = 0; i < count; i++) order[starts[buckets[i]]++] = i;
  return order;
}

/** Light weights lie closest together, so their buckets are the narrowest. */
function bucketOf(share: number): number {
  return (Math.sqrt(share) * (BUCKETS - 1)) | 0;
}
