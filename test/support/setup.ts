import fc from 'fast-check';

const { SEED = 2006, RUNS = 75, KERNEL } = import.meta.env;

// CI takes 300 runs. To hunt for rarer cases: SEED=7 RUNS=2000 npm test
fc.configureGlobal({ seed: Number(SEED), numRuns: Number(RUNS) });

// KERNEL=js leaves the searches to the JavaScript twin of the WASM kernel. The solver highs loads its WASM another way.
if (KERNEL === 'js') WebAssembly.Module = undefined;
