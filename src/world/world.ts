import { EventEmitter } from 'eventemitter3';
import { ArborcastError, show } from '../errors.js';
import { DynFilter } from '../filter/dynfilter.js';
import type { BudgetOptions, FilterOptions } from '../filter/options.js';
import type { SavedSpending, SavedSpendingV1 } from '../filter/saved-spending.js';
import type { Shortfall } from '../filter/shortfall.js';
import { ID, type NodeId, toId } from '../ids.js';
import { NOBODY } from '../interest/audience.js';
import { callAll, report } from '../listeners.js';
import {
  checkOptions,
  checkValue,
  FINITE,
  FUNCTION,
  NOT_NEGATIVE,
  type Rules,
  rule,
} from '../options.js';
import { type Client, type ClientEndpoint, Connection } from '../replication/clients/connection.js';
import {
  ENTITY_RULES,
  type EntityOptions,
  toChannels,
  toSpace,
  toViewerId,
  type Visibility,
} from '../replication/game/entity-options.js';
import { type Explanation, explain } from '../replication/game/explain.js';
import type { Emitted } from '../replication/game/game-events.js';
import {
  type GameViewer,
  VANTAGE_RULES,
  type Vantage,
  type Viewer,
} from '../replication/game/game-viewer.js';
import { Pipeline } from '../replication/pipeline.js';
import { REPLICATION_RULES, type ReplicationOptions, Settings } from '../replication/settings.js';
import { MAX_PAYLOAD_BYTES } from '../wire/limits.js';
import type { DisconnectReason } from '../wire/reasons.js';
import { statsOf, type WorldStats } from './stats.js';

export interface WorldOptions extends ReplicationOptions {
  /** The quota for all frames together. Default: none. */
  readonly budget?: FilterOptions | undefined;
  /** How long events are kept for a client that reconnects. Default: 10,000. */
  readonly replayMs?: number | undefined;
}

export interface ViewerOptions extends Vantage {
  /**
   * Gets at most one frame in each flush. Its bytes never change, and must not be changed.
   * Without it, the viewer waits for `connect`, and outlives its connections.
   */
  readonly send?: ((frame: Uint8Array) => void) | undefined;
  /** With this or with `send`, the viewer is removed if too many events queue up for it. This is then called. */
  readonly onOverflow?: (() => void) | undefined;
}

export interface ExpiryOptions {
  /** An event that has had to wait is dropped once it is this old, which does not count as lost. Default: never. */
  readonly ttlMs?: number | undefined;
}

export interface EventOptions extends ExpiryOptions {
  /** Only viewers whose mask shares a bit with this one get it. */
  readonly mask?: number | null | undefined;
}

export interface PlacedEventOptions extends EventOptions {
  /** The instance or floor in which it happens. */
  readonly space?: NodeId | null | undefined;
}

/** One viewer, or the members of one channel. */
export type Recipient =
  | { readonly viewer: NodeId; readonly channel?: undefined }
  | { readonly channel: NodeId; readonly viewer?: undefined };

export interface WorldEvents {
  /** A message from a viewer's client, directly or through a relay. Each viewer's come once and in order. */
  input: [viewer: string, bytes: Uint8Array];
  /** A viewer has a client, here or at a relay. It is told in the next flush, or before the client's first input. */
  connect: [viewer: string];
  /** It has none any more. A client that moves to another home, or is replaced, causes neither of the two. */
  disconnect: [viewer: string, reason: DisconnectReason];
  /** A viewer's `send` or `onClose`, or a listener for one of the above, threw. Without a listener, this goes to the console. */
  error: [error: unknown, viewer: string];
  /** The budget cannot be met. It is told again only after it could be for a while. Without a listener, this goes to the console. */
  shortfall: [shortfall: Shortfall];
}

const RULES: Rules<WorldOptions> = {
  ...REPLICATION_RULES,
  budget: rule(
    '{ bytes, periodMs, unitMs }',
    (value) => typeof value === 'object' && value !== null,
  ),
  replayMs: NOT_NEGATIVE,
};
const VIEWER_RULES: Rules<ViewerOptions> = {
  ...VANTAGE_RULES,
  send: FUNCTION,
  onOverflow: FUNCTION,
};
const EXPIRY_RULES: Rules<ExpiryOptions> = { ttlMs: NOT_NEGATIVE };
const EVENT_RULES: Rules<EventOptions> = { ...EXPIRY_RULES, mask: ENTITY_RULES.mask };
const PLACED_EVENT_RULES: Rules<PlacedEventOptions> = { ...EVENT_RULES, space: ENTITY_RULES.space };

/** A shortfall is over when it has not been seen for this long. */
const SHORTFALL_QUIET_MS = 5000;

/** Turns a game's entities into one frame per viewer and tick, within a budget. It owns no loop and no socket. */
export class World extends EventEmitter<WorldEvents> {
  /** @internal */
  readonly pipeline: Pipeline;
  /** @internal */
  readonly replayMs: number;
  #filter: DynFilter | undefined;
  #savedSpending: ((nowMs: number) => SavedSpending | SavedSpendingV1) | undefined;
  #isFlushing = false;
  #lastShortfallMs = -Infinity;

