import fc from 'fast-check';

/** A multiple of the usual number of runs of a property, which `RUNS` sets. */
export const runs = (factor) => ({ numRuns: Math.ceil(factor * fc.readConfigureGlobal().numRuns) });
