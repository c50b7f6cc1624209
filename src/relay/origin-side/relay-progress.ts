import type { Status } from '../../wire/status.js';

/**
 * - `offline`: it has no link.
 * - `probing`: it has a link, but is sent nothing until it has answered, so that nothing piles up.
 * - `syncing`: it has been sent a keyframe and the ticks since, but has not completed the keyframe.
 * - `streaming`: it keeps up.
 */
export type RelayState = 'offline' | 'probing' | 'syncing' | 'streaming';

/** What a relay is sent in a tick. A keyframe replaces all the ticks before it. */
export type Delivery = 'nothing' | 'keyframe' | 'changes';

/** Each keyframe doubles the timeout, up to this factor, until the relay has caught up: a large one takes time. */
const MAX_TIMEOUT_FACTOR = 16;

/** The state machine that decides what the origin sends to one relay. docs/code.md has its transitions. */
export class RelayProgress {
  state: RelayState = 'offline';
  /** The last tick that the relay has completed, and the last that it was sent. */
  completedTick = 0;
  sentTick = 0;
  keyframes = 0;
  readonly #timeoutMs: number;
  #timeoutFactor = 1;
  /** The sum of the steps given to `onTick`. */
  #timeMs = 0;
  /** When its state last changed. */
  #enteredMs = 0;
  /** When it was seen to fail; NaN until the next tick notes the time. Undefined once it is streaming again. */
  #failedMs: number | undefined;
  /** Whether its link may lose messages, as a broker's does. */
  #isLossy = false;
  #keyframeTick = 0;
  /** Whether its next tick must be a keyframe although it has not failed. */
  #needsKeyframe = false;
  /** Whether it has spoken since it was last sent a tick, and nothing is left on its way to it. */
  #hasAnswered = false;
  /** The last tick sent over the present link. */
  #tickInLink = 0;
  /** The ticks that it has not completed, with the times at which they were sent. */
  #inFlight: { tick: number; timeMs: number }[] = [];

  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
  }

  /** Whether it is sent every tick. */
  get isFed(): boolean {
    return this.state === 'syncing' || this.state === 'streaming';
  }

  /** Whether it can take viewers. After a failure it must first complete a keyframe. */
  get isUp(): boolean {
    return this.isFed && this.#failedMs === undefined;
  }

  /** How long ago it failed; 0 if it has not, or has recovered. */
  get downMs(): number {
    return this.#timeMs - (this.#failedMs ?? this.#timeMs) || 0;
  }

  /** How long ago the oldest tick that it has not completed was sent. */
  get lagMs(): number {
    return this.#timeMs - (this.#inFlight[0]?.timeMs ?? this.#timeMs);
  }

  get msInState(): number {
    return this.#timeMs - this.#enteredMs;
  }

  onLinkOpened(isLossy: boolean): void {
    this.#isLossy = isLossy;
    this.#restart('probing');
  }

  onLinkClosed(): void {
    this.#restart('offline');
  }

  /** The tick that it was to be sent has been dropped. */
  onTickDropped(): void {
    this.#restart('probing');
  }

  /** A packet of `tick` may have been lost with another relay. This one is not at fault, so it stays up. */
  onForwarderLost(tick: number): void {
    if (this.state === 'streaming' && tick > this.completedTick) this.#needsKeyframe = true;
  }

  /** The ticks must be 0 if the relay follows another origin. */
  onStatus({ heardTick, completedTick }: Pick<Status, 'heardTick' | 'completedTick'>): void {
    const hasRestarted = completedTick < this.completedTick;
    // A broker keeps the order, so a packet that has not come before the manifest never will.
    const hasLostPacket =
      this.#isLossy && heardTick > completedTick && heardTick >= this.#keyframeTick;
    if (hasRestarted) this.#restart('probing');
    else if (hasLostPacket) this.#stopFeeding('probing');
    this.completedTick = completedTick;
    if (this.state === 'syncing' && completedTick >= this.#keyframeTick) {
      this.#enter('streaming');
      this.#failedMs = undefined;
    }
    // A link must drain first, or a slow relay would be sent one keyframe after another.
    this.#hasAnswered = this.#isLossy || heardTick >= this.#tickInLink;
    while (this.#inFlight[0]?.tick <= completedTick) this.#inFlight.shift();
  }

  /** `stepMs` is the time since the last tick that counts against the relay. */
  onTick(tick: number, stepMs: number): Delivery {
    this.#timeMs += stepMs;
    const timeMs = this.#timeMs;
    // One late tick may only mean that the origin itself was too busy to listen.
    const lagMs = timeMs - (this.#inFlight[1]?.timeMs ?? timeMs);
    if (lagMs > this.#timeoutFactor * this.#timeoutMs) this.#stopFeeding('probing');
    else if (this.state === 'streaming' && lagMs <= this.#timeoutMs) this.#timeoutFactor = 1;
    if (Number.isNaN(this.#failedMs)) this.#failedMs = timeMs;

    const isKeyframe =
      this.state === 'probing' ? this.#hasAnswered : this.isFed && this.#needsKeyframe;
    this.#needsKeyframe = false;
    if (isKeyframe) {
      this.#enter('syncing');
      this.#keyframeTick = tick;
      this.keyframes++;
      this.#timeoutFactor = Math.min(MAX_TIMEOUT_FACTOR, 2 * this.#timeoutFactor);
    }
    if (!this.isFed) return 'nothing';
    this.#inFlight.push({ tick, timeMs });
    this.sentTick = this.#tickInLink = tick;
    this.#hasAnswered = false;
    return isKeyframe ? 'keyframe' : 'changes';
  }

  /** Whatever was on its way to the relay is gone. */
  #restart(state: 'offline' | 'probing'): void {
    this.#stopFeeding(state);
    this.#hasAnswered = false;
    this.#tickInLink = 0;
  }

  #stopFeeding(state: 'offline' | 'probing'): void {
    if (this.isFed) this.#failedMs ??= Number.NaN;
    this.#enter(state);
    this.#inFlight = [];
  }

  #enter(state: RelayState): void {
    this.state = state;
    this.#enteredMs = this.#timeMs;
  }
}
