import { INPUT_HEADER_BYTES, MAX_INPUT_BATCH_BYTES, type RelayedInput } from '../../wire/status.js';

/** What the origin has not acknowledged for this many ticks is sent again. */
const RESEND_TICKS = 20;

/** A relay's inputs on their way to the origin. They are numbered, and kept until they are acknowledged: go-back-N. */
export class InputOutbox {
  #inputs: RelayedInput[] = [];
  /** The number of the first unacknowledged input, and how many of those inputs have been sent. */
  #first = 0;
  #sentCount = 0;
  #ticksWithoutAck = 0;

  get size(): number {
    return this.#inputs.length;
  }

  get hasUnsent(): boolean {
    return this.#sentCount < this.#inputs.length;
  }

  add(input: RelayedInput): void {
    this.#inputs.push(input);
  }

  /** Takes as many of the unsent inputs as one status can carry. */
  take(): { firstInput: number; inputs: RelayedInput[] } {
    const start = this.#sentCount;
    for (let size = 0; this.hasUnsent && size < MAX_INPUT_BATCH_BYTES; this.#sentCount++) {
      const { item } = this.#inputs[this.#sentCount];
      size += INPUT_HEADER_BYTES + (item instanceof Uint8Array ? item.length : 0);
    }
    return { firstInput: this.#first + start, inputs: this.#inputs.slice(start, this.#sentCount) };
  }

  /** Drops the inputs that the origin has received, `count` in all. */
  acknowledge(count: number): void {
    const added = Math.min(count - this.#first, this.#inputs.length);
    if (added <= 0) return;
    this.#inputs = this.#inputs.slice(added);
    this.#first += added;
    this.#sentCount = Math.max(0, this.#sentCount - added);
    this.#ticksWithoutAck = 0;
  }

  /** A keyframe follows an outage, in which any may have been lost. */
  onTick(isKeyframe: boolean): void {
    this.#ticksWithoutAck = this.#sentCount > 0 ? this.#ticksWithoutAck + 1 : 0;
    if (isKeyframe || this.#ticksWithoutAck > RESEND_TICKS)
      this.#sentCount = this.#ticksWithoutAck = 0;
  }

  /** Starts afresh for another origin, which counts from 0. */
  clear(): void {
    this.#inputs = [];
    this.#first = this.#sentCount = 0;
  }
}
