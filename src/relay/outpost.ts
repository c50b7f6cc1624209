import { Traffic } from '../world/stage.js';
import type { Briefing } from './briefing.js';
import type { Status } from './status.js';

/** How a relay is fed: over a link that loses nothing, through a broker that may, or within the origin's process. */
export type Medium = 'link' | 'broker' | 'local';

/**
 * What the origin knows of a relay. While it is up, it gets every tick. If it falls behind or its link
 * closes it gets nothing, so nothing piles up; once it answers, a keyframe brings it to the present.
 */
export class Outpost {
  readonly id: string;
  readonly briefing: Briefing;
  medium: Medium = 'link';
  isUp = false;
  /** When it was last up. */
  upMs = 0;
  /** Whether it has been sent anything, and so may know the epoch from this very origin. */
  isAcquainted = false;
  /** If this tick is a keyframe: the last tick that the relay has completed. */
  since: number | undefined;
  /** This tick's records for it alone. */
  chunks: Uint8Array[] = [];
  peers: readonly string[] = [];
  subscribed = 0;
  /** What it has sent, as far as it has told. */
  readonly sent = new Traffic();
  #done = 0;
  #keyframe = 0;
  #claims: Status['claims'] = [];
  #reported: Traffic | undefined;
  /** Whether it has spoken since it was last sent a tick. */
  #hasAnswered = false;
  /** The ticks that it has not completed, with the times at which they were sent. */
  #pending: { tick: number; timeMs: number }[] = [];
  /** The last tick that went into the present link. */
  #lastSent = 0;

  constructor(id: string, briefing: Briefing) {
    this.id = id;
    this.briefing = briefing;
  }

  /** Whether it has completed its keyframe, and so can be relied on to forward. */
  get isSteady(): boolean {
    return this.isUp && this.#done >= this.#keyframe;
  }

  /** The epoch has changed, so it starts from nothing. What it said last is still an answer. */
  restart(): void {
    const isListening = this.isUp || this.#hasAnswered;
    this.disconnect();
    this.#hasAnswered = isListening;
    this.#done = this.subscribed = 0;
  }

  /** Its link is gone, or is another. */
  disconnect(): void {
    this.#suspend();
    this.#hasAnswered = false;
    this.#lastSent = 0;
  }

  /** Returns what the relay has sent since its last status. */
  hear(status: Status, epoch: number): Traffic {
    const isCurrent = status.epoch === epoch;
    const done = isCurrent ? status.done : 0;
    if (done < this.#done) this.disconnect();
    this.#done = done;
    this.subscribed = isCurrent ? status.subscribed : 0;
    if (status.peers && JSON.stringify(status.peers) !== JSON.stringify(this.peers))
      this.peers = status.peers;
    this.#claims = status.claims;
    // A link must drain first, or a slow relay would be sent one keyframe after another.
    this.#hasAnswered =
      this.medium === 'broker' || (isCurrent ? status.heard : 0) >= this.#lastSent;
    while (this.#pending[0]?.tick <= done) this.#pending.shift();

    const before = this.#reported ?? status.sent;
    const news = new Traffic().add(status.sent);
    // The counts start again with the relay.
    if (status.sent.bytes >= before.bytes) news.add(before, -1);
    this.#reported = status.sent;
    this.sent.add(news);
    return news;
  }

  /** Decides whether it gets this tick, and if so writes its briefing. */
  begin(tick: number, timeMs: number, timeoutMs: number): void {
    // One late tick may only mean that the origin itself was too busy to listen.
    if (timeMs - this.#pending[1]?.timeMs > timeoutMs) this.#suspend();
    this.since = this.isUp ? undefined : this.#done;
    this.isUp ||= this.#hasAnswered;
    if (!this.isUp) return;
    if (this.since !== undefined) this.#keyframe = tick;
    this.chunks = this.briefing.write(this.#claims, this.since);
    this.#claims = [];
    this.#pending.push({ tick, timeMs });
    this.#lastSent = tick;
    this.#hasAnswered = false;
    this.isAcquainted = true;
    this.upMs = timeMs;
  }

  #suspend(): void {
    this.isUp = false;
    this.#pending = [];
  }
}
