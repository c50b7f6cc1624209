// `settle` of settle.ts, in AssemblyScript with 128-bit SIMD. The build compiles it into settle-wasm.ts.
//
// One pass over the nodes relaxes up to four rows of the matrix. It also finds the nearest open node among every
// fourth, which gives the rows of the next pass. A node may so be relaxed too early. It is then opened again, and the
// distances end as those of Dijkstra's algorithm.
import { onwardFrom, TARGET } from './labels';

/** The addresses of the arrays that `settle` was given, and the bytes in a row of the matrix. */
let distance: usize = 0;
let relaxedAt: usize = 0;
let matrix: usize = 0;
let rowBytes: usize = 0;

/** Four nodes, and their distances: those that the last pass found. */
const nodes = memory.data(16, 16);
const least = memory.data(32, 16);
/** For each row of the next pass: its address, and what is added to its weights. */
const rows = memory.data(16, 16);
const bases = memory.data(32, 16);
const zeroAt = memory.data(8, 8);

/** The caller lays out its arrays from here on. */
export const FREE: usize = (__heap_base + 15) & ~15;

export function settle(labels: usize, weights: usize, size: i32, first: i32): i32 {
  distance = labels;
  relaxedAt = labels + 8 * ((size + 3) & ~3);
  matrix = weights;
  rowBytes = 8 * size;
  // Only x86 gives 0 / 0 a negative sign. Read from memory, the zero is not known to a compiler.
  const zero = load<f64>(zeroAt);
  const passOnThisMachine = reinterpret<i64>(zero / zero) < 0 ? passOnX86 : passOnArm;
  let count = first < 0 ? 0 : addRow(0, first);
  while (true) {
    passOnThisMachine(count);

    let target = -1;
    let limit = Infinity;
    for (let lane = 0; lane < 4; lane++) {
      const v = load<i32>(nodes + 4 * lane);
      if (v < 0 || load<f64>(relaxedAt + 8 * v) !== TARGET) continue;
      const reached = load<f64>(least + 8 * lane);
      if (reached > limit || (reached === limit && v > target)) continue;
      target = v;
      limit = reached;
    }
    count = 0;
    for (let lane = 0; lane < 4; lane++) {
      const v = load<i32>(nodes + 4 * lane);
      const isNeeded = v >= 0 && load<f64>(least + 8 * lane) <= limit;
      if (isNeeded && load<f64>(relaxedAt + 8 * v) !== TARGET) count = addRow(count, v);
    }
    if (count === 0) return target;
  }
}

/** Closes a node, and makes its row the one after `count` others in the next pass. */
function addRow(count: i32, node: i32): i32 {
  const reached = load<f64>(distance + 8 * node);
  store<f64>(relaxedAt + 8 * node, reached);
  store<usize>(rows + 4 * count, matrix + usize(node) * rowBytes);
  store<f64>(bases + 8 * count, onwardFrom(reached));
  return count + 1;
}

function passOnX86(count: i32): void {
  inline.always(passOf(count, true));
}

function passOnArm(count: i32): void {
  inline.always(passOf(count, false));
}

/** Inlines `pass` for each count, so that its loop tests neither argument. */
function passOf(count: i32, isX86: bool): void {
  if (count === 0) inline.always(pass(0, isX86));
  else if (count === 1) inline.always(pass(1, isX86));
  else if (count === 2) inline.always(pass(2, isX86));
  else if (count === 3) inline.always(pass(3, isX86));
  else inline.always(pass(4, isX86));
}

/** Relaxes `count` rows, and fills `nodes` and `least`. */
function pass(count: i32, isX86: bool): void {
  const row0 = load<usize>(rows);
  const row1 = load<usize>(rows, 4);
  const row2 = load<usize>(rows, 8);
  const row3 = load<usize>(rows, 12);
  const base0 = v128.load64_splat(bases);
  const base1 = v128.load64_splat(bases, 8);
  const base2 = v128.load64_splat(bases, 16);
  const base3 = v128.load64_splat(bases, 24);
  const distances = distance;
  const marks = relaxedAt;
  const step = i32x4.splat(4);
  // A vector holds two distances, so four nodes are a low pair and a high pair.
  let leastLow = f64x2.splat(Infinity);
  let leastHigh = leastLow;
  let nearest = i32x4.splat(-1);
  let current = i32x4(0, 1, 2, 3);
  for (let at: usize = 0, end = rowBytes; at < end; at += 32) {
    let low = v128.load(distances + at);
    let high = v128.load(distances + at, 16);
    if (count > 0) {
      low = lower(low, base0, row0 + at, isX86);
      high = lower(high, base0, row0 + at + 16, isX86);
    }
    if (count > 1) {
      low = lower(low, base1, row1 + at, isX86);
      high = lower(high, base1, row1 + at + 16, isX86);
    }
    if (count > 2) {
      low = lower(low, base2, row2 + at, isX86);
      high = lower(high, base2, row2 + at + 16, isX86);
    }
    if (count > 3) {
      low = lower(low, base3, row3 + at, isX86);
      high = lower(high, base3, row3 + at + 16, isX86);
    }
    v128.store(distances + at, low);
    v128.store(distances + at, high, 16);

    const winsLow = v128.and(f64x2.lt(low, v128.load(marks + at)), f64x2.lt(low, leastLow));
    const winsHigh = v128.and(f64x2.lt(high, v128.load(marks + at, 16)), f64x2.lt(high, leastHigh));
    leastLow = v128.bitselect(low, leastLow, winsLow);
    leastHigh = v128.bitselect(high, leastHigh, winsHigh);
    nearest = v128.bitselect(current, nearest, i32x4.shuffle(winsLow, winsHigh, 0, 2, 4, 6));
    current = i32x4.add(current, step);
  }
  v128.store(nodes, nearest);
  v128.store(least, leastLow);
  v128.store(least, leastHigh, 16);
}

/** The lesser of two distances and those over the two arcs at `address`. `pmin` is one instruction on x86, and `min` on ARM. */
function lower(distances: v128, base: v128, address: usize, isX86: bool): v128 {
  const offered = f64x2.add(base, v128.load(address));
  return isX86 ? f64x2.pmin(distances, offered) : f64x2.min(distances, offered);
}
