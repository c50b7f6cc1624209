import { GROUP_BYTES, groupEntry, type VersionedBytes } from '../../wire/deltas.js';
import { MAX_PAYLOAD_BYTES } from '../../wire/limits.js';

const NO_BYTES = new Uint8Array(0);

/** A state longer than this is compared sixteen bytes at a time. Below it, the copy that this takes costs more than it saves. */
const MIN_BYTES_FOR_WORDS = 64;
const incomingWords = new Int32Array(Math.ceil(MAX_PAYLOAD_BYTES / 4));
const incomingBytes = new Uint8Array(incomingWords.buffer);

/** A state, with when each of its bytes changed and how up to date each tier of viewers is. Deltas are made from that. */
export class VersionedState implements VersionedBytes {
  state: Uint8Array = NO_BYTES;
  resizedTick = 0;
  changeTicks: Int32Array | undefined;
  recentEnd = 0;
  recentSinceTick = 0;
  /** The last tick in which it changed. */
  changedTick = 0;
  /** About how many of its bytes changed then. */
  changedBytes = 0;
  /** The tiers up to this one have the present state; −1 if none has. */
  sentTier = -1;
  /** What `sentTier` was before this tick's turn. */
  sentTierBefore = -1;
  /** A view of the state's whole blocks of four words, made when it is first needed. */
  #words: Int32Array | undefined;
  /** The last tick at whose end all tiers had the state, as of the last change. */
  #allHeldTick = 0;
  /** By tier: the last tick at whose end that tier had the state. Only a state that has been thinned has this. */
  #heldTicks: number[] | undefined;

  /** Whether a delta since one tick serves all tiers equally well. */
  get areTiersAlike(): boolean {
    return this.#heldTicks === undefined || this.#heldTicks[0] <= this.#allHeldTick;
  }

  /** For a tier that lacks the present state: its viewers all have the state of this tick or a later one. */
  heldTick(tier: number): number {
    return Math.max(this.#allHeldTick, this.#heldTicks?.[tier] ?? 0);
  }

  /** Copies a state, and says whether it is another than before. The caller then sets `sentTier` anew. */
  assign(state: Uint8Array, tick: number, lastTier: number): boolean {
    const { length } = state;
    let count = length;
    if (length !== this.state.length) this.#resize(state, tick);
    else {
      count =
        length > MIN_BYTES_FOR_WORDS
          ? this.#copyWords(state, tick)
          : this.#copyBytes(state, 0, length, tick);
      if (count === 0) return false;
    }
    this.changedBytes = count;
    if (this.sentTier === lastTier) this.#allHeldTick = tick - 1;
    else if (this.sentTier >= 0) {
      this.#heldTicks ??= new Array(lastTier).fill(0);
      for (let tier = 0; tier <= this.sentTier; tier++) this.#heldTicks[tier] = tick - 1;
    }
    return true;
  }

  #resize(state: Uint8Array, tick: number): void {
    this.state = new Uint8Array(state);
    this.resizedTick = this.changedTick = tick;
    this.changeTicks = this.#words = undefined;
  }

  /** Copies the whole state a word at a time, and returns how many bytes have changed. */
  #copyWords(state: Uint8Array, tick: number): number {
    this.#words ??= new Int32Array(this.state.buffer, 0, (state.length >> 4) << 2);
    const words = this.#words;
    const incoming = incomingWords;
    incomingBytes.set(state);
    let count = 0;
    let i = 0;
    for (; i < words.length; i += 4) {
      const difference =
        (words[i] ^ incoming[i]) |
        (words[i + 1] ^ incoming[i + 1]) |
        (words[i + 2] ^ incoming[i + 2]) |
        (words[i + 3] ^ incoming[i + 3]);
      if (difference !== 0) count += this.#copyBytes(state, 4 * i, 4 * i + 16, tick);
    }
    return count + this.#copyBytes(state, 4 * i, state.length, tick);
  }

  /** Returns how many bytes have changed. */
  #copyBytes(state: Uint8Array, from: number, until: number, tick: number): number {
    const own = this.state;
    let i = from;
    while (i < until && own[i] === state[i]) i++;
    if (i === until) return 0;
    this.changeTicks ??= new Int32Array(groupEntry(Math.ceil(own.length / GROUP_BYTES)));
    const ticks = this.changeTicks;
    let count = 0;
    let end = 0;
    for (; i < until; i++) {
      if (own[i] === state[i]) continue;
      own[i] = state[i];
      const group = (i / GROUP_BYTES) | 0;
      ticks[groupEntry(group)] = ticks[i + group + 1] = tick;
      count++;
      end = i + 1;
    }
    if (this.changedTick !== tick) {
      this.recentSinceTick = this.changedTick;
      this.recentEnd = 0;
      this.changedTick = tick;
    }
    this.recentEnd = Math.max(this.recentEnd, end);
    return count;
  }
}
