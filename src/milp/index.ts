export { type Proof, type ProofOptions, type ProofProgress, proveTree } from './prove.js';
