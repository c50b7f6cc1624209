import { describe } from 'vitest';
import { hasData } from '../../bench/data.js';

/** Tests on the public data: skipped where it is absent, except in CI, where they then fail. */
export const describeData = describe.skipIf(!hasData && !process.env.CI);
