// Runs `settle` in WASM where that is allowed, and else in JavaScript.
import type { Graph } from '../../graph/graph.js';
import { settle } from './settle.js';
import { SETTLE_WASM } from './settle-wasm.js';

/** A matrix must be copied into the module's memory, which is never given back. At this size it takes 8 MiB. */
const MAX_WASM_NODES = 1024;
const LABELS = 2 * MAX_WASM_NODES;
/** The kernel reads up to three numbers past the end of a row. */
const CELLS = MAX_WASM_NODES ** 2 + 4;
const PAGE_BYTES = 65_536;

interface Exports {
  readonly FREE: { readonly value: number };
  settle(labels: number, weights: number, size: number, first: number): number;
}

/** TypeScript declares this only together with the DOM. */
declare const WebAssembly: {
  Memory: new (pages: { initial: number }) => { readonly buffer: ArrayBuffer };
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { readonly exports: Exports };
};

/** A matrix in the module's memory, and what it is a copy of. Being weak, the map keeps no network alive. */
interface Slot {
  readonly matrix: Float64Array;
  revisions: WeakMap<Graph, { readonly weights: Float64Array; readonly revision: number }>;
}

/** The compiled kernel. Its memory holds the last two matrices, so that a build copies neither more than once. */
class WasmKernel {
  readonly #settle: Exports['settle'];
  /** The copies of weights in the module's memory, the last used first. */
  readonly #slots: Slot[];
  #labels: Float64Array;

  constructor() {
    const module = new WebAssembly.Module(SETTLE_WASM);
    // The memory must never grow. That detaches its buffer, after which V8 checks every typed array of the process for the same.
    const memory = new WebAssembly.Memory({
      initial: 1 + Math.ceil((8 * (LABELS + 2 * CELLS)) / PAGE_BYTES),
    });
    const { exports } = new WebAssembly.Instance(module, { env: { memory } });
    const free = new Float64Array(memory.buffer, exports.FREE.value);
    this.#settle = exports.settle;
    this.#labels = free.subarray(0, 0);
    this.#slots = [LABELS, LABELS + CELLS].map((start) => ({
      matrix: free.subarray(start, start + CELLS),
      revisions: new WeakMap(),
    }));
  }

  /** A copy of the weights in the module's memory. */
  load(graph: Graph, weights: Float64Array): Float64Array {
    const slots = this.#slots;
    if (!holds(slots[0], graph, weights)) {
      const [slot] = slots.reverse();
      if (!holds(slot, graph, weights)) {
        slot.matrix.set(weights);
        slot.revisions = new WeakMap([[graph, { weights, revision: graph.revision }]]);
      }
    }
    return slots[0].matrix;
  }

  settle(labels: Float64Array, graph: Graph, weights: Float64Array, first: number): number {
    const { byteOffset, length } = this.#labels;
    if (length !== labels.length)
      this.#labels = new Float64Array(this.#labels.buffer, byteOffset, labels.length);
    this.#labels.set(labels);
    const matrix = this.load(graph, weights);
    const target = this.#settle(byteOffset, matrix.byteOffset, graph.size, first);
    labels.set(this.#labels);
    return target;
  }
}

function holds({ revisions }: Slot, graph: Graph, weights: Float64Array): boolean {
  const copied = revisions.get(graph);
  return copied?.weights === weights && copied.revision === graph.revision;
}

/** Undefined until it is first needed, and null if the host has no WASM with SIMD or forbids compiling it. */
let wasm: WasmKernel | null | undefined;

/** The WebAssembly kernel for a graph; null where the JavaScript twin must serve. */
function wasmKernelFor(graph: Graph): WasmKernel | null {
  if (graph.size > MAX_WASM_NODES) return null;
  try {
    if (wasm === undefined) wasm = new WasmKernel();
  } catch {
    wasm = null;
  }
  return wasm;
}

/** The weights where the kernel reads them, and so where the processor's cache has them. Valid until the next search. */
export function loadWeights(graph: Graph, weights: Float64Array): Float64Array {
  return wasmKernelFor(graph)?.load(graph, weights) ?? weights;
}

/** `settle` on a dense graph, by the fastest kernel at hand. */
export function settleOn(
  labels: Float64Array,
  graph: Graph,
  weights: Float64Array,
  first: number,
): number {
  const kernel = wasmKernelFor(graph);
  return kernel
    ? kernel.settle(labels, graph, weights, first)
    : settle(labels, weights, graph.size, first);
}
