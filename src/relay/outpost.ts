import { Traffic } from '../world/stage.js';
import type { Briefing, Claim } from './briefing.js';
import type { Status } from './status.js';

/** How a relay is fed: over a link that loses nothing, through a broker that may, or within the origin's process. */
export type Medium = 'link' | 'broker' | 'local';

/** Each keyframe doubles the timeout, up to this factor, until the relay has caught up: a large one takes time. */
const MAX_PATIENCE = 16;

/**
 * What the origin knows of a relay. While it keeps up, it is fed every tick. If it falls behind or its link
 * closes it gets nothing, so nothing piles up; once it answers, a keyframe brings it to the present.
 */
export class Outpost {
  readonly id: string;
  readonly briefing: Briefing;
  medium: Medium = 'link';
  isFed = false;
  /** When it was seen to fail; undefined again once it has completed a keyframe. */
  failedMs: number | undefined;
  /** When its link opened, if it has said nothing since. */
  muteSinceMs: number | undefined;
  /** If this tick is a keyframe: the last tick that the relay has completed. */
  since: number | undefined;
  /** This tick's records for it alone. */
  chunks: Uint8Array[] = [];
  peers: readonly string[] = [];
  subscribed = 0;
  /** What it has sent, as far as it has told. */
  readonly sent = new Traffic();
  #reported: Traffic | undefined;
  #done = 0;
  #keyframe = 0;
  #patience = 1;
  #hasFailed = false;
  readonly #claims = new Map<string, Claim>();
  /** Whether it has spoken since it was last sent a tick. */
  #hasAnswered = false;
  /** The ticks that it has not completed, with the times at which they were sent. */
  #pending: { tick: number; timeMs: number }[] = [];
  /** The last tick that it was sent, and the last that may still be in its link. */
  #lastSent = 0;
  #undrained = 0;

  constructor(id: string, briefing: Briefing) {
    this.id = id;
    this.briefing = briefing;
  }

  /** Whether it can take viewers. */
  get isUp(): boolean {
    return this.isFed && this.failedMs === undefined;
  }

  /** Whether it has completed its keyframe, and so can be relied on to forward. */
  get isSteady(): boolean {
    return this.isFed && this.#done >= this.#keyframe;
  }

  /** Its link is gone, or is another. */
  disconnect(): void {
    this.#suspend();
    this.#hasAnswered = false;
    this.#undrained = 0;
    this.muteSinceMs = undefined;
  }

  /** A link has opened. Through a broker that may mean another process, with counts of its own. */
  connect(medium: Medium, timeMs: number): void {
    this.medium = medium;
    this.muteSinceMs = timeMs;
    if (medium === 'broker') this.#reported = undefined;
  }

  /** Returns what the relay has sent since its last status. */
  hear(status: Status, epoch: number): Traffic {
    const isOurs = status.epoch === epoch && status.heard <= this.#lastSent;
    const { heard, done, subscribed } = isOurs ? status : { heard: 0, done: 0, subscribed: 0 };
    if (done < this.#done) this.disconnect();
    // A broker keeps the order, so what has not come before the manifest never will.
    if (this.medium === 'broker' && heard > done && heard >= this.#keyframe) this.#suspend();
    this.#done = done;
    this.subscribed = subscribed;
    this.muteSinceMs = undefined;
    if (this.isSteady) this.failedMs = undefined;
    if (status.peers && JSON.stringify(status.peers) !== JSON.stringify(this.peers))
      this.peers = status.peers;
    for (const [viewer, claim] of status.claims)
      if (this.#claims.get(viewer)?.claim !== claim) this.#claims.set(viewer, { claim, heard });
    // A link must drain first, or a slow relay would be sent one keyframe after another.
    this.#hasAnswered = this.medium === 'broker' || heard >= this.#undrained;
    while (this.#pending[0]?.tick <= done) this.#pending.shift();

    const before = this.#reported ?? status.sent;
    const news = new Traffic();
    if (isOurs && status.sent.bytes > before.bytes) news.add(status.sent).add(before, -1);
    this.#reported = status.sent;
    this.sent.add(news);
    return news;
  }

  /** Decides whether it is fed this tick, and if so writes its briefing. */
  begin(tick: number, timeMs: number, timeoutMs: number): void {
    // One late tick may only mean that the origin itself was too busy to listen.
    const lagMs = timeMs - (this.#pending[1]?.timeMs ?? timeMs);
    if (lagMs > this.#patience * timeoutMs) this.#suspend();
    else if (this.isSteady && lagMs <= timeoutMs) this.#patience = 1;
    if (this.#hasFailed) this.failedMs ??= timeMs;
    this.#hasFailed = false;
    this.since = this.isFed ? undefined : this.#done;
    this.isFed ||= this.#hasAnswered;
    if (this.isFed) {
      if (this.since !== undefined) {
        this.#keyframe = tick;
        this.#patience = Math.min(MAX_PATIENCE, 2 * this.#patience);
      }
      this.chunks = this.briefing.write(this.#claims, this.#done, this.since !== undefined);
      this.#pending.push({ tick, timeMs });
      this.#lastSent = this.#undrained = tick;
      this.#hasAnswered = false;
    }
    this.#claims.clear();
  }

  #suspend(): void {
    this.#hasFailed ||= this.isFed;
    this.isFed = false;
    this.#pending = [];
  }
}
