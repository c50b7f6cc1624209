import { ArborcastError } from '../../errors.js';
import { checkOptions } from '../../options.js';
import { Replicator } from '../../replication/replicator.js';
import { REPLICATION_RULES, Settings } from '../../replication/settings.js';
import { unreadable } from '../../wire/reader.js';
import type { Traffic } from '../../wire/status.js';
import type { CompleteTick } from './inbox.js';
import type { RelayClients } from './relay-clients.js';
import { RelaySessions } from './relay-sessions.js';
import { Replica } from './replica.js';

/** The stages of a relay's tick, in order: the origin's records, the store, the tick's changes, the frames. */
export class RelayPipeline {
  readonly replica: Replica;
  readonly replicator: Replicator;
  readonly #sessions: RelaySessions;

  constructor(settings: Settings, epoch: number, clients: RelayClients) {
    this.replica = new Replica(settings);
    this.replicator = new Replicator(settings, this.replica.store.topics, epoch);
    this.#sessions = new RelaySessions(this.replicator, clients, this.replica.entities);
  }

  /** Runs one tick, and returns what it sent. What the game must be told goes into `notices`. */
  tick(tick: CompleteTick, notices: (() => void)[]): Traffic {
    const { replica, replicator } = this;
    const changes = replica.apply(tick);
    this.#sessions.apply(tick, changes.elapsedMs, notices);
    const traffic = replicator.encode(changes);
    replica.endTick(changes, replicator.subscriptions);
    replicator.endTick();
    replicator.send(notices);
    return traffic;
  }
}

/** The settings of the origin's world, as a keyframe carries them. */
export function parseSettings(json: string): Settings {
  try {
    // JSON writes a tier's unlimited range as null.
    const options = JSON.parse(json, (_, value) => value ?? Infinity);
    checkOptions('The settings', options, REPLICATION_RULES);
    return new Settings(options);
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof ArborcastError)) throw error;
    throw unreadable('message', "it does not hold a world's options");
  }
}
