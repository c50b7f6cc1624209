// Both managers, held to `buildTree` on the same input while members and links change under tight limits.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { mean } from '../../bench/measure.js';
import { GroupHistory } from '../support/group-history.js';

const { seed, numRuns } = fc.readConfigureGlobal();

describe.each([
  ['GroupManager', false],
  ['AoiManager, with homed leaves', true],
])('%s', (_, isHomed) => {
  it.each(['cost', 'delay', 'diameter'])(
    'serves in time whomever buildTree does, within 5%% of its %s',
    (minimize) => {
      const ratios = [];
      for (let run = 0; run < numRuns / 15; run++) {
        const history = new GroupHistory(seed + run, isHomed, minimize);
        // Jitter may carry a member 5% past a stretch limit.
        const leeway = history.options.maxStretch ? 1.05 : 1;
        for (let step = 1; step <= 48; step++) {
          history.step();
          const reference = step % 4 === 0 && history.reference();
          if (!reference) continue;
          const tree = history.groups.tree('0,0');
          const detached = [...history.members].filter((id) => !tree.has(id));
          const missed = tree.violations.filter(({ value, limit }) => value > leeway * limit);
          expect([detached, missed], `run ${run}, step ${step}`).toEqual([[], []]);
          ratios.push(tree.metrics[minimize] / reference.metrics[minimize]);
        }
      }
      expect(ratios.length).toBeGreaterThan(numRuns / 2);
      expect(mean(ratios)).toBeLessThan(1.05);
    },
  );
});