  constructor(options: WorldOptions) {
    super();
    checkOptions('World', options, RULES);
    const { budget, replayMs = 10_000, ...replication } = options;
    this.replayMs = replayMs;
    this.pipeline = new Pipeline(new Settings(replication), {
      takesInput: () => this.listenerCount('input') > 0,
      onInput: (viewer, bytes) => this.#guard(viewer, () => this.emit('input', viewer, bytes)),
      watchesConnections: () =>
        this.listenerCount('connect') + this.listenerCount('disconnect') > 0,
      onConnect: (viewer) => this.#guard(viewer, () => this.emit('connect', viewer)),
      onDisconnect: (viewer, reason) =>
        this.#guard(viewer, () => this.emit('disconnect', viewer, reason)),
    });
    if (budget) this.setBudget(budget);
  }

  /** Adds a viewer, whose first frame is a snapshot. */
  addViewer(viewer: NodeId, options: ViewerOptions = {}): Viewer {
    const id = toId(viewer);
    checkOptions('addViewer', options, VIEWER_RULES);
    const { send, onOverflow, ...vantage } = options;
    const connection =
      send && new Connection({ send }, { onError: (error) => report(this, error, id) });
    const added = this.pipeline.viewers.add(id, vantage, send ? 0 : this.replayMs, connection);
    if (send || onOverflow)
      added.session.onOverflow = () => this.#removeOverflowed(added, onOverflow);
    return added;
  }

  viewer(id: NodeId): Viewer | undefined {
    return this.pipeline.viewers.byId.get(toId(id));
  }

  /** Its connection ends with it, as `refused`. What `emitTo` has for it in this tick is sent first. */
  removeViewer(id: NodeId): void {
    const { viewers, events } = this.pipeline;
    const viewer = viewers.byId.get(toId(id));
    if (viewer) viewers.remove(viewer, events.addressedTo(viewer));
  }

  /** Whether a viewer sees an entity as of the last flush, and by which rule. A cap may keep it from the client for a while yet. */
  explain(viewer: NodeId, entity: NodeId): Explanation {
    const { viewers, entities, replicator } = this.pipeline;
    const audience = entities.byId.get(toId(entity))?.audience;
    return explain(
      replicator.settings.relevance,
      viewers.byId.get(toId(viewer))?.session.interest,
      audience === NOBODY ? undefined : audience,
    );
  }

  /** Serves a viewer that was added without `send`, in place of its last connection. The first frame is a snapshot. */
  connect(viewer: NodeId, endpoint: ClientEndpoint): Client {
    const id = toId(viewer);
    return this.pipeline.viewers.connect(id, endpoint, {
      onError: (error) => report(this, error, id),
    });
  }

  /** Sets an entity's position and its whole state, which is copied. It keeps each option unless given another. */
  set(entity: NodeId, x: number, y: number, state: Uint8Array, options?: EntityOptions): void {
    checkPayload('The state', state);
    this.pipeline.entities.set(toId(entity), x, y, state, options);
  }

  /** Sets an entity that viewers see wherever they are, in any space, such as a scoreboard. */
  setGlobal(entity: NodeId, state: Uint8Array, visibility?: Visibility): void {
    checkPayload('The state', state);
    this.pipeline.entities.setWithoutPosition(toId(entity), 'global', state, visibility);
  }

  /** Sets an entity that only its owner and the members of its channels see, such as an inventory. */
  setPrivate(entity: NodeId, state: Uint8Array, visibility?: Visibility): void {
    checkPayload('The state', state);
    this.pipeline.entities.setWithoutPosition(toId(entity), 'private', state, visibility);
  }

  /** Removes an entity. The viewers who have it get its last state and the tick's events, and then its leave. */
  remove(id: NodeId): void {
    this.pipeline.entities.remove(toId(id));
  }

  /** Sends an event to the viewers who see a position. It is never thinned. */
  emitAt(x: number, y: number, bytes: Uint8Array, options?: PlacedEventOptions): void {
    if (options !== undefined) checkOptions('emitAt', options, PLACED_EVENT_RULES);
    const space = toSpace(options?.space ?? null);
    this.pipeline.events.emitAt(x, y, space, toEvent(bytes, options), options?.mask ?? null);
  }

  /** Sends an event to viewers wherever they are. */
  emitGlobal(bytes: Uint8Array, options: EventOptions = {}): void {
    checkOptions('emitGlobal', options, EVENT_RULES);
    this.pipeline.events.emitGlobal(toEvent(bytes, options), options.mask ?? null);
  }

  /** Sends an event to exactly the viewers who have an entity in this tick. Its latest state comes with it. */
  emitFrom(entity: NodeId, bytes: Uint8Array, options?: ExpiryOptions): void {
    if (options !== undefined) checkOptions('emitFrom', options, EXPIRY_RULES);
    this.pipeline.events.emitFrom(toId(entity), toEvent(bytes, options));
  }

