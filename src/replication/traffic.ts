import type { Traffic } from '../wire/status.js';

export function noTraffic(): Traffic {
  return { bytes: 0, updateBytes: 0, frames: 0 };
}

/** Adds `other` to `total`, or with a sign of −1 takes it away. Returns `total`. */
export function addTraffic(total: Traffic, other: Readonly<Traffic>, sign = 1): Traffic {
  total.bytes += sign * other.bytes;
  total.updateBytes += sign * other.updateBytes;
  total.frames += sign * other.frames;
  return total;
}
