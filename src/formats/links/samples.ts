import { grownLength } from '../../network/graph/arrays.js';

/** Numbers by direction of a link, such as its probes' delays. They are kept outside the heap, at 13 bytes each. */
export class Samples {
  #length = 0;
  #directions = new Int32Array(256);
  #values = new Float64Array(256);
  /** For each value, a code of the caller's that says how to settle it. */
  #codes = new Uint8Array(256);

  add(direction: number, value: number, code: number): void {
    if (this.#length === this.#values.length) {
      const length = grownLength(this.#length, this.#length + 1);
      this.#directions = copyInto(new Int32Array(length), this.#directions);
      this.#values = copyInto(new Float64Array(length), this.#values);
      this.#codes = copyInto(new Uint8Array(length), this.#codes);
    }
    this.#directions[this.#length] = direction;
    this.#values[this.#length] = value;
    this.#codes[this.#length++] = code;
  }

  /** Settles all values, and returns the function that gives those of one of `count` directions. */
  group(
    count: number,
    settle: (value: number, code: number) => number,
  ): (direction: number) => Float64Array {
    const start = new Int32Array(count + 1);
    for (let i = 0; i < this.#length; i++) start[this.#directions[i] + 1]++;
    for (let direction = 0; direction < count; direction++)
      start[direction + 1] += start[direction];
    const next = start.slice();
    const grouped = new Float64Array(this.#length);
    for (let i = 0; i < this.#length; i++)
      grouped[next[this.#directions[i]]++] = settle(this.#values[i], this.#codes[i]);
    return (direction) => grouped.subarray(start[direction], start[direction + 1]);
  }
}

function copyInto<Values extends { set(values: Values): void }>(
  longer: Values,
  values: Values,
): Values {
  longer.set(values);
  return longer;
}