  /** Sends an event to one viewer, or to those members of a channel that its mask admits. */
  emitTo(target: Recipient, bytes: Uint8Array, options: EventOptions = {}): void {
    checkOptions('The target', target, { viewer: ID, channel: ID });
    const { viewer, channel } = target;
    if ((viewer === undefined) === (channel === undefined))
      throw new ArborcastError('INVALID_OPTION', 'emitTo takes either { viewer } or { channel }.');
    checkOptions('emitTo', options, EVENT_RULES);
    const event = toEvent(bytes, options);
    const { mask = null } = options;
    if (viewer === undefined)
      this.pipeline.events.emitToChannel(toChannels([channel], 'An event', 1), event, mask);
    else if (mask === null) this.pipeline.events.emitToViewer(toViewerId(viewer) as string, event);
    else throw new ArborcastError('INVALID_OPTION', 'An event for one viewer takes no mask.');
  }

  /** Ends the tick, and sends each viewer its frame if it has one. What `send` changes belongs to the next tick. */
  flush(nowMs: number): void {
    checkValue('The time', nowMs, FINITE);
    if (this.#isFlushing)
      throw new ArborcastError('INVALID_STATE', 'flush was called from inside flush.');
    this.#filter?.checkTime(nowMs);
    this.#restoreSpending(nowMs);
    this.#isFlushing = true;
    try {
      callAll([...this.pipeline.tick(nowMs), () => this.#reportShortfall(nowMs)]);
    } finally {
      this.#isFlushing = false;
    }
  }

  stats(): WorldStats {
    return statsOf(this.pipeline, this.#filter);
  }

  /** Changes some of the budget's options from the next tick on, or gives the world a budget. What has been spent still counts. */
  setBudget(budget: Partial<BudgetOptions>): void {
    if (this.#filter) this.#filter.setBudget(budget);
    else {
      this.#filter = new DynFilter(budget as BudgetOptions);
      this.pipeline.useFilter(this.#filter);
    }
  }

  /** The budget's spending, to be passed as `budget.saved` after a restart. */
  saveBudget(): SavedSpending | undefined {
    return this.#filter?.save();
  }

  /**
   * Takes up saved spending at the next flush with a budget, unless more has been spent by then. `saved` is given
   * the time of that flush, so that it can put the saved times on the game's clock.
   */
  restoreBudget(saved: (nowMs: number) => SavedSpending | SavedSpendingV1): void {
    checkValue('The first argument', saved, FUNCTION);
    this.#savedSpending = saved;
  }

  /** What a client does must not be able to end the process. */
  #guard(viewer: string, tellListeners: () => void): void {
    try {
      tellListeners();
    } catch (error) {
      report(this, error, viewer);
    }
  }

  #restoreSpending(nowMs: number): void {
    if (!this.#savedSpending || !this.#filter) return;
    const saved = this.#savedSpending(nowMs);
    this.#savedSpending = undefined;
    if (saved && !(saved.usedBytes < this.#filter.used)) this.#filter.restore(saved);
  }

  #removeOverflowed(viewer: GameViewer, onOverflow: (() => void) | undefined): void {
    const { id, connection } = viewer.session;
    if (this.viewer(id) !== viewer) return;
    const notifyClosed = connection?.end('overflow') ?? (() => {});
    viewer.session.endReason = 'overflow';
    this.removeViewer(id);
    const message = `The viewer ${show(id)} was removed: too many events had queued up for it.`;
    callAll([
      notifyClosed,
      onOverflow ?? (() => report(this, new ArborcastError('TOO_LARGE', message), id)),
    ]);
  }

  #reportShortfall(nowMs: number): void {
    const shortfall = this.#filter?.shortfall;
    if (!shortfall) return;
    const isNew = Math.abs(nowMs - this.#lastShortfallMs) > SHORTFALL_QUIET_MS;
    this.#lastShortfallMs = nowMs;
    if (!isNew || this.emit('shortfall', shortfall)) return;
    const [least, quota] = [shortfall.leastBytesPerSecond, shortfall.quotaBytesPerSecond].map(
      Math.round,
    );
    console.error(
      `arborcast: The budget cannot be met: it allows ${quota} bytes a second, and the least that can be sent is about ${least}. Raise it, or listen for 'shortfall'.`,
    );
  }
}

function toEvent(bytes: Uint8Array, options: ExpiryOptions | undefined): Emitted {
  checkPayload('The event', bytes);
  return { bytes: new Uint8Array(bytes), ttlMs: options?.ttlMs ?? Infinity };
}

function checkPayload(name: string, bytes: Uint8Array): void {
  if (!(bytes instanceof Uint8Array)) {
    throw new ArborcastError('INVALID_OPTION', `${name} must be a Uint8Array, not ${show(bytes)}.`);
  }
  if (bytes.length > MAX_PAYLOAD_BYTES) {
    throw new ArborcastError(
      'TOO_LARGE',
      `${name} has ${bytes.length} bytes, and the limit is ${MAX_PAYLOAD_BYTES}.`,
    );
  }
}
