import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { describeRedis } from '../support/live.js';

describeRedis('the soak run', () => {
  it('loses and doubles nothing, and leaves no ghost', { timeout: 160_000 }, async () => {
    const args = ['--import', 'tsx', 'bench/soak/main.ts', '--json', '--players', '40'];
    const { stdout } = spawnSync(process.execPath, args, { encoding: 'utf8', timeout: 150_000 });
    const result = JSON.parse(stdout);
    expect(result).toMatchObject({
      lost: 0,
      duplicated: 0,
      ghosts: 0,
      wrongInputs: 0,
      inputsLostInRestart: 0,
      inputsLostInSilence: 0,
      rewinds: 0,
      faults: 12,
    });
    expect(Math.min(result.delivered, result.inputs)).toBeGreaterThan(10_000);
  });
});
