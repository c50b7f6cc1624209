import { expect, it } from 'vitest';
import { halfLifeTraffic } from '../../src/sim/index.js';

// The observed means of the paper's Tables 1 to 5.
it.each([
  ['childm', 213.0773, 60],
  ['odyssey', 159.278, 60],
  ['rats3', 139.443, 60],
  ['xflight', 113.282, 60],
  ['opengl', 72.3106, 41.5],
  ['software', 72.3106, 41],
])('Half-Life on %s sends %d bytes every %d ms, within 1%%', (source, bytes, gapMs) => {
  const packets = Array.from({ length: 100_000 }, halfLifeTraffic(source));
  const mean = (field) => packets.reduce((sum, packet) => sum + packet[field], 0) / packets.length;
  expect(Math.abs(mean('bytes') / bytes - 1)).toBeLessThan(0.01);
  expect(Math.abs(mean('gapMs') / gapMs - 1)).toBeLessThan(0.01);
});
