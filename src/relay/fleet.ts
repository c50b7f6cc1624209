import { type Stage, Traffic } from '../world/stage.js';
import { Briefing } from './briefing.js';
import { dispatch, type Outgoing } from './dispatch.js';
import { type Medium, Outpost } from './outpost.js';
import { RecordWriter } from './records.js';
import type { Status } from './status.js';
import type { TileTrees } from './tile-trees.js';
import { encodeTopics } from './topics.js';

const FORGET_MS = 600_000;

/** The relays of an origin, and the messages that each tick makes for them. */
export class Fleet {
  readonly outposts = new Map<string, Outpost>();
  readonly #stage: Stage;
  readonly #trees: TileTrees | undefined;
  readonly #records: RecordWriter;
  #epoch = 0;
  /** What the relays have reported since the last tick. */
  #uncharged = new Traffic();

  constructor(stage: Stage, trees: TileTrees | undefined) {
    this.#stage = stage;
    this.#trees = trees;
    this.#records = new RecordWriter(stage.cells);
  }

  /** Mixes a number into the epoch, which must differ from that of the origin's last start. */
  stir(value: number): void {
    const words = new Uint32Array(Float64Array.of(value).buffer);
    const hash = words.reduce(
      (mixed, word) => Math.imul(mixed ^ word ^ (word >>> 16), 0x9e3779b1),
      this.#epoch,
    );
    this.#epoch = 1 + (hash >>> 5);
    for (const outpost of this.outposts.values()) if (outpost.isFed) outpost.disconnect();
  }

  /** A relay is down until it has been heard from. */
  add(id: string, medium: Medium, timeMs: number): void {
    const outpost =
      this.outposts.get(id) ?? new Outpost(id, new Briefing(id, this.#stage, this.#records));
    this.outposts.set(id, outpost);
    outpost.connect(medium, timeMs);
  }

  /** Drops the relays that have long been gone, since their names may never come back. */
  forget(timeMs: number, isInUse: (id: string) => boolean): void {
    for (const { id, failedMs = 0 } of this.outposts.values())
      if (timeMs - failedMs > FORGET_MS && !isInUse(id)) this.outposts.delete(id);
  }

  hear(id: string, status: Status, size: number): void {
    const outpost = this.outposts.get(id) as Outpost;
    this.#uncharged.add(outpost.hear(status, this.#epoch));
    if (outpost.medium !== 'local') this.#uncharged.bytes += size + this.#stage.overhead;
  }

  /** The tick's messages, and what the relays have sent since the last tick. */
  encode(timeMs: number, timeoutMs: number): Outgoing & { readonly reported: Traffic } {
    const { tick } = this.#stage.scene;
    const all = [...this.outposts.values()];
    this.#records.clear();
    for (const outpost of all) outpost.begin(tick, timeMs, timeoutMs);
    const fed = all.filter(({ isFed }) => isFed);
    this.#trees?.update(fed);
    const topics = encodeTopics(this.#stage, this.#records);
    const reported = this.#uncharged;
    this.#uncharged = new Traffic();
    return { ...dispatch({ epoch: this.#epoch, tick }, topics, fed, this.#trees), reported };
  }
}
