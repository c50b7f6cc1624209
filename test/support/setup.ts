import fc from 'fast-check';

// To hunt for rarer cases: SEED=7 RUNS=2000 npm test
fc.configureGlobal({
  seed: Number(process.env.SEED ?? 2006),
  numRuns: Number(process.env.RUNS ?? 300),
});
